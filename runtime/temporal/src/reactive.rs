//! Parts of a view that take nothing from history, for hosts that have no mask.

use glam::Vec2;

/// The largest factor for reactivity.
pub const MAX_REACTIVE_SCALE: f32 = 2.0;

/// A part of the scene's rectangle, from (0, 0) at its top left corner to (1, 1).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReactiveRect {
    /// The top left corner.
    pub least: Vec2,
    /// The bottom right corner.
    pub greatest: Vec2,
}

impl ReactiveRect {
    fn area(self) -> f32 {
        (self.greatest - self.least).max(Vec2::ZERO).element_product()
    }

    fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    /// The area that their union covers and they don't.
    fn waste(self, other: Self) -> f32 {
        let (least, greatest) = (self.least.max(other.least), self.greatest.min(other.greatest));
        self.union(other).area() - self.area() - other.area() + Self { least, greatest }.area()
    }
}

/// Up to two rectangles, which cover every one that was added. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReactiveRegions {
    rects: [ReactiveRect; 2],
    count: usize,
}

impl ReactiveRegions {
    /// For a host that can't tell what is reactive: no pixel takes history.
    pub const WHOLE_VIEW: Self =
        Self { rects: [ReactiveRect { least: Vec2::ZERO, greatest: Vec2::ONE }; 2], count: 1 };

    /// Covers the rectangle between two corners too, as far as it is in the view. Of three
    /// rectangles, the pair whose union adds least area is merged. A NaN means the whole view.
    pub fn add(&mut self, a: Vec2, b: Vec2) {
        if a.is_nan() || b.is_nan() {
            *self = Self::WHOLE_VIEW;
            return;
        }
        let [least, greatest] = [a.min(b), a.max(b)].map(|it| it.clamp(Vec2::ZERO, Vec2::ONE));
        let (new, [first, second]) = (ReactiveRect { least, greatest }, self.rects);
        if new.area() == 0.0 {
            return;
        }
        if let Some(free) = self.rects.get_mut(self.count) {
            (*free, self.count) = (new, self.count + 1);
            return;
        }
        let choices = [[first, new, second], [second, new, first], [first, second, new]];
        let waste = |[a, b, _]: &[ReactiveRect; 3]| a.waste(*b);
        let best = choices.into_iter().min_by(|a, b| waste(a).total_cmp(&waste(b)));
        let [a, b, kept] = best.expect("there are three choices");
        self.rects = [a.union(b), kept];
    }

    /// None, one or two. Each has an area, and lies in the view.
    pub fn rects(&self) -> &[ReactiveRect] {
        &self.rects[..self.count]
    }

    /// Whether this point of the view is reactive.
    pub fn contains(&self, uv: Vec2) -> bool {
        self.rects().iter().any(|rect| uv.cmpge(rect.least).all() && uv.cmplt(rect.greatest).all())
    }

    /// For a shader: the left, top, right and bottom of each, and zeros where there is none.
    pub fn to_array(&self) -> [[f32; 4]; 2] {
        [0, 1].map(|index| {
            let ReactiveRect { least, greatest } =
                self.rects().get(index).copied().unwrap_or_default();
            [least.x, least.y, greatest.x, greatest.y]
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    fn regions(rects: &[[f32; 4]]) -> ReactiveRegions {
        let mut regions = ReactiveRegions::default();
        rects.iter().for_each(|&[x, y, u, v]| regions.add(vec2(x, y), vec2(u, v)));
        regions
    }

    #[test]
    fn of_three_the_pair_that_adds_least_area_is_merged() {
        let [left, beside, far] =
            [[0.0, 0.0, 0.2, 0.2], [0.3, 0.0, 0.4, 0.2], [0.8, 0.8, 1.0, 1.0]];
        assert_eq!(regions(&[left, beside]).to_array(), [left, beside]);
        for order in [[left, beside, far], [left, far, beside], [far, left, beside]] {
            assert_eq!(regions(&order).to_array(), [[0.0, 0.0, 0.4, 0.2], far]);
        }
    }

    #[test]
    fn whatever_was_added_stays_covered() {
        let place = |n: u8| Vec2::new(f32::from(n) * 0.618, f32::from(n) * 0.377).fract() * 0.9;
        let mut regions = ReactiveRegions::default();
        for n in 0..40 {
            regions.add(place(n) + 0.05, place(n));
            assert!((0..=n).all(|earlier| regions.contains(place(earlier) + 0.02)));
        }
    }

    #[test]
    fn what_lies_outside_is_cut_off_and_the_unknown_is_everything() {
        let cut = regions(&[[1.5, 0.0, 2.0, 1.0], [0.5, f32::NEG_INFINITY, 7.0, 0.5]]);
        assert_eq!(cut.to_array(), [[0.5, 0.0, 1.0, 0.5], [0.0; 4]]);
        assert!(!cut.contains(vec2(0.4, 0.2)));
        assert_eq!(regions(&[[0.0, f32::NAN, 0.1, 0.1]]), ReactiveRegions::WHOLE_VIEW);
    }
}
