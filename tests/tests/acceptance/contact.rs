//! Red things on a blue and white floor, at every scale: the floor must come out clean.

use std::ops::Range;

use rgraph_player::scenes::BuiltIn;
use rgraph_quality::{Image, Region, Treatment};
use rgraph_renderer::TemporalMode;

use crate::studio::{Film, HALF, OFF, Studio, TAA, UPSCALE, accept};

/// Few samples have fallen in each pixel yet.
const YOUNG: Range<usize> = 3..10;
/// Until the frame in which the motion has stopped.
const MOVING: Range<usize> = 17..33;
/// Red beyond green, in levels of 255, that counts as a stain. On this floor the two are equal.
const STAIN: f32 = 5.0;
/// In levels of 255, at each scale from the largest.
const MOST_COMB: [f32; 3] = [0.8, 1.5, 2.6];

/// Unlike [`Region::red`] alone, it finds a stain on blue too.
fn reddened(image: &Image) -> Region {
    let pixels = image.pixels.iter().map(|pixel| pixel.with_z(0.0)).collect();
    Region::red(&Image { width: image.width, pixels }, STAIN)
}

/// The root mean square step between pixels side by side that are alike in the reference.
fn comb(image: &Image, reference: &Image) -> f32 {
    let step = |image: &Image, x, y| (image.at(x, y) - image.at(x - 1, y)).length_squared() / 3.0;
    let level = reference.enumerate().filter(|&(x, y, _)| x > 0 && step(reference, x, y) < 1.0);
    let steps: Vec<f32> = level.map(|(x, y, _)| step(image, x, y)).collect();
    (steps.iter().sum::<f32>() / steps.len() as f32).sqrt()
}

/// `least_psnr` is for each scale, from the largest.
fn stays_clean(studio: &mut Studio<'_>, scene: BuiltIn, frames: u32, least_psnr: [f64; 3]) {
    let frames = 0..frames;
    let references = studio.yardstick(scene, OFF, Treatment::Reference(4), &frames);
    let objects: Vec<_> = references.iter().map(reddened).collect();
    assert!(objects[0].area() > 400, "{scene:?} has something red");
    let films = studio.films_in(&[OFF, TAA, UPSCALE, HALF], scene, &frames);
    let temporal = films.iter().filter(|film| film.config.temporal_mode != TemporalMode::Off);
    // An anti-aliased edge reaches as far as the 3x3 samples around a pixel.
    let bounds = [2, 3, 4].into_iter().zip(MOST_COMB).zip(least_psnr).cycle();
    for (Film { name, images, .. }, ((edge, most_comb), least_psnr)) in temporal.zip(bounds) {
        let stains = images.iter().zip(&objects);
        let stains = stains.map(|(image, red)| reddened(image).and(&red.grown(edge).outside()));
        studio.expect(name, "the stained area", stains.map(|it| it.area()).sum::<usize>(), ..=0);

        let comb = YOUNG.map(|n| comb(&images[n], &references[n])).sum::<f32>();
        studio.expect(name, "the comb", comb / YOUNG.len() as f32, ..=most_comb);

        let psnr = MOVING.map(|n| images[n].psnr(&references[n])).sum::<f64>();
        studio.expect(name, "PSNR in motion", psnr / MOVING.len() as f64, least_psnr..);
        let sharpness = MOVING.map(|n| images[n].contrast() / references[n].contrast());
        studio.expect(name, "the least sharpness", sharpness.fold(1.0, f64::min), 0.83..);
    }
}

pub fn sliding_cube(studio: &mut Studio<'_>) {
    stays_clean(studio, BuiltIn::Contact, 43, [38.0, 34.6, 32.4]);
}

#[test]
fn a_cube_that_slides_and_vanishes_leaves_the_floor_clean() {
    accept(sliding_cube);
}

#[test]
fn so_does_a_mat_that_the_camera_follows() {
    accept(|studio| stays_clean(studio, BuiltIn::Chase, 34, [36.0, 32.5, 30.3]));
}
