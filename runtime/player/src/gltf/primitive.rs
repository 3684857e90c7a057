//! A mesh primitive as triangles, with its skin weights and morph targets.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self};
use rgraph_renderer::{Influence, Mesh, Pose, Skin, Vertex};

use super::accessor::Accessor;
use super::document::{Document, valid};
use super::error::{Budget, Fault, Result, Within, require};
use super::materials::Mapping;

/// The totals of a file that its primitives add to.
pub struct Budgets {
    pub triangles: Budget,
    pub numbers: Budget,
}

pub struct Primitive {
    /// Its normals are zero, which shades flat, if the file has none.
    pub mesh: Mesh,
    pub material: Option<usize>,
    /// The mean alpha of its vertex colours.
    pub opacity: f32,
    pub skin: Option<Skin>,
    /// For each place in the palette of `skin`, the joint of the file's skin. They rise from 0.
    pub joints: Vec<u32>,
    targets: Vec<Target>,
}

/// What a morph target adds to each vertex. Either list may be empty.
struct Target {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
}

/// Reads attributes for only the vertices in use: many primitives may share long accessors.
struct Reader<'a> {
    document: &'a Document,
    json: &'a json::mesh::Primitive,
    vertex_count: usize,
    used: Vec<u32>,
}

impl Primitive {
    /// `None` if it has no triangle, as points and lines have none.
    pub fn new(
        document: &Document,
        json: &json::mesh::Primitive,
        mapping: Option<Mapping>,
        budgets: &mut Budgets,
    ) -> Result<Option<Self>> {
        let Some(mut reader) = Reader::new(document, json)? else { return Ok(None) };
        let mut indices = reader.triangles()?;
        let Some((&least, &greatest)) = indices.iter().min().zip(indices.iter().max()) else {
            return Ok(None);
        };
        if greatest as usize >= reader.vertex_count {
            let (index, count) = (greatest as usize, reader.vertex_count);
            return Err(Fault::OutOfRange { what: "vertex index", index, count });
        }
        if ((greatest - least) as usize) < indices.len() {
            reader.used = (least..=greatest).collect();
            indices.iter_mut().for_each(|index| *index -= least);
        } else {
            let corners = (0..indices.len() as u32).collect();
            reader.used = std::mem::replace(&mut indices, corners);
        }

        let colors = reader.colors()?;
        let clear: f64 = colors.iter().map(|&[.., alpha]| 1.0 - f64::from(alpha)).sum();
        let opacity = (1.0 - clear / colors.len().max(1) as f64).clamp(0.0, 1.0) as f32;
        let colors = colors
            .iter()
            .map(|color| Vec3::from_slice(color).clamp(Vec3::ZERO, Vec3::ONE))
            .collect();
        let vertices = reader.vertices(mapping)?;
        let mut skin = reader.skin(&mut budgets.numbers)?;
        Ok(Some(Self {
            mesh: Mesh { vertices, indices, colors },
            material: json.material.map(|material| material.value()),
            opacity,
            joints: skin.as_mut().map_or(Vec::new(), renumber_joints),
            skin,
            targets: reader.targets(&mut budgets.numbers)?,
        }))
    }

    /// How many triangles [`new`](Self::new) would read.
    pub fn count_triangles(document: &Document, json: &json::mesh::Primitive) -> Result<u64> {
        Reader::new(document, json)?.map_or(Ok(0), |it| Ok(it.topology()?.triangles as u64))
    }

    pub fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    /// Its vertices, morphed by `weights`; none if it has no morph targets.
    pub fn morphed(&self, weights: &[f32]) -> Vec<Vertex> {
        let mut vertices = if self.has_targets() { self.mesh.vertices.clone() } else { Vec::new() };
        for (target, &weight) in
            self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0)
        {
            for (vertex, &shift) in vertices.iter_mut().zip(&target.positions) {
                vertex.position += Vec3::from(shift) * weight;
            }
            for (vertex, &shift) in vertices.iter_mut().zip(&target.normals) {
                vertex.normal += Vec3::from(shift) * weight;
            }
        }
        vertices
    }

    /// The mesh as the renderer would pose it.
    pub fn posed(&self, Pose { vertices, palette, .. }: Pose) -> Mesh {
        let mut mesh = self.mesh.clone();
        if !vertices.is_empty() {
            mesh.vertices = vertices;
        }
        if let Some(skin) = self.skin.as_ref().filter(|_| !palette.is_empty()) {
            skin.apply(&palette, &mut mesh.vertices);
        }
        mesh
    }
}

/// Numbers the joints that hold a vertex from 0, and gives their old numbers. Many primitives may
/// share a large skeleton, and each is to pay only for its own part.
fn renumber_joints(skin: &mut Skin) -> Vec<u32> {
    let holding = skin.influences.iter().filter(|it| it.weight > 0.0).map(|it| it.joint);
    // A vertex with no weight follows the first.
    let mut joints = BTreeSet::from([0]);
    joints.extend(holding);
    let joints = Vec::from_iter(joints);
    for influence in &mut skin.influences {
        influence.joint = joints.binary_search(&influence.joint).unwrap_or(0) as u32;
    }
    joints
}

/// How a primitive's vertices make triangles.
struct Topology<'a> {
    indices: Option<Accessor<'a>>,
    triangles: usize,
    /// The places of a triangle's corners, among the indices or else the vertices.
    corners: fn(usize) -> [usize; 3],
}

impl<'a> Reader<'a> {
    /// `None` if the primitive has no positions.
    fn new(document: &'a Document, json: &'a json::mesh::Primitive) -> Result<Option<Self>> {
        let reader = Self { document, json, vertex_count: 0, used: Vec::new() };
        let Some(positions) = reader.attribute(Semantic::Positions) else { return Ok(None) };
        Ok(Some(Self { vertex_count: Accessor::new(document, positions)?.count, ..reader }))
    }

    fn attribute(&self, semantic: Semantic) -> Option<json::Index<json::Accessor>> {
        self.json.attributes.get(&Checked::Valid(semantic)).copied()
    }

    /// Empty for no accessor.
    fn read<const N: usize>(
        &self,
        index: Option<json::Index<json::Accessor>>,
    ) -> Result<Vec<[f32; N]>> {
        let Some(index) = index else { return Ok(Vec::new()) };
        let accessor = Accessor::new(self.document, index)?.counting(self.vertex_count)?;
        accessor.gather(self.used.iter().map(|&vertex| vertex as usize))
    }

    fn read_attribute<const N: usize>(&self, semantic: Semantic) -> Result<Vec<[f32; N]>> {
        self.read(self.attribute(semantic.clone())).within("attribute", semantic.to_string())
    }

    fn topology(&self) -> Result<Topology<'a>> {
        let indices =
            self.json.indices.map(|index| Accessor::new(self.document, index)).transpose()?;
        let count = indices.as_ref().map_or(self.vertex_count, |indices| indices.count);
        let (triangles, corners): (usize, fn(usize) -> [usize; 3]) =
            match valid("mode", self.json.mode)? {
                Mode::Triangles => {
                    require(
                        count.is_multiple_of(3),
                        "its indices or vertices do not make whole triangles",
                    )?;
                    (count / 3, |n| [3 * n, 3 * n + 1, 3 * n + 2])
                }
                Mode::TriangleStrip => {
                    (count.saturating_sub(2), |n| [n, n + 1 + n % 2, n + 2 - n % 2])
                }
                Mode::TriangleFan => (count.saturating_sub(2), |n| [n + 1, n + 2, 0]),
                Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => (0, |_| [0; 3]),
            };
        Ok(Topology { indices, triangles, corners })
    }

    fn triangles(&self) -> Result<Vec<u32>> {
        let Topology { indices, triangles, corners } = self.topology()?;
        let indices = indices.filter(|_| triangles > 0).map(|it| it.indices()).transpose()?;
        let vertex =
            |corner: usize| indices.as_ref().map_or(corner as u32, |indices| indices[corner]);
        Ok((0..triangles).flat_map(corners).map(vertex).collect())
    }

    fn vertices(&self, mapping: Option<Mapping>) -> Result<Vec<Vertex>> {
        let positions = self.read_attribute::<3>(Semantic::Positions)?;
        let mut vertices: Vec<Vertex> = (positions.into_iter())
            .map(|position| Vertex { position: position.into(), ..Vertex::default() })
            .collect();
        for (vertex, normal) in
            vertices.iter_mut().zip(self.read_attribute::<3>(Semantic::Normals)?)
        {
            vertex.normal = Vec3::from(normal).normalize_or_zero();
        }
        if let Some(Mapping { set, transform }) = mapping {
            for (vertex, uv) in
                vertices.iter_mut().zip(self.read_attribute::<2>(Semantic::TexCoords(set))?)
            {
                vertex.uv = transform.transform_point2(Vec2::from(uv));
            }
        }
        Ok(vertices)
    }

    fn colors(&self) -> Result<Vec<[f32; 4]>> {
        let Some(index) = self.attribute(Semantic::Colors(0)) else { return Ok(Vec::new()) };
        if Accessor::new(self.document, index)?.width != 3 {
            return self.read_attribute(Semantic::Colors(0));
        }
        let opaque = |[red, green, blue]: [f32; 3]| [red, green, blue, 1.0];
        Ok(self.read_attribute(Semantic::Colors(0))?.into_iter().map(opaque).collect())
    }

    fn skin(&self, numbers: &mut Budget) -> Result<Option<Skin>> {
        let sets = (0..).take_while(|&set| self.attribute(Semantic::Joints(set)).is_some());
        let sets = sets.map(|set| {
            self.attribute(Semantic::Weights(set)).ok_or(Fault::Missing("WEIGHTS attribute"))?;
            numbers.spend(8 * self.used.len() as u64)?;
            Ok([
                self.read_attribute(Semantic::Joints(set))?,
                self.read_attribute(Semantic::Weights(set))?,
            ])
        });
        let sets: Vec<[Vec<[f32; 4]>; 2]> = sets.collect::<Result<_>>()?;
        let of_vertex = |vertex: usize| {
            sets.iter()
                .flat_map(move |[joints, weights]| joints[vertex].into_iter().zip(weights[vertex]))
        };
        let influences: Vec<Influence> = (0..self.used.len())
            .flat_map(of_vertex)
            .map(|(joint, weight)| Influence { joint: joint as u32, weight })
            .collect();
        Ok(influences.iter().any(|it| it.weight > 0.0).then_some(Skin { influences }))
    }

    fn targets(&self, numbers: &mut Budget) -> Result<Vec<Target>> {
        let targets = self.json.targets.as_deref().unwrap_or_default();
        numbers.spend((6 * self.used.len() as u64).saturating_mul(targets.len() as u64))?;
        let has_normals = self.attribute(Semantic::Normals).is_some();
        let read = |target: &json::mesh::MorphTarget| {
            let normals = self.read(target.normals.filter(|_| has_normals))?;
            Ok(Target { positions: self.read(target.positions)?, normals })
        };
        (targets.iter().enumerate())
            .map(|(index, target)| read(target).within("morph target", index))
            .collect()
    }
}
