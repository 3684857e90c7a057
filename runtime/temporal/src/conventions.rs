//! How another engine writes its motion, and what that is in the resolve's terms.
//!
//! Reversed and infinite depth need no setting of their own: the projection states them, and
//! [`LinearDepth::of`] reads it.

use glam::{Mat4, Vec2, Vec3};

use crate::{LinearDepth, Motion, project_motion};

/// Where motion comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MotionSource {
    /// The engine's image of motion vectors.
    #[default]
    Vectors,
    /// Depth and the two cameras, as if nothing but the camera moved. See [`camera_motion`].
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

/// The motion of a still surface that shows at `uv` with this device depth. Both matrices go from
/// the world to clip space with y down, and the motion includes whatever jitter they do.
pub fn camera_motion(
    uv: Vec2,
    device_depth: f32,
    [current, previous]: [Mat4; 2],
    depth: LinearDepth,
) -> Option<Motion> {
    let device = Vec3::from((2.0 * uv - 1.0, device_depth)).extend(1.0);
    // Homogeneous, so that a point at infinity has a place too.
    let world = current.as_dmat4().inverse() * device.as_dvec4();
    let before = (previous.as_dmat4() * world).as_vec4();
    let motion = project_motion(device, before, depth)?;
    let inverse_w = depth.inverse_w.dot(Vec2::new(device_depth, 1.0)).max(f32::MIN_POSITIVE);
    let previous_depth = (motion.previous_depth / inverse_w).min(crate::MAX_LINEAR_DEPTH);
    Some(Motion { previous_depth, ..motion })
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::vulkan::*;
    use glam::{Vec4Swizzles, vec2, vec3};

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

    #[test]
    fn depth_gives_the_motion_of_a_still_point_under_every_projection() {
        let before = Mat4::from_rotation_y(0.1) * Mat4::from_translation(vec3(0.3, -0.2, 0.5));
        for projection in [
            perspective(1.0, 1.5, 0.1, 200.0),
            perspective_infinite(1.0, 1.5, 0.1),
            perspective_infinite_reverse(1.0, 1.5, 0.1),
            ImageOrigin::BottomLeft.matrix(perspective(1.0, 1.5, 0.1, 200.0)),
            orthographic(-3.0, 3.0, -2.0, 2.0, 0.0, 50.0),
        ] {
            let (point, depth) = (vec3(1.0, 0.5, -6.0).extend(1.0), LinearDepth::of(projection));
            let (clip, cameras) = (projection * point, [projection, projection * before]);
            let expected = project_motion(clip, cameras[1] * point, depth).unwrap();
            let uv = clip.xy() / clip.w * 0.5 + 0.5;
            let found = camera_motion(uv, clip.z / clip.w, cameras, depth).unwrap();
            assert!(found.uv.abs_diff_eq(expected.uv, 1e-5), "{found:?} {expected:?}");
            assert!((found.previous_depth / expected.previous_depth - 1.0).abs() < 1e-3);
        }
    }

    #[test]
    fn the_sky_follows_a_turn_and_ignores_a_step() {
        let projection = perspective_infinite_reverse(1.0, 1.0, 0.1);
        let sky = |view: Mat4| {
            let cameras = [projection, projection * view];
            camera_motion(Vec2::splat(0.5), 0.0, cameras, LinearDepth::of(projection)).unwrap()
        };
        let stepped = sky(Mat4::from_translation(Vec3::X));
        assert_eq!((stepped.uv, stepped.previous_depth), (Vec2::ZERO, crate::MAX_LINEAR_DEPTH));
        assert!(sky(Mat4::from_rotation_y(0.1)).uv.x > 0.05);
    }
}
