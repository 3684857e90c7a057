//! Films the built-in scenes and measures their pictures, for the acceptance tests and for
//! `./x evidence`.
//!
//! A [`Shoot`] gives [`Image`]s, and [`Scores`] holds them against those of a reference.

mod film;
mod image;
mod metrics;
mod region;

pub use film::{Frame, Shoot, Treatment, images};
pub use image::Image;
pub use metrics::{Scores, energy, flicker, trail};
pub use region::Region;
