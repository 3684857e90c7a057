//! What accumulation does to the picture.

use glam::{Vec2, Vec3, vec2};
use rgraph_renderer::{Material, PixelRect, Snapshot, Visibility};

use crate::fixtures::{PANEL, add, card, darkness, label, red_before_wall, wires, yard};
use crate::image::{Image, flicker};
use crate::stage::{OFF, PATHS, Stage, TAA, UPSCALE};

/// Frames after which history has settled.
const WARM_UP: usize = 40;

fn repeated(snapshot: &Snapshot, count: usize) -> impl Iterator<Item = Snapshot> {
    std::iter::repeat_n(snapshot.clone(), count)
}

/// The same frames with history cut in each.
fn control(snapshot: &Snapshot) -> Snapshot {
    Snapshot { camera_cut: true, ..snapshot.clone() }
}

#[test]
fn taa_is_nearer_the_reference_than_off_still_and_moving() {
    type Sequence = fn(&Stage, f32) -> Snapshot;
    // Each with the decibels by which TAA must win.
    let sequences: [(&str, Sequence, f64); 5] = [
        ("still wires", |stage, _| wires(stage.props, 0.0), 10.0),
        ("panning wires", |stage, frame| wires(stage.props, 0.004 * (frame - 16.0)), 4.0),
        ("still yard", |stage, _| yard(stage.props, 0.0, 0.3), 3.0),
        ("orbited yard", |stage, frame| yard(stage.props, 0.01 * frame, 0.3), 1.0),
        ("spinning cube", |stage, frame| yard(stage.props, 0.0, 0.04 * frame), 1.5),
    ];
    let mut stage = Stage::new(TAA, Visibility::Frustum);
    for (name, sequence, margin) in sequences {
        let frames: Vec<_> = (0..32).map(|frame| sequence(&stage, frame as f32)).collect();
        let reference = stage.reference(&frames[31]);
        stage.set_mode(OFF);
        let off = stage.shot(&frames[31]).psnr(&reference);
        stage.set_mode(TAA);
        let taa = stage.last(frames).psnr(&reference);
        println!("{name}: TAA {taa:.1} dB, Off {off:.1} dB");
        assert!(taa > off + margin, "{name}: TAA {taa:.1} dB, Off {off:.1} dB");
    }
}

#[test]
fn still_wires_neither_swim_nor_fade() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let still = wires(stage.props, 0.0);
    let reference = stage.reference(&still);
    for (mode, phases) in [(TAA, 8), (TAA, 16), (UPSCALE, 36)] {
        stage.set_mode(mode);
        stage.configure(|config| config.jitter_phases = std::num::NonZero::new(phases));
        let unsettled = stage.film(repeated(&control(&still), 9));
        let settled = &stage.film(repeated(&still, WARM_UP + 16))[WARM_UP..];
        let (ratio, last) = (flicker(settled) / flicker(&unsettled), &settled[15]);
        let energy = last.brightness() / reference.brightness();
        let gain = last.psnr(&reference) - unsettled[8].psnr(&reference);
        let report = format!(
            "{mode:?}, {phases} phases: flicker {ratio:.3}, energy {energy:.3}, {gain:.1} dB gained"
        );
        println!("{report}");
        assert!(ratio < 0.1 && (energy - 1.0).abs() < 0.05 && gain > 4.0, "{report}");
    }
}

#[test]
fn positive_jitter_shifts_the_picture_right_and_down() {
    for path in PATHS {
        let mut stage = Stage::new(TAA, path);
        // White up to the centres of column 80 and row 60.
        let mut corner = darkness(0.0);
        let transform = card(vec2(80.5, 60.5) - 20.0, Vec2::splat(40.0), 0.0, 5.0);
        add(&mut corner, stage.props.square, transform, Material::unlit(Vec3::ONE));
        let mut checked = 0;
        for _ in 0..8 {
            let picture = stage.shot(&control(&corner));
            for (jitter, edge) in
                stage.stats().jitter.into_iter().zip([picture.at(80, 40), picture.at(60, 60)])
            {
                if jitter.abs() > 0.1 {
                    assert_eq!(edge.x > 128.0, jitter > 0.0, "jitter {jitter} gave {edge}");
                    checked += 1;
                }
            }
        }
        assert!(checked > 10);

        // A resolve that undid the jitter the wrong way would smear the edge into its neighbours.
        let settled = stage.last(repeated(&corner, WARM_UP));
        for [inside, edge, outside] in
            [[79, 80, 81].map(|x| settled.at(x, 40)), [59, 60, 61].map(|y| settled.at(60, y))]
        {
            assert!(
                inside.x > 247.0 && (edge.x - 128.0).abs() < 30.0 && outside.x < 8.0,
                "{inside} {edge} {outside}"
            );
        }
    }
}

/// The most by which red exceeds green in the columns before `x`. The wall is grey.
fn redness_before(picture: &Image, x: f32) -> f32 {
    let revealed = picture.enumerate().filter(|&(column, ..)| (column as f32) < x);
    revealed.map(|(.., pixel)| pixel.x - pixel.y).fold(0.0, f32::max)
}

#[test]
fn a_moving_object_leaves_no_trail() {
    for (mode, path, edge) in [(TAA, Visibility::Direct, 2.0), (UPSCALE, Visibility::Frustum, 3.0)]
    {
        let mut stage = Stage::new(mode, path);
        for speed in [0.4, 2.7, 11.0] {
            // It starts from rest, with its history at full weight.
            stage.film(repeated(&red_before_wall(stage.props, 30.0), 16));
            for frame in 1..=8 {
                let x = 30.0 + speed * frame as f32;
                let picture = stage.shot(&red_before_wall(stage.props, x));
                assert!(stage.stats().temporal_history_valid);
                assert!(picture.at(x as usize, 60).abs_diff_eq(Vec3::X * 255.0, 1.0));
                let trail = redness_before(&picture, x - 15.0 - edge);
                assert!(trail <= 2.0, "{mode:?} at {speed} pixels a frame, frame {frame}: {trail}");
            }
        }
    }
}

#[test]
fn history_at_the_wrong_depth_or_under_unknown_motion_is_not_used() {
    let mut stage = Stage::new(TAA, Visibility::Frustum);
    let props = stage.props;
    // Stripes a pixel wide: every neighbourhood holds black and white, so clipping removes nothing.
    let mut stripes = darkness(0.0);
    add(
        &mut stripes,
        props.square,
        card(vec2(80.0, 60.0), Vec2::splat(200.0), 0.0, 6.0),
        Material::unlit(Vec3::ZERO),
    );
    for x in (40..120).step_by(2) {
        add(
            &mut stripes,
            props.square,
            card(vec2(x as f32 + 0.5, 60.0), vec2(1.0, 80.0), 0.0, 5.99),
            Material::unlit(Vec3::ONE),
        );
    }
    let covered = |depth: f32| {
        let mut snapshot = stripes.clone();
        add(
            &mut snapshot,
            props.square,
            card(vec2(80.0, 60.0), Vec2::splat(50.0), 0.0, depth),
            Material::unlit(Vec3::ONE),
        );
        snapshot
    };
    let changed = |change: fn(&mut rgraph_renderer::Object)| {
        let mut snapshot = stripes.clone();
        snapshot.objects.iter_mut().for_each(change);
        snapshot
    };
    let mut darkest_after = |depth: f32, next: Snapshot| {
        let picture = stage.last(repeated(&covered(depth), 16).chain([next]));
        (70..90).map(|x| picture.at(x, 60).x).fold(255.0, f32::min)
    };
    assert!(darkest_after(5.98, stripes.clone()) > 200.0, "at the same depth, the white lingers");
    assert!(darkest_after(5.5, stripes.clone()) < 130.0, "it was nearer");
    assert!(darkest_after(5.98, changed(|object| object.id = None)) < 130.0, "anonymous");
    assert!(
        darkest_after(5.98, changed(|object| object.material.reactivity = 1.0)) < 130.0,
        "reactive"
    );
}

#[test]
fn a_cut_shows_nothing_of_what_came_before() {
    let mut stage = Stage::new(OFF, Visibility::Direct);
    let after = control(&yard(stage.props, 0.0, 0.0));
    let off = stage.shot(&after);
    stage.set_mode(TAA);
    let cuts = [wires(stage.props, 0.0), red_before_wall(stage.props, 80.0)]
        .map(|before| stage.last(repeated(&before, 15).chain([after.clone()])));
    assert!(cuts[0] == cuts[1]);
    assert!(cuts[0].mean_error(&off) <= 8.0, "{}", cuts[0].mean_error(&off));
}

#[test]
fn ui_pixels_equal_offs_and_the_scene_stays_in_its_rectangle() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    stage.configure(|config| config.output_extent = [319, 241]);
    let rect = PixelRect { x: 37, y: 21, width: 251, height: 187 };
    let props = stage.props;
    let frame = |n: usize| Snapshot {
        ui: label(&format!("Tÿpe {n}")),
        scene_rect: Some(rect),
        ..yard(props, 0.02 * n as f32, 0.0)
    };
    let [off, other_text] = [5, 4].map(|n| stage.shot(&frame(n)));
    let [[left, top], [width, height]] = PANEL;
    let in_panel =
        |x: usize, y: usize| (left..left + width).contains(&x) && (top..top + height).contains(&y);
    let changed =
        off.enumerate().filter(|&(x, y, pixel)| in_panel(x, y) && pixel != other_text.at(x, y));
    assert!(changed.count() > 50, "the text is drawn");

    for mode in [OFF, TAA, (UPSCALE.0, 0.5)] {
        stage.set_mode(mode);
        let picture = stage.last((0..=5).map(frame));
        for (x, y, pixel) in picture.enumerate() {
            let in_scene = (37..288).contains(&x) && (21..208).contains(&y);
            if in_panel(x, y) {
                assert_eq!(pixel, off.at(x, y), "{mode:?} at {x}, {y}");
            } else {
                assert_eq!(pixel != Vec3::ZERO, in_scene, "{mode:?} at {x}, {y}");
            }
        }
        assert!(picture.mean_error(&off) < 3.0, "{mode:?}: {}", picture.mean_error(&off));
    }
}
