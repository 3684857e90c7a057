//! How another engine writes its motion, and what that is in the resolve's terms.
//!
//! Reversed and infinite depth need no setting of their own: the projection states them, and
//! [`LinearDepth::of`](crate::LinearDepth::of) reads it.

use glam::{Mat4, Vec2};

/// Where motion comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MotionSource {
    /// The engine's image of motion vectors.
    #[default]
    Vectors,
    /// Depth and the two cameras, as if nothing but the camera moved.
    Depth,
}

/// What a motion of 1 is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MotionUnits {
    /// The viewport's whole width or height.
    #[default]
    Uv,
    /// Half of it, as in a difference of normalised device coordinates.
    Ndc,
    /// One input pixel.
    Pixels,
}

/// Which way a motion vector points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MotionSign {
    /// From where the surface was to where it is.
    #[default]
    CurrentMinusPrevious,
    /// Back to where it was.
    PreviousMinusCurrent,
}

/// Where the engine's y starts: that of its clip space, its motion and its jitter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ImageOrigin {
    /// At the image's first row, as in Vulkan.
    #[default]
    TopLeft,
    /// At its last row, so that y points up, as under a viewport of negative height.
    BottomLeft,
}

impl ImageOrigin {
    /// Turns a jitter or a motion of this origin into one with y down, and back.
    pub fn vector(self, vector: Vec2) -> Vec2 {
        match self {
            Self::TopLeft => vector,
            Self::BottomLeft => Vec2::new(vector.x, -vector.y),
        }
    }

    /// The same for a projection or a view-projection.
    pub fn matrix(self, to_clip: Mat4) -> Mat4 {
        Mat4::from_scale(self.vector(Vec2::ONE).extend(1.0)) * to_clip
    }
}

/// How an engine writes its motion. The default is UV, current minus previous, y down, no jitter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MotionConventions {
    /// Whether there are vectors at all. Without, only `origin` counts.
    pub source: MotionSource,
    /// Their unit.
    pub units: MotionUnits,
    /// Their direction.
    pub sign: MotionSign,
    /// Where y starts.
    pub origin: ImageOrigin,
    /// Whether they were computed from jittered positions.
    pub includes_jitter: bool,
}

impl MotionConventions {
    /// Multiplies an engine's vector to give current UV minus previous UV, y down. `viewport` is
    /// the size of the scene in input pixels.
    pub fn scale(self, viewport: Vec2) -> Vec2 {
        let unit = match self.units {
            MotionUnits::Uv => Vec2::ONE,
            MotionUnits::Ndc => Vec2::splat(0.5),
            MotionUnits::Pixels => viewport.recip(),
        };
        self.origin.vector(match self.sign {
            MotionSign::CurrentMinusPrevious => unit,
            MotionSign::PreviousMinusCurrent => -unit,
        })
    }

    /// The part of a [scaled](Self::scale) vector that is jitter. Each jitter is in UV, y down:
    /// its pixels over its own frame's viewport.
    pub fn jitter_velocity(self, jitter: Vec2, previous_jitter: Vec2) -> Vec2 {
        let included = self.includes_jitter && self.source == MotionSource::Vectors;
        if included { jitter - previous_jitter } else { Vec2::ZERO }
    }

    /// The CPU oracle: how far a surface with this vector moved, in UV, y down, without jitter.
    pub fn decode(self, vector: Vec2, viewport: Vec2, jitter: Vec2, previous_jitter: Vec2) -> Vec2 {
        vector * self.scale(viewport) - self.jitter_velocity(jitter, previous_jitter)
    }

    /// The vector that the engine writes for such a motion.
    pub fn encode(self, motion: Vec2, viewport: Vec2, jitter: Vec2, previous_jitter: Vec2) -> Vec2 {
        (motion + self.jitter_velocity(jitter, previous_jitter)) / self.scale(viewport)
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn each_convention_spells_one_motion() {
        // Eight pixels right and five down; the jitter went half a pixel right and one up.
        let (viewport, motion) = (vec2(200.0, 100.0), vec2(0.04, 0.05));
        let (now, before) = (vec2(0.25, -0.5) / viewport, vec2(-0.25, 0.5) / viewport);
        let usual = MotionConventions::default();
        let pixels = MotionConventions { units: MotionUnits::Pixels, ..usual };
        let (sign, origin) = (MotionSign::PreviousMinusCurrent, ImageOrigin::BottomLeft);
        for (conventions, vector) in [
            (usual, motion),
            (MotionConventions { units: MotionUnits::Ndc, ..usual }, vec2(0.08, 0.1)),
            (pixels, vec2(8.0, 5.0)),
            (MotionConventions { sign, ..pixels }, vec2(-8.0, -5.0)),
            (MotionConventions { origin, ..pixels }, vec2(8.0, -5.0)),
            (MotionConventions { includes_jitter: true, ..pixels }, vec2(8.5, 4.0)),
            (MotionConventions { sign, origin, includes_jitter: true, ..pixels }, vec2(-8.5, 4.0)),
        ] {
            assert!(conventions.decode(vector, viewport, now, before).abs_diff_eq(motion, 1e-6));
            assert!(conventions.encode(motion, viewport, now, before).abs_diff_eq(vector, 1e-4));
        }
    }
}
