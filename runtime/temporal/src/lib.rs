//! Jitter, history and mode policy for temporal anti-aliasing.
