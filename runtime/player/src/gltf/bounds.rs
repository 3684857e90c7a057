//! Boxes in a file's world, and the fit of that world to the renderer's.

use glam::{DMat3, DMat4, DVec3};
use rgraph_renderer::Mesh;

/// The radius that every scene is scaled to. The renderer's defaults, such as what counts as a
/// teleport, and its 16-bit depth history suit scenes of about this size.
pub const STAGE_RADIUS: f64 = 10.0;

/// A box with sides along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub least: DVec3,
    pub greatest: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { least: DVec3::INFINITY, greatest: DVec3::NEG_INFINITY };

    pub fn of(mesh: &Mesh) -> Self {
        let points = mesh.vertices.iter().map(|vertex| vertex.position.as_dvec3());
        points.map(|point| Self { least: point, greatest: point }).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    pub fn center(self) -> DVec3 {
        self.least.midpoint(self.greatest)
    }

    pub fn half_size(self) -> DVec3 {
        (self.greatest - self.least) / 2.0
    }

    pub fn radius(self) -> f64 {
        self.half_size().length()
    }

    /// No point of the box is farther than this from `point`.
    pub fn reach_from(self, point: DVec3) -> f64 {
        self.center().distance(point) + self.radius()
    }

    pub fn transformed(self, transform: DMat4) -> Self {
        let center = transform.transform_point3(self.center());
        let half_size = DMat3::from_mat4(transform).abs() * self.half_size();
        Self { least: center - half_size, greatest: center + half_size }
    }
}

/// Moves and scales a file's world, so that its subject is about the origin at [`STAGE_RADIUS`].
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    pub scale: f64,
    pub to_stage: DMat4,
}

impl Fit {
    pub fn new(subject: Bounds) -> Self {
        let scale = STAGE_RADIUS / subject.radius();
        let to_stage =
            DMat4::from_scale(DVec3::splat(scale)) * DMat4::from_translation(-subject.center());
        Self { scale, to_stage }
    }
}
