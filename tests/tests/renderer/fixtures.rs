//! The scenes of the tests.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::proj::vulkan::perspective;
use glam::camera::rh::view::look_at_mat4;
use glam::{IVec2, Mat4, Quat, Vec2, Vec3, vec2, vec3};
use rgraph_renderer::{Cone, Light, Material, MeshId, Object, Sky, Snapshot, TextSize, Ui};

use crate::stage::{Props, SIZE};

pub const RED: Vec3 = Vec3::X;

pub fn projection() -> Mat4 {
    perspective(FRAC_PI_2, SIZE[0] as f32 / SIZE[1] as f32, 0.1, 100.0)
}

/// Adds an object whose id is its place in the list.
pub fn add(snapshot: &mut Snapshot, mesh: MeshId, transform: Mat4, material: Material) {
    let id = Some(snapshot.objects.len() as u64);
    snapshot.objects.push(Object { id, mesh, transform, material });
}

/// Nothing but black, with the camera at the origin, turned right by `yaw` radians.
pub fn darkness(yaw: f32) -> Snapshot {
    let mut snapshot = Snapshot::new(Mat4::from_rotation_y(yaw), projection());
    snapshot.sun.color = Vec3::ZERO;
    snapshot.sky = Sky { zenith: Vec3::ZERO, horizon: Vec3::ZERO, ..Sky::default() };
    snapshot
}

/// Places the square at `depth` so that an unturned camera shows it with this centre and size,
/// in pixels, turned by `angle`.
pub fn card(center: Vec2, size: Vec2, angle: f32, depth: f32) -> Mat4 {
    let middle = Vec2::from(SIZE.map(|side| side as f32)) / 2.0;
    let unit = depth / middle.y;
    let position = ((center - middle) * vec2(unit, -unit)).extend(-depth);
    Mat4::from_scale_rotation_translation(
        (size * unit).extend(1.0),
        Quat::from_rotation_z(angle),
        position,
    )
}

/// White wires, narrower than a pixel, on black: upright, level and slanted.
pub fn wires(props: Props, yaw: f32) -> Snapshot {
    let mut snapshot = darkness(yaw);
    for index in 0..12 {
        let (step, width) = (index as f32, [0.35, 0.5, 0.8][index % 3]);
        for (center, length, angle) in [
            (vec2(8.0 + 5.42 * step, 28.0), 44.0, 0.0),
            (vec2(118.0, 6.0 + 4.42 * step), 64.0, FRAC_PI_2),
            (vec2(20.0 + 11.0 * step, 88.0), 50.0, 0.55 - 0.1 * step),
        ] {
            let transform = card(center, vec2(width, length), angle, 5.0);
            add(&mut snapshot, props.square, transform, Material::unlit(Vec3::ONE));
        }
    }
    snapshot
}

/// Adds an unlit square that [`card`] places, unturned.
pub fn add_card(
    snapshot: &mut Snapshot,
    props: Props,
    [x, y, side]: [f32; 3],
    depth: f32,
    color: Vec3,
) {
    let transform = card(vec2(x, y), Vec2::splat(side), 0.0, depth);
    add(snapshot, props.square, transform, Material::unlit(color));
}

/// Lit cubes on a chequered ground under the sun, a spot light and a point light. The camera is
/// `orbit` radians around them, and one cube has spun by `spin`.
pub fn yard(props: Props, orbit: f32, spin: f32) -> Snapshot {
    let eye = Quat::from_rotation_y(orbit) * vec3(0.7, 2.2, 3.2);
    let mut snapshot = Snapshot::new(look_at_mat4(eye, Vec3::Y * 0.5, Vec3::Y), projection());
    snapshot.sun.shadow_radius = 5.0;
    let ground = Material { texture: Some(props.checker), ..Material::matte(Vec3::ONE) };
    let flat = Mat4::from_rotation_x(-FRAC_PI_2) * Mat4::from_scale(Vec3::splat(9.0));
    add(&mut snapshot, props.square, flat, ground);
    for (x, scale, turn, color) in [
        (-2.0, vec3(1.0, 2.0, 1.0), 0.4, vec3(0.8, 0.1, 0.1)),
        (0.0, Vec3::ONE, spin, vec3(0.1, 0.6, 0.2)),
        // Mirrored.
        (2.0, vec3(-1.0, 1.5, 0.6), 1.0, vec3(0.1, 0.2, 0.8)),
    ] {
        let position = vec3(x, scale.y / 2.0, 0.0);
        let transform =
            Mat4::from_scale_rotation_translation(scale, Quat::from_rotation_y(turn), position);
        add(&mut snapshot, props.cube, transform, Material::matte(color));
    }
    let point = Light {
        position: vec3(1.0, 1.6, -1.2),
        color: vec3(2.0, 1.5, 0.5),
        range: 7.0,
        cone: None,
        casts_shadow: true,
    };
    let cone = Some(Cone { direction: vec3(0.3, -1.0, -0.6), inner_angle: 0.5, outer_angle: 0.8 });
    snapshot.lights = vec![point, Light { position: vec3(-1.0, 2.5, 1.5), cone, ..point }];
    snapshot
}

/// Text on an opaque panel.
pub fn label(text: &str) -> Ui {
    let [corner, size] = [vec2(3.0, 5.0), vec2(90.0, 44.0)];
    let mut ui = Ui::default();
    ui.fill(corner, size, 0.0, 0x203040ff);
    ui.fill(corner + 2.0, size / 2.0, 5.0, 0xff800080);
    ui.text(IVec2::new(5, 6), TextSize::Large, 0xffffffff, text);
    ui.text(IVec2::new(5, 31), TextSize::Small, 0xffff00c0, text);
    ui
}
