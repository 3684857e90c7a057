//! Objects whose vertices move: by joints, by morph targets, or in any other way.

use glam::{Mat4, Vec3};

use crate::Vertex;
use crate::mesh::normal_matrix;

/// The shape of one object in one frame. Its velocity comes from the shape that it had in the last
/// one, so give it a pose in every frame, and keep its `id` and its mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// Its place in [`Snapshot::objects`](crate::Snapshot::objects).
    pub object: usize,
    /// Stand in for all of its mesh's vertices, unless there are none.
    pub vertices: Vec<Vertex>,
    /// For each joint of its mesh's [`Skin`], the transform that then moves the vertices. They
    /// stay in the mesh's space. With none, the skin does nothing.
    pub palette: Vec<Mat4>,
}

/// A joint's hold on a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// Its place in the palette.
    pub joint: u32,
    /// Its share, among the vertex's other influences. One that is not above 0 has none.
    pub weight: f32,
}

/// Binds a mesh's vertices to joints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// The same number for each vertex, in the vertices' order. A vertex with no weight follows
    /// the first joint.
    pub influences: Vec<Influence>,
}

impl Skin {
    /// The length that a palette needs.
    pub fn joint_count(&self) -> usize {
        let holding = self.influences.iter().filter(|it| it.weight > 0.0);
        holding.map(|it| it.joint as usize + 1).max().unwrap_or(1)
    }

    /// Moves its mesh's vertices, as the renderer does. It panics if the palette is too short.
    pub fn apply(&self, palette: &[Mat4], vertices: &mut [Vertex]) {
        let each = (self.influences.len() / vertices.len().max(1)).max(1);
        for (vertex, influences) in vertices.iter_mut().zip(self.influences.chunks(each)) {
            let (mut sum, mut total) = (Mat4::ZERO, 0.0);
            for influence in influences.iter().filter(|it| it.weight > 0.0) {
                sum += palette[influence.joint as usize] * influence.weight;
                total += influence.weight;
            }
            let transform = if total > 0.0 { sum / total } else { palette[0] };
            vertex.position = transform.transform_point3(vertex.position);
            if vertex.normal != Vec3::ZERO {
                vertex.normal = (normal_matrix(transform) * vertex.normal).normalize_or_zero();
            }
        }
    }
}
