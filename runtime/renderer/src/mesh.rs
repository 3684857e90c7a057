//! Triangle meshes, and a few simple shapes.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3, vec2, vec3};

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    /// In the mesh's own space.
    pub position: Vec3,
    /// The unit normal. Zero gives flat shading.
    pub normal: Vec3,
    /// Texture coordinates, with (0, 0) at the texture's first texel.
    pub uv: Vec2,
}

/// Indexed triangles, counter-clockwise when seen from the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The corners.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// None, or for each vertex a linear colour from 0 to 1 that multiplies the base colour.
    pub colors: Vec<Vec3>,
}

impl Mesh {
    /// A grid of `columns` by `rows` cells. `at` gives the position and normal for a UV; seen
    /// from the front, u runs right and v down.
    pub fn surface(columns: u32, rows: u32, at: impl Fn(Vec2) -> (Vec3, Vec3)) -> Self {
        let mut mesh = Self::default();
        for row in 0..=rows {
            for column in 0..=columns {
                let uv = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
                let (position, normal) = at(uv);
                mesh.vertices.push(Vertex { position, normal, uv });
                if row < rows && column < columns {
                    let top = row * (columns + 1) + column;
                    let bottom = top + columns + 1;
                    mesh.indices.extend([top, bottom, bottom + 1, top, bottom + 1, top + 1]);
                }
            }
        }
        mesh
    }

    /// A square of side 1 about the origin, facing +z.
    pub fn square() -> Self {
        Self::surface(1, 1, |uv| (vec3(uv.x - 0.5, 0.5 - uv.y, 0.0), Vec3::Z))
    }

    /// A cube of side 1 about the origin, with the whole texture on each face.
    pub fn cube() -> Self {
        let sides = (0..4).map(|quarter| Mat4::from_rotation_y(quarter as f32 * PI / 2.0));
        let mut cube = Self::default();
        for turn in sides.chain([PI / 2.0, -PI / 2.0].map(Mat4::from_rotation_x)) {
            // Rounded, so that the faces meet exactly.
            let turn = Mat4::from_cols_array(&turn.to_cols_array().map(f32::round));
            cube.append(&Self::square(), turn * Mat4::from_translation(Vec3::Z * 0.5));
        }
        cube
    }

    /// A sphere of radius 1, with `segments` around its equator.
    pub fn sphere(segments: u32) -> Self {
        Self::surface(segments, segments.div_ceil(2), |uv| {
            let normal = around_y(uv.x) * (uv.y * PI).sin() + Vec3::Y * (uv.y * PI).cos();
            (normal, normal)
        })
    }

    /// An open tube of radius 1, from y = 0 to y = 1.
    pub fn tube(segments: u32) -> Self {
        Self::surface(segments, 1, |uv| (around_y(uv.x) + Vec3::Y * (1.0 - uv.y), around_y(uv.x)))
    }

    /// A [tube](Self::tube) with both ends closed.
    pub fn cylinder(segments: u32) -> Self {
        let mut cylinder = Self::tube(segments);
        let top = Self::surface(segments, 1, |uv| (around_y(uv.x) * uv.y + Vec3::Y, Vec3::Y));
        let bottom = Self::surface(segments, 1, |uv| (around_y(uv.x) * (1.0 - uv.y), -Vec3::Y));
        for mut cap in [top, bottom] {
            for Vertex { position, uv, .. } in &mut cap.vertices {
                *uv = vec2(position.x, position.z) * 0.5 + 0.5;
            }
            cylinder.append(&cap, Mat4::IDENTITY);
        }
        cylinder
    }

    /// A ring of radius 1 around the y axis, made of a tube of radius `thickness`.
    pub fn torus(thickness: f32, segments: u32, sides: u32) -> Self {
        Self::surface(segments, sides, |uv| {
            let (sine, cosine) = (uv.y.fract() * TAU).sin_cos();
            let normal = around_y(uv.x) * sine + Vec3::Y * cosine;
            (around_y(uv.x) + normal * thickness, normal)
        })
    }

    /// Adds a copy of `other`, moved by `transform`.
    pub fn append(&mut self, other: &Self, transform: Mat4) {
        let (first, normals) = (self.vertices.len() as u32, normal_matrix(transform));
        if !(self.colors.is_empty() && other.colors.is_empty()) {
            self.colors.resize(self.vertices.len(), Vec3::ONE);
            self.colors.extend(&other.colors);
            self.colors.resize(self.vertices.len() + other.vertices.len(), Vec3::ONE);
        }
        self.vertices.extend(other.vertices.iter().map(|vertex| Vertex {
            position: transform.transform_point3(vertex.position),
            normal: (normals * vertex.normal).normalize_or_zero(),
            uv: vertex.uv,
        }));
        let start = self.indices.len();
        self.indices.extend(other.indices.iter().map(|index| first + index));
        if transform.determinant() < 0.0 {
            self.indices[start..].reverse();
        }
    }
}

/// The horizontal unit vector at this share of a turn. A whole turn gives exactly that of none.
fn around_y(turns: f32) -> Vec3 {
    let (sine, cosine) = (turns.fract() * TAU).sin_cos();
    vec3(sine, 0.0, cosine)
}

/// Turns normals as `transform` turns surfaces. Unlike an inverse, it exists for flattened ones.
pub(crate) fn normal_matrix(transform: Mat4) -> glam::Mat3 {
    let linear = glam::Mat3::from_mat4(transform);
    let largest = linear.to_cols_array().into_iter().fold(f32::MIN_POSITIVE, |a, b| a.max(b.abs()));
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(|axis| axis / largest);
    glam::Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * x.dot(y.cross(z)).signum()
}

/// A box with sides along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bounds {
    pub center: Vec3,
    pub half_size: Vec3,
}

impl Bounds {
    pub fn of(vertices: &[Vertex]) -> Self {
        let positions = || vertices.iter().map(|vertex| vertex.position);
        let least = positions().reduce(Vec3::min).unwrap_or_default();
        let greatest = positions().reduce(Vec3::max).unwrap_or_default();
        Self::between(least, greatest)
    }

    pub fn between(least: Vec3, greatest: Vec3) -> Self {
        Self { center: (least + greatest) / 2.0, half_size: (greatest - least) / 2.0 }
    }

    pub fn transformed(self, transform: Mat4) -> Self {
        Self {
            center: transform.transform_point3(self.center),
            half_size: glam::Mat3::from_mat4(transform).abs() * self.half_size,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_winds_as_its_normals_point_even_when_mirrored() {
        for shape in [Mesh::cube(), Mesh::sphere(12), Mesh::cylinder(8), Mesh::torus(0.2, 12, 6)] {
            for scale in [Vec3::ONE, vec3(-2.0, 1.0, 0.5)] {
                let mut mesh = Mesh::default();
                mesh.append(&shape, Mat4::from_scale(scale));
                for triangle in mesh.indices.chunks(3) {
                    let [a, b, c] = [0, 1, 2].map(|i| mesh.vertices[triangle[i] as usize]);
                    let face = (b.position - a.position).cross(c.position - a.position);
                    assert!(face.length() < 1e-5 || face.dot(a.normal + b.normal + c.normal) > 0.0);
                }
            }
        }
    }

    #[test]
    fn transformed_bounds_hold_the_transformed_mesh() {
        let transform = Mat4::from_translation(vec3(5.0, 0.0, 1.0)) * Mat4::from_rotation_z(0.7);
        let mut moved = Mesh::default();
        moved.append(&Mesh::cube(), transform);
        let (exact, derived) = (
            Bounds::of(&moved.vertices),
            Bounds::of(&Mesh::cube().vertices).transformed(transform),
        );
        assert!(derived.center.abs_diff_eq(exact.center, 1e-5));
        assert!(derived.half_size.abs_diff_eq(exact.half_size, 1e-5));
    }
}
