//! The settings of dynamic resolution, and the scene sizes that they give.

use crate::RangeError;

/// The refresh rate of a display that doesn't tell.
const USUAL_REFRESH_HZ: f64 = 60.0;

/// How the scene's size follows the GPU's load. Scales are in percent of the output's sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DynamicResolution {
    /// Whether it does. Each frame is then timed as a whole.
    pub enabled: bool,
    /// The least scale, from 50.
    pub min_percent: u32,
    /// The greatest, up to 100. Images are allocated for it.
    pub max_percent: u32,
    /// The GPU's milliseconds for a frame; with 0, a share of the display's interval.
    pub budget_ms: f64,
    /// The display's refresh rate; 60 if `None`.
    pub refresh_hz: Option<f64>,
    /// That share.
    pub interval_percent: u32,
    /// The largest drop for one sample.
    pub drop_points: u32,
    /// The size of a raise.
    pub raise_points: u32,
    /// The samples in a row, all well under budget, that earn a raise.
    pub raise_streak: u32,
    /// Below 100%, the scene's sides are rounded down to a multiple of this.
    pub alignment: u32,
    /// Whether a capture that is known in advance renders at the output's size, rather than at
    /// the scale of the moment. It holds for a manual scale too. Images are allocated for it.
    pub native_captures: bool,
}

impl Default for DynamicResolution {
    fn default() -> Self {
        Self {
            enabled: false,
            min_percent: 50,
            max_percent: 100,
            budget_ms: 0.0,
            refresh_hz: None,
            interval_percent: 90,
            drop_points: 5,
            raise_points: 2,
            raise_streak: 30,
            alignment: 8,
            native_captures: false,
        }
    }
}

impl DynamicResolution {
    /// Checks every field. None is ever clamped.
    pub fn check(&self) -> Result<(), RangeError> {
        let least = (100.0 * crate::MIN_RENDER_SCALE) as u32;
        RangeError::check("`max_percent`", self.max_percent, least..=100)?;
        RangeError::check("`min_percent`", self.min_percent, least..=self.max_percent)?;
        RangeError::check("`budget_ms`", self.budget_ms, 0.0..=60_000.0)?;
        RangeError::check("`refresh_hz`", self.refresh(), 1.0..=10_000.0)?;
        RangeError::check("`interval_percent`", self.interval_percent, 1..=100)?;
        RangeError::check("`drop_points`", self.drop_points, 1..=50)?;
        RangeError::check("`raise_points`", self.raise_points, 1..=50)?;
        RangeError::check("`raise_streak`", self.raise_streak, 1..=100_000)?;
        RangeError::check("`alignment`", self.alignment, 1..=256)
    }

    fn refresh(&self) -> f64 {
        self.refresh_hz.unwrap_or(USUAL_REFRESH_HZ)
    }

    /// The budget in milliseconds, as given or derived.
    pub fn budget(&self) -> f64 {
        let derived = 1000.0 / self.refresh() * f64::from(self.interval_percent) / 100.0;
        if self.budget_ms > 0.0 { self.budget_ms } else { derived }
    }

    /// The scene's size at a scale. A side that is shorter than the alignment is not aligned.
    pub fn internal_extent(&self, output: [u32; 2], percent: u32) -> [u32; 2] {
        let alignment = if percent < 100 { self.alignment.max(1) } else { 1 };
        output.map(|side| {
            let scaled = (u64::from(side) * u64::from(percent.min(100)) / 100).max(1) as u32;
            if scaled < alignment { scaled } else { scaled - scaled % alignment }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_is_a_share_of_the_interval_unless_given() {
        let usual = DynamicResolution::default();
        assert!((usual.budget() - 15.0).abs() < 1e-9);
        let fast = DynamicResolution { refresh_hz: Some(125.0), interval_percent: 50, ..usual };
        assert_eq!(
            [fast, DynamicResolution { budget_ms: 3.0, ..fast }].map(|it| it.budget()),
            [4.0, 3.0]
        );
    }

    #[test]
    fn sizes_are_rounded_down_but_not_at_full_scale() {
        let size = |output, percent| DynamicResolution::default().internal_extent(output, percent);
        assert_eq!(size([1920, 1080], 50), [960, 536]);
        assert_eq!(size([1366, 769], 99), [1352, 760]);
        assert_eq!(size([1366, 769], 100), [1366, 769]);
        assert_eq!(size([12, 1], 50), [6, 1]);
    }

    #[test]
    fn each_bad_setting_is_named() {
        let usual = DynamicResolution::default();
        assert_eq!(usual.check(), Ok(()));
        for (name, settings) in [
            ("max_percent", DynamicResolution { max_percent: 101, ..usual }),
            ("min_percent", DynamicResolution { min_percent: 49, ..usual }),
            ("min_percent", DynamicResolution { min_percent: 80, max_percent: 70, ..usual }),
            ("budget_ms", DynamicResolution { budget_ms: f64::NAN, ..usual }),
            ("refresh_hz", DynamicResolution { refresh_hz: Some(0.0), ..usual }),
            ("interval_percent", DynamicResolution { interval_percent: 0, ..usual }),
            ("drop_points", DynamicResolution { drop_points: 0, ..usual }),
            ("raise_points", DynamicResolution { raise_points: 51, ..usual }),
            ("raise_streak", DynamicResolution { raise_streak: 0, ..usual }),
            ("alignment", DynamicResolution { alignment: 0, ..usual }),
        ] {
            assert_eq!(settings.check().unwrap_err().what, format!("`{name}`"));
        }
    }
}
