//! Writes one frame's contents into the graph's upload buffers.

use bytemuck::Pod;
use glam::{Vec3, Vec4};
use rgraph_graphs::off;
use rgraph_graphs::records::{DirectVertex, Instance, InstanceChange, SpriteQuad};
use rgraph_runtime::{Frame, Name, kind};

use crate::assets::Assets;
use crate::draws::cull_index;
use crate::mesh::{Bounds, normal_matrix};
use crate::record::FrameContents;
use crate::view::Camera;
use crate::{AlphaMode, Error, InstanceUpdate, Material, Object, Sprite, Visibility};

/// Bits of `Instance::metadata[0]`.
const PREVIOUS_BOUNDS_VALID: u32 = 1;
const PREVIOUS_MODEL_VALID: u32 = 2;

/// How much a frame wrote.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uploaded {
    /// Objects whose record, or on the Direct path whose vertices, it wrote.
    pub instances: usize,
    /// Entries of `changes`: those, and the slots that it emptied.
    pub changes: usize,
    pub bytes: u64,
}

impl Uploaded {
    /// Writes all that the frame reads. `resident` says that the device has the last completed
    /// frame's instances.
    pub fn write(
        frame: &mut Frame<'_>,
        assets: &Assets,
        contents: FrameContents<'_>,
        resident: bool,
        hzb_levels: u32,
    ) -> Result<Self, Error> {
        let FrameContents { snapshot, visibility, view, lights, scene, draws, ui, .. } = contents;
        let mut sent = Self::default();
        sent.fill(frame, off::LIGHTING, [lights.header])?;
        sent.fill(frame, off::LOCAL_LIGHTS, lights.local.iter().copied())?;
        sent.fill(frame, off::SHADOW_VIEWS, lights.shadow_views.iter().copied())?;
        sent.bytes += ui.upload(frame)?;
        let sprites = snapshot.sprites.iter().map(|sprite| sprite_quad(sprite, &view.current));
        sent.fill(frame, off::SPRITES, sprites)?;
        if visibility == Visibility::Direct {
            write_direct_vertices(assets, contents, frame.upload(off::DIRECT_VERTICES)?);
            sent.instances = draws.solids.len() + draws.blended.len();
            sent.bytes += u64::from(draws.direct_vertex_count) * size_of::<DirectVertex>() as u64;
            return Ok(sent);
        }
        sent.fill(frame, off::VIEWS, [view.record(hzb_levels)])?;
        sent.fill(frame, off::CULL_TARGETS, draws.cull_targets.iter().copied())?;
        sent.fill(frame, off::EMPTY_DRAWS, draws.commands.iter().copied())?;

        let emptied = |slot| InstanceChange { slot, ..InstanceChange::default() };
        let changed = |update: InstanceUpdate| {
            let batch = scene.batches.of_slot(update.slot);
            let object = &snapshot.objects[update.index];
            batch.map_or(emptied(update.slot), |(_, it)| InstanceChange {
                instance: instance(object, it.range.bounds, update),
                batch: cull_index(batch) as u32,
                ..emptied(update.slot)
            })
        };
        let tracker = &scene.tracker;
        (sent.instances, sent.changes) = if resident && !scene.renumbered {
            let changes = tracker.changes().iter().copied().map(changed);
            let changes = changes.chain(tracker.vacated().iter().copied().map(emptied));
            (tracker.changes().len(), sent.fill(frame, off::CHANGES, changes)?)
        } else {
            let changes = tracker.updates().map(changed).chain(tracker.empty_slots().map(emptied));
            (snapshot.objects.len(), sent.fill(frame, off::CHANGES, changes)?)
        };
        Ok(sent)
    }

    /// Writes the start of a buffer that has room, and gives the number of values.
    pub fn fill<T: Pod>(
        &mut self,
        frame: &mut Frame<'_>,
        buffer: Name<'_, kind::Upload<T>>,
        values: impl IntoIterator<Item = T>,
    ) -> Result<usize, Error> {
        let mut count = 0;
        for (element, value) in frame.upload(buffer)?.iter_mut().zip(values) {
            *element = value;
            count += 1;
        }
        self.bytes += (count * size_of::<T>()) as u64;
        Ok(count)
    }
}

/// The Direct path: transforms every vertex.
fn write_direct_vertices(assets: &Assets, contents: FrameContents<'_>, out: &mut [DirectVertex]) {
    let FrameContents { snapshot, view, scene, .. } = contents;
    let mut out = out.iter_mut();
    for (object, update) in snapshot.objects.iter().zip(scene.tracker.updates()) {
        let Some((_, batch)) = scene.batches.of_slot(update.slot) else { continue };
        let normals = normal_matrix(object.transform);
        let previous = view.previous.zip(update.previous_model);
        let (color, material) = material_vectors(&object.material);
        let emissive = object.material.emissive.to_array();
        for (vertex, out) in assets.vertices.get(batch.range.vertices.clone()).iter().zip(&mut out)
        {
            let (local, [u, v]) = (Vec3::from(vertex.position).extend(1.0), vertex.uv);
            let normal = Vec4::from(vertex.normal.map(f32::from)).truncate() / f32::from(i16::MAX);
            let world = object.transform * local;
            let previous_clip = previous
                .map_or(Vec4::ZERO, |(camera, model)| camera.view_projection * (model * local));
            *out = DirectVertex {
                clip: (view.current.view_projection * world).to_array(),
                previous_clip: previous_clip.to_array(),
                position_u: world.with_w(u).to_array(),
                normal_v: (normals * normal).extend(v).to_array(),
                color,
                material,
                emissive,
                tint: vertex.tint,
            };
        }
    }
}

/// The `color` and `material` of both paths' records.
fn material_vectors(material: &Material) -> ([f32; 4], [f32; 4]) {
    let Material { color, opacity, roughness, metalness, unlit, reactivity, .. } = *material;
    let alpha = match material.alpha_mode {
        AlphaMode::Mask { cutoff } if cutoff > 0.0 => opacity / cutoff,
        _ => opacity,
    };
    (color.extend(alpha).to_array(), [roughness, metalness, unlit, reactivity])
}

fn instance(object: &Object, mesh: Bounds, update: InstanceUpdate) -> Instance {
    let previous_model = update.previous_model.unwrap_or(object.transform);
    let [now, before] = [object.transform, previous_model].map(|model| mesh.transformed(model));
    let (normals, emissive) = (normal_matrix(object.transform), object.material.emissive);
    let (color, material) = material_vectors(&object.material);
    let flags = match (update.previous_model, object.id) {
        (Some(_), _) => PREVIOUS_BOUNDS_VALID | PREVIOUS_MODEL_VALID,
        // It never has a past, so the first phase of culling guesses from where it is now.
        (None, None) => PREVIOUS_BOUNDS_VALID,
        (None, Some(_)) => 0,
    };
    Instance {
        model: object.transform.to_cols_array_2d(),
        normal_x: normals.x_axis.extend(emissive.x).to_array(),
        normal_y: normals.y_axis.extend(emissive.y).to_array(),
        normal_z: normals.z_axis.extend(emissive.z).to_array(),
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

fn sprite_quad(sprite: &Sprite, camera: &Camera) -> SpriteQuad {
    let to_clip = camera.view_projection * sprite.transform;
    if !to_clip.is_finite() {
        return SpriteQuad::default();
    }
    let [first, last] = sprite.uv;
    SpriteQuad {
        top_left: (to_clip * Vec4::new(-0.5, 0.5, 0.0, 1.0)).to_array(),
        right: to_clip.x_axis.to_array(),
        down: (-to_clip.y_axis).to_array(),
        uv: [first.x, first.y, last.x, last.y],
        color: sprite.color.extend(sprite.opacity).to_array(),
    }
}
