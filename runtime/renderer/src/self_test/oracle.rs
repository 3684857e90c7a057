//! What a frame of flat squares shows, and how it moved, worked out on the CPU.

use glam::{IVec2, Mat3, Mat4, Vec2, Vec4, Vec4Swizzles};
use rgraph_temporal::{LinearDepth, Motion, jitter_view_projection, project_motion};

use crate::Snapshot;

/// One frame's squares, as a viewport shows them.
pub struct Oracle {
    /// For each square: from its own space to clip space, and from the screen back to its plane.
    squares: Vec<(Mat4, Mat3)>,
    depth: LinearDepth,
    size: IVec2,
    /// The square at each pixel's centre.
    shown: Vec<Option<usize>>,
}

impl Oracle {
    pub fn new(snapshot: &Snapshot, size: Vec2, jitter: Vec2) -> Self {
        let camera = jitter_view_projection(snapshot.view_projection, jitter, size);
        let squares = snapshot.objects.iter().map(|object| {
            let to_clip = camera * object.transform;
            let flat =
                Mat3::from_cols(to_clip.x_axis.xyw(), to_clip.y_axis.xyw(), to_clip.w_axis.xyw());
            (to_clip, flat.inverse())
        });
        let (squares, depth) = (squares.collect(), LinearDepth::of(snapshot.projection));
        let mut oracle = Self { squares, depth, size: size.as_ivec2(), shown: Vec::new() };
        oracle.shown = oracle.pixels().map(|pixel| oracle.nearest(pixel)).collect();
        oracle
    }

    /// Row by row.
    pub fn pixels(&self) -> impl Iterator<Item = IVec2> + use<> {
        let IVec2 { x: width, y: height } = self.size;
        (0..height).flat_map(move |y| (0..width).map(move |x| IVec2::new(x, y)))
    }

    /// The point of a square's plane at a pixel's centre, and the reciprocal of its clip w.
    fn hit(&self, square: usize, pixel: IVec2) -> (Vec4, f32) {
        let device = (pixel.as_vec2() + 0.5) / self.size.as_vec2() * 2.0 - 1.0;
        let point = self.squares[square].1 * device.extend(1.0);
        (Vec4::new(point.x / point.z, point.y / point.z, 0.0, 1.0), point.z)
    }

    fn nearest(&self, pixel: IVec2) -> Option<usize> {
        let hits = (0..self.squares.len()).map(|square| (square, self.hit(square, pixel)));
        hits.filter(|(_, (point, nearness))| {
            point.xy().abs().max_element() < 0.5 && *nearness > 0.0
        })
        .max_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b))
        .map(|(square, _)| square)
    }

    /// The square that a pixel shows, if the corners of the box `margin` pixels around it do too.
    pub fn inside(&self, pixel: IVec2, margin: i32) -> Option<usize> {
        let [first, rest @ ..] = [(-1, -1), (1, -1), (-1, 1), (1, 1)].map(|(x, y)| {
            let (x, y) = (pixel.x + margin * x, pixel.y + margin * y);
            let on_screen = (0..self.size.x).contains(&x) && (0..self.size.y).contains(&y);
            on_screen.then(|| self.shown[(y * self.size.x + x) as usize]).flatten()
        });
        first.filter(|_| rest == [first; 3])
    }

    /// The motion since `before` of the point of a square at this pixel.
    pub fn motion(&self, before: &Self, square: usize, pixel: IVec2) -> Option<Motion> {
        let (point, _) = self.hit(square, pixel);
        project_motion(self.squares[square].0 * point, before.squares[square].0 * point, self.depth)
    }
}
