//! Reactive rectangles, the reactive scale, particles and the debug views.

use glam::{Vec2, Vec3, vec2, vec3};
use rgraph_renderer::{DebugView, ReactiveRegions, Snapshot, Sprite, Visibility};

use crate::fixtures::{RED, add_card, card, darkness, yard};
use crate::stage::{OFF, PATHS, Stage, TAA, UPSCALE};

#[test]
fn rectangles_take_no_history_and_change_no_colour() {
    let mut stage = Stage::new(UPSCALE, Visibility::Frustum);
    let mut scene = yard(stage.props, 0.0, 0.0);
    stage.film(vec![scene.clone(); 2]);
    scene.reactive_regions.add(vec2(0.1, 0.2), vec2(0.4, 0.5));
    scene.reactive_regions.add(vec2(0.7, 0.6), vec2(1.5, 0.9));
    let seen = stage.see(&scene);
    let [width, height] = seen.stats.internal_extent;
    for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
        let uv = (vec2(x as f32, y as f32) + 0.5) / vec2(width as f32, height as f32);
        let inside = [-1e-3, 1e-3].map(|nudge| scene.reactive_regions.contains(uv + nudge));
        assert!(inside.contains(&(seen.velocity_at(x, y).w == 0.0)), "at {x}, {y}");
    }
    scene.reactive_regions = ReactiveRegions::WHOLE_VIEW;
    let stats = stage.see(&scene).stats;
    assert_eq!((stats.temporal_history_valid, stats.history_accepted), (true, Some(0)));

    scene.capture = true;
    let marked = stage.shot(&scene);
    assert!(marked == stage.shot(&Snapshot { reactive_regions: Default::default(), ..scene }));
}

#[test]
fn the_scale_multiplies_every_source_but_unknown_motion() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let mut scene = darkness(0.0);
    let column = |index: u32| 20 + 30 * index;
    (0..5).for_each(|it| {
        add_card(&mut scene, stage.props, [column(it) as f32, 60.0, 20.0], 5.0, RED)
    });
    scene.objects[0].material.reactivity = 0.25;
    scene.objects[1].id = None;
    scene.objects[2].material = scene.objects[2].material.translucent(1.0 / 32.0);
    let transform = card(vec2(column(3) as f32, 60.0), Vec2::splat(8.0), 0.0, 4.0);
    scene.sprites.push(Sprite {
        transform,
        opacity: 1.0 / 32.0,
        ..Sprite::new(None, Vec3::ZERO, Vec2::ONE)
    });
    scene.reactive_regions.add(vec2(0.8, 0.0), Vec2::ONE);
    stage.see(&scene);
    for path in PATHS {
        stage.set_path(path);
        for scale in [1.0, 0.0, 0.5, 2.0] {
            stage.configure(|config| config.reactive_scale = scale);
            let seen = stage.see(&scene);
            let (quarter, all) = (1.0 - 0.25 * scale, (1.0 - scale).max(0.0));
            let trust = [0, 1, 2, 3, 4].map(|it| seen.velocity_at(column(it), 60).w);
            assert_eq!(trust, [quarter, 0.0, quarter, quarter, all], "{path} at {scale}");
        }
    }
}

#[test]
fn an_additive_sprite_adds_its_light_and_is_reactive_only_where_it_shines() {
    let mut stage = Stage::new(OFF, Visibility::Direct);
    let mut scene = darkness(0.0);
    add_card(&mut scene, stage.props, [80.0, 60.0, 100.0], 5.0, RED);
    for (x, color) in [(60.0, Vec3::Y), (100.0, Vec3::ZERO)] {
        let transform = card(vec2(x, 60.0), Vec2::splat(20.0), 0.0, 4.0);
        let sprite = Sprite::new(None, Vec3::ZERO, Vec2::ONE);
        scene.sprites.push(Sprite { transform, color, opacity: 0.4, additive: true, ..sprite });
    }
    for mode in [OFF, TAA] {
        stage.set_mode(mode);
        let image = stage.shot(&scene);
        assert!(
            image.at(60, 60).abs_diff_eq(vec3(255.0, 102.0, 0.0), 1.0)
                && image.at(100, 60) == RED * 255.0
        );
    }
    let seen = stage.see(&scene);
    assert_eq!([60, 100].map(|x| seen.velocity_at(x, 60).w), [0.0, 1.0]);
}

#[test]
fn debug_views_show_velocity_reactivity_and_weight_and_leave_history_alone() {
    let mut stage = Stage::new(UPSCALE, Visibility::Direct);
    let props = stage.props;
    let scene = |frame: u32| {
        let mut scene = darkness(0.0);
        for center in [vec2(20.0 + 2.0 * frame as f32, 30.0), vec2(40.0, 90.0), vec2(120.0, 90.0)] {
            add_card(&mut scene, props, [center.x, center.y, 30.0], 5.0, RED);
        }
        (scene.objects[1].id, scene.objects[2].material.reactivity) = (None, 0.4);
        scene
    };
    stage.film((0..20).map(scene));
    let mut frame = 19;
    let mut probe = |view| {
        frame += 1;
        stage.configure(|config| config.debug_view = view);
        let image = stage.shot(&scene(frame));
        assert!(stage.stats().temporal_history_valid);
        [(62, 30), (40, 90), (120, 90), (140, 20)].map(|(x, y)| image.at(x, y))
    };
    let near = |found: [Vec3; 4], expected: [Vec3; 4]| {
        assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b, 1.5)), "{found:?}");
    };
    let grey = Vec3::splat(127.5);
    near(probe(DebugView::Velocity), [grey.with_x(191.0), vec3(255.0, 0.0, 255.0), grey, grey]);
    near(probe(DebugView::Reactivity), [0.0, 255.0, 102.0, 0.0].map(Vec3::splat));
    let [moving, unknown, _, still] = probe(DebugView::HistoryWeight).map(|pixel| pixel.x);
    assert!(
        unknown < 30.0 && unknown < moving && moving < still && still > 180.0,
        "{unknown} {moving} {still}"
    );
    near(probe(DebugView::None), [RED, RED, RED, Vec3::ZERO].map(|it| it * 255.0));
}
