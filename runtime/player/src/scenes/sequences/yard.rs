//! Lit cubes and posts on a chequered floor, under several cameras.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::proj::vulkan::perspective;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Quat, Vec3, vec3};
use rgraph_renderer::{Material, Snapshot};

use super::{RED, REST_FRAMES, Take, add, cards};

/// In radians.
pub(super) const FIELD_OF_VIEW: f32 = 1.0;
/// In radians a frame: 100 degrees a second.
const ORBIT_SPEED: f32 = 0.03;
const EYE: Vec3 = vec3(1.0, 2.8, 5.0);
const TARGET: Vec3 = vec3(0.0, 0.5, 0.0);

/// The view from this many radians around the yard.
pub(super) fn around(angle: f32) -> Mat4 {
    look_at_mat4(Quat::from_rotation_y(angle) * EYE, TARGET, Vec3::Y)
}

pub(super) fn seen(take: &Take, view: Mat4, field_of_view: f32, aspect: f32) -> Snapshot {
    let mut snapshot = Snapshot::new(view, perspective(field_of_view, aspect, 0.1, 100.0));
    snapshot.sun.shadow_radius = 5.0;
    let floor = Mat4::from_rotation_x(-FRAC_PI_2) * Mat4::from_scale(Vec3::splat(9.0));
    add(&mut snapshot, take.square, floor, take.chequered(Material::matte(Vec3::ONE)));
    let mut stand = |x: f32, z: f32, size: Vec3, turn: f32, material| {
        let center = vec3(x, size.y / 2.0, z);
        let transform =
            Mat4::from_scale_rotation_translation(size, Quat::from_rotation_y(turn), center);
        add(&mut snapshot, take.cube, transform, material);
    };
    stand(-2.0, 0.0, vec3(1.0, 2.0, 1.0), 0.4, Material::matte(vec3(0.7, 0.7, 0.1)));
    stand(0.0, 0.0, Vec3::ONE, 0.3, take.chequered(Material::matte(vec3(0.2, 1.0, 0.4))));
    // Mirrored.
    stand(2.0, 0.0, vec3(-1.0, 1.5, 0.6), 1.0, Material::matte(vec3(0.1, 0.2, 0.8)));
    for post in 0..7 {
        let (sine, cosine) = (post as f32 * 0.9).sin_cos();
        stand(
            3.1 * sine,
            3.1 * cosine,
            vec3(0.07, 1.2, 0.07),
            0.0,
            Material::matte(Vec3::splat(0.02)),
        );
    }
    snapshot
}

pub(super) fn from(take: &Take, view: Mat4) -> Snapshot {
    seen(take, view, FIELD_OF_VIEW, take.aspect())
}

pub fn still(take: &mut Take) -> Snapshot {
    from(take, around(0.0))
}

pub fn orbit(take: &mut Take) -> Snapshot {
    from(take, around(ORBIT_SPEED * take.frame as f32))
}

/// Both shots have the same camera, ids and depths, so that only the mark tells of the cut.
pub fn cut(take: &mut Take) -> Snapshot {
    let mut snapshot = cards::wall(take);
    if (take.frame / REST_FRAMES).is_multiple_of(2) {
        snapshot.objects[0].material.color = RED;
    }
    snapshot.camera_cut = take.frame > 0 && take.frame.is_multiple_of(REST_FRAMES);
    snapshot
}

/// By turns, the camera jumps back with no turn, turns on the spot, and returns.
pub fn teleport(take: &mut Take) -> Snapshot {
    let back = Mat4::from_translation(Vec3::NEG_Z * 6.0) * around(0.0);
    let views = [around(0.0), back, Mat4::from_rotation_z(1.0) * back];
    from(take, views[(take.frame / REST_FRAMES) as usize % views.len()])
}
