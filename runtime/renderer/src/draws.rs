//! Puts one frame's draws in order.

use std::ops::Range;

use glam::Vec4Swizzles;
use rgraph_graphs::records::{CullTarget, DrawCommand};

use crate::batches::{Alpha, Batch, BatchNumber, DrawState};
use crate::camera::Camera;
use crate::scene::Scene;
use crate::{Error, Object, Visibility};

/// The least `maxDrawIndirectCount` of a device that has `multiDrawIndirect`.
const MAX_COMMANDS_PER_RUN: usize = 65_535;

/// Solid objects that share their state. On the GPU paths they are one call, whatever their meshes.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub state: DrawState,
    /// Its part of `commands`.
    pub commands: Range<usize>,
    /// Its part of the visible ids, or on the Direct path of `solids`.
    pub instances: Range<usize>,
}

/// One frame's draws. Each command is for one batch.
#[derive(Default)]
pub(crate) struct DrawList {
    pub runs: Vec<Run>,
    /// The GPU paths' indirect draws, with no instances yet.
    pub commands: Vec<DrawCommand>,
    /// By [`cull_index`].
    pub cull_targets: Vec<CullTarget>,
    /// The Direct path's draws, one for each solid object.
    pub solids: Vec<DrawCommand>,
    /// From back to front.
    pub blended: Vec<(DrawState, DrawCommand)>,
    /// The Direct path's vertices lie in the order of the objects.
    pub direct_vertex_count: u32,
}

/// What the device's copy of a slot says of its batch. Culling passes over 0.
pub(crate) fn cull_index(batch: Option<(BatchNumber, &Batch)>) -> usize {
    batch.filter(|(_, it)| it.state.alpha != Alpha::Blended).map_or(0, |(number, _)| number + 1)
}

impl DrawList {
    pub fn new(
        objects: &[Object],
        scene: &Scene,
        visibility: Visibility,
        camera: &Camera,
    ) -> Result<Self, Error> {
        let cull_targets = vec![CullTarget::default(); scene.batches.number_limit() + 1];
        let mut list = Self { cull_targets, ..Self::default() };
        let mut any_blended = false;
        for (number, batch) in scene.batches.sorted() {
            match cull_index(Some((number, batch))) {
                0 => any_blended = true,
                index => list.cull_targets[index] = list.add_batch(batch),
            }
        }
        if visibility == Visibility::Direct || any_blended {
            list.add_single_draws(objects, scene, visibility == Visibility::Direct, camera)?;
        }
        Ok(list)
    }

    fn solid_count(&self) -> usize {
        self.runs.last().map_or(0, |run| run.instances.end)
    }

    fn add_batch(&mut self, batch: &Batch) -> CullTarget {
        let (draw, first) = (self.commands.len(), self.solid_count());
        let joins =
            |run: &Run| run.state == batch.state && run.commands.len() < MAX_COMMANDS_PER_RUN;
        if !self.runs.last().is_some_and(joins) {
            self.runs.push(Run {
                state: batch.state,
                commands: draw..draw,
                instances: first..first,
            });
        }
        let run = self.runs.last_mut().expect("there is one now");
        run.commands.end += 1;
        run.instances.end += batch.count as usize;
        self.commands.push(DrawCommand {
            first_instance: (first - run.instances.start) as u32,
            ..mesh_command(batch)
        });
        CullTarget {
            draw: draw as u32,
            first_visible: first as u32,
            casts_shadow: batch.state.casts_shadow.into(),
        }
    }

    /// Adds a draw for each blended object, and if `direct` for each of the others too.
    fn add_single_draws(
        &mut self,
        objects: &[Object],
        scene: &Scene,
        direct: bool,
        camera: &Camera,
    ) -> Result<(), Error> {
        if direct {
            self.solids = vec![DrawCommand::default(); self.solid_count()];
        }
        let mut places: Vec<u32> = self.cull_targets.iter().map(|it| it.first_visible).collect();
        let (mut blended, linear_depth) = (Vec::new(), camera.linear_depth().from_clip);
        for (object, &slot) in objects.iter().zip(scene.tracker.slots()) {
            let Some((number, batch)) = scene.batches.of_slot(slot) else { continue };
            let mut command = DrawCommand { instance_count: 1, ..mesh_command(batch) };
            if direct {
                command.vertex_offset = self.direct_vertex_count as i32;
                let end = u64::from(self.direct_vertex_count) + batch.range.vertices.len() as u64;
                self.direct_vertex_count = Error::check_count("vertices to transform", end)?;
            } else {
                command.first_instance = slot;
            }
            if batch.state.alpha == Alpha::Blended {
                let center = object.transform * batch.range.bounds.center.extend(1.0);
                let depth = linear_depth.dot((camera.view_projection * center).zw());
                blended.push((depth, batch.state, command));
            } else if direct {
                let place = &mut places[cull_index(Some((number, batch)))];
                self.solids[*place as usize] = command;
                *place += 1;
            }
        }
        // A stable sort: at one depth, the later object lies on top.
        blended.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.blended = blended.into_iter().map(|(_, state, command)| (state, command)).collect();
        Ok(())
    }
}

fn mesh_command(Batch { range, .. }: &Batch) -> DrawCommand {
    DrawCommand {
        index_count: range.indices.len() as u32,
        first_index: range.indices.start,
        vertex_offset: range.vertices.start as i32,
        ..DrawCommand::default()
    }
}
