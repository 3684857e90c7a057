//! The window's camera. It is the scene's own until the user moves it, and goes on from there.

use glam::{Mat4, Quat, Vec2, Vec3};

/// The turn for a drag of the window's height, in radians.
const TURN: f32 = 3.0;
/// How far up or down it looks at most.
const MAX_PITCH: f32 = 1.55;
/// The least distance of the point that an orbit starts about.
const MIN_START_DISTANCE: f32 = 2.0;
/// The near plane, as a share of that distance.
const NEAR: f32 = 0.005;
/// How much nearer or farther than at the start the wheel goes.
const ZOOM_RANGE: f32 = 100.0;

/// What the user did since the last frame. Drags are in heights of the window, right and down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub orbit: Vec2,
    pub look: Vec2,
    pub pan: Vec2,
    /// Right, up and back, in distances of the orbit's centre.
    pub fly: Vec3,
    /// The logarithm of the magnification.
    pub zoom: f32,
}

#[derive(Clone, Copy)]
struct Pose {
    eye: Vec3,
    rotation: Quat,
    /// The distance of the orbit's centre at the start.
    reach: f32,
    magnification: f32,
}

#[derive(Default)]
pub struct Camera {
    pose: Option<Pose>,
    motion: Motion,
}

impl Camera {
    /// Sets what the next frame applies.
    pub fn steer(&mut self, motion: Motion) {
        self.motion = motion;
    }

    /// Goes back to the scene's camera.
    pub fn release(&mut self) {
        self.pose = None;
    }

    /// The view and projection that replace a scene's, if the user has taken over. The first orbit
    /// is about the point ahead that is level with `subject`.
    pub fn matrices(
        &mut self,
        view: Mat4,
        projection: Mat4,
        subject: Vec3,
    ) -> Option<(Mat4, Mat4)> {
        let motion = std::mem::take(&mut self.motion);
        if self.pose.is_none() && motion != Motion::default() {
            let (_, rotation, eye) = view.inverse().to_scale_rotation_translation();
            let reach = (subject - eye).dot(rotation * Vec3::NEG_Z).max(MIN_START_DISTANCE);
            self.pose = Some(Pose { eye, rotation, reach, magnification: 1.0 });
        }
        let pose = self.pose.as_mut()?;
        let is_perspective = projection.z_axis.w != 0.0;
        let projection = match is_perspective {
            true => pose.move_in_space(motion, projection),
            false => pose.move_in_plane(motion, projection),
        };
        Some((Mat4::from_rotation_translation(pose.rotation, pose.eye).inverse(), projection))
    }
}

impl Pose {
    fn distance(&self) -> f32 {
        self.reach / self.magnification
    }

    fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    fn zoom(&mut self, zoom: f32) {
        self.magnification =
            (self.magnification * zoom.exp()).clamp(ZOOM_RANGE.recip(), ZOOM_RANGE);
    }

    fn turn(&mut self, drag: Vec2) {
        let pitch = self.forward().y.clamp(-1.0, 1.0).asin();
        let limit = MAX_PITCH.max(pitch.abs());
        let tilt = Quat::from_rotation_x((pitch - TURN * drag.y).clamp(-limit, limit) - pitch);
        self.rotation = (Quat::from_rotation_y(-TURN * drag.x) * self.rotation * tilt).normalize();
    }

    /// Moves the picture with a drag, where the view is `height` high.
    fn pan(&mut self, drag: Vec2, height: f32) {
        self.eye += self.rotation * Vec3::new(-drag.x, drag.y, 0.0) * height;
    }

    /// The scene's lens stays, but not its near and far planes, which suit only its own path.
    fn move_in_space(&mut self, motion: Motion, mut projection: Mat4) -> Mat4 {
        let centre = self.eye + self.forward() * self.distance();
        self.turn(motion.orbit);
        self.zoom(motion.zoom);
        self.eye = centre - self.forward() * self.distance();
        self.turn(motion.look);
        self.pan(motion.pan, 2.0 * self.distance() / projection.y_axis.y.abs());
        self.eye += self.rotation * motion.fly * self.distance();
        (projection.z_axis.z, projection.w_axis.z) = (-1.0, -NEAR * self.reach);
        projection
    }

    /// A flat scene has nothing to look around, so every drag pans.
    fn move_in_plane(&mut self, motion: Motion, projection: Mat4) -> Mat4 {
        self.zoom(motion.zoom);
        let keys = Vec2::new(-motion.fly.x, motion.fly.y - motion.fly.z);
        let height = 2.0 / (projection.y_axis.y.abs() * self.magnification);
        self.pan(motion.orbit + motion.look + motion.pan + keys, height);
        Mat4::from_scale(Vec2::splat(self.magnification).extend(1.0)) * projection
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::vulkan::{orthographic, perspective};
    use glam::camera::rh::view::look_at_mat4;
    use glam::{vec2, vec3};

    use super::*;

    const EYE: Vec3 = vec3(0.0, 3.0, 4.0);

    /// The eye after the motions, and where the origin is then shown.
    fn after(projection: Mat4, motions: &[Motion]) -> (Vec3, Vec3) {
        let (mut camera, view) = (Camera::default(), look_at_mat4(EYE, Vec3::ZERO, Vec3::Y));
        assert_eq!(camera.matrices(view, projection, Vec3::ZERO), None);
        let moved = motions.iter().map(|&motion| {
            camera.steer(motion);
            camera.matrices(view, projection, Vec3::ZERO).unwrap()
        });
        let (view, projection) = moved.collect::<Vec<_>>().pop().unwrap();
        (view.inverse().w_axis.truncate(), (projection * view).project_point3(Vec3::ZERO))
    }

    fn lens() -> Mat4 {
        perspective(1.0, 1.0, 4.0, 6.0)
    }

    #[test]
    fn an_orbit_keeps_its_centre_and_stops_short_of_the_pole() {
        let drag = Motion { orbit: vec2(0.1, 0.2), ..Motion::default() };
        let (eye, shown) = after(lens(), &[drag; 5]);
        assert!((eye.length() - 5.0).abs() < 1e-3 && shown.truncate().length() < 1e-3);
        assert!(eye.x < 0.0 && (eye.y - 5.0 * MAX_PITCH.sin()).abs() < 1e-3, "{eye}");
    }

    #[test]
    fn flying_goes_where_it_looks_and_past_the_scenes_near_plane() {
        let (eye, shown) = after(lens(), &[Motion { fly: Vec3::NEG_Z * 0.9, ..Motion::default() }]);
        assert!(eye.abs_diff_eq(EYE * 0.1, 1e-3) && (0.0..1.0).contains(&shown.z), "{eye} {shown}");
        let (eye, shown) = after(lens(), &[Motion { look: vec2(0.1, 0.0), ..Motion::default() }]);
        assert!(eye.abs_diff_eq(EYE, 1e-3) && shown.x < -0.1, "{eye} {shown}");
    }

    #[test]
    fn a_pan_keeps_the_picture_under_the_pointer_at_any_zoom() {
        for projection in [lens(), orthographic(-3.0, 3.0, -3.0, 3.0, 0.0, 9.0)] {
            let zoom = Motion { zoom: 0.7, ..Motion::default() };
            let (_, shown) =
                after(projection, &[zoom, Motion { pan: vec2(0.1, 0.2), ..Motion::default() }]);
            assert!(shown.truncate().abs_diff_eq(vec2(0.2, 0.4), 1e-3), "{shown}");
        }
    }
}
