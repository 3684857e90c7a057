//! How near each mode comes to the reference, and how steadily.

use std::num::NonZeroU32;
use std::ops::Range;

use rgraph_player::scenes::BuiltIn;
use rgraph_quality::{Image, Region, Scores, Treatment, energy, flicker, images};
use rgraph_renderer::{PixelRect, RendererConfig, TemporalMode, Visibility};

use crate::studio::{Film, OFF, Studio, TAA, UPSCALE, accept, config};

/// The frames after warm-up.
const SETTLED: Range<u32> = 24..32;

/// A sequence, and what is asked of TAA and of Upscale on it.
struct Fixture {
    scene: BuiltIn,
    still: bool,
    /// The reference's samples along each side of a pixel.
    samples: u32,
    /// The decibels by which TAA beats Off, and Upscale beats spatial scaling.
    gains: [f64; 2],
    /// The least share of the reference's contrast, so that blur cannot buy the gain.
    sharpness: [f64; 2],
}

const WIRES: Fixture = Fixture {
    scene: BuiltIn::Wires,
    still: true,
    samples: 8,
    gains: [13.0, 11.0],
    sharpness: [0.9, 0.88],
};
const PAN: Fixture = Fixture {
    scene: BuiltIn::Pan,
    still: false,
    samples: 8,
    gains: [5.5, 5.0],
    sharpness: [0.78, 0.73],
};
const RIGGING: Fixture = Fixture {
    scene: BuiltIn::Rigging,
    still: false,
    samples: 8,
    gains: [5.0, 4.0],
    sharpness: [0.72, 0.68],
};
const SLIDE: Fixture = Fixture {
    scene: BuiltIn::Slide,
    still: false,
    samples: 8,
    gains: [3.5, 2.5],
    sharpness: [0.88, 0.86],
};
const YARD: Fixture = Fixture {
    scene: BuiltIn::Yard,
    still: true,
    samples: 6,
    gains: [9.0, 9.0],
    sharpness: [0.92, 0.9],
};
const ORBIT: Fixture = Fixture {
    scene: BuiltIn::Orbit,
    still: false,
    samples: 4,
    gains: [2.0, 1.2],
    sharpness: [0.9, 0.88],
};

impl Fixture {
    fn references(&self, studio: &mut Studio<'_>) -> Vec<Image> {
        let frames = if self.still { 0..1 } else { SETTLED };
        let references =
            studio.yardstick(self.scene, OFF, Treatment::Reference(self.samples), &frames);
        references.iter().cycle().take(SETTLED.len()).cloned().collect()
    }

    /// Gives the films and the references.
    fn compare(&self, studio: &mut Studio<'_>) -> (Vec<Film>, Vec<Image>) {
        let references = self.references(studio);
        let films = studio.films(self.scene, &SETTLED);
        let off = Scores::of(&films[0].images, &references);
        let mut spatial = Scores::of(
            &studio.yardstick(self.scene, UPSCALE, Treatment::Spatial, &SETTLED),
            &references,
        );
        if self.still {
            // With no jitter, a still picture cannot flicker at all.
            spatial.flicker = flicker(
                &studio.yardstick(self.scene, UPSCALE, Treatment::Control, &SETTLED),
                &references,
            );
        }
        for Film { name, config, images, frames, .. } in &films {
            let (index, rival) = match config.temporal_mode {
                TemporalMode::Off => continue,
                TemporalMode::Taa => (0, off),
                TemporalMode::Upscale => (1, spatial),
            };
            assert!(frames.iter().all(|frame| frame.stats.temporal_history_valid), "{name}");
            let scores = Scores::of(images, &references);
            studio.expect(name, "the gain in PSNR", scores.psnr - rival.psnr, self.gains[index]..);
            studio.expect(name, "FLIP", scores.flip, ..rival.flip);
            studio.expect(name, "sharpness", scores.sharpness, self.sharpness[index]..1.1);
            if rival.flicker > 0.0 {
                studio.expect(name, "flicker", scores.flicker, ..rival.flicker);
            }
        }
        (films, references)
    }
}

/// `config` filmed `frames` of the still wires.
fn expect_steady(
    studio: &mut Studio<'_>,
    name: &str,
    config: RendererConfig,
    frames: &[Image],
    references: &[Image],
) {
    let control =
        images(&studio.shoot(WIRES.scene, config, Treatment::Control, &(0..SETTLED.len() as u32)));
    let ratio = flicker(frames, references) / flicker(&control, references);
    studio.expect(name, "flicker over the control's", ratio, ..=0.1);
    for (wires, [x, y, width, height]) in
        [("upright", [0, 0, 78, 60]), ("level", [78, 0, 82, 60]), ("diagonal", [0, 60, 160, 60])]
    {
        let region = Region::rect(&references[0], PixelRect { x, y, width, height });
        let what = format!("the energy of {wires} wires");
        studio.expect(name, &what, energy(frames, references, &region), 0.95..=1.05);
    }
}

pub fn still_wires(studio: &mut Studio<'_>) {
    let (films, references) = WIRES.compare(studio);
    for film in films.iter().filter(|film| film.config.temporal_mode != TemporalMode::Off) {
        expect_steady(studio, &film.name, film.config, &film.images, &references);
    }
}

#[test]
fn still_wires_are_steady_and_keep_their_energy() {
    accept(still_wires);
}

#[test]
fn eight_phases_of_jitter_do_as_well() {
    accept(|studio| {
        let references = WIRES.references(studio);
        let config = RendererConfig {
            jitter_phases: NonZeroU32::new(8),
            ..config(TAA, Visibility::Frustum)
        };
        let frames = images(&studio.shoot(WIRES.scene, config, Treatment::Plain, &SETTLED));
        expect_steady(studio, "8 phases", config, &frames, &references);
    });
}

#[test]
fn a_slow_pan_is_nearer_the_reference() {
    accept(|studio| drop(PAN.compare(studio)));
}

#[test]
fn wires_before_a_rushing_sky_are_nearer_the_reference() {
    accept(|studio| drop(RIGGING.compare(studio)));
}

#[test]
fn sliding_wires_are_nearer_the_reference() {
    accept(|studio| drop(SLIDE.compare(studio)));
}

#[test]
fn a_still_lit_scene_is_nearer_the_reference() {
    accept(|studio| drop(YARD.compare(studio)));
}

#[test]
fn a_fast_orbit_is_nearer_the_reference() {
    accept(|studio| drop(ORBIT.compare(studio)));
}

/// In a still scene, the less a pixel takes from history the more its jitter shows.
pub fn reactivity(studio: &mut Studio<'_>) {
    let renderer = &mut *studio.renderer;
    renderer.set_config(config(TAA, Visibility::Frustum)).unwrap();
    let mut scene = BuiltIn::Yard.load(renderer).unwrap();
    let [none, some, most, full] = [0.0, 0.15, 0.5, 1.0].map(|reactivity| {
        let mut snapshot = scene.frame(renderer, 0).unwrap();
        snapshot.objects.iter_mut().for_each(|object| object.material.reactivity = reactivity);
        let mut finished = Vec::new();
        for frame in 0..SETTLED.end {
            (snapshot.camera_cut, snapshot.readback) = (frame == 0, SETTLED.contains(&frame));
            finished.extend(renderer.render(&snapshot).unwrap());
        }
        finished.extend(renderer.finish().unwrap());
        let frames: Vec<_> =
            finished.iter().flat_map(|frame| &frame.picture).map(Image::of).collect();
        flicker(&frames, &vec![frames[0].clone(); frames.len()])
    });
    for (name, less, more) in [("0.15", none, some), ("0.5", some, most), ("1", most, full)] {
        studio.expect(&format!("reactivity {name}"), "the growth of flicker", more / less, 1.4..);
    }
}

#[test]
fn a_partly_reactive_surface_takes_part_of_its_history() {
    accept(reactivity);
}
