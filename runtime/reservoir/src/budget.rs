//! How much work a frame may do.

use serde::Serialize;

use crate::Error;
use crate::error::check_range;

/// The longest side of the work grid and of the output.
pub(crate) const MAX_SIDE: u32 = 16384;
pub(crate) const MAX_NODES: u32 = 1 << 21;
const MAX_CANDIDATES: u32 = 4;
const USUAL_CANDIDATES: u32 = 2;
/// Further samples become candidates, which take less memory than cells.
const FULL_GRID: u32 = 1920 * 1080;
const SAMPLES_PER_PROBE: u32 = 2048;
const SAMPLES_PER_NODE: u32 = 2;

/// The work of one frame. None of it depends on the output's size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Budget {
    /// The cells of the work grid, which has the output's proportions.
    pub cells: u32,
    /// The sample positions in each cell, from 1 to 4.
    pub candidates: u32,
    /// The nodes of the contribution tree that are probed.
    pub probes: u32,
    /// The levels of the tree below a proposal that the cut may reach.
    pub depth: u32,
    /// The nodes that the cut may have. It always has one for each proposal in view.
    pub nodes: u32,
    /// A parent stands in for its children if that is wrong by no more than this many cells.
    pub tolerance: f32,
}

impl Budget {
    /// For about this many sample positions a frame: two in each cell until the grid has those of
    /// 1920x1080, then three or four.
    pub fn of(samples: u32) -> Self {
        let candidates = (samples / FULL_GRID).clamp(USUAL_CANDIDATES, MAX_CANDIDATES);
        Self {
            cells: (samples / candidates).clamp(1, FULL_GRID),
            candidates,
            probes: samples.div_ceil(SAMPLES_PER_PROBE),
            depth: (samples / SAMPLES_PER_NODE).max(2).ilog2(),
            nodes: (samples / SAMPLES_PER_NODE).min(MAX_NODES),
            tolerance: 0.03,
        }
    }

    /// One cell for each pixel of a picture of this size, with two candidates.
    pub fn for_extent([width, height]: [u32; 2]) -> Self {
        let cells = width.saturating_mul(height);
        let samples = cells.saturating_mul(USUAL_CANDIDATES);
        Self { cells, candidates: USUAL_CANDIDATES, ..Self::of(samples) }
    }

    /// The work grid for an output with these proportions.
    pub fn grid(&self, [width, height]: [u32; 2]) -> [u32; 2] {
        let scale = (f64::from(self.cells) / (f64::from(width) * f64::from(height))).sqrt();
        [width, height].map(|side| ((f64::from(side) * scale).round() as u32).clamp(1, MAX_SIDE))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_range("the budget's `cells`", [self.cells], 1.0, MAX_SIDE.pow(2).into())?;
        check_range("the budget's `candidates`", [self.candidates], 1.0, MAX_CANDIDATES.into())?;
        check_range("the budget's `probes`", [self.probes], 0.0, MAX_NODES.into())?;
        check_range("the budget's `depth`", [self.depth], 1.0, 32.0)?;
        check_range("the budget's `nodes`", [self.nodes], 0.0, MAX_NODES.into())?;
        check_range("the budget's `tolerance`", [self.tolerance], 0.0, MAX_SIDE.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_the_budget_is_half_the_work_at_any_output_size() {
        for output in [[320, 180], [1920, 1080], [7680, 4320], [500, 1000]] {
            for samples in [40_000, 1_000_000, 4 * FULL_GRID] {
                let [whole, half] = [samples, samples / 2].map(Budget::of);
                let work = |budget: Budget| {
                    let [width, height] = budget.grid(output);
                    f64::from(width * height * budget.candidates)
                };
                assert!((work(whole) / f64::from(samples) - 1.0).abs() < 0.01);
                assert!((work(half) / work(whole) - 0.5).abs() < 0.01);
                assert_eq!(half.probes, whole.probes.div_ceil(2));
                assert_eq!(half.nodes, (samples / 4).min(MAX_NODES));
                assert_eq!(half.depth, whole.depth - 1);
            }
        }
    }

    #[test]
    fn every_number_of_samples_gives_a_budget() {
        for samples in [0, 1, 31, FULL_GRID, u32::MAX] {
            Budget::of(samples).check().unwrap();
        }
        assert_eq!(Budget::for_extent([319, 241]).grid([319, 241]), [319, 241]);
    }
}
