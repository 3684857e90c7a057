//! Turns shaders into checked SPIR-V and its reflection, for the rgraph compiler.

mod compiled;
mod files;

pub use compiled::*;
pub use files::*;
