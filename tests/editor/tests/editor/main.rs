//! The formatter, and the language server through its protocol.
//!
//! `$` marks the cursor. `EDITOR_TESTS=all` tries every name and far more manglings.

mod completion;
mod diagnostics;
mod fixes;
mod format;
mod grammar;
mod hover;
mod kit;
mod navigation;
mod protocol;
mod rename;
