//! Turns shaders into checked SPIR-V and its reflection, for the rgraph compiler.

mod cache;
mod compiled;
mod constant;
mod entry;
mod files;
mod shaders;
mod spirv;
mod text;
mod wgsl;

pub use compiled::*;
pub use entry::{STAGE_NAMES, stage_name};
pub use files::*;
pub use shaders::*;
