//! Sequences laid out flat before a camera at the origin.
//!
//! Places and sizes are in steps of 1/120 of the picture's height, from its centre, with y up.
//! Wires are as thin and as slow in pixels at every size.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::proj::vulkan::perspective;
use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};
use rgraph_renderer::{Material, Sky, Snapshot, Sprite};

use super::{RED, REST_FRAMES, Take, add};

const STEPS_HIGH: f32 = 120.0;
/// The tangent of half the vertical field of view.
const HALF_VIEW: f32 = 0.5;
const WALL_DEPTH: f32 = 8.0;
const FRONT_DEPTH: f32 = 5.0;
/// In pixels: whole eighths, which a reference of 8x8 samples measures exactly.
const WIRE_WIDTHS: [f32; 3] = [0.375, 0.5, 0.75];
/// In pixels a frame.
const PAN_SPEED: f32 = 0.23;
const SKY_SPEED: f32 = 1.8;
const SLIDE_SPEEDS: [f32; 3] = [0.07, 0.31, 1.13];

/// The world units in one step, at this distance from the camera.
fn step_at(depth: f32) -> f32 {
    2.0 * HALF_VIEW * depth / STEPS_HIGH
}

/// The steps in one pixel.
fn pixel(take: &Take) -> f32 {
    STEPS_HIGH / take.config.output_extent[1] as f32
}

fn place(center: Vec2, depth: f32) -> Mat4 {
    Mat4::from_translation((center * step_at(depth)).extend(-depth))
}

/// Places the square, turned by `angle` in the picture's plane.
fn card(center: Vec2, size: Vec2, angle: f32, depth: f32) -> Mat4 {
    let scale = Mat4::from_scale((size * step_at(depth)).extend(1.0));
    place(center, depth) * Mat4::from_rotation_z(angle) * scale
}

/// Places a solid whose mesh is 1 wide.
fn solid(center: Vec2, size: f32, turn: Quat, depth: f32) -> Mat4 {
    place(center, depth)
        * Mat4::from_quat(turn)
        * Mat4::from_scale(Vec3::splat(size * step_at(depth)))
}

/// Black, under white light that casts no shadow. The camera is turned right by `yaw` radians.
fn darkness(take: &Take, yaw: f32) -> Snapshot {
    let projection = perspective(2.0 * HALF_VIEW.atan(), take.aspect(), 0.1, 100.0);
    let mut snapshot = Snapshot::new(Mat4::from_rotation_y(yaw), projection);
    snapshot.sun.color = Vec3::ZERO;
    snapshot.sky = Sky { zenith: Vec3::ZERO, horizon: Vec3::ZERO, ..Sky::default() };
    snapshot
}

/// A chequered wall that fills the picture.
pub(super) fn wall(take: &Take) -> Snapshot {
    let mut snapshot = darkness(take, 0.0);
    snapshot.sun.color = Vec3::splat(1.5);
    snapshot.sky.ground = Vec3::splat(0.5);
    let size = Vec2::splat(1.2 * STEPS_HIGH * take.aspect().max(1.0));
    let material = take.chequered(Material::unlit(Vec3::ONE));
    add(&mut snapshot, take.square, card(Vec2::ZERO, size, 0.2, WALL_DEPTH), material);
    snapshot
}

/// Shaded enough to tell the faces apart, and red on all of them.
fn red() -> Material {
    Material { unlit: 0.5, casts_shadow: false, ..Material::matte(RED) }
}

fn blue() -> Material {
    Material::unlit(vec3(0.04, 0.12, 0.4))
}

fn wires_at(take: &Take, yaw: f32) -> Snapshot {
    let mut snapshot = darkness(take, yaw);
    for index in 0..12 {
        let (n, width) = (index as f32, WIRE_WIDTHS[index % 3] * pixel(take));
        for (center, length, angle) in [
            (vec2(5.42 * n - 68.0, 32.0), 44.0, 0.0),
            (vec2(34.0, 54.0 - 4.42 * n), 64.0, FRAC_PI_2),
            (vec2(11.0 * n - 60.0, -28.0), 50.0, 0.78 - 0.135 * n),
        ] {
            let transform = card(center, vec2(width, length), angle, FRONT_DEPTH);
            add(&mut snapshot, take.square, transform, Material::unlit(Vec3::ONE));
        }
    }
    snapshot
}

pub fn wires(take: &mut Take) -> Snapshot {
    wires_at(take, 0.0)
}

pub fn pan(take: &mut Take) -> Snapshot {
    let pixels = PAN_SPEED * (take.back_and_forth(240) - 24.0);
    wires_at(take, pixels * pixel(take) * step_at(1.0))
}

pub fn rigging(take: &mut Take) -> Snapshot {
    let mut snapshot = wires_at(take, 0.0);
    let pivot = Mat4::from_translation(Vec3::NEG_Z * (FRONT_DEPTH + 0.2));
    let angle = SKY_SPEED * (take.back_and_forth(56) - 28.0) * pixel(take) * step_at(1.0);
    snapshot.view_projection *= pivot * Mat4::from_rotation_y(angle) * pivot.inverse();
    snapshot.sky = Sky::default();
    snapshot.objects.iter_mut().for_each(|wire| wire.material.color = Vec3::splat(0.02));
    snapshot
}

pub fn slide(take: &mut Take) -> Snapshot {
    let mut snapshot = wall(take);
    let frame = take.frame % (3 * REST_FRAMES);
    if frame >= 2 * REST_FRAMES {
        return snapshot;
    }
    // The top row is still.
    for (row, speed) in [0.0].into_iter().chain(SLIDE_SPEEDS).enumerate() {
        for index in 0..9 {
            let x = 12.3 * index as f32 - 66.0 + speed * frame as f32 * pixel(take);
            let size = vec2(WIRE_WIDTHS[index % 3] * pixel(take), 24.0);
            let angle = [0.0, 0.12, -0.6][index / 3];
            let transform = card(vec2(x, 42.0 - 28.0 * row as f32), size, angle, FRONT_DEPTH);
            add(&mut snapshot, take.square, transform, Material::unlit(RED));
        }
    }
    snapshot
}

pub fn cube(take: &mut Take) -> Snapshot {
    let mut snapshot = wall(take);
    // It gathers speed, from a creep to several steps a frame.
    let way = take.travel().powi(2);
    let turn =
        Quat::from_rotation_z(-1.5 * way) * Quat::from_rotation_y(0.6) * Quat::from_rotation_x(0.4);
    add(
        &mut snapshot,
        take.cube,
        solid(vec2(90.0 * way - 45.0, 0.0), 30.0, turn, FRONT_DEPTH),
        red(),
    );
    snapshot
}

pub fn door(take: &mut Take) -> Snapshot {
    const OPENING: Vec2 = vec2(56.0, 96.0);
    let mut snapshot = wall(take);
    let jamb = vec2(STEPS_HIGH * take.aspect(), STEPS_HIGH);
    for side in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y] {
        let transform = card(side * (OPENING + jamb) / 2.0, jamb, 0.0, FRONT_DEPTH);
        add(&mut snapshot, take.square, transform, blue());
    }
    let size = OPENING * step_at(FRONT_DEPTH);
    let hinge = place(vec2(-OPENING.x / 2.0, 0.0), FRONT_DEPTH)
        * Mat4::from_rotation_y(-1.9 * take.travel());
    let leaf = Mat4::from_translation(Vec3::X * size.x / 2.0) * Mat4::from_scale(size.extend(0.08));
    add(&mut snapshot, take.cube, hinge * leaf, red());
    snapshot
}

pub fn emerge(take: &mut Take) -> Snapshot {
    const HIDDEN_DEPTH: f32 = 7.0;
    let mut snapshot = wall(take);
    let screen = card(vec2(-40.0, 0.0), vec2(76.0, 110.0), 0.0, FRONT_DEPTH);
    add(&mut snapshot, take.square, screen, blue());
    let center = vec2(100.0 * take.travel() - 45.0, 0.0);
    add(
        &mut snapshot,
        take.cube,
        solid(center, 20.0, Quat::from_rotation_x(0.5), HIDDEN_DEPTH),
        red(),
    );
    for index in 0..12 {
        let center = vec2((index % 4) as f32 * 7.0 - 52.0, (index / 4) as f32 * 7.0 + 14.0);
        add(&mut snapshot, take.cube, solid(center, 4.0, Quat::IDENTITY, HIDDEN_DEPTH), red());
    }
    snapshot
}

pub fn instances(take: &mut Take) -> Snapshot {
    let mut snapshot = wall(take);
    let x = 80.0 * take.travel() - 40.0;
    let other = take.frame / 4 % 2 == 1;
    let at = |x, y, size| solid(vec2(x, y), size, Quat::from_rotation_z(0.3), FRONT_DEPTH);
    add(&mut snapshot, take.cube, at(x, 38.0, 18.0), red()).id = None;
    let (mesh, size) = if other { (take.ball, 8.0) } else { (take.cube, 22.0) };
    add(&mut snapshot, mesh, at(x, 0.0, size), red());
    // It leaves for a frame, and its id comes back elsewhere.
    if take.frame % 4 != 3 {
        add(&mut snapshot, take.cube, at(if other { 40.0 } else { -40.0 }, -38.0, 18.0), red());
    }
    snapshot
}

pub fn translucent(take: &mut Take) -> Snapshot {
    let mut snapshot = wall(take);
    let x = 90.0 * take.travel() - 45.0;
    let block = card(vec2(-0.6 * x, -10.0), Vec2::splat(36.0), 0.4, 6.0);
    add(&mut snapshot, take.square, block, blue());
    let glass = Material::unlit(RED).translucent(0.5);
    add(&mut snapshot, take.square, card(vec2(x, 6.0), vec2(40.0, 60.0), 0.1, FRONT_DEPTH), glass);
    snapshot
}

/// Under an orthographic camera, in steps from the bottom left corner.
pub fn sprites(take: &mut Take) -> Snapshot {
    let size = vec2(STEPS_HIGH * take.aspect(), STEPS_HIGH);
    let mut snapshot = Snapshot::flat(size, vec3(0.1, 0.2, 0.3));
    let at = |x: f32, y: f32, z: f32| (size / 2.0 + vec2(x, y)).extend(z);
    let post = Mat4::from_translation(at(0.0, 0.0, 0.0)) * Mat4::from_scale(vec3(24.0, 100.0, 1.0));
    add(&mut snapshot, take.square, post, blue());
    let x = 90.0 * take.travel() - 45.0;
    let ring = |center| Sprite::new(Some(take.ring), center, Vec2::splat(32.0));
    snapshot.sprites = vec![
        Sprite { color: RED, ..ring(at(x, 30.0, -0.5)) },
        Sprite { color: RED, opacity: 0.6, ..ring(at(-x, -8.0, 0.5)) },
        ring(at(-56.0, -40.0, 0.2)),
        Sprite { color: vec3(0.0, 0.8, 0.2), ..ring(at(-42.0, -40.0, 0.3)) },
    ];
    snapshot
}
