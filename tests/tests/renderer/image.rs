//! Pictures as numbers, and the measures of their quality.

use glam::{Vec3, vec3};
use rgraph_renderer::Picture;

/// Display-referred RGB, from 0 to 255.
#[derive(Clone, PartialEq)]
pub struct Image {
    pub width: usize,
    pub pixels: Vec<Vec3>,
}

impl Image {
    pub fn of(picture: &Picture) -> Self {
        let pixels = picture.rgba.chunks(4).map(|pixel| {
            assert_eq!(pixel[3], 255, "pictures are opaque");
            vec3(pixel[0].into(), pixel[1].into(), pixel[2].into())
        });
        Self { width: picture.extent[0] as usize, pixels: pixels.collect() }
    }

    pub fn at(&self, x: usize, y: usize) -> Vec3 {
        self.pixels[y * self.width + x]
    }

    /// Each pixel, with its column and row.
    pub fn enumerate(&self) -> impl Iterator<Item = (usize, usize, Vec3)> {
        self.pixels
            .iter()
            .enumerate()
            .map(|(index, &pixel)| (index % self.width, index / self.width, pixel))
    }

    /// The mean of each square of `factor` pixels a side.
    pub fn box_filtered(&self, factor: usize) -> Self {
        let width = self.width / factor;
        let mut pixels = vec![Vec3::ZERO; self.pixels.len() / factor / factor];
        for (x, y, pixel) in self.enumerate() {
            pixels[y / factor * width + x / factor] += pixel / (factor * factor) as f32;
        }
        Self { width, pixels }
    }

    fn differences(&self, other: &Self) -> impl Iterator<Item = Vec3> {
        assert_eq!((self.width, self.pixels.len()), (other.width, other.pixels.len()));
        self.pixels.iter().zip(&other.pixels).map(|(a, b)| (a - b).abs())
    }

    fn mean(&self, values: impl Iterator<Item = Vec3>) -> f64 {
        values.map(|value| f64::from(value.element_sum())).sum::<f64>()
            / (3 * self.pixels.len()) as f64
    }

    pub fn brightness(&self) -> f64 {
        self.mean(self.pixels.iter().copied())
    }

    pub fn mean_error(&self, other: &Self) -> f64 {
        self.mean(self.differences(other))
    }

    /// In decibels.
    pub fn psnr(&self, reference: &Self) -> f64 {
        10.0 * (255.0 * 255.0 / self.mean(self.differences(reference).map(|error| error * error)))
            .log10()
    }

    /// The share of pixels in which a channel differs by more than `levels`.
    pub fn share_differing(&self, other: &Self, levels: f32) -> f64 {
        self.differences(other).filter(|error| error.max_element() > levels).count() as f64
            / self.pixels.len() as f64
    }
}

/// The mean absolute change from each picture of a still scene to the next.
pub fn flicker(frames: &[Image]) -> f64 {
    frames.windows(2).map(|pair| pair[0].mean_error(&pair[1])).sum::<f64>()
        / (frames.len() - 1) as f64
}
