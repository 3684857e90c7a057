//! The sun, the sky and local lights.

use glam::{Vec3, vec3};

/// A light from far away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Towards the sun.
    pub direction: Vec3,
    /// The radiance of white paper that faces it.
    pub color: Vec3,
    /// The centre of the sphere in which it casts shadows.
    pub shadow_center: Vec3,
    /// That sphere's radius. If it is infinite, the sphere is fitted around all that casts.
    pub shadow_radius: f32,
}

impl Default for Sun {
    fn default() -> Self {
        Self {
            direction: vec3(0.4, 0.8, 0.5),
            color: vec3(1.0, 0.95, 0.85),
            shadow_center: Vec3::ZERO,
            shadow_radius: f32::INFINITY,
        }
    }
}

/// What surrounds the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// Its colour overhead.
    pub zenith: Vec3,
    /// Its colour at the horizon, and the fog's.
    pub horizon: Vec3,
    /// The light that comes from below.
    pub ground: Vec3,
    /// The share of all three that reaches surfaces.
    pub ambient: f32,
    /// The distance at which fog hides two thirds of a surface. It may be infinite.
    pub fog_distance: f32,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: vec3(0.15, 0.3, 0.65),
            horizon: vec3(0.6, 0.7, 0.8),
            ground: vec3(0.2, 0.18, 0.15),
            ambient: 0.6,
            fog_distance: f32::INFINITY,
        }
    }
}

/// A point light, or with a cone a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is.
    pub position: Vec3,
    /// The radiance of white paper that faces it at distance 1.
    pub color: Vec3,
    /// The distance at which it ends.
    pub range: f32,
    /// Where it shines; everywhere if `None`.
    pub cone: Option<Cone>,
    /// Whether it asks for tiles of the shadow atlas: one for a spot, six for a point. There are
    /// 16, given out in order; a light that finds too few left casts no shadow.
    pub casts_shadow: bool,
}

/// The beam of a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Its axis, away from the light.
    pub direction: Vec3,
    /// The angle from the axis at which it starts to fade, in radians.
    pub inner_angle: f32,
    /// The angle at which it ends.
    pub outer_angle: f32,
}
