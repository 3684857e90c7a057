//! Sets of pixels.

use glam::Vec3;
use rgraph_renderer::PixelRect;

use crate::Image;

/// Some pixels of a picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    width: usize,
    members: Vec<bool>,
}

impl Region {
    /// The pixels whose red exceeds both other channels by more than `levels`.
    pub fn red(image: &Image, levels: f32) -> Self {
        let members = image.pixels.iter().map(|pixel| pixel.x - pixel.y.max(pixel.z) > levels);
        Self { width: image.width, members: members.collect() }
    }

    /// The pixels of `image` that lie in `rect`.
    pub fn rect(image: &Image, rect: PixelRect) -> Self {
        let [left, top, width, height] = rect.to_array().map(|pixels| pixels as usize);
        let members = image
            .enumerate()
            .map(|(x, y, _)| (left..left + width).contains(&x) && (top..top + height).contains(&y));
        Self { width: image.width, members: members.collect() }
    }

    /// With every pixel that is at most `reach` columns and rows from a member.
    pub fn grown(&self, reach: usize) -> Self {
        let (width, height) = (self.width, self.members.len() / self.width);
        let mut members = vec![false; self.members.len()];
        for n in self.indices() {
            let (x, y) = (n % width, n / width);
            for row in y.saturating_sub(reach)..height.min(y + reach + 1) {
                members[row * width..][x.saturating_sub(reach)..width.min(x + reach + 1)]
                    .fill(true);
            }
        }
        Self { width, members }
    }

    /// Every other pixel.
    pub fn outside(&self) -> Self {
        Self { width: self.width, members: self.members.iter().map(|member| !member).collect() }
    }

    /// The pixels that are in both.
    pub fn and(&self, other: &Self) -> Self {
        let members = self.members.iter().zip(&other.members).map(|(a, b)| a & b).collect();
        Self { width: self.width, members }
    }

    /// The number of pixels.
    pub fn area(&self) -> usize {
        self.indices().count()
    }

    pub(crate) fn indices(&self) -> impl Iterator<Item = usize> {
        self.members.iter().enumerate().filter(|(_, member)| **member).map(|(n, _)| n)
    }

    /// Its pixels of `image`, as one row. `None` if it has none.
    pub fn pick(&self, image: &Image) -> Option<Image> {
        let pixels: Vec<Vec3> = self.indices().map(|n| image.pixels[n]).collect();
        (!pixels.is_empty()).then_some(Image { width: pixels.len(), pixels })
    }
}
