//! Tubes show where they are, and nowhere else.

use std::num::NonZeroUsize;

use glam::{Mat4, Vec3, vec2, vec3};
use rgraph_quality::{Image, Region, trail};
use rgraph_reservoir::*;

use crate::stage::*;

const BRIGHT_RED: Vec3 = vec3(500.0, 0.0, 0.0);

/// The red tube is thinner than a pixel, and shares cells with two that stay.
fn removal(trial: &mut Trial<'_>) {
    for pan in [0.0, 0.37] {
        let film = trial.film(11..14, |frame| {
            let green = tube([3.0, 4.0], [44.0, 28.0], DEPTH, 0.7, 900.0 * Vec3::Y);
            let beside = tube([0.0, 16.1], [48.0, 16.1], DEPTH, 0.2, 900.0 * Vec3::Y);
            let red = tube([0.0, 16.6], [48.0, 16.8], 9.9, 0.15, BRIGHT_RED);
            let wall = card([24.0, 16.0], 25.0, 0.3, 14.0, Vec3::Z);
            let proposals =
                [green, beside, wall, red].into_iter().take(if frame < 12.0 { 4 } else { 3 });
            Scene::new(Vec3::ZERO, proposals).panned(pan * frame, 0.2 * pan * frame)
        });
        trial.expect(
            &format!("pan {pan}: the red before"),
            worst(&film[..1], |_, _, it| it.x),
            50.0..=500.0,
        );
        trial.expect(
            &format!("pan {pan}: the red afterwards"),
            worst(&film[1..], |_, _, it| it.x),
            0.0..=0.0,
        );
    }
}

#[test]
fn a_removed_tube_leaves_nothing_in_the_next_frame() {
    holds_but_for(
        removal,
        &[(&[("if isRetired(tileOf(vec2i(round(corner))), layer) {", "if false {")], "afterwards")],
    );
}

/// Rows 12 to 19 are behind something dim.
fn leaks(trial: &mut Trial<'_>) {
    const DIM: Vec3 = vec3(0.0, 0.0, 0.02);
    let dim_tube = tube([-30.0, 16.0], [90.0, 16.0], DEPTH, 4.2, DIM);
    let flat = card([24.0, 16.0], 8.4, 0.0, DEPTH, DIM);
    let dim_mesh =
        Proposal { transform: flat.transform * Mat4::from_scale(vec3(20.0, 1.0, 1.0)), ..flat };
    for (name, dim) in [("tube", dim_tube), ("mesh", dim_mesh)] {
        for (speed, pan) in [(0.0, 0.0), (0.6, 0.0), (0.0, 0.06)] {
            let film = trial.film(0..16, |frame| {
                // One is wide. Most samples miss the next, and the last goes in under the edge.
                let bright = [
                    tube([8.0, -20.0], [12.0, 50.0], 10.6, 2.0, BRIGHT_RED),
                    tube([24.0, -20.0], [21.0, 50.0], 10.6, 0.1, BRIGHT_RED),
                    tube([30.0, 7.0], [60.0, 8.0], 10.6, 0.5, BRIGHT_RED),
                ];
                let bright = bright.map(|it| moved(it, 0.5 * speed * frame, speed * frame, 10.6));
                Scene::new(Vec3::ZERO, [dim.clone()].into_iter().chain(bright))
                    .panned(0.0, pan * (frame % 2.0))
            });
            let inside = worst(&film, |_, y, light| {
                (light - DIM).abs().max_element() * f32::from((13..19).contains(&y))
            });
            trial.expect(
                &format!("the leak through a {name}, at speed {speed}, pan {pan}"),
                inside,
                0.0..=0.0002,
            );
            trial.expect("the red beside it", worst(&film, |_, _, light| light.x), 400.0..=800.0);
        }
    }

    // A bright tube's missed samples neither light nor hide a dim one that is behind its proxy.
    let front = tube([0.0, 14.7], [48.0, 14.7], 9.0, 0.2, BRIGHT_RED);
    let scene = Scene::new(Vec3::ZERO, [tube([-30.0, 16.0], [90.0, 16.0], DEPTH, 4.2, DIM), front]);
    let film = trial.film(0..8, |_| scene.clone());
    let missed =
        worst(&film[3..], |_, y, light| (light - DIM).abs().max_element() * f32::from(y == 15));
    trial.expect("the leak through missed samples", missed, 0.0..=0.0002);
}

#[test]
fn a_bright_tube_does_not_leak_through_a_dim_one() {
    let no_gate = ("const GATE_SHARE = 0.006;", "const GATE_SHARE = 0.2;");
    holds_but_for(leaks, &[(&[no_gate], "through a tube"), (&[PROXY_AS_CORE], "missed samples")]);
}

const PROXY_AS_CORE: (&str, &str) = ("max(passed.gap, 0.0)", "0.0");

/// Wavy columns, red and green by turns and seven pixels apart, that roll up the picture.
fn columns(offset: f32) -> Scene {
    let material =
        Material { ramp: [Vec3::X, Vec3::X, Vec3::Y, Vec3::Y], ..Material::glowing(Vec3::ZERO) };
    let (ring, pixel) = (NonZeroUsize::new(8).unwrap(), pixel(DEPTH));
    let mut field = TubeField::new(0, ring, vec2(60.0, 4.0) * pixel, 0.4 * pixel, material);
    for column in 0..8 {
        let wave =
            |row: usize| 0.15 + 0.15 * ((row + column) as f32).sin() + 0.7 * (column % 2) as f32;
        field.write(column, &Vec::from_iter((0..9).map(wave)));
    }
    (field.first, field.shown, field.offset) = (5, 7, offset.into());
    (field.step, field.transform) =
        (Vec3::NEG_Y * 7.0 * pixel, Mat4::from_translation(at(24.0, 0.0, DEPTH)));
    let mut scene = Scene::new(Vec3::ZERO, []);
    field.propose(&mut scene.proposals).unwrap();
    scene
}

fn scrolling(trial: &mut Trial<'_>) {
    for speed in [0.3, 1.4, 7.0] {
        let scene = |frame: f32| columns(frame * speed / 7.0);
        let film = trial.film(0..24, scene);
        let references =
            Vec::from_iter([0, 20, 21, 22, 23].map(|n| trial.reference(&scene(n as f32), 128)));
        let stained = Vec::from_iter(film[20..].iter().map(|it| Region::red(it, 0.02)));
        let covered =
            Vec::from_iter(references[1..].iter().map(|it| Region::red(it, 0.0).grown(1)));
        trial.expect(
            &format!("at {speed} pixels a frame, the trail"),
            trail(&stained, &covered) as f64,
            0.0..=0.0,
        );
        // A column that has just come in has no history yet.
        let upper = |it: &Image| Image::from_fn([48, 22], |x, y| it.at(x, y));
        let error = |frame: usize, reference: usize| {
            upper(&film[frame]).mean_error(&upper(&references[reference]))
        };
        let later = (0..4).map(|n| error(20 + n, 1 + n)).sum::<f64>() / 4.0;
        trial.expect(
            &format!("at {speed} pixels a frame, the error over the first frame's"),
            later / error(0, 0),
            0.0..=0.9,
        );
    }
}

#[test]
fn scrolling_columns_do_not_smear() {
    let camera_motion_alone = ("fields[field].toPrevious * vec4f(", "vec4f(");
    holds_but_for(scrolling, &[(&[camera_motion_alone], "over the first frame's")]);
}

/// A slanting tube's light in each column, its spread down the column, and the most light that is
/// over `reach` rows from its middle.
fn profile(picture: &Image, reach: f32) -> [f32; 3] {
    let (mut energy, mut squares, mut band) = (0.0, 0.0, 0.0f32);
    for x in 4..44 {
        let column = || (0..32).map(|y| (y as f32, picture.at(x, y).x));
        let sum: f32 = column().map(|(_, light)| light).sum();
        let middle = column().map(|(y, light)| y * light).sum::<f32>() / sum;
        energy += sum;
        squares += column().map(|(y, light)| (y - middle).powi(2) * light).sum::<f32>();
        band = column()
            .filter(|(y, _)| (y - middle).abs() > reach)
            .fold(band, |most, it| most.max(it.1));
    }
    [energy / 40.0, (squares / energy).sqrt(), band]
}

fn widths(trial: &mut Trial<'_>) {
    for radius in [0.2, 0.6, 2.0] {
        for speed in [0.0, 0.37] {
            let scene = |frame: f32| {
                let tube = tube([-10.0, 6.0], [58.0, 13.0], DEPTH, radius, Vec3::X);
                Scene::new(Vec3::ZERO, [moved(tube, 0.0, speed * frame, DEPTH)])
            };
            let [energy, spread, band] = profile(&trial.film(31..32, scene)[0], radius + 1.5);
            let [true_energy, true_spread, _] = profile(&trial.reference(&scene(31.0), 128), 0.0);
            let name = format!("radius {radius}, speed {speed}");
            trial.expect(
                &format!("{name}: the reference's energy over the diameter"),
                true_energy / (2.0 * radius),
                0.99..=1.02,
            );
            trial.expect(&format!("{name}: the energy"), energy / true_energy, 0.95..=1.05);
            // A width is the square root of 12 standard deviations.
            let wider = (spread - true_spread) * 12f32.sqrt();
            trial.expect(&format!("{name}: the added width"), wider, -0.15..=0.15);
            trial.expect(&format!("{name}: the band"), band, 0.0..=0.005);
        }
    }
}

#[test]
fn tubes_are_as_wide_as_the_reference_with_no_band() {
    let bilinear = ("let moved = carried(light, before, support);", "let moved = light;");
    holds_but_for(widths, &[(&[PROXY_AS_CORE], "the added width"), (&[bilinear], "the energy")]);
}

/// One tube through these places and depths, whose level rises from end to end.
fn strand(places: &[Vec3], radius: f32, material: Material) -> Proposal {
    let point = |(n, place): (usize, &Vec3)| TubePoint {
        position: at(place.x, place.y, place.z),
        radius: radius * pixel(DEPTH),
        level: n as f32 / (places.len() - 1) as f32,
    };
    Proposal::new(0, Geometry::Tube(places.iter().enumerate().map(point).collect()), material)
}

/// A thick tube of short pieces winds away from the eye, along the line between rows 15 and 16.
fn ribs(trial: &mut Trial<'_>) {
    let place = |n: f32| vec3(4.0 * n, 16.0, DEPTH + 0.2 * n + 0.03 * (2.0 * n).sin());
    let places = Vec::from_iter((-3..16).map(|n| place(n as f32)));
    let material = Material { core: 1.0, ..Material::glowing(Vec3::ONE) };
    let scene = Scene::new(Vec3::ZERO, [strand(&places, 8.0, material)]);
    let film = [trial.film(95..96, |_| scene.clone()).remove(0)];
    let dimmed = worst(&film, |_, y, light| (1.0 - light.x) * f32::from(y == 16));
    trial.expect("the most that its axis is dimmed", dimmed, 0.0..=0.02);
}

#[test]
fn the_joints_of_a_tube_do_not_show() {
    holds_but_for(ribs, &[(&[("< hit.thickness;", "< 0.0;")], "dimmed")]);
}

/// A tube loops across itself, and a thin one runs into a thick one, whose axis is behind it.
fn crossings(trial: &mut Trial<'_>) {
    let ramp = [Vec3::X, Vec3::X, Vec3::Y, Vec3::Y];
    let places = [[2.0, 2.0, 9.0], [22.0, 28.0, 9.0], [2.0, 28.0, 11.0], [22.0, 2.0, 11.0]];
    let looped =
        strand(&places.map(Vec3::from), 1.5, Material { ramp, ..Material::glowing(Vec3::ZERO) });
    let thick = tube([37.0, -20.0], [37.0, 60.0], DEPTH, 8.0, Vec3::Z);
    let thin = tube([27.0, 16.0], [60.0, 16.0], 9.85, 1.5, Vec3::X);
    let scene = Scene::new(Vec3::ZERO, [looped, thick, thin]);
    let error = [trial.film(0..1, |_| scene.clone())[0].minus(&trial.reference(&scene, 128))];
    for (name, columns) in [("it crosses itself", 8..16), ("one is inside the other", 34..40)] {
        let inside = |x, y| f32::from(columns.contains(&x) && (11..20).contains(&y));
        let error = worst(&error, |x, y, light| light.abs().max_element() * inside(x, y));
        trial.expect(&format!("the first frame's error where {name}"), error, 0.0..=0.2);
    }
}

#[test]
fn the_support_knows_which_strand_is_in_front() {
    let whole_field = (
        "isNear && walk.node.field == node.field && all(walk.node.a == node.b)",
        "walk.node.field == node.field",
    );
    let axes = ("coverage * point.travel", "coverage * passed.depth");
    holds_but_for(crossings, &[(&[whole_field], "crosses itself"), (&[axes], "inside the other")]);
}
