//! Turns shaders into checked SPIR-V and its reflection, for the rgraph compiler.
//!
//! [`Files`] finds and reads sources, and [`Shaders`] compiles a [`Request`] for one entry point:
//! WGSL with naga, and GLSL, HLSL and Slang with their own compilers.
//!
//! It is a part of `rgraph-compiler`, and may change in any release. Programs use that crate, which
//! re-exports the types that its diagnostics name.

#![warn(missing_debug_implementations)]

mod cache;
mod compiled;
mod constant;
mod cores;
mod entry;
mod external;
mod files;
mod language;
mod lines;
mod search;
mod shaders;
mod spirv;
mod stamps;
mod text;
mod wgsl;

pub use compiled::*;
pub use entry::{stage_name, stages};
pub use external::{ToolCache, Tools};
pub use files::*;
pub use lines::{line_at, line_starts};
pub use search::*;
pub use shaders::*;
pub use stamps::{Changes, Stamps};
pub use text::blanks;
