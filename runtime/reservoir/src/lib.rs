//! Producers, a contribution tree and a renderer for rgraph's Reservoir graph.
//!
//! A [`Producer`] says what there is. Each frame its [`Proposal`]s are checked, lowered into a
//! tree and cut to a [`Budget`]; the graph's reservoirs then decide every colour.
//!
//! ```
//! use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
//! use glam::{Vec3, vec3};
//! use rgraph_reservoir::*;
//!
//! /// One turn of a glowing spring.
//! struct Spring;
//!
//! impl Producer for Spring {
//!     fn key(&self) -> u64 {
//!         7
//!     }
//!
//!     fn propose(&self, proposals: &mut Vec<Proposal>) -> Result<(), ProducerError> {
//!         let points = (0..=64).map(|step| step as f32 / 64.0).map(|level| {
//!             let (sine, cosine) = (level * std::f32::consts::TAU).sin_cos();
//!             TubePoint { position: vec3(cosine, level, sine), radius: 0.03, level }
//!         });
//!         let material = Material::glowing(vec3(4.0, 1.0, 0.2));
//!         proposals.push(Proposal::new(0, Geometry::Tube(points.collect()), material));
//!         Ok(())
//!     }
//! }
//!
//! let mut renderer = ReservoirRenderer::new(ReservoirConfig::new([64, 48]))?;
//! let view = look_at_mat4(vec3(0.0, 2.0, 4.0), Vec3::ZERO, Vec3::Y);
//! let frame = ReservoirFrame::new(view, perspective(0.8, 64.0 / 48.0, 0.1, 100.0));
//! renderer.render(&ReservoirFrame { readback: true, ..frame }, &[&Spring])?;
//! let picture = renderer.finish()?.remove(0).picture.unwrap();
//! assert!(picture.rgba.chunks(4).any(|pixel| pixel[0] > 200));
//! # Ok::<(), Error>(())
//! ```

#![warn(missing_debug_implementations, unnameable_types)]

mod budget;
mod camera;
mod config;
mod cut;
mod error;
mod frame;
mod lower;
mod meshes;
mod producers;
mod proposal;
mod renderer;
mod shape;
mod stats;
mod tables;
mod target;
mod tiles;
mod tree;

pub use budget::Budget;
pub use config::{DebugLayer, DebugView, ReservoirConfig};
pub use error::Error;
pub use frame::{Lighting, PointLight, ReservoirFrame};
pub use glam;
pub use producers::{
    Producer, ProducerError, SceneProducer, SdfProducer, Solid, Solids, TubeField,
};
pub use proposal::{Geometry, Material, Proposal, ProposalKind, TubePoint};
pub use renderer::ReservoirRenderer;
pub use rgraph_renderer::{
    Mesh, ParseNameError, PassStats, Picture, RangeError, TemporalResetReason, Ui, Vertex,
};
pub use shape::{Form, Part, Shape};
pub use stats::{FinishedFrame, ReservoirStats};
