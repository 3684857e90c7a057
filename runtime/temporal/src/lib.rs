//! The policy of temporal anti-aliasing: modes, jitter, history, dynamic resolution and motion.
//!
//! Everything here works on plain values, and names no graphics API. Clip space has
//! x to the right, y down and depth from 0 to 1.
//!
//! | For | Start with |
//! |---|---|
//! | A fixed scale and its jitter | [`TemporalSetting`], [`temporal_jitter`] |
//! | All of a frame's state, with dynamic resolution and captures | [`Presenter`] |
//! | Whether history may be used | [`evaluate_temporal_history`] |
//! | What velocity a surface must have | [`MotionDomain`], [`project_motion`], [`MotionConventions`] |
//!
//! ```
//! use rgraph_temporal::{TemporalMode, TemporalSetting, temporal_jitter};
//!
//! let setting = TemporalSetting::new(TemporalMode::Upscale, 0.67)?;
//! assert_eq!(setting.internal_extent([320, 240]), [215, 161]);
//! let jitter = temporal_jitter(0, setting.jitter_phases());
//! assert!(jitter.abs().max_element() <= 0.5);
//! # Ok::<(), rgraph_temporal::ScaleError>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, unnameable_types)]

#[macro_use]
mod names;
mod camera;
mod capability;
mod controller;
mod conventions;
mod depth;
mod frame;
mod history;
mod identity;
mod jitter;
mod mode;
mod motion;
mod ownership;
mod range;
mod reactive;
mod rect;
mod resolution;
mod status;

pub use camera::*;
pub use capability::*;
pub use controller::*;
pub use conventions::*;
pub use depth::*;
pub use frame::*;
pub use glam;
pub use history::*;
pub use identity::*;
pub use jitter::*;
pub use mode::*;
pub use motion::*;
pub use names::*;
pub use ownership::*;
pub use range::*;
pub use reactive::*;
pub use rect::*;
pub use resolution::*;
pub use status::*;
