//! Plans, bundles, memory placement and the hazard verifier of rgraph.
//!
//! A [`Graph`] is plain data: tables of expressions, resources, pipelines and passes, and one
//! [`Variant`] for each combination of options and mip counts, which orders them and holds
//! the barriers. Nothing here calls Vulkan.

#![forbid(unsafe_code)]

mod expr;
mod format;
mod graph;
mod number;
mod pass;
mod pipeline;
mod record;
mod resource;
mod shader;
mod sync;
mod variant;

pub use expr::*;
pub use format::*;
pub use graph::*;
pub use number::*;
pub use pass::*;
pub use pipeline::*;
pub use record::*;
pub use resource::*;
pub use shader::*;
pub use sync::*;
pub use variant::*;
