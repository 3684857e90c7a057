//! Falling back to Off on a device that cannot accumulate.

use std::fmt;

use crate::TemporalMode;

/// What a device offers to the temporal modes, at one output size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TemporalCapabilities {
    /// The queue runs the compute passes.
    pub compute: bool,
    /// The scene, velocity and history formats allow their uses.
    pub formats: bool,
    /// Images can be as large as the output.
    pub extent: bool,
    /// Creating the temporal images and pipelines has not failed.
    pub resources: bool,
}

impl TemporalCapabilities {
    /// A device that lacks nothing.
    pub const ALL: Self = Self { compute: true, formats: true, extent: true, resources: true };
}

/// Why frames render as Off. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FallbackReason {
    /// See [`TemporalCapabilities::compute`].
    Compute,
    /// See [`TemporalCapabilities::formats`].
    Formats,
    /// See [`TemporalCapabilities::extent`].
    Extent,
    /// See [`TemporalCapabilities::resources`].
    Resources,
}

impl fmt::Display for FallbackReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Compute => "the device cannot run the temporal compute passes",
            Self::Formats => "the device lacks a format that the temporal images need",
            Self::Extent => "the output is too large for the device's temporal images",
            Self::Resources => "the temporal resources could not be created",
        })
    }
}

/// The mode in which frames really render.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EffectiveTemporalMode {
    /// The requested mode, or Off.
    pub mode: TemporalMode,
    /// Why it is not the requested one.
    pub fallback: Option<FallbackReason>,
}

/// The requested mode if the device can run it, and otherwise Off with the first thing lacking.
pub fn select_effective_temporal_mode(
    requested: TemporalMode,
    capabilities: TemporalCapabilities,
) -> EffectiveTemporalMode {
    let needs = [
        (capabilities.compute, FallbackReason::Compute),
        (capabilities.formats, FallbackReason::Formats),
        (capabilities.extent, FallbackReason::Extent),
        (capabilities.resources, FallbackReason::Resources),
    ];
    let fallback = (needs.into_iter())
        .find_map(|(met, reason)| (!met && requested != TemporalMode::Off).then_some(reason));
    let mode = if fallback.is_some() { TemporalMode::Off } else { requested };
    EffectiveTemporalMode { mode, fallback }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lack_falls_back_with_its_reason() {
        let all = TemporalCapabilities::ALL;
        for (capabilities, fallback) in [
            (all, None),
            (
                TemporalCapabilities { compute: false, formats: false, ..all },
                Some(FallbackReason::Compute),
            ),
            (TemporalCapabilities { formats: false, ..all }, Some(FallbackReason::Formats)),
            (TemporalCapabilities { extent: false, ..all }, Some(FallbackReason::Extent)),
            (TemporalCapabilities { resources: false, ..all }, Some(FallbackReason::Resources)),
        ] {
            for requested in [TemporalMode::Taa, TemporalMode::Upscale] {
                let mode = fallback.map_or(requested, |_| TemporalMode::Off);
                let effective = select_effective_temporal_mode(requested, capabilities);
                assert_eq!(effective, EffectiveTemporalMode { mode, fallback });
            }
            let off = select_effective_temporal_mode(TemporalMode::Off, capabilities);
            assert_eq!(off, EffectiveTemporalMode { mode: TemporalMode::Off, fallback: None });
        }
    }
}
