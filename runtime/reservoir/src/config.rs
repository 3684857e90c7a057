//! The renderer's settings.

use std::num::NonZeroU32;

use rgraph_temporal::named_enum;

use crate::budget::MAX_SIDE;
use crate::error::check_range;
use crate::{Budget, Error};

// `debug.wgsl` numbers the values of both in this order.
named_enum! {
    /// What is shown in place of the picture.
    #[non_exhaustive]
    pub enum DebugView {
        /// The picture from this frame's proposals alone.
        Row0 = "row0",
        /// The picture after temporal reuse.
        Row1 = "row1",
        /// The picture after spatial reuse.
        Row2 = "row2",
        /// The picture from the final reservoirs.
        Row3 = "row3",
        /// Why history was refused.
        Rejection = "rejection",
        /// The selected target, the mean weight and the contribution weight.
        Stats = "stats",
        /// The selected proposal's target over its pdf, its count and its kind.
        Proposal = "proposal",
        /// The selected subpixel, and the producer's level there.
        Domain = "domain",
        /// How much of the cell the reused supports overlap.
        Overlap = "overlap",
        /// The legal shift by which samples were reused, if any.
        Shift = "shift",
        /// The candidates that the reservoir counts.
        Count = "count",
        /// How far history was from the current neighbourhood.
        Clamp = "clamp",
        /// Surfaces whose history waits behind a tube, and those that have picked it up again.
        Recovery = "recovery",
        /// How much spatial anti-aliasing the cell gets.
        SpatialAa = "spatial_aa",
        /// The change from the last frame.
        Flicker = "flicker",
    }
}

named_enum! {
    /// Which of a cell's two reservoirs a debug view shows.
    #[non_exhaustive]
    pub enum DebugLayer {
        /// That of tubes where one is seen, and else that of surfaces.
        Front = "front",
        /// That of meshes, shapes and the sky.
        Surfaces = "surfaces",
        /// That of tubes.
        Tubes = "tubes",
    }
}

/// A renderer's settings. All but `pass_times` and `validate` can change while it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReservoirConfig {
    /// The size of the picture.
    pub output_extent: [u32; 2],
    /// `None` is [`Budget::for_extent`] of the output. Another work grid starts history afresh.
    pub budget: Option<Budget>,
    /// What to show in place of the picture.
    pub debug_view: Option<DebugView>,
    /// Which reservoir that view shows.
    pub debug_layer: DebugLayer,
    /// What multiplies light before the tone curve.
    pub exposure: f32,
    /// The share of all light that presentation scatters, from 0 to 1.
    pub bloom: f32,
    /// Runs with different seeds draw independent samples.
    pub seed: u64,
    /// After this many, sample positions repeat.
    pub jitter_phases: NonZeroU32,
    /// Whether to time each pass on the GPU.
    pub pass_times: bool,
    /// Whether to run under the validation layer, and fail on its messages.
    pub validate: bool,
}

impl ReservoirConfig {
    /// The defaults, for a picture of this size.
    pub fn new(output_extent: [u32; 2]) -> Self {
        Self {
            output_extent,
            budget: None,
            debug_view: None,
            debug_layer: DebugLayer::Front,
            exposure: 1.0,
            bloom: 0.25,
            seed: 0,
            jitter_phases: NonZeroU32::new(1 << 16).expect("it is not zero"),
            pass_times: true,
            validate: false,
        }
    }

    /// The budget in force.
    pub fn budget(&self) -> Budget {
        self.budget.unwrap_or_else(|| Budget::for_extent(self.output_extent))
    }

    /// The size of the work grid.
    pub fn grid(&self) -> [u32; 2] {
        self.budget().grid(self.output_extent)
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<(), Error> {
        check_range("a side of the output", self.output_extent, 1.0, MAX_SIDE.into())?;
        check_range("the exposure", [self.exposure], 0.0, 1e6)?;
        check_range("the bloom", [self.bloom], 0.0, 1.0)?;
        self.budget().check()
    }
}
