//! Writes one frame's contents into the graph's upload buffers.

use bytemuck::Pod;
use glam::{Mat4, Vec3, Vec4};
use rgraph_graphs::off;
use rgraph_graphs::records::{DirectVertex, Instance, InstanceChange, SpriteQuad};
use rgraph_runtime::{Frame, Name, kind};
use rgraph_temporal::{MotionDomain, ReactiveRect};

use crate::assets::{Assets, unpack};
use crate::camera::FrameView;
use crate::contents::FrameContents;
use crate::draws::cull_index;
use crate::mesh::{Bounds, normal_matrix};
use crate::scene::ownership;
use crate::{AlphaMode, Error, InstanceUpdate, Material, Sprite, Vertex, Visibility};

/// Bits of `Instance::metadata[0]`.
const PREVIOUS_BOUNDS_VALID: u32 = 1;
const PREVIOUS_MODEL_VALID: u32 = 2;
const VIEW_MODEL: u32 = 4;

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
        let sprites = snapshot.sprites.iter().map(|sprite| sprite_quad(sprite, view));
        let regions = contents.reactive_rects().iter().map(|rect| reactive_quad(rect, view));
        sent.fill(frame, off::SPRITES, sprites.chain(regions))?;
        if visibility == Visibility::Direct {
            write_direct_vertices(assets, contents, frame.upload(off::DIRECT_VERTICES)?);
            sent.instances = draws.solids.len() + draws.blended.len();
            sent.bytes += u64::from(draws.direct_vertex_count) * size_of::<DirectVertex>() as u64;
            return Ok(sent);
        }
        let before = view.previous.map(|_| scene.poses.vertices_before(scene.tracker.slots()));
        let posed = scene.poses.vertices.iter().copied().chain(before.into_iter().flatten());
        sent.fill(frame, off::POSED_VERTICES, posed)?;
        sent.fill(frame, off::VIEWS, [view.record(hzb_levels)])?;
        sent.fill(frame, off::CULL_TARGETS, draws.cull_targets.iter().copied())?;
        sent.fill(frame, off::EMPTY_DRAWS, draws.commands.iter().copied())?;

        let emptied = |slot| InstanceChange { slot, ..InstanceChange::default() };
        let changed = |update: InstanceUpdate| {
            let batch = scene.batches.of_slot(update.slot);
            batch.map_or(emptied(update.slot), |(_, it)| InstanceChange {
                instance: instance(assets, contents, it.range.bounds, update),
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

/// What both paths' records say of an object.
struct Surface {
    color: [f32; 4],
    material: [f32; 4],
    /// `None` if its velocity is unknown.
    previous_model: Option<Mat4>,
    view_model: bool,
}

impl Surface {
    fn of(assets: &Assets, contents: FrameContents<'_>, update: InstanceUpdate) -> Self {
        let (object, scale) =
            (&contents.snapshot.objects[update.index], contents.view.reactive_scale);
        let (domain, treatment) =
            ownership(object, update, contents.scene.poses.of(update.index), assets);
        let Material { color, opacity, roughness, metalness, unlit, reactivity, .. } =
            object.material;
        let shows_view = assets.is_view(object.material.texture);
        let own = if shows_view { 1.0 } else { reactivity.max(treatment.reactivity) };
        let (alpha, reactivity) = match object.material.alpha_mode {
            AlphaMode::Mask { cutoff } if cutoff > 0.0 => (opacity / cutoff, scale * own),
            AlphaMode::Blend => (opacity, scale),
            _ => (opacity, scale * own),
        };
        Self {
            color: color.extend(alpha).to_array(),
            material: [roughness, metalness, unlit, reactivity],
            previous_model: treatment
                .velocity
                .map(|_| update.previous_model.unwrap_or(object.transform)),
            view_model: domain == MotionDomain::ViewModel,
        }
    }
}

/// The Direct path: transforms every vertex.
fn write_direct_vertices(assets: &Assets, contents: FrameContents<'_>, out: &mut [DirectVertex]) {
    let FrameContents { snapshot, view, scene, .. } = contents;
    let (mut out, inverse_near) = (out.iter_mut(), view.current.inverse_near());
    for (object, update) in snapshot.objects.iter().zip(scene.tracker.updates()) {
        let Some((_, batch)) = scene.batches.of_slot(update.slot) else { continue };
        let range = batch.range.vertices.clone();
        let [now, before] = match scene.poses.of(update.index) {
            Some(posed) => [
                &scene.poses.vertices[range.start as usize..range.end as usize],
                scene.poses.before(posed, update.slot).0,
            ],
            None => [assets.vertices.get(range); 2],
        };
        let Surface { color, material, previous_model, view_model } =
            Surface::of(assets, contents, update);
        let (normals, emissive) =
            (normal_matrix(object.transform), object.material.emissive.to_array());
        let (previous, share) =
            (view.previous.zip(previous_model), view.current.depth_share(view_model));
        for ((vertex, before), out) in now.iter().zip(before).zip(&mut out) {
            let Vertex { position, normal, uv } = unpack(vertex);
            let world = object.transform * position.extend(1.0);
            let clip = view.current.view_projection * world;
            let previous_clip = previous.map_or(Vec4::ZERO, |(camera, model)| {
                let clip =
                    camera.view_projection * (model * Vec3::from(before.position).extend(1.0));
                let share = camera.depth_share(view_model);
                clip.with_z(match inverse_near > 0.0 {
                    true => share + (1.0 - share) * clip.w * inverse_near,
                    false => share * clip.z,
                })
            });
            *out = DirectVertex {
                clip: clip.with_z(share * clip.z).to_array(),
                previous_clip: previous_clip.to_array(),
                position_u: world.with_w(uv.x).to_array(),
                normal_v: (normals * normal).extend(uv.y).to_array(),
                color,
                material,
                emissive,
                tint: vertex.tint,
            };
        }
    }
}

fn instance(
    assets: &Assets,
    contents: FrameContents<'_>,
    mesh: Bounds,
    update: InstanceUpdate,
) -> Instance {
    let (object, poses) = (&contents.snapshot.objects[update.index], &contents.scene.poses);
    let surface = Surface::of(assets, contents, update);
    let previous_model = update.previous_model.unwrap_or(object.transform);
    let previous_mesh = poses.of(update.index).map_or(mesh, |it| poses.before(it, update.slot).1);
    let (now, before) =
        (mesh.transformed(object.transform), previous_mesh.transformed(previous_model));
    let (normals, emissive) = (normal_matrix(object.transform), object.material.emissive);
    let culling = match (update.previous_model, object.id) {
        // It shows through what would hide its box, so it is never held against the HZB.
        _ if surface.view_model => VIEW_MODEL,
        (None, Some(_)) => 0,
        // If it never has a past, the first phase of culling guesses from where it is now.
        (Some(_), _) | (None, None) => PREVIOUS_BOUNDS_VALID,
    };
    let flags = culling | surface.previous_model.map_or(0, |_| PREVIOUS_MODEL_VALID);
    Instance {
        model: object.transform.to_cols_array_2d(),
        normal_x: normals.x_axis.extend(emissive.x).to_array(),
        normal_y: normals.y_axis.extend(emissive.y).to_array(),
        normal_z: normals.z_axis.extend(emissive.z).to_array(),
        color: surface.color,
        material: surface.material,
        bounds_center: now.center.extend(0.0).to_array(),
        bounds_half_size: now.half_size.extend(0.0).to_array(),
        previous_bounds_center: before.center.extend(0.0).to_array(),
        previous_bounds_half_size: before.half_size.extend(0.0).to_array(),
        metadata: [flags, update.slot, update.generation as u32, (update.generation >> 32) as u32],
        previous_model: previous_model.to_cols_array_2d(),
    }
}

fn sprite_quad(sprite: &Sprite, view: &FrameView) -> SpriteQuad {
    let to_clip = view.current.view_projection * sprite.transform;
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
        additive: f32::from(sprite.additive),
        reactive_scale: view.reactive_scale,
        ..SpriteQuad::default()
    }
}

/// A clear sprite on the near plane.
fn reactive_quad(rect: &ReactiveRect, view: &FrameView) -> SpriteQuad {
    let (corner, size) = (2.0 * rect.least - 1.0, 2.0 * (rect.greatest - rect.least));
    SpriteQuad {
        top_left: [corner.x, corner.y, 0.0, 1.0],
        right: [size.x, 0.0, 0.0, 0.0],
        down: [0.0, size.y, 0.0, 0.0],
        reactivity: 1.0,
        reactive_scale: view.reactive_scale,
        ..SpriteQuad::default()
    }
}
