//! Sizes, placement, bundles and the verifier, on plans that no compiler made.

mod bundle;
mod kit;
mod place;
mod sizes;
mod verify;
mod verify_frames;
