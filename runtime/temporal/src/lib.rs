//! Jitter, history and mode policy for temporal anti-aliasing.
//!
//! Everything here is a pure function of plain values, and names no graphics API. Clip space has
//! x to the right, y down and depth from 0 to 1.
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

mod capability;
mod conventions;
mod depth;
mod history;
mod jitter;
mod mode;
mod motion;
mod reactive;
mod rect;

pub use capability::*;
pub use conventions::*;
pub use depth::*;
pub use history::*;
pub use jitter::*;
pub use mode::*;
pub use motion::*;
pub use reactive::*;
pub use rect::*;
