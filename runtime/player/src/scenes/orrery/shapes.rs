//! Ways to build and place the scene's meshes.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, Vec2, Vec3, vec3};
use rgraph_renderer::{Error, Material, Mesh, Object, Renderer};

/// The point at `radius` from the y axis and at `height`, this share of a turn from +z.
pub fn polar(turns: f32, radius: f32, height: f32) -> Vec3 {
    let (sine, cosine) = (turns * TAU).sin_cos();
    vec3(sine * radius, height, cosine * radius)
}

/// Scales, then moves.
pub fn placed(position: Vec3, scale: Vec3) -> Mat4 {
    Mat4::from_scale_rotation_translation(scale, Quat::IDENTITY, position)
}

/// Stretches a unit tube between two points.
pub fn spanning(from: Vec3, to: Vec3, radius: f32) -> Mat4 {
    let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
    Mat4::from_scale_rotation_translation(vec3(radius, from.distance(to), radius), turn, from)
}

/// Adds a rod through these points.
pub fn add_rod(mesh: &mut Mesh, points: &[Vec3], radius: f32) {
    let thick = radius >= 0.02;
    let (tube, joint) = (Mesh::tube(if thick { 8 } else { 4 }), Mesh::sphere(8));
    for &point in points[1..].iter().filter(|_| thick) {
        mesh.append(&joint, placed(point, Vec3::splat(radius)));
    }
    for pair in points.windows(2) {
        mesh.append(&tube, spanning(pair[0], pair[1], radius));
    }
}

/// A surface given by its positions alone. Its normals come from their differences.
pub fn smooth_surface(columns: u32, rows: u32, at: impl Fn(Vec2) -> Vec3) -> Mesh {
    const STEP: f32 = 1e-3;
    Mesh::surface(columns, rows, |uv| {
        let near = uv.clamp(Vec2::splat(2.0 * STEP), Vec2::splat(1.0 - 2.0 * STEP));
        let slope =
            |axis: Vec2| (at(near + axis * STEP) - at(near - axis * STEP)).normalize_or_zero();
        (at(uv), slope(Vec2::Y).cross(slope(Vec2::X)).normalize_or(Vec3::Y))
    })
}

/// Turns an outline of (radius, height), from the top down, around the y axis. Its corners stay sharp.
pub fn lathe(segments: u32, outline: &[[f32; 2]]) -> Mesh {
    let mut mesh = Mesh::default();
    for pair in outline.windows(2) {
        let [upper, lower] = [pair[0], pair[1]].map(Vec2::from);
        let normal = (lower - upper).perp().normalize();
        let band = Mesh::surface(segments, 1, |uv| {
            let point = upper.lerp(lower, uv.y);
            (polar(uv.x.fract(), point.x, point.y), polar(uv.x, normal.x, normal.y))
        });
        mesh.append(&band, Mat4::IDENTITY);
    }
    mesh
}

/// Gives `mesh` to the renderer, and makes an object of it where it is.
pub fn object(renderer: &mut Renderer, mesh: &Mesh, material: Material) -> Result<Object, Error> {
    Ok(Object { id: None, mesh: renderer.add_mesh(mesh)?, transform: Mat4::IDENTITY, material })
}
