//! The measures of a sequence of pictures. Each takes the frames after warm-up, and as many
//! references.

use serde::Serialize;

use crate::image::decibels;
use crate::{Image, Region};

/// How near a sequence is to its reference.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Scores {
    /// Of the mean squared error over all frames, in decibels.
    pub psnr: f64,
    /// The mean of [`Image::flip`].
    pub flip: f64,
    /// See [`flicker`].
    pub flicker: f64,
    /// The mean of [`Image::contrast`] over the reference's: below 1 is blurrier.
    pub sharpness: f64,
}

impl Scores {
    /// Panics with fewer than two frames.
    pub fn of(frames: &[Image], references: &[Image]) -> Self {
        let over_frames = |measure: fn(&Image, &Image) -> f64| {
            mean(frames.iter().zip(references).map(|(frame, reference)| measure(frame, reference)))
        };
        Self {
            psnr: decibels(over_frames(Image::mean_squared_error)),
            flip: over_frames(Image::flip),
            flicker: flicker(frames, references),
            sharpness: over_frames(|frame, reference| frame.contrast() / reference.contrast()),
        }
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    assert!(count > 0, "nothing to measure");
    values.sum::<f64>() / count as f64
}

/// The mean absolute change of (picture minus reference) from frame to frame, in levels of 255.
pub fn flicker(frames: &[Image], references: &[Image]) -> f64 {
    assert_eq!(frames.len(), references.len());
    let error = |n: usize| frames[n].minus(&references[n]);
    mean((1..frames.len()).map(|n| error(n).mean_error(&error(n - 1))))
}

/// The summed brightness of a region, which must not be empty, over the references'.
pub fn energy(frames: &[Image], references: &[Image], region: &Region) -> f64 {
    let brightness = |images: &[Image]| {
        mean(images.iter().map(|image| region.pick(image).expect("an empty region").brightness()))
    };
    brightness(frames) / brightness(references)
}

/// The most frames in a row for which any pixel has a foreground's colour though the foreground is
/// not there. `stained` has the pixels of each frame with that colour, and `covered` those where
/// it belongs.
pub fn trail(stained: &[Region], covered: &[Region]) -> usize {
    assert_eq!(stained.len(), covered.len());
    let stray: Vec<Region> =
        stained.iter().zip(covered).map(|(stain, cover)| stain.and(&cover.outside())).collect();
    let lasts = |first: usize| {
        let mut lasting = stray[first].clone();
        let still_there = |region: &&Region| {
            lasting = lasting.and(region);
            lasting.area() > 0
        };
        stray[first..].iter().take_while(still_there).count()
    };
    (0..stray.len()).map(lasts).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rgraph_renderer::PixelRect;

    use super::*;

    fn stripes(shift: usize, offset: f32) -> Image {
        Image::from_fn([16, 16], |x, _| Vec3::splat(((x + shift) / 2 % 2 * 100) as f32 + offset))
    }

    #[test]
    fn a_steady_error_does_not_flicker_even_in_motion() {
        let references = [0, 1, 2].map(|shift| stripes(shift, 0.0));
        let steady = [0, 1, 2].map(|shift| stripes(shift, 25.5));
        let scores = Scores::of(&steady, &references);
        assert!((scores.psnr - 20.0).abs() < 1e-6 && scores.flip > 0.1, "{scores:?}");
        assert_eq!((scores.flicker, scores.sharpness), (0.0, 1.0));
        let unsteady = [stripes(0, 4.0), stripes(1, 0.0), stripes(2, 2.0)];
        assert_eq!(flicker(&unsteady, &references), 3.0);
        assert_eq!(references[0].flip(&references[0]), 0.0);
        let all = Region::rect(&steady[0], PixelRect::covering([16, 16]));
        assert!((energy(&steady, &references, &all) - 1.51).abs() < 1e-9);
    }

    #[test]
    fn scaling_keeps_the_picture_in_place() {
        let ramp = Image::from_fn([8, 8], |x, y| Vec3::new(x as f32, y as f32, 0.0));
        assert_eq!(ramp.box_filtered(2).at(1, 2), Vec3::new(2.5, 4.5, 0.0));
        assert_eq!(ramp.box_filtered(2).stretched([8, 8]).at(3, 4), ramp.at(3, 4));
    }

    #[test]
    fn a_trail_lasts_until_its_last_pixel_is_clean() {
        let red = |columns: std::ops::Range<usize>| {
            Region::red(
                &Image::from_fn([9, 1], |x, _| Vec3::X * f32::from(columns.contains(&x))),
                0.5,
            )
        };
        let covered = [0, 2, 4, 6].map(|x| red(x..x + 2));
        assert_eq!(trail(&covered, &covered), 0);
        let stained = [red(0..2), red(0..4), red(1..6), red(6..8)];
        assert_eq!(trail(&stained, &covered), 2);
        assert_eq!(trail(&stained, &covered.map(|region| region.grown(2))), 1);
    }
}
