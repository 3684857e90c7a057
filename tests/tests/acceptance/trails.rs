//! Something red moves, and must be where Off shows it and nowhere else.

use std::ops::Range;

use rgraph_player::scenes::BuiltIn;
use rgraph_quality::{Image, Region, Treatment, trail};
use rgraph_renderer::{TemporalMode, Visibility};

use crate::studio::{FRESH_ERROR, Film, Studio, TAA, UPSCALE, accept};

/// From the last frame of rest until the motion has stopped.
const MOVING: Range<u32> = 15..33;
/// Red beyond the other channels, in levels of 255, that counts as a stain.
const STAIN: f32 = 2.0;

fn red(images: &[Image]) -> Vec<Region> {
    images.iter().map(|image| Region::red(image, STAIN)).collect()
}

/// The mean error against Off in the frames' regions together, or that of one frame if it is
/// more. A sliver doesn't count alone: it may be all edge, which Off leaves jagged.
fn error_in(film: &Film, region: impl Fn(usize) -> Region) -> f64 {
    let (mut sum, mut area, mut worst) = (0.0, 0.0, 0.0);
    for n in 1..film.images.len() {
        let region = region(n);
        let Some((ours, offs)) = region.pick(&film.images[n]).zip(region.pick(&film.off[n])) else {
            continue;
        };
        let error = ours.mean_error(&offs);
        sum += error * region.area() as f64;
        area += region.area() as f64;
        if region.outside().grown(1).outside().area() > 0 {
            worst = error.max(worst);
        }
    }
    assert!(area > 100.0, "{}: there is no such region", film.name);
    worst.max(sum / area)
}

pub fn leaves_no_trail(studio: &mut Studio<'_>, scene: BuiltIn) -> Vec<Film> {
    let films = studio.films(scene, &MOVING);
    for film in films.iter().filter(|film| film.config.temporal_mode != TemporalMode::Off) {
        // An anti-aliased edge reaches as far as the 3x3 samples around a pixel.
        let edge = if film.config.temporal_mode == TemporalMode::Taa { 2 } else { 3 };
        let object = red(&film.off);
        let with_edge: Vec<_> = object.iter().map(|region| region.grown(edge)).collect();
        studio.expect(&film.name, "the trail", trail(&red(&film.images), &with_edge), ..=0);
        let revealed = error_in(film, |n| object[n - 1].and(&object[n].grown(1).outside()));
        studio.expect(&film.name, "the error where it was", revealed, ..=FRESH_ERROR);
        let inside = error_in(film, |n| object[n].outside().grown(edge - 1).outside());
        studio.expect(&film.name, "the error where it is", inside, ..=FRESH_ERROR);
    }
    films
}

#[test]
fn a_moving_cube() {
    accept(|studio| drop(leaves_no_trail(studio, BuiltIn::Cube)));
}

#[test]
fn a_door_that_opens() {
    accept(|studio| drop(leaves_no_trail(studio, BuiltIn::Door)));
}

#[test]
fn an_object_that_emerges_shows_in_the_same_frame() {
    accept(|studio| {
        for film in leaves_no_trail(studio, BuiltIn::Emerge) {
            let areas: Vec<_> = red(&film.off).iter().map(Region::area).collect();
            assert!(areas[0] == 0 && areas[areas.len() - 1] > 400, "{}: {areas:?}", film.name);
            if film.config.visibility == Visibility::Occlusion {
                let stats = || film.frames.iter().map(|frame| &frame.stats);
                let drawn = stats().filter_map(|stats| stats.drawn_objects).max().unwrap();
                studio.expect(&film.name, "the number drawn of 15", drawn, 3..=4);
                let emerged: usize = stats().filter_map(|stats| stats.emerged_objects).sum();
                studio.expect(&film.name, "the number that emerged", emerged, 1..);
            }
        }
    });
}

#[test]
fn anonymous_and_replaced_instances() {
    accept(|studio| {
        leaves_no_trail(studio, BuiltIn::Instances);
        // At rest: in frame 8 a ball becomes a cube and an id comes back, and in frame 10 neither.
        let films = studio.films(BuiltIn::Instances, &(8..11));
        for film in films.iter().filter(|film| film.config.temporal_mode != TemporalMode::Off) {
            let [changed, _, calm] =
                [0, 1, 2].map(|n| film.frames[n].stats.history_rejected.unwrap());
            let all_three = red(&film.off)[0].area() as u32;
            studio.expect(
                &film.name,
                "the pixels rejected for all three",
                changed,
                all_three..2 * all_three,
            );
            studio.expect(
                &film.name,
                "those for the anonymous one",
                calm,
                all_three / 4..all_three * 2 / 3,
            );
        }
    });
}

#[test]
fn a_translucent_object_crosses_an_opaque_one() {
    accept(|studio| drop(leaves_no_trail(studio, BuiltIn::Translucent)));
}

#[test]
fn sprites_cross_a_post() {
    accept(|studio| drop(leaves_no_trail(studio, BuiltIn::Sprites)));
}

/// Until the samples have missed a wire for longer than usual, nothing shows that it has gone.
#[test]
fn wires_that_are_taken_away_go_soon() {
    accept(|studio| {
        for (mode, frames) in [(TAA, 10), (UPSCALE, 13)] {
            let stained = red(&studio.yardstick(BuiltIn::Slide, mode, Treatment::Plain, &(32..48)));
            let nowhere = stained[0].and(&stained[0].outside());
            let lasting = trail(&stained, &vec![nowhere; stained.len()]);
            studio.expect(&format!("Slide, {}", mode.0), "the trail", lasting, ..=frames);
        }
    });
}
