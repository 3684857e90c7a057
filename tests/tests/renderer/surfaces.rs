//! Masks, blending, sides, sprites and gizmos, on every path and in both graphs.

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use rgraph_quality::Image;
use rgraph_renderer::{
    AlphaMode, Material, Mesh, PixelRect, Sampling, Snapshot, Sprite, TextureId, Visibility, Wrap,
};

use crate::fixtures::{RED, add, add_card, card, darkness, yard};
use crate::stage::{OFF, PATHS, Stage, TAA};

const GREEN: Vec3 = Vec3::Y;
const BLUE: Vec3 = Vec3::Z;

/// White, with a left half that is clear.
fn half_clear(stage: &mut Stage) -> TextureId {
    let sampling = Sampling { wrap: Wrap::Clamp, nearest: true };
    stage
        .renderer
        .add_texture_with([2, 1], &[255, 255, 255, 0, 255, 255, 255, 255], sampling)
        .unwrap()
}

/// Requires each (x, y, colour from 0 to 1 as displayed) of the picture.
fn assert_shows(picture: &Image, expected: &[(usize, usize, Vec3)], context: &str) {
    for &(x, y, color) in expected {
        let pixel = picture.at(x, y);
        assert!(
            pixel.abs_diff_eq(color * 255.0, 3.0),
            "{context}: {pixel} at {x}, {y}, not {color}"
        );
    }
}

#[test]
fn each_kind_of_surface_shows_as_it_should() {
    let mut stage = Stage::new(OFF, Visibility::Direct);
    let (props, texture) = (stage.props, Some(half_clear(&mut stage)));
    let (mut snapshot, mut expected) = (darkness(0.0), Vec::new());
    snapshot.sky.ground = Vec3::ZERO;
    let place =
        |x: usize, y: usize, depth| card(vec2(x as f32, y as f32), Vec2::splat(12.0), 0.0, depth);

    // Three rows of: the front, the back, both mirrored, and the back of a two-sided one.
    let mask = AlphaMode::Mask { cutoff: 0.5 };
    for (y, alpha_mode) in [(10, AlphaMode::Opaque), (30, mask), (50, AlphaMode::Blend)] {
        for (x, scale, two_sided, shows) in [
            (10, vec3(1.0, 1.0, 1.0), false, true),
            (30, vec3(-1.0, 1.0, -1.0), false, false),
            (50, vec3(-1.0, 1.0, 1.0), false, true),
            (70, vec3(1.0, 1.0, -1.0), false, false),
            (90, vec3(1.0, 1.0, -1.0), true, true),
        ] {
            let material = Material { alpha_mode, two_sided, ..Material::unlit(RED) };
            add(&mut snapshot, props.square, place(x, y, 5.0) * Mat4::from_scale(scale), material);
            expected.push((x, y, if shows { RED } else { Vec3::ZERO }));
        }
    }

    // Holes by texture and by opacity, before blue.
    add_card(&mut snapshot, props, [130.0, 30.0, 50.0], 6.0, BLUE);
    let masked = Material { alpha_mode: mask, texture, ..Material::unlit(RED) };
    add(&mut snapshot, props.square, place(120, 20, 5.0), masked);
    add(&mut snapshot, props.square, place(140, 20, 5.0), Material { opacity: 0.4, ..masked });
    expected.extend([(117, 20, BLUE), (123, 20, RED), (143, 20, BLUE)]);

    // Two panes, listed front first; and one that the blue hides.
    for (x, depth, color) in [(120, 4.0, RED), (120, 5.0, GREEN), (140, 7.0, GREEN)] {
        add(
            &mut snapshot,
            props.square,
            place(x, 40, depth),
            Material::unlit(color).translucent(0.5),
        );
    }
    expected.extend([(120, 40, vec3(0.5, 0.25, 0.25)), (140, 40, BLUE)]);

    // Sprites keep their order whatever their depth, but a solid hides them.
    add_card(&mut snapshot, props, [50.0, 80.0, 12.0], 3.0, BLUE);
    for (x, depth, color) in [(10, 4.0, RED), (10, 5.0, GREEN), (50, 4.0, RED)] {
        let sprite = Sprite::new(None, Vec3::ZERO, Vec2::ONE);
        snapshot.sprites.push(Sprite {
            transform: place(x, 80, depth),
            color,
            opacity: 0.5,
            ..sprite
        });
    }
    expected.extend([(10, 80, vec3(0.25, 0.5, 0.0)), (50, 80, BLUE)]);

    // Light of its own, and vertex colours. Linear 0.214 is displayed as a half.
    let glowing = Material { emissive: GREEN * 0.214, ..Material::matte(Vec3::ZERO) };
    add(&mut snapshot, props.square, place(70, 80, 5.0), glowing);
    let painted = Mesh { colors: vec![vec3(1.0, 0.214, 0.0); 4], ..Mesh::square() };
    let painted = stage.renderer.add_mesh(&painted).unwrap();
    add(&mut snapshot, painted, place(90, 80, 5.0), Material::unlit(Vec3::ONE));
    expected.extend([(70, 80, GREEN * 0.5), (90, 80, vec3(1.0, 0.5, 0.0))]);

    for mode in [OFF, TAA] {
        stage.set_mode(mode);
        for path in PATHS {
            stage.set_path(path);
            let picture = stage.last(vec![snapshot.clone(); 3]);
            assert_shows(&picture, &expected, &format!("{mode:?}, {path}"));
        }
    }
}

#[test]
fn a_mask_has_holes_in_its_shadows_and_a_blended_object_casts_none() {
    let mut stage = Stage::new(OFF, Visibility::Direct);
    let (props, texture) = (stage.props, Some(half_clear(&mut stage)));
    // A roof, which the camera sees from behind and so not at all.
    let roofed = |offset: f32, width: f32, alpha_mode| {
        let mut snapshot = yard(props, 0.0, 0.0);
        let transform = Mat4::from_translation(vec3(offset, 1.2, 1.0))
            * Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2)
            * Mat4::from_scale(vec3(width, 2.0, 1.0));
        add(
            &mut snapshot,
            props.square,
            transform,
            Material { alpha_mode, texture, ..Material::matte(RED) },
        );
        snapshot
    };
    for path in [Visibility::Direct, Visibility::Frustum] {
        stage.set_path(path);
        let [open, whole, half, masked, blended] = [
            yard(props, 0.0, 0.0),
            roofed(0.0, 3.0, AlphaMode::Opaque),
            roofed(0.75, 1.5, AlphaMode::Opaque),
            roofed(0.0, 3.0, AlphaMode::Mask { cutoff: 0.5 }),
            roofed(0.0, 3.0, AlphaMode::Blend),
        ]
        .map(|snapshot| stage.shot(&snapshot));
        assert!(blended == open);
        let nearest_wrong = masked.mean_error(&whole).min(masked.mean_error(&open));
        assert!(masked.mean_error(&half) < 0.1 * nearest_wrong, "{path}");
    }
}

#[test]
fn a_flat_scene_has_y_up_and_its_gizmos_neither_jitter_nor_leave_it() {
    let mut stage = Stage::new(OFF, Visibility::Occlusion);
    let corners = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    let sampling = Sampling { wrap: Wrap::Clamp, nearest: true };
    let texture = stage.renderer.add_texture_with([2, 2], corners.as_flattened(), sampling).ok();
    let mut snapshot = Snapshot::flat(vec2(120.0, 100.0), Vec3::splat(0.214));
    snapshot.scene_rect = Some(PixelRect { x: 20, y: 10, width: 120, height: 100 });
    snapshot.sprites.push(Sprite::new(texture, vec3(30.0, 70.0, 0.0), Vec2::splat(40.0)));
    snapshot.ui.gizmo(vec3(-900.0, 19.5, 0.0), vec3(900.0, 19.5, 0.0), 1.0, 0xffffffff);
    // Half of this one is behind the near plane.
    snapshot.ui.gizmo(vec3(100.5, 30.0, 0.0), vec3(100.5, 90.0, 2.0), 1.0, 0xffffffff);
    snapshot.ui.line(vec2(2.5, 2.5), vec2(12.5, 12.5), 2.0, 0xff0000ff);
    let grey = Vec3::splat(0.5);
    let expected = [
        [(40, 30, RED), (60, 30, GREEN), (40, 50, BLUE), (60, 50, grey)],
        [(20, 90, Vec3::ONE), (19, 90, Vec3::ZERO), (80, 89, grey), (80, 91, grey)],
        [(120, 60, Vec3::ONE), (120, 40, grey), (7, 7, RED), (7, 11, Vec3::ZERO)],
    ];
    for mode in [OFF, TAA] {
        stage.set_mode(mode);
        for picture in stage.film(vec![snapshot.clone(); 3]) {
            assert_shows(&picture, expected.as_flattened(), &format!("{mode:?}"));
        }
    }
}
