//! The arithmetic of reservoirs on the CPU, against which the shaders' is tested.

/// A selected sample, and what is known of all the candidates that it was selected from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reservoir<T> {
    /// The selected sample.
    pub sample: T,
    /// Its target.
    pub selected_target: f64,
    /// The sum of the candidates' weights.
    pub weight_sum: f64,
    /// Their number.
    pub candidate_count: f64,
}

impl<T> Reservoir<T> {
    /// One proposal. Each of the candidates that it represents weighs `target / source_pdf`.
    pub fn of(sample: T, target: f64, source_pdf: f64, represented: u32) -> Self {
        let candidate_count = f64::from(represented);
        let weight_sum = candidate_count * target / source_pdf;
        Self { sample, selected_target: target, weight_sum, candidate_count }
    }

    /// Takes the other's sample if `chance`, from 0 to below 1, is under its share of the weight.
    pub fn merge(self, other: Self, chance: f64) -> Self {
        let weight_sum = self.weight_sum + other.weight_sum;
        let candidate_count = self.candidate_count + other.candidate_count;
        let selected = if chance * weight_sum < other.weight_sum { other } else { self };
        Self { weight_sum, candidate_count, ..selected }
    }

    /// The same mean, from at most `limit` candidates.
    pub fn capped(self, limit: f64) -> Self {
        let candidate_count = self.candidate_count.min(limit);
        let weight_sum = self.weight_sum * candidate_count / self.candidate_count;
        Self { weight_sum, candidate_count, ..self }
    }

    /// What the selected sample's colour is multiplied by.
    pub fn contribution_weight(&self) -> f64 {
        self.weight_sum / (self.candidate_count * self.selected_target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_selected_colour_times_its_weight_has_the_candidates_mean() {
        const CHANCES: u32 = 1000;
        let (dim, bright) = (Reservoir::of(1.0, 3.0, 1.0, 3), Reservoir::of(8.0, 0.5, 0.5, 1));
        let estimates = (0..CHANCES).map(|n| {
            let merged = dim.merge(bright, (f64::from(n) + 0.5) / f64::from(CHANCES)).capped(2.0);
            merged.sample * merged.contribution_weight()
        });
        let mean = estimates.sum::<f64>() / f64::from(CHANCES);
        assert!((mean - (3.0 * 1.0 + 8.0 / 0.5) / 4.0).abs() < 1e-9, "{mean}");
    }
}
