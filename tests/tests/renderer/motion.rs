//! The velocity that the GPU writes, against `project_motion`.

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles, vec2, vec3};
use rgraph_renderer::{FinishedFrame, Material, PixelRect, Snapshot, Sprite, Visibility};
use rgraph_temporal::{LinearDepth, jitter_view_projection, project_motion};

use crate::fixtures::{RED, add, add_card, card, darkness, projection};
use crate::stage::{PATHS, SIZE, Stage, TAA, UPSCALE};

fn finished(stage: &mut Stage, snapshot: &Snapshot) -> FinishedFrame {
    let snapshot = Snapshot { read_velocity: true, read_counts: true, ..snapshot.clone() };
    stage.renderer.render(&snapshot).unwrap();
    stage.renderer.finish().unwrap().remove(0)
}

fn velocity_at(frame: &FinishedFrame, x: u32, y: u32) -> Vec4 {
    frame.velocity.as_ref().unwrap()[(y * frame.stats.internal_extent[0] + x) as usize].into()
}

#[test]
fn an_object_that_emerges_has_the_oracles_motion_on_each_path() {
    let rect = PixelRect { x: 11, y: 7, width: 141, height: 103 };
    let mut stage = Stage::new(UPSCALE, Visibility::Direct);
    for path in PATHS {
        stage.set_path(path);
        // A tilted square behind a wall; then the wall is gone, and square and camera have moved.
        let mut before = Snapshot { scene_rect: Some(rect), ..darkness(0.0) };
        let model = Mat4::from_translation(vec3(0.0, 0.0, -4.0))
            * Mat4::from_rotation_y(0.5)
            * Mat4::from_scale(Vec3::splat(3.0));
        add(&mut before, stage.props.square, model, Material::unlit(RED));
        let mut after =
            Snapshot { view_projection: darkness(0.03).view_projection, ..before.clone() };
        after.objects[0].transform =
            Mat4::from_translation(vec3(0.2, 0.1, 0.3)) * model * Mat4::from_rotation_z(0.1);
        add_card(&mut before, stage.props, [80.0, 60.0, 400.0], 2.0, Vec3::ONE);
        let [_, old, new] = [&before, &before, &after].map(|it| finished(&mut stage, it));
        assert_eq!(new.stats.emerged_objects, (path == Visibility::Occlusion).then_some(1));

        let viewport = rect.to_internal(SIZE, new.stats.internal_extent);
        let to_clip = |snapshot: &Snapshot, frame: &FinishedFrame| {
            let jitter = frame.stats.jitter.into();
            jitter_view_projection(snapshot.view_projection, jitter, viewport.size())
                * snapshot.objects[0].transform
        };
        let (was, is) = (to_clip(&before, &old), to_clip(&after, &new));
        let mut compared = 0;
        for (x, y) in (0..viewport.width).flat_map(|x| (0..viewport.height).map(move |y| (x, y))) {
            let ndc = (vec2(x as f32, y as f32) + 0.5) / viewport.size() * 2.0 - 1.0;
            let [near, far] = [0.0, 0.99].map(|z| is.inverse().project_point3(ndc.extend(z)));
            let hit = near.lerp(far, near.z / (near.z - far.z)).extend(1.0);
            if hit.xy().abs().max_element() < 0.48 {
                let motion =
                    project_motion(is * hit, was * hit, LinearDepth::of(projection())).unwrap();
                let texel = velocity_at(&new, viewport.x + x, viewport.y + y);
                let error = ((texel.xy() - motion.uv) * viewport.size()).length();
                assert!(error < 0.02, "{path} at {x}, {y}: off by {error} pixels");
                assert!((texel.z / motion.previous_depth - 1.0).abs() < 2e-3 && texel.w == 1.0);
                compared += 1;
            }
        }
        assert!(compared > 400, "{compared}");
    }
}

#[test]
fn what_is_new_anonymous_replaced_or_blended_has_no_valid_motion() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let props = stage.props;
    let column = |index: usize| 10.0 + 20.0 * index as f32;
    let mut before = darkness(0.0);
    (0..7).for_each(|index| add_card(&mut before, props, [column(index), 60.0, 12.0], 5.0, RED));
    before.objects[1].id = None;
    before.objects[4].material.reactivity = 0.25;
    let mut after = before.clone();
    after.objects[2].id = Some(99);
    after.objects[3].mesh = props.cube;
    let over = |index| card(vec2(column(index), 60.0), Vec2::splat(8.0), 0.0, 4.0);
    add(&mut after, props.square, over(5), Material::unlit(Vec3::ONE).translucent(0.3));
    after.sprites.push(Sprite { transform: over(6), ..Sprite::new(None, Vec3::ZERO, Vec2::ONE) });
    for path in PATHS {
        stage.set_path(path);
        let [_, _, frame] = [&before, &before, &after].map(|it| finished(&mut stage, it));
        let trust = [0, 1, 2, 3, 4, 5, 6].map(|it| velocity_at(&frame, column(it) as u32, 60).w);
        assert_eq!(trust, [1.0, 0.0, 0.0, 0.0, 0.75, 0.0, 0.0], "{path}");

        let cut = finished(&mut stage, &Snapshot { camera_cut: true, ..after.clone() });
        assert!(cut.velocity.unwrap().iter().all(|texel| texel[3] == 0.0));
    }
}
