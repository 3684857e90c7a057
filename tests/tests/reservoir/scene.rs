//! The scene `tubes` against brute force and TAA. `./x bench reservoir` measures all of its picture.

use rgraph_quality::{Image, Scores};
use rgraph_reservoir::{Budget, ReservoirConfig};

use crate::lab::contest::{Shot, frames};
use crate::lab::plain;
use crate::stage::{Trial, holds_but_for};

/// Near and far tubes, a crystal and a shape.
const PART: Shot = Shot { whole: [640, 360], corner: [120, 120], ..Shot::all([80, 96], 1.0) };

fn convergence(trial: &mut Trial<'_>) {
    let shot = Shot { speed: 0.0, ..PART };
    let reference = shot.references(trial.lab, &[0], 512).remove(0);
    let film = shot.film(trial.lab.renderer(trial.program, plain(shot.size)), &frames(0..64, 1), 1);
    let psnr = Vec::from_iter(film.iter().map(|picture| picture.psnr(&reference)));
    let least = |psnr: &[f64]| psnr.iter().copied().fold(f64::MAX, f64::min);
    // A gain must not come from a poor start.
    trial.expect("frame 1", psnr[0], 36.0..=99.0);
    trial.expect("the worst frame over frame 1", least(&psnr[1..]) - psnr[0], 0.0..=99.0);
    trial.expect("the gain from frame 1 to 32", psnr[31] - psnr[0], 6.0..=99.0);
    trial.expect(
        "the gain after frame 32",
        least(&[psnr[39], psnr[47], psnr[63]]) - psnr[31],
        0.0..=99.0,
    );
}

#[test]
fn a_still_scene_converges() {
    let one_sample = (
        "return meanSelected * contributionWeight",
        "return sample.colorTravel.color * contributionWeight",
    );
    let early_end = ("vec2f(128.0, 256.0)", "vec2f(128.0, 8.0)");
    holds_but_for(convergence, &[(&[one_sample], "the gain"), (&[early_end], "the worst frame")]);
}

fn scrolling(trial: &mut Trial<'_>) {
    let (lab, later) = (trial.lab, frames(24..32, 3));
    let numbers = [&[0], &later[..]].concat();
    let references = PART.references(lab, &numbers, 256);
    let psnr = |film: &[Image]| Scores::of(film, &references[1..]).psnr;
    let taas = [false, true].map(|linear| lab.taa(linear));
    for samples in [1, 2] {
        let film =
            PART.film(lab.renderer(trial.program, PART.with_candidates(samples)), &numbers, 1);
        let gain = psnr(&film[1..]) - film[0].psnr(&references[0]);
        trial.expect(
            &format!("{samples} a pixel: the gain over frame 1, to {:.1} dB,", psnr(&film[1..])),
            gain,
            2.0..=99.0,
        );
        for (taa, name) in taas.iter().zip(["TAA", "TAA with no tone curve"]) {
            let lead = psnr(&film[1..]) - psnr(&PART.film_taa(lab, taa, &later, samples));
            trial.expect(&format!("{samples} a pixel: the lead over {name}"), lead, 0.0..=99.0);
        }
    }
}

#[test]
fn the_scrolling_scene_is_nearer_than_its_first_frame_and_than_taa() {
    holds_but_for(scrolling, &[]);
}

fn budgets(trial: &mut Trial<'_>) {
    let shot = Shot { whole: [1280, 720], corner: [420, 400], ..PART };
    let reference = shot.references(trial.lab, &[11], 256).remove(0);
    let psnr = [0, 1, 2, 3].map(|halvings| {
        let budget = Some(Budget::of((2 * shot.size[0] * shot.size[1]) >> halvings));
        let renderer =
            trial.lab.renderer(trial.program, ReservoirConfig { budget, ..plain(shot.size) });
        shot.film(renderer, &[11], 1)[0].psnr(&reference)
    });
    for pair in psnr.windows(2) {
        trial.expect(
            &format!("the loss from {:.1} dB at half the budget", pair[0]),
            pair[0] - pair[1],
            0.0..=5.0,
        );
    }
}

#[test]
fn quality_falls_smoothly_with_the_budget() {
    let unsupported = (
        "magnifiedTubes(place, textureLoad(pixelSupport, id.xy, 0))",
        "filtered(tubeCells, place + textureLoad(pixelSupport, id.xy, 0).a * 1e-9)",
    );
    holds_but_for(budgets, &[(&[unsupported], "the loss")]);
}
