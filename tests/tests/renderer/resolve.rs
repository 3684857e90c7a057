//! The sign of the jitter, and which history the resolve refuses.

use glam::{Vec2, Vec3, vec2};
use rgraph_renderer::{Material, Snapshot, Visibility};

use crate::fixtures::{add, card, darkness};
use crate::stage::{Stage, TAA};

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
fn positive_jitter_shifts_the_picture_right_and_down() {
    for path in [Visibility::Direct, Visibility::Frustum] {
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
