//! Red things that touch a blue and white floor, so that neither depth nor the range of the
//! colours around a pixel tells them from it.

use glam::camera::rh::proj::vulkan::perspective;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec3, vec3};
use rgraph_renderer::{Material, Snapshot};

use super::{REST_FRAMES, Take, add};

/// In radians.
const FIELD_OF_VIEW: f32 = 0.7;
const EYE: Vec3 = vec3(0.0, 2.0, 5.0);
/// Duller than pure red, and so nearer to the floor's colours.
const BRICK: Vec3 = vec3(0.76, 0.1, 0.05);
/// The frames of each cycle in which the cube is away.
const ABSENCE: std::ops::Range<u32> = 40..3 * REST_FRAMES;

fn floor(take: &Take, eye: Vec3, target: Vec3) -> Snapshot {
    let projection = perspective(FIELD_OF_VIEW, take.aspect(), 0.1, 100.0);
    let mut snapshot = Snapshot::new(look_at_mat4(eye, target, Vec3::Y), projection);
    snapshot.sun.shadow_radius = 5.0;
    let slab = Mat4::from_translation(Vec3::Y * -0.6) * Mat4::from_scale(vec3(8.0, 0.2, 8.0));
    let tiled = Material { texture: Some(take.tiles), ..Material::matte(Vec3::ONE) };
    add(&mut snapshot, take.cube, slab, tiled);
    snapshot
}

pub fn contact(take: &mut Take) -> Snapshot {
    let mut snapshot = floor(take, EYE, Vec3::ZERO);
    if !ABSENCE.contains(&(take.frame % (4 * REST_FRAMES))) {
        let place = Mat4::from_translation(Vec3::X * (2.0 * take.travel() - 1.0));
        add(&mut snapshot, take.cube, place * Mat4::from_rotation_y(0.5), Material::matte(BRICK));
    }
    snapshot
}

/// The camera starts and stops with the mat, which keeps its place on the screen.
pub fn chase(take: &mut Take) -> Snapshot {
    let along = vec3(1.5, 0.0, -0.8) * take.travel();
    let mut snapshot = floor(take, EYE + Vec3::Y + along, along);
    let mat = Mat4::from_translation(along + vec3(-0.8, -0.5, 0.5))
        * Mat4::from_rotation_y(0.3)
        * Mat4::from_scale(vec3(1.2, 0.04, 1.2));
    add(&mut snapshot, take.cube, mat, Material::matte(BRICK));
    let ball = Mat4::from_translation(vec3(1.4, 0.0, -1.0 + 2.0 * take.travel()));
    add(&mut snapshot, take.ball, ball, Material::matte(BRICK));
    snapshot
}
