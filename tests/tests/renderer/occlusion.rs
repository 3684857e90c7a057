//! Two-phase occlusion culling: it removes much, and never anything that shows.

use glam::{Mat4, Quat, Vec3, vec3};
use rgraph_renderer::TemporalResetReason as Reason;
use rgraph_renderer::{Material, PixelRect, Snapshot, Visibility};

use crate::fixtures::{RED, add, add_card, darkness};
use crate::stage::{OFF, Props, Stage, TAA, UPSCALE};

/// Boxes in a lattice before the camera, and a wall that hides all but the first layer.
fn closed_room(props: Props, yaw: f32) -> Snapshot {
    let mut snapshot = darkness(yaw);
    add_card(&mut snapshot, props, [80.0, 60.0, 400.0], 6.0, Vec3::splat(0.2));
    for index in 0..1000 {
        let [x, y, layer] = [index % 10, index / 10 % 10, index / 100].map(|it| it as f32);
        let place = Mat4::from_translation(vec3(x - 4.5, 0.7 * y - 3.15, -5.0 - 2.0 * layer));
        add(
            &mut snapshot,
            props.cube,
            place * Mat4::from_scale(Vec3::splat(0.3)),
            Material::unlit(RED),
        );
    }
    snapshot
}

#[test]
fn a_closed_scene_draws_at_most_a_fifth_of_what_frustum_draws() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    let props = stage.props;
    let frames = || (0..4).map(|frame| closed_room(props, 0.01 * frame as f32));
    let anonymous = |mut snapshot: Snapshot| {
        snapshot.objects.iter_mut().for_each(|object| object.id = None);
        snapshot
    };
    let picture = stage.last(frames());
    assert_eq!(stage.stats().drawn_objects, Some(1001));

    stage.set_path(Visibility::Occlusion);
    assert!(stage.last(frames().map(anonymous)) == picture);
    assert_eq!(stage.stats().drawn_objects, Some(101));
    for mode in [OFF, TAA, UPSCALE] {
        stage.set_mode(mode);
        stage.film(frames());
        assert_eq!(
            (stage.stats().drawn_objects, stage.stats().emerged_objects),
            (Some(101), Some(0))
        );
    }
}

#[test]
fn what_a_vanished_wall_hid_shows_in_the_same_frame() {
    let mut stage = Stage::new(OFF, Visibility::Occlusion);
    let closed = closed_room(stage.props, 0.0);
    let open = Snapshot { objects: closed.objects[1..].to_vec(), ..closed.clone() };
    let alone = stage.shot(&open);
    assert!(stage.last([closed.clone(), closed.clone(), closed]) != alone);
    assert!(stage.shot(&open) == alone);
    assert!(stage.stats().emerged_objects > Some(800));
}

/// Slabs with gaps between them before small and large boxes, some through the near plane. Each
/// frame moves them all, so that the first phase guesses wrong.
fn clutter(props: Props, frame: u64) -> Snapshot {
    let mut random = fastrand::Rng::with_seed(frame / 2);
    let mut snapshot = darkness(0.03 * frame as f32);
    let mut between = |least: f32, greatest: f32| least + (greatest - least) * random.f32();
    for index in 0..400 {
        let (depth, size) = match index {
            0..12 => (between(2.0, 3.0), vec3(between(0.5, 2.5), between(0.5, 2.5), 0.05)),
            12..15 => (0.5, vec3(0.02, 0.02, 9.0)),
            _ => (between(2.5, 9.0), Vec3::splat(between(0.1, 1.0).powi(3))),
        };
        let center = vec3(between(-1.3, 1.3), between(-1.0, 1.0), -1.0) * depth;
        let turn = Quat::from_rotation_z(between(0.0, 3.0));
        let color = vec3(between(0.0, 1.0), between(0.0, 1.0), between(0.0, 1.0));
        let transform = Mat4::from_scale_rotation_translation(size, turn, center);
        add(&mut snapshot, props.cube, transform, Material::unlit(color));
    }
    snapshot
}

#[test]
fn nothing_that_shows_is_culled_with_jitter_odd_sizes_and_an_offset_rectangle() {
    let rect = Some(PixelRect { x: 37, y: 21, width: 131, height: 99 });
    let cases =
        [(OFF, [173, 129], rect), (TAA, [65, 3], None), ((UPSCALE.0, 0.5), [173, 129], rect)];
    let [frustum, occlusion] = [Visibility::Frustum, Visibility::Occlusion].map(|path| {
        let mut stage = Stage::new(OFF, path);
        let mut frames = Vec::new();
        for (mode, extent, scene_rect) in cases {
            stage.set_mode(mode);
            stage.configure(|config| config.output_extent = extent);
            for frame in 0..12 {
                let picture = stage.shot(&Snapshot { scene_rect, ..clutter(stage.props, frame) });
                frames.push((picture, stage.stats().drawn_objects.unwrap()));
            }
        }
        frames
    });
    let mut culled = 0;
    for (index, (all, some)) in frustum.iter().zip(&occlusion).enumerate() {
        assert_eq!(all.0.share_differing(&some.0, 0.0), 0.0, "frame {index}");
        culled += all.1 - some.1;
    }
    assert!(culled > 500, "only {culled} were culled");
}

#[test]
fn the_hzb_has_its_own_validity_and_its_own_fallback() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let snapshot = closed_room(stage.props, 0.0);
    for (mode, path, allow_hzb, color, hzb) in [
        (TAA, Visibility::Direct, true, Reason::FirstFrame, Reason::Unsupported),
        (TAA, Visibility::Direct, true, Reason::None, Reason::Unsupported),
        (TAA, Visibility::Occlusion, true, Reason::None, Reason::FirstFrame),
        (TAA, Visibility::Occlusion, true, Reason::None, Reason::None),
        (TAA, Visibility::Occlusion, false, Reason::None, Reason::Unsupported),
        (TAA, Visibility::Occlusion, true, Reason::None, Reason::FirstFrame),
        (OFF, Visibility::Occlusion, true, Reason::Unsupported, Reason::ModeChanged),
        (OFF, Visibility::Occlusion, true, Reason::Unsupported, Reason::None),
    ] {
        stage.set_mode(mode);
        stage.configure(|config| (config.visibility, config.allow_hzb) = (path, allow_hzb));
        stage.shot(&snapshot);
        let stats = stage.stats();
        assert_eq!((stats.temporal_reset_reason, stats.hzb_reset_reason), (color, hzb));
        assert_eq!(stats.drawn_objects, Some(if hzb == Reason::None { 101 } else { 1001 }));
        assert_eq!(stats.history_accepted.is_some_and(|count| count > 0), color == Reason::None);
        assert_eq!(stats.visibility, if allow_hzb { path } else { Visibility::Frustum });
        assert_eq!(stats.visibility_fallback_reason.is_none(), allow_hzb);
    }
}
