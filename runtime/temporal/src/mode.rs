//! Modes, and the render scales that each allows.

use std::num::NonZeroU32;

/// The least render scale of [`TemporalMode::Upscale`].
pub const MIN_RENDER_SCALE: f64 = 0.5;

/// Jitter positions that each output pixel should see in one cycle.
const PHASES_PER_OUTPUT_PIXEL: f64 = 16.0;

named_enum! {
    /// How frames are accumulated.
    #[derive(Default)]
    pub enum TemporalMode {
        /// Not at all: one sample at the centre of each output pixel.
        #[default]
        Off = "off",
        /// At the output size.
        Taa = "taa",
        /// From a smaller internal size.
        Upscale = "upscale",
    }
}

/// A render scale that its mode does not allow.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ScaleError {
    /// Off or TAA, with a scale other than 1.
    #[error("mode {0} needs a render scale of exactly 1, not {1}; only upscale renders smaller")]
    NotNative(TemporalMode, f64),
    /// Upscale, with a scale outside its range.
    #[error(
        "mode upscale needs a render scale from {MIN_RENDER_SCALE} up to but not including 1, not {0}"
    )]
    OutOfRange(f64),
}

/// A mode with a render scale that it allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TemporalSetting {
    mode: TemporalMode,
    scale: f64,
}

impl TemporalSetting {
    /// No accumulation.
    pub const OFF: Self = Self { mode: TemporalMode::Off, scale: 1.0 };

    /// Checks the pair. A scale is never clamped.
    pub fn new(mode: TemporalMode, scale: f64) -> Result<Self, ScaleError> {
        match mode {
            TemporalMode::Off | TemporalMode::Taa if scale != 1.0 => {
                Err(ScaleError::NotNative(mode, scale))
            }
            TemporalMode::Upscale if !(MIN_RENDER_SCALE..1.0).contains(&scale) => {
                Err(ScaleError::OutOfRange(scale))
            }
            _ => Ok(Self { mode, scale }),
        }
    }

    /// The temporal mode for a scale that has been checked.
    pub(crate) fn at(scale: f64) -> Self {
        Self { mode: if scale < 1.0 { TemporalMode::Upscale } else { TemporalMode::Taa }, scale }
    }

    /// The mode.
    pub fn mode(self) -> TemporalMode {
        self.mode
    }

    /// Internal pixels for each output pixel, along one axis.
    pub fn scale(self) -> f64 {
        self.scale
    }

    /// The exact `ceil(output * scale)`, at least 1, with the scale read as its shortest decimal
    /// spelling, as a graph reads it.
    pub fn internal_extent(self, output: [u32; 2]) -> [u32; 2] {
        let (numerator, denominator) = (self.scale.to_string().chars())
            .filter_map(|character| character.to_digit(10))
            .fold((0_u128, 1_u128), |(n, d), digit| (n * 10 + u128::from(digit), d * 10));
        // One of the digits stands before the point.
        let denominator = denominator / 10;
        output.map(|side| (u128::from(side) * numerator).div_ceil(denominator).max(1) as u32)
    }

    /// A length of the jitter cycle that suits the scale.
    pub fn jitter_phases(self) -> NonZeroU32 {
        let phases = (PHASES_PER_OUTPUT_PIXEL / (self.scale * self.scale)).ceil();
        NonZeroU32::new(phases as u32).unwrap_or(NonZeroU32::MIN)
    }

    /// What to add to the level of texture lookups, so that accumulated textures are as sharp
    /// as the output allows.
    pub fn mip_bias(self) -> f32 {
        /// Levels of detail that supersampling over time recovers.
        const RECOVERED_LEVELS: f32 = 0.75;
        match self.mode {
            TemporalMode::Off => 0.0,
            _ => self.scale.log2() as f32 - RECOVERED_LEVELS,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TemporalMode::*;
    use super::*;

    #[test]
    fn each_mode_takes_only_its_scales() {
        for (mode, scale) in [(Off, 1.0), (Taa, 1.0), (Upscale, 0.5), (Upscale, 0.999)] {
            assert_eq!(TemporalSetting::new(mode, scale).unwrap().scale(), scale);
        }
        for scale in [0.0, -0.7, 0.499, 1.001, f64::NAN, f64::INFINITY] {
            for mode in [Off, Taa, Upscale] {
                assert!(TemporalSetting::new(mode, scale).is_err(), "{mode} {scale}");
            }
        }
        assert_eq!(TemporalSetting::new(Taa, 0.67), Err(ScaleError::NotNative(Taa, 0.67)));
        assert_eq!(TemporalSetting::new(Upscale, 1.0), Err(ScaleError::OutOfRange(1.0)));
    }

    #[test]
    fn the_internal_extent_is_exact() {
        let internal =
            |scale, size| TemporalSetting::new(Upscale, scale).unwrap().internal_extent(size);
        assert_eq!(internal(0.67, [320, 240]), [215, 161]);
        assert_eq!(internal(0.54, [450, 1]), [243, 1]);
        assert_eq!(internal(0.5, [319, 241]), [160, 121]);
        assert_eq!(internal(2.0 / 3.0, [1920, 0]), [1280, 1]);
        assert_eq!(TemporalSetting::OFF.internal_extent([u32::MAX, 7]), [u32::MAX, 7]);
    }

    #[test]
    fn smaller_scales_get_more_phases_and_sharper_textures() {
        let [native, half] =
            [(Taa, 1.0), (Upscale, 0.5)].map(|(m, s)| TemporalSetting::new(m, s).unwrap());
        assert_eq!([native.jitter_phases().get(), half.jitter_phases().get()], [16, 64]);
        assert_eq!(half.mip_bias(), native.mip_bias() - 1.0);
        assert_eq!(TemporalSetting::OFF.mip_bias(), 0.0);
    }
}
