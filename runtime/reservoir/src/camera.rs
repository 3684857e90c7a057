//! The camera as the work grid sees it. Positions here are relative to the eye.

use glam::{DMat3, DMat4, DVec3, Mat4, Vec2, Vec3, Vec4};

use crate::Error;
use crate::proposal::check_points;
use crate::tree::Ball;

/// Cells around the picture in which things still count as seen: a tube's proxy, and the reach of
/// reuse, lie within them.
pub(crate) const MARGIN: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub eye: DVec3,
    pub grid: [u32; 2],
    /// The radians that a cell spans, at most.
    pub cell_angle: f32,
    /// A position's products with these are its homogeneous x, y and w in cells.
    rows: [DVec3; 3],
    /// The inward normals of the view's four sides, and of the plane through the eye.
    sides: [Vec3; 5],
}

impl Camera {
    pub fn new(view: Mat4, projection: Mat4, grid: [u32; 2]) -> Result<Self, Error> {
        let clip = projection.as_dmat4() * view.as_dmat4();
        let [width, height] = grid.map(f64::from);
        let w = clip.row(3);
        let full = [(clip.row(0) + w) * width / 2.0, (clip.row(1) + w) * height / 2.0, w]
            .map(|row| row / w.truncate().length());
        let rows = full.map(|row| row.truncate());
        let to_ray = DMat3::from_cols(rows[0], rows[1], rows[2]).transpose().inverse();
        let eye = -(to_ray * DVec3::from(full.map(|row| row.w)));
        check_points("", [eye.as_vec3()]).map_err(|_| Error::Camera)?;

        let ([x, y, w], margin) = (rows, f64::from(MARGIN));
        let sides = [
            x + margin * w,
            (width + margin) * w - x,
            y + margin * w,
            (height + margin) * w - y,
            w,
        ];
        let cell_angle = to_ray.x_axis.length().max(to_ray.y_axis.length()) as f32;
        Ok(Self { eye, grid, cell_angle, rows, sides: sides.map(|it| it.normalize().as_vec3()) })
    }

    pub fn cells_from_position(&self) -> Mat4 {
        let [x, y, w] = self.rows.map(|row| row.as_vec3().extend(0.0));
        Mat4::from_cols(x, y, Vec4::ZERO, w).transpose()
    }

    pub fn ray_from_cells(&self) -> Mat4 {
        let [x, y, w] = self.rows;
        DMat4::from_mat3(DMat3::from_cols(x, y, w).transpose().inverse()).as_mat4()
    }

    /// A transform into the world, made one into the eye's space.
    pub fn relative(&self, transform: Mat4) -> DMat4 {
        DMat4::from_translation(-self.eye) * transform.as_dmat4()
    }

    /// False if nothing between these balls can be seen.
    pub fn may_see(&self, balls: &[Ball]) -> bool {
        let reaches = |side: &Vec3| balls.iter().any(|it| side.dot(it.center) >= -it.radius);
        self.sides.iter().all(reaches)
    }

    /// The most cells that a length spans anywhere in `ball`.
    pub fn cells_spanned(&self, length: f32, ball: Ball) -> f32 {
        let nearest = self.sides[4].dot(ball.center) - ball.radius;
        length / (self.cell_angle * nearest.max(1e-6))
    }

    /// The least and greatest cell coordinates of a ball that lies wholly before the eye.
    pub fn outline(&self, ball: Ball) -> Option<[Vec2; 2]> {
        let (center, radius, w) = (ball.center.as_dvec3(), f64::from(ball.radius), self.rows[2]);
        let (depth, squared) = (w.dot(center), radius * radius);
        let a = depth * depth - squared;
        // The planes `row - s * w` that touch the ball have the roots of a quadratic for `s`.
        let [x, y] = [self.rows[0], self.rows[1]].map(|row| {
            let b = row.dot(center) * depth - squared * row.dot(w);
            let c = row.dot(center).powi(2) - squared * row.length_squared();
            let root = (b * b - a * c).max(0.0).sqrt();
            [(b - root) / a, (b + root) / a].map(|it| it as f32)
        });
        (depth > 1.001 * radius).then(|| [0, 1].map(|end| Vec2::new(x[end], y[end])))
    }
}
