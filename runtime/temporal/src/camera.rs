//! Where a camera is, and how far it may move in one frame.

use glam::{DVec4, Mat4, Vec3};

/// Where a camera is and how it is turned, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraPose {
    /// The eye.
    pub eye: Vec3,
    /// The unit z axis of view space.
    pub z_axis: Vec3,
    /// The unit y axis of view space.
    pub y_axis: Vec3,
}

impl CameraPose {
    /// The pose that a pair of unjittered matrices implies. `None` if either has no inverse.
    pub fn of(view_projection: Mat4, projection: Mat4) -> Option<Self> {
        // Doubles, since a distant far plane leaves the matrices badly conditioned.
        let world = view_projection.as_dmat4().inverse() * projection.as_dmat4();
        // Their rounding shows in the last row, which is not quite (0, 0, 0, 1). Left in, it would
        // misplace a camera by a share of its distance from the origin.
        let eye = world.w_axis.truncate() / world.w_axis.w;
        let axis = |column: DVec4| (column.truncate() - eye * column.w).as_vec3().try_normalize();
        let invertible = world.as_mat4().is_finite() && projection.as_dmat4().determinant() != 0.0;
        invertible.then_some(Self {
            eye: eye.as_vec3(),
            z_axis: axis(world.z_axis)?,
            y_axis: axis(world.y_axis)?,
        })
    }
}

/// The most that a camera can do in one frame without it counting as a teleport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TeleportLimits {
    /// World units that the eye may move.
    pub distance: f32,
    /// Degrees that it may turn or roll.
    pub degrees: f32,
}

impl Default for TeleportLimits {
    fn default() -> Self {
        Self { distance: 5.0, degrees: 45.0 }
    }
}

impl TeleportLimits {
    pub(crate) fn allow(self, from: CameraPose, to: CameraPose) -> bool {
        let turned = |a: Vec3, b: Vec3| a.angle_between(b).to_degrees();
        from.eye.distance(to.eye) <= self.distance
            && turned(from.z_axis, to.z_axis) <= self.degrees
            && turned(from.y_axis, to.y_axis) <= self.degrees
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::vulkan::perspective;
    use glam::camera::rh::view::look_at_mat4;

    use super::*;

    #[test]
    fn a_camera_far_from_the_origin_has_its_true_pose() {
        let projection = perspective(1.0, 1.5, 0.05, 10_000.0);
        for step in 0..50 {
            let eye = Vec3::new(8000.0, 300.0, -5000.0) + 0.1 * step as f32;
            let view = look_at_mat4(eye, eye + Vec3::new(0.01 * step as f32, -0.2, 1.0), Vec3::Y);
            let pose = CameraPose::of(projection * view, projection).unwrap();
            assert!(pose.eye.abs_diff_eq(eye, 0.01), "{} for {eye}", pose.eye);
            assert!(pose.z_axis.abs_diff_eq(view.row(2).truncate(), 1e-4));
            assert!(pose.y_axis.abs_diff_eq(view.row(1).truncate(), 1e-4));
        }
    }

    #[test]
    fn singular_matrices_have_no_pose() {
        assert_eq!(CameraPose::of(Mat4::ZERO, Mat4::IDENTITY), None);
        assert_eq!(CameraPose::of(Mat4::IDENTITY, Mat4::ZERO), None);
        assert_eq!(CameraPose::of(Mat4::NAN, Mat4::IDENTITY), None);
    }
}
