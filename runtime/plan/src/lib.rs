//! Plans, bundles, memory placement and the hazard verifier of rgraph.
//!
//! A [`Graph`] is plain data: tables of expressions, resources, pipelines and passes, and one
//! [`Variant`] for each combination of options and mip counts, which orders them and holds
//! the barriers. Nothing here calls Vulkan.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, unnameable_types)]

mod address;
mod bundle;
mod config;
mod describe;
mod expr;
#[cfg(feature = "files")]
mod files;
mod fingerprint;
mod fit;
mod format;
mod graph;
mod number;
mod pass;
mod pipeline;
mod place;
mod record;
mod requirements;
mod resource;
mod runs;
mod shader;
mod sizes;
mod sync;
mod validate;
mod variant;
mod verify;
mod walk;

pub use bundle::*;
pub use config::*;
pub use expr::*;
#[cfg(feature = "files")]
pub use files::*;
pub use fingerprint::*;
pub use fit::*;
pub use format::*;
pub use graph::*;
pub use number::*;
pub use pass::*;
pub use pipeline::*;
pub use place::*;
pub use record::*;
pub use requirements::*;
pub use resource::*;
pub use shader::*;
pub use sizes::*;
pub use sync::*;
pub use validate::*;
pub use variant::*;
pub use verify::*;
