//! Pictures as numbers.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use glam::{Vec2, Vec3, vec2, vec3};
use rgraph_renderer::{Picture, PixelRect};

/// Display-referred RGB, from 0 to 255. Two that are compared must have the same size.
#[derive(Clone, PartialEq)]
pub struct Image {
    /// The pixels in a row.
    pub width: usize,
    /// Row by row from the top.
    pub pixels: Vec<Vec3>,
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Image").field("size", &self.size()).finish_non_exhaustive()
    }
}

impl Image {
    /// Panics unless the picture is opaque.
    pub fn of(picture: &Picture) -> Self {
        let pixels = picture.rgba.chunks(4).map(|pixel| {
            assert_eq!(pixel[3], 255, "pictures are opaque");
            vec3(pixel[0].into(), pixel[1].into(), pixel[2].into())
        });
        Self { width: picture.extent[0] as usize, pixels: pixels.collect() }
    }

    /// Asks for each pixel by its column and row.
    pub fn from_fn([width, height]: [usize; 2], at: impl Fn(usize, usize) -> Vec3) -> Self {
        Self { width, pixels: (0..width * height).map(|n| at(n % width, n / width)).collect() }
    }

    /// Width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.pixels.len() / self.width]
    }

    /// The pixel in this column and row.
    pub fn at(&self, x: usize, y: usize) -> Vec3 {
        self.pixels[y * self.width + x]
    }

    /// Each pixel, with its column and row.
    pub fn enumerate(&self) -> impl Iterator<Item = (usize, usize, Vec3)> {
        let width = self.width;
        self.pixels.iter().enumerate().map(move |(n, &pixel)| (n % width, n / width, pixel))
    }

    /// The mean of each square of `factor` pixels a side.
    pub fn box_filtered(&self, factor: usize) -> Self {
        Self::from_fn(self.size().map(|side| side / factor), |x, y| {
            let rows = self.pixels[y * factor * self.width..].chunks(self.width).take(factor);
            rows.flat_map(|row| &row[x * factor..][..factor]).sum::<Vec3>() / factor.pow(2) as f32
        })
    }

    /// Scaled up with a bilinear filter.
    pub fn stretched(&self, size: [usize; 2]) -> Self {
        let [from, to] = [self.size(), size].map(|size| Vec2::from(size.map(|side| side as f32)));
        Self::from_fn(size, |x, y| {
            let at =
                ((vec2(x as f32, y as f32) + 0.5) * from / to - 0.5).clamp(Vec2::ZERO, from - 1.0);
            let row = |y: f32| {
                let [left, right] =
                    [at.x.floor(), at.x.ceil()].map(|x| self.at(x as usize, y as usize));
                left.lerp(right, at.x.fract())
            };
            row(at.y.floor()).lerp(row(at.y.ceil()), at.y.fract())
        })
    }

    /// A part, with each pixel repeated `zoom` times along both axes.
    pub fn crop(&self, rect: PixelRect, zoom: usize) -> Self {
        let [left, top, width, height] = rect.to_array().map(|pixels| pixels as usize);
        Self::from_fn([width * zoom, height * zoom], |x, y| {
            self.at(left + x / zoom, top + y / zoom)
        })
    }

    /// Pictures of one size, `columns` to a row, with white lines between them.
    pub fn sheet(tiles: &[Self], columns: usize) -> Self {
        const GAP: usize = 4;
        let [width, height] = tiles[0].size();
        let (across, down) = (width + GAP, height + GAP);
        Self::from_fn(
            [columns * across - GAP, tiles.len().div_ceil(columns) * down - GAP],
            |x, y| {
                let inside = x % across < width && y % down < height;
                let tile = tiles.get(y / down * columns + x / across).filter(|_| inside);
                tile.map_or(Vec3::splat(255.0), |tile| tile.at(x % across, y % down))
            },
        )
    }

    fn bytes(&self) -> Vec<u8> {
        self.pixels
            .iter()
            .flat_map(|pixel| pixel.to_array().map(|level| (level + 0.5) as u8))
            .collect()
    }

    /// Writes a PNG.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let [width, height] = self.size().map(|side| side as u32);
        let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.bytes())?;
        Ok(writer.finish()?)
    }

    /// Each pixel less the other picture's.
    pub fn minus(&self, other: &Self) -> Self {
        assert_eq!(self.size(), other.size());
        let pixels = self.pixels.iter().zip(&other.pixels).map(|(a, b)| a - b).collect();
        Self { width: self.width, pixels }
    }

    fn mean(&self, of: impl Fn(Vec3) -> Vec3) -> f64 {
        let sum: f64 = self.pixels.iter().map(|&pixel| f64::from(of(pixel).element_sum())).sum();
        sum / (3 * self.pixels.len()) as f64
    }

    /// The mean of all channels.
    pub fn brightness(&self) -> f64 {
        self.mean(|pixel| pixel)
    }

    /// The mean absolute difference of all channels.
    pub fn mean_error(&self, other: &Self) -> f64 {
        self.minus(other).mean(Vec3::abs)
    }

    pub(crate) fn mean_squared_error(&self, other: &Self) -> f64 {
        self.minus(other).mean(|error| error * error)
    }

    /// In decibels.
    pub fn psnr(&self, reference: &Self) -> f64 {
        decibels(self.mean_squared_error(reference))
    }

    /// The mean of NVIDIA's FLIP error map at 67 pixels a degree, from 0 to 1.
    pub fn flip(&self, reference: &Self) -> f64 {
        let [reference, test] = [reference, self].map(|image| {
            let [width, height] = image.size().map(|side| side as u32);
            nv_flip::FlipImageRgb8::with_data(width, height, &image.bytes())
        });
        let errors = nv_flip::flip(reference, test, nv_flip::DEFAULT_PIXELS_PER_DEGREE).to_vec();
        errors.iter().map(|&error| f64::from(error)).sum::<f64>() / errors.len() as f64
    }

    /// The share of pixels in which a channel differs by more than `levels`.
    pub fn share_differing(&self, other: &Self, levels: f32) -> f64 {
        self.minus(other).mean(|error| Vec3::splat(f32::from(error.abs().max_element() > levels)))
    }

    /// The root mean square step from a pixel to its right and lower neighbours. Blur lowers it.
    pub fn contrast(&self) -> f64 {
        let steps = Self::from_fn(self.size().map(|side| side - 1), |x, y| {
            let [right, down] =
                [self.at(x + 1, y), self.at(x, y + 1)].map(|next| next - self.at(x, y));
            right * right + down * down
        });
        steps.brightness().sqrt()
    }
}

/// The peak signal-to-noise ratio for this mean squared error.
pub(crate) fn decibels(mean_squared_error: f64) -> f64 {
    10.0 * (255.0 * 255.0 / mean_squared_error).log10()
}
