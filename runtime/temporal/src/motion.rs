//! The velocity that the scene's shaders must write, worked out on the CPU.

use glam::{Vec2, Vec4};

use crate::LinearDepth;

/// The valid motion of one surface point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// Current UV minus previous UV, local to the scene rectangle, jitter included.
    pub uv: Vec2,
    /// The point's linear depth in the previous frame.
    pub previous_depth: f32,
}

/// The motion of a point between two jittered clip positions. `None` if the point was or is
/// behind the eye, or if anything is not finite.
pub fn project_motion(current: Vec4, previous: Vec4, depth: LinearDepth) -> Option<Motion> {
    let ndc = |clip: Vec4| Vec2::new(clip.x, clip.y) / clip.w;
    let uv = (ndc(current) - ndc(previous)) * 0.5;
    let usable = |clip: Vec4| clip.is_finite() && clip.w > 0.0;
    (usable(current) && usable(previous) && uv.is_finite())
        .then(|| Motion { uv, previous_depth: depth.at_clip(previous) })
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::vulkan::perspective;
    use glam::{vec2, vec4};

    use super::*;
    use crate::jitter_view_projection;

    #[test]
    fn motion_is_current_minus_previous_with_y_down() {
        let projection = perspective(std::f32::consts::FRAC_PI_2, 1.0, 0.1, 100.0);
        let [before, after] = [vec4(0.0, 0.0, -4.0, 1.0), vec4(1.0, 2.0, -5.0, 1.0)];
        let motion =
            project_motion(projection * after, projection * before, LinearDepth::of(projection))
                .unwrap();
        assert!(motion.uv.abs_diff_eq(vec2(0.1, -0.2), 1e-6));
        assert_eq!(motion.previous_depth, 4.0);
    }

    #[test]
    fn a_still_point_moves_by_the_jitter_difference() {
        let (projection, viewport) = (perspective(1.0, 1.0, 0.1, 100.0), vec2(200.0, 100.0));
        let clip = |jitter| {
            jitter_view_projection(projection, jitter, viewport) * vec4(1.0, 1.0, -9.0, 1.0)
        };
        let motion = project_motion(
            clip(vec2(0.25, 0.0)),
            clip(vec2(-0.25, 0.4)),
            LinearDepth::of(projection),
        );
        assert!((motion.unwrap().uv * viewport).abs_diff_eq(vec2(0.5, -0.4), 1e-4));
    }

    #[test]
    fn unusable_positions_have_no_motion() {
        let (good, depth) =
            (vec4(0.0, 0.0, 0.5, 1.0), LinearDepth::of(perspective(1.0, 1.0, 0.1, 9.0)));
        for bad in [
            good.with_w(0.0),
            good.with_w(-1.0),
            good.with_x(f32::NAN),
            good.with_z(f32::INFINITY),
            vec4(1e30, 0.0, 0.0, 1e-30),
        ] {
            assert_eq!(project_motion(good, bad, depth), None);
            assert_eq!(project_motion(bad, good, depth), None);
        }
    }
}
