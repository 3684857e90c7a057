//! The visibility paths, and the lighting that they share.

use glam::camera::rh::proj::vulkan::{orthographic, perspective_infinite};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use rgraph_renderer::{Material, Snapshot, Sprite, Visibility};

use crate::fixtures::{RED, add, card, darkness, label, yard};
use crate::stage::{OFF, PATHS, Stage, TAA, UPSCALE};

/// In each frame, fewer than this share of the pixels differ between two paths by over 2 of 255.
pub const PATH_TOLERANCE: f64 = 0.002;

#[test]
fn the_paths_give_the_same_picture_while_an_object_emerges_and_modes_change() {
    let modes = [OFF, TAA, UPSCALE, (UPSCALE.0, 0.5), OFF];
    let films = PATHS.map(|path| {
        let mut stage = Stage::new(OFF, path);
        let (props, mut emerged) = (stage.props, 0);
        let film = modes.map(|mode| {
            stage.set_mode(mode);
            [0.0, 1.0, 2.0, 3.0, 4.0].map(|n| {
                let mut snapshot = Snapshot { ui: label("HUD"), ..yard(props, 0.02 * n, 0.1 * n) };
                // It jumps up from under the ground in the fourth frame.
                let place =
                    Mat4::from_translation(vec3(0.5, if n < 3.0 { -2.5 } else { 0.3 }, 1.0))
                        * Mat4::from_scale(Vec3::splat(0.3));
                add(&mut snapshot, props.cube, place, Material::matte(RED));
                let mut screen = Material::matte(Vec3::Z).translucent(0.5);
                screen.two_sided = true;
                add(
                    &mut snapshot,
                    props.cube,
                    Mat4::from_translation(vec3(-n / 3.0, 1.2, 1.1)),
                    screen,
                );
                snapshot.sprites.push(Sprite::new(
                    Some(props.checker),
                    vec3(2.0, 1.5, 0.0),
                    Vec2::ONE,
                ));
                let picture = stage.shot(&snapshot);
                emerged += stage.stats().emerged_objects.unwrap_or(0);
                picture
            })
        });
        assert_eq!(emerged >= modes.len(), path == Visibility::Occlusion, "{emerged}");
        film
    });
    for (path, film) in PATHS.iter().zip(&films).skip(1) {
        let pairs = films[0].as_flattened().iter().zip(film.as_flattened());
        for (frame, (direct, other)) in pairs.enumerate() {
            assert!(direct.brightness() > 60.0);
            assert!(direct.share_differing(other, 2.0) < PATH_TOLERANCE, "{path}, frame {frame}");
        }
    }
}

#[test]
fn frustum_culls_exactly_what_lies_outside_the_view() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    let mut snapshot = darkness(0.0);
    let mut place = |x: f32, y: f32, depth: f32| {
        add(
            &mut snapshot,
            stage.props.square,
            card(vec2(x, y), Vec2::splat(4.0), 0.0, depth),
            Material::unlit(RED),
        );
    };
    // Of each row of 60, 33 touch the 160 pixels; of the 40 rows, 25 touch the 120.
    for row in -5..35 {
        (-10..50).for_each(|column| place(5.0 * column as f32, 5.0 * row as f32, 5.0));
    }
    [-3.0, 0.05, 101.0].into_iter().for_each(|depth| place(80.0, 60.0, depth));
    let culled = stage.shot(&snapshot);
    assert_eq!((stage.stats().objects, stage.stats().drawn_objects), (2403, Some(33 * 25)));

    stage.configure(|config| config.visibility = Visibility::Direct);
    assert!(stage.shot(&snapshot) == culled);
    assert_eq!(stage.stats().drawn_objects, Some(2403));
}

#[test]
fn each_light_lights_and_casts_shadows_even_from_outside_the_view() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    let lit = Snapshot { sky: darkness(0.0).sky, ..yard(stage.props, 0.0, 0.0) };
    let mut dark = Snapshot { lights: Vec::new(), ..lit.clone() };
    dark.sun.color = Vec3::ZERO;
    let unlit = stage.shot(&dark);
    let sun = Snapshot { sun: lit.sun, ..dark.clone() };
    let [point, spot] =
        [0, 1].map(|index| Snapshot { lights: vec![lit.lights[index]], ..dark.clone() });
    for (name, mut snapshot) in [("sun", sun.clone()), ("point", point), ("spot", spot)] {
        let shadowed = stage.shot(&snapshot);
        // The ground still casts, so any of its own shadow on itself would show below.
        snapshot.objects[1..].iter_mut().for_each(|cube| cube.material.casts_shadow = false);
        let open = stage.shot(&snapshot);
        snapshot.objects[0].material.casts_shadow = false;
        assert!(
            stage.shot(&snapshot).share_differing(&open, 4.0) < 0.001,
            "{name} has shadow acne"
        );
        assert!(shadowed.share_differing(&unlit, 10.0) > 0.03, "{name} gives no light");
        assert!(shadowed.share_differing(&open, 10.0) > 0.004, "{name} casts no shadow");
        assert!(shadowed.brightness() < open.brightness());
    }

    let mut roofed = sun.clone();
    let overhead =
        Mat4::from_translation(sun.sun.direction * 9.0) * Mat4::from_scale(vec3(3.0, 0.1, 3.0));
    add(&mut roofed, stage.props.cube, overhead, Material::matte(RED));
    assert!(stage.shot(&sun).brightness() > stage.shot(&roofed).brightness() + 3.0);
    assert_eq!(stage.stats().drawn_objects, Some(sun.objects.len()));
}

#[test]
fn the_suns_shadows_fit_a_scene_of_any_scale() {
    let mut stage = Stage::new(OFF, Visibility::Frustum);
    let mut usual = Snapshot { lights: Vec::new(), ..yard(stage.props, 0.0, 0.0) };
    let placed = stage.shot(&usual);
    usual.sun.shadow_radius = f32::INFINITY;
    for scale in [1e-4, 1.0, 1e4] {
        let mut snapshot = usual.clone();
        let moved = Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(Vec3::X * 40.0);
        snapshot.objects.iter_mut().for_each(|it| it.transform = moved * it.transform);
        snapshot.view_projection *= moved.inverse();
        snapshot.projection *= Mat4::from_scale(Vec3::splat(scale.recip()));
        let fitted = stage.shot(&snapshot);
        snapshot.objects.iter_mut().for_each(|it| it.material.casts_shadow = false);
        let open = stage.shot(&snapshot);
        assert!(fitted.mean_error(&placed) < 0.3 * open.mean_error(&placed), "scale {scale}");
    }
}

#[test]
fn orthographic_and_infinite_projections_accumulate() {
    let mut stage = Stage::new(TAA, Visibility::Frustum);
    for projection in
        [orthographic(-4.0, 4.0, -3.0, 3.0, -5.0, 20.0), perspective_infinite(1.2, 4.0 / 3.0, 0.1)]
    {
        let usual = yard(stage.props, 0.0, 0.3);
        let view_projection = projection * usual.projection.inverse() * usual.view_projection;
        let snapshot = Snapshot { projection, view_projection, ..usual };
        let reference = stage.reference(&snapshot);
        let frames = stage.film(std::iter::repeat_n(snapshot, 16));
        assert!(frames[15].psnr(&reference) > frames[0].psnr(&reference) + 4.0);
    }
}
