//! Plans, bundles, memory placement and the hazard verifier of rgraph.
//!
//! A [`Graph`] is plain data: tables of expressions, resources, pipelines and passes, and one
//! [`Variant`] for each combination of options and mip counts, which orders them and holds
//! the barriers. Nothing here calls Vulkan.
//!
//! ```no_run
//! use rgraph_plan::{Config, Graph};
//!
//! let graph = Graph::from_bundle(&std::fs::read("frame.rgplan")?)?;
//! let mut config = Config::new(&graph);
//! config.set_named_extent(&graph, "output", [2560, 1440])?;
//! let sizes = graph.resolve(&config)?;
//! let placed = sizes.place(&graph)?;
//! graph.verify(sizes.variant, &placed)?;
//! println!("{} bytes are shared", placed.heap_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The plan's own types are the bundle format, and are exhaustive on purpose: whatever runs a plan
//! must handle all of it.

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
mod names;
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
pub use names::*;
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
