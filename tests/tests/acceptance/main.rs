//! Each built-in sequence, for Off, TAA and Upscale on each visibility path, under validation.
//!
//! With `--nocapture`, every figure is printed beside its bound.

mod accuracy;
mod contact;
#[path = "../common/edited_library.rs"]
mod edited_library;
mod faults;
mod framing;
#[path = "../common/modes.rs"]
mod modes;
mod resets;
mod studio;
mod trails;
