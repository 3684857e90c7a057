//! The reservoirs' estimate is of the right light.

use glam::{Mat4, Vec3, vec3};
use rgraph_quality::Image;
use rgraph_reservoir::*;

use crate::lab::{Edit, plain};
use crate::stage::*;

/// Fields of every kind, target and count, all of one colour, before a sky of that colour.
fn constant_field(trial: &mut Trial<'_>) {
    const COLOR: Vec3 = vec3(0.7, 2.5, 0.1);
    let weighted = |proposal, target, represented_candidate_count| Proposal {
        target,
        represented_candidate_count,
        ..proposal
    };
    let scene = |speed: f32, frame: f32| {
        let proposals = [
            weighted(card([12.0, 12.0], 14.0, 0.4, 12.0, COLOR), 1e-6, 5),
            moved(
                weighted(ball([30.0, 18.0], 7.0, 9.0, COLOR), 300.0, 1),
                -speed * frame,
                0.0,
                9.0,
            ),
            moved(
                weighted(tube([2.0, 3.0], [44.0, 9.0], 8.0, 2.5, COLOR), 0.01, 64),
                0.0,
                speed * frame,
                8.0,
            ),
            tube([5.0, 30.0], [40.0, 2.0], 11.0, 0.2, COLOR),
            // Drawn half of the time, it counts double.
            Proposal { source_pdf: 0.5, ..tube([0.0, 28.0], [48.0, 26.0], 7.0, 1.0, 0.5 * COLOR) },
        ];
        Scene::new(COLOR, proposals)
    };
    for (name, speed, pan) in [("still", 0.0, 0.0), ("moving", 0.43, 0.0), ("panned", 0.43, 0.31)] {
        let film = trial.film(0..20, |frame| scene(speed, frame).panned(pan * frame, 0.0));
        let error = worst(&film, |_, _, light| (light / COLOR - 1.0).abs().max_element());
        trial.expect(&format!("{name}: the worst error"), error, 0.0..=0.01);
    }
}

#[test]
fn a_constant_field_stays_constant() {
    let count_without_weight =
        ("seen * proposal.color / sourcePdf", "min(seen, 1.0) * proposal.color / sourcePdf");
    let weight_without_count = (
        "history.stats = scaled(statsOf(means), kept * kept);",
        "history.stats = scaled(statsOf(means), 0.9); history.stats.candidateCount /= 0.9;",
    );
    holds_but_for(
        constant_field,
        &[(&[count_without_weight], "still"), (&[weight_without_count], "panned")],
    );
}

/// The picture of the reservoirs alone.
const UNSPREAD: Edit = ("if support.a > 0.0 &&", "if false &&");

fn mixed_scene() -> Scene {
    Scene::new(
        Vec3::splat(0.05),
        [
            noisy(card([14.0, 14.0], 17.0, 0.4, 12.0, vec3(0.2, 0.9, 0.4)), 0.8),
            ball([30.0, 18.0], 7.3, 9.0, vec3(1.0, 0.3, 0.1)),
            Proposal {
                represented_candidate_count: 3,
                target: 9.0,
                ..tube([2.0, 3.0], [44.0, 9.0], 8.0, 0.8, vec3(6.0, 1.0, 5.0))
            },
            tube([5.0, 30.0], [40.0, 2.0], 11.0, 0.2, vec3(1.0, 9.0, 9.0)),
            tube([0.0, 27.3], [48.0, 27.3], 7.0, 0.15, Vec3::splat(4.0)),
        ],
    )
}

/// Holds the whole picture's mean against the reference, and with `by_pixel` each pixel's too.
fn mean_over_seeds(trial: &mut Trial<'_>, by_pixel: bool) {
    const SEEDS: u64 = 48;
    let scene = mixed_scene();
    let mut exact = scene.clone();
    exact.proposals[0].material.noise = 0.0;
    let reference = trial.reference(&exact, 2048);
    let (mut firsts, mut sixths) = (Vec::new(), Vec::new());
    for seed in 1..=SEEDS {
        let mut renderer =
            trial.lab.renderer(trial.program, ReservoirConfig { seed, ..plain(SIZE) });
        firsts.push(scene.light(&mut renderer));
        (2..6).for_each(|_| scene.render(&mut renderer));
        sixths.push(scene.light(&mut renderer));
    }
    // The mean's distance from the truth, in its standard errors. Light has 11 bits.
    let errors = |runs: &[Image], of: &dyn Fn(&Image) -> f64| {
        let mean = runs.iter().map(of).sum::<f64>() / SEEDS as f64;
        let squares = runs.iter().map(|run| (of(run) - mean).powi(2)).sum::<f64>();
        let standard_error = (squares / (SEEDS * (SEEDS - 1)) as f64).sqrt();
        (standard_error > 0.0)
            .then(|| (mean - of(&reference)).abs() / standard_error.hypot(mean / 1024.0))
    };
    for (name, runs) in [("frame 1", &firsts), ("frame 6", &sixths)] {
        let whole = errors(runs, &Image::brightness).unwrap();
        trial.expect(
            &format!("{name}: the whole picture's error, in standard errors"),
            whole,
            0.0..=3.0,
        );
    }
    if !by_pixel {
        return;
    }
    let each = (0..reference.pixels.len())
        .filter_map(|n| errors(&sixths, &|it| it.pixels[n].element_sum().into()));
    let each = Vec::from_iter(each);
    trial.expect("the pixels that vary", each.len() as f64, 400.0..=1536.0);
    let typical = (each.iter().map(|it| it * it).sum::<f64>() / each.len() as f64).sqrt();
    trial.expect("a pixel's root mean square error, in standard errors", typical, 0.0..=1.25);
}

#[test]
fn the_mean_over_seeds_is_the_brute_force_reference() {
    let gate_over_the_cell = (
        "count * tubeShare(scene.evidence, tube.evidence)",
        "count * max(tubeShare(scene.evidence, tube.evidence), pair.tubes.control.coverage)",
    );
    holds_but_for(|trial| mean_over_seeds(trial, false), &[]);
    // Spatial anti-aliasing moves light between pixels while it lasts, and leaves no trace.
    let by_pixel = |trial: &mut Trial<'_>| mean_over_seeds(trial, true);
    holds_with_but_for(&[UNSPREAD], by_pixel, &[(&[gate_over_the_cell], "root mean square")]);
    with_lab(|lab| {
        let [ours, unspread] = [lab.ours(), &lab.edited(&[UNSPREAD])].map(|program| {
            let (mut renderer, scene) = (lab.renderer(program, plain(SIZE)), mixed_scene());
            (1..128).for_each(|_| scene.render(&mut renderer));
            scene.light(&mut renderer)
        });
        assert!(ours.mean_error(&unspread) < 1e-6);
    });
}

fn units(trial: &mut Trial<'_>) {
    let at_scale = |scale: f32| {
        let mut scene = mixed_scene();
        for proposal in &mut scene.proposals {
            proposal.transform = Mat4::from_scale(Vec3::splat(scale)) * proposal.transform;
        }
        trial.film(3..4, |_| scene.clone()).remove(0)
    };
    // Powers of two round alike.
    let [usual, others @ ..] = [0, -8, -18, 16].map(|power| (power, at_scale(2f32.powi(power))));
    for (power, picture) in others {
        trial.expect(
            &format!("the difference at 2^{power}"),
            picture.mean_error(&usual.1),
            0.0..=1e-4,
        );
    }
}

#[test]
fn the_picture_does_not_depend_on_the_unit_of_length() {
    let gate_in_units = ("<= GATE_SHARE * nearest", "<= max(0.025, GATE_SHARE * nearest)");
    let near_in_units = ("projected.w, view.near,", "projected.w, 0.001,");
    holds_but_for(units, &[(&[gate_in_units], "2^-8"), (&[near_in_units], "2^-18")]);
}

/// The change is far smaller than the noise, so the clamp's box holds both.
fn noisy_change(trial: &mut Trial<'_>) {
    let wall = |light| noisy(card([24.0, 16.0], 80.0, 0.0, DEPTH, Vec3::splat(light)), 0.5);
    let film = trial
        .film(0..44, |frame| Scene::new(Vec3::ZERO, [wall(if frame < 40.0 { 1.0 } else { 1.35 })]));
    let noise =
        |picture: &Image| picture.mean_error(&Image::from_fn(picture.size(), |_, _| Vec3::ONE));
    // One sample is off by 0.25 on average, and two by 0.17.
    trial.expect("the first frame's noise", noise(&film[0]), 0.0..=0.09);
    trial.expect("the fortieth frame's noise", noise(&film[39]), 0.0..=0.035);
    trial.expect("the light four frames after the change", film[43].brightness(), 1.3..=1.37);
}

#[test]
fn noise_is_averaged_and_a_change_under_it_takes_over() {
    let no_neighbors = ("if !isYoung ||", "if true ||");
    let box_alone = ("if noise > 0.0 {", "if false {");
    holds_but_for(
        noisy_change,
        &[(&[no_neighbors], "first frame"), (&[box_alone], "after the change")],
    );
}

/// A red card crosses blue and green stripes.
fn uncovering(trial: &mut Trial<'_>) {
    let mut stripes = Mesh::square();
    stripes.vertices.iter_mut().for_each(|it| it.uv.x *= 9.0);
    let wall = Proposal {
        geometry: Geometry::Mesh(stripes.into()),
        material: Material {
            ramp: [Vec3::Y, Vec3::Y, Vec3::Z, Vec3::Z],
            ..Material::matte(Vec3::ZERO)
        },
        ..card([24.0, 16.0], 60.0, 0.0, 20.0, Vec3::ZERO)
    };
    for speed in [0.4, 2.7] {
        let red = |frame: f32| {
            moved(card([6.0, 16.0], 10.0, 0.0, DEPTH, Vec3::X), speed * frame, 0.0, DEPTH)
        };
        let film = trial.film(12..13, |frame| Scene::new(Vec3::ZERO, [wall.clone(), red(frame)]));
        let behind =
            worst(&film, |x, _, light| light.x * f32::from(x as f32 + 2.0 < 1.0 + 12.0 * speed));
        trial.expect(
            &format!("at {speed} pixels a frame, the red behind the card"),
            behind,
            0.0..=0.01,
        );
    }
}

#[test]
fn what_a_surface_uncovers_has_none_of_its_colour() {
    let unjudged = ("if verdict.rejection != ACCEPTED {", "if false {");
    let unclamped = ("return Clamped(clamped, change);", "return Clamped(color, 0.0);");
    holds_but_for(uncovering, &[(&[unjudged, unclamped], "red behind")]);
}

/// Forty tubes in one place, of which one is red.
fn coincident(trial: &mut Trial<'_>) {
    let tubes = (0..40).map(|n| {
        tube(
            [-9.0, 16.0],
            [60.0, 16.0],
            DEPTH,
            20.0,
            if n == 39 { 40.0 * Vec3::X } else { Vec3::Y },
        )
    });
    let scene = Scene::new(Vec3::ZERO, tubes);
    let [once, again] = [0, 1].map(|_| trial.film(7..8, |_| scene.clone()).remove(0));
    let mean = once.pixels.iter().sum::<Vec3>() / once.pixels.len() as f32;
    trial.expect("the last tube's light", mean.x, 0.88..=1.12);
    trial.expect("the difference between two runs", once.mean_error(&again), 0.0..=0.0);
}

#[test]
fn near_equal_depths_all_compete_and_runs_repeat() {
    holds_but_for(
        coincident,
        &[(&[("if competes(runnerUp, nearest.travel) {", "if false {")], "last tube")],
    );
}
