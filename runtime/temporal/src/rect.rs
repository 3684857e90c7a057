//! The scene rectangle, in output and in internal pixels.

use glam::Vec2;

/// A rectangle of whole pixels, from the top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PixelRect {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl PixelRect {
    /// All of an image.
    pub const fn covering([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// Width and height.
    pub fn size(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// X, y, width and height.
    pub fn to_array(self) -> [u32; 4] {
        [self.x, self.y, self.width, self.height]
    }

    /// Whether it has pixels, and all of them are in an image of this size.
    pub fn lies_in(self, [width, height]: [u32; 2]) -> bool {
        let fits = |start: u32, length: u32, side: u32| {
            length > 0 && start.checked_add(length).is_some_and(|end| end <= side)
        };
        fits(self.x, self.width, width) && fits(self.y, self.height, height)
    }

    /// The least rectangle of the `internal` image that covers this one, which
    /// [lies in](Self::lies_in) the `output` image.
    pub fn to_internal(self, output: [u32; 2], internal: [u32; 2]) -> Self {
        let map = |start: u32, length: u32, axis: usize| {
            let (from, to) = (u64::from(output[axis].max(1)), u64::from(internal[axis]));
            let first = u64::from(start) * to / from;
            let end = ((u64::from(start) + u64::from(length)) * to).div_ceil(from);
            (first as u32, (end - first) as u32)
        };
        let ((x, width), (y, height)) = (map(self.x, self.width, 0), map(self.y, self.height, 1));
        Self { x, y, width, height }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rectangle_maps_inside_the_internal_image() {
        let (output, internal) = ([31, 9], [16, 5]);
        assert_eq!(
            PixelRect::covering(output).to_internal(output, internal),
            PixelRect::covering(internal)
        );
        for x in 0..31 {
            for width in 1..=31 - x {
                let rect = PixelRect { x, y: 8, width, height: 1 };
                assert!(rect.to_internal(output, internal).lies_in(internal), "{rect:?}");
                assert_eq!(rect.to_internal(output, output), rect);
            }
        }
    }

    #[test]
    fn empty_and_overhanging_rectangles_lie_in_nothing() {
        let rect = |x, width| PixelRect { x, y: 0, width, height: 4 };
        assert!(rect(1, 7).lies_in([8, 4]));
        assert!([rect(0, 0), rect(2, 7), rect(u32::MAX, 2)].iter().all(|r| !r.lies_in([8, 4])));
    }
}
