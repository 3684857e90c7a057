//! Compiles `.rgraph` render graphs into plans and Rust bindings.
//!
//! Most crates need only [`Build`], in their `build.rs`, and `rgraph_runtime::include_graphs!`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     rgraph_compiler::Build::new().file("frame.rgraph").run()
//! }
//! ```
//!
//! A tool calls [`Compiler`] for plans and [`Diagnostic`]s, [`Bindings`] for Rust types, and
//! [`format()`] for neat text. A file goes through these stages, each a folder of this crate:
//!
//! | Stage | From | To |
//! |---|---|---|
//! | `syntax` | text | a syntax tree |
//! | `expand` | the tree, for each variant | passes with definite accesses (`ir`) |
//! | `link` | those passes and their shaders | stages, layouts, descriptors, pipelines |
//! | `flow` | all accesses | live passes and their dependencies |
//! | `back` | all variants | order, barriers, usage flags: a [`rgraph_plan::Graph`] |

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod back;
mod bindings;
mod build;
mod compiler;
mod diagnostic;
#[doc(hidden)]
pub mod editor;
mod expand;
mod flow;
mod ir;
mod limits;
mod link;
mod source;
mod source_map;
mod stack;
mod syntax;
mod unit;
mod variants;

pub use bindings::Bindings;
pub use build::{Build, BuildError, Built};
pub use compiler::{Compiler, Output, Settings};
pub use diagnostic::{Code, Diagnostic, Edit, Fix, Label};
pub use ir::abi::type_text;
pub use rgraph_plan::{self as plan, Schedule};
pub use rgraph_spirv::{FileName, Location, SourceFile, ToolCache};
pub use source_map::{PassSource, SourceMap};
pub use stack::with_stack;
pub use syntax::format;
