//! Turns a frame's objects into draws, and into the data that each visibility path reads.

use glam::{Mat3, Mat4, Vec4};
use rgraph_graphs::records::{CullTarget, DirectVertex, DrawCommand, Instance};

use crate::assets::{Assets, MeshRange};
use crate::mesh::normal_matrix;
use crate::view::{FrameView, padded_columns};
use crate::{Error, InstanceTracker, InstanceUpdate, Material, MeshId, Object, TextureId};

/// Bits of `Instance::metadata[0]`.
const PREVIOUS_BOUNDS_VALID: u32 = 1;
const PREVIOUS_MODEL_VALID: u32 = 2;

/// What objects must share to be drawn together. Sorting by it keeps changes of state few.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawState {
    pub two_sided: bool,
    pub texture: Option<TextureId>,
    pub mesh: MeshId,
    pub casts_shadow: bool,
}

/// Objects that share their state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Batch {
    pub state: DrawState,
    pub range: MeshRange,
    /// Its first entry in the culling list.
    pub first: u32,
    pub count: u32,
    /// Where its first object starts in the Direct path's vertices.
    pub first_direct_vertex: u64,
}

/// One frame's objects, in batches.
pub(crate) struct DrawList<'a> {
    objects: &'a [Object],
    updates: Vec<InstanceUpdate>,
    /// The culling list: indices of `objects`, batch by batch.
    pub order: Vec<u32>,
    pub batches: Vec<Batch>,
    pub direct_vertex_count: u64,
}

impl<'a> DrawList<'a> {
    /// Also begins the tracker's frame.
    pub fn new(
        objects: &'a [Object],
        assets: &Assets,
        tracker: &mut InstanceTracker,
    ) -> Result<Self, Error> {
        tracker.begin();
        let updates = (objects.iter())
            .map(|object| tracker.update(object.id, object.mesh, object.transform))
            .collect::<Result<_, _>>()?;
        let mut sorted: Vec<(DrawState, u32)> = (objects.iter().zip(0..))
            .filter(|(object, _)| object.transform.is_finite())
            .map(|(object, index)| (draw_state(object), index))
            .collect();
        sorted.sort_unstable();

        let (mut batches, mut first, mut direct_vertex_count) = (Vec::new(), 0, 0);
        for members in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (state, count) = (members[0].0, members.len() as u32);
            let range = assets.mesh(state.mesh)?;
            assets.texture(state.texture)?;
            batches.push(Batch {
                state,
                range,
                first,
                count,
                first_direct_vertex: direct_vertex_count,
            });
            first += count;
            direct_vertex_count += u64::from(count) * u64::from(range.vertex_count);
        }
        let order = sorted.into_iter().map(|(_, index)| index).collect();
        Ok(Self { objects, updates, order, batches, direct_vertex_count })
    }

    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    /// Each entry of the culling list: its batch's number, the batch, and its index in `objects`.
    fn entries(&self) -> impl Iterator<Item = (u32, &Batch, usize)> {
        self.batches.iter().zip(0..).flat_map(|(batch, number)| {
            let members = &self.order[batch.first as usize..][..batch.count as usize];
            members.iter().map(move |&index| (number, batch, index as usize))
        })
    }

    /// The Direct path: transforms every vertex.
    pub fn write_direct_vertices(
        &self,
        assets: &Assets,
        view: &FrameView,
        out: &mut [DirectVertex],
    ) {
        let mut out = out.iter_mut();
        for (_, batch, index) in self.entries() {
            let Object { transform, material, .. } = self.objects[index];
            let normals = normal_matrix(transform);
            let previous = view.previous.zip(self.updates[index].previous_model);
            let (color, material) = material_vectors(&material);
            for (vertex, out) in assets.vertices(batch.range).iter().zip(&mut out) {
                let ([x, y, z, u], [nx, ny, nz, v]) = (vertex.position_u, vertex.normal_v);
                let local = Vec4::new(x, y, z, 1.0);
                let world = transform * local;
                let previous_clip = previous
                    .map_or(Vec4::ZERO, |(camera, model)| camera.view_projection * (model * local));
                *out = DirectVertex {
                    clip: (view.current.view_projection * world).to_array(),
                    previous_clip: previous_clip.to_array(),
                    position_u: world.with_w(u).to_array(),
                    normal_v: (normals * glam::vec3(nx, ny, nz)).extend(v).to_array(),
                    color,
                    material,
                };
            }
        }
    }

    /// The GPU paths: one record for each object, at its index.
    pub fn write_instances(&self, out: &mut [Instance]) {
        for (_, batch, index) in self.entries() {
            out[index] = instance(&self.objects[index], batch.range, self.updates[index]);
        }
    }

    pub fn cull_targets(&self) -> impl Iterator<Item = CullTarget> {
        self.entries().map(|(draw, batch, _)| CullTarget { draw, first_visible: batch.first })
    }

    pub fn empty_draws(&self) -> impl Iterator<Item = DrawCommand> {
        self.batches.iter().map(|Batch { range, .. }| DrawCommand {
            index_count: range.index_count,
            first_index: range.first_index,
            vertex_offset: range.first_vertex as i32,
            ..DrawCommand::default()
        })
    }
}

fn draw_state(object: &Object) -> DrawState {
    // Mirroring reverses the winding, so such an object cannot have its backs culled.
    let mirrored = Mat3::from_mat4(object.transform).determinant() < 0.0;
    DrawState {
        two_sided: object.material.two_sided || mirrored,
        texture: object.material.texture,
        mesh: object.mesh,
        casts_shadow: object.material.casts_shadow,
    }
}

/// The `color` and `material` of both paths' records.
fn material_vectors(material: &Material) -> ([f32; 4], [f32; 4]) {
    let Material { color, roughness, metalness, unlit, reactivity, .. } = *material;
    (color.extend(1.0).to_array(), [roughness, metalness, unlit, reactivity])
}

fn instance(object: &Object, mesh: MeshRange, update: InstanceUpdate) -> Instance {
    let previous_model: Mat4 = update.previous_model.unwrap_or(object.transform);
    let [now, before] =
        [object.transform, previous_model].map(|model| mesh.bounds.transformed(model));
    let [normal_x, normal_y, normal_z] = padded_columns(normal_matrix(object.transform));
    let (color, material) = material_vectors(&object.material);
    let flags = update.previous_model.map_or(0, |_| PREVIOUS_BOUNDS_VALID | PREVIOUS_MODEL_VALID);
    Instance {
        model: object.transform.to_cols_array_2d(),
        normal_x,
        normal_y,
        normal_z,
        color,
        material,
        bounds_center: now.center.extend(0.0).to_array(),
        bounds_half_size: now.half_size.extend(0.0).to_array(),
        previous_bounds_center: before.center.extend(0.0).to_array(),
        previous_bounds_half_size: before.half_size.extend(0.0).to_array(),
        metadata: [flags, update.slot, update.generation as u32, (update.generation >> 32) as u32],
        previous_model: previous_model.to_cols_array_2d(),
    }
}
