//! A running instance of one of the two graphs.
//!
//! Both take their inputs from `scene.rgraph`, so the Off graph's names for those serve both.

#[macro_use]
mod inputs;
mod results;

use std::collections::hash_map::Entry;

use rgraph_graphs::records::ShadowCullPush;
use rgraph_graphs::{off, temporal};
use rgraph_host::{Gpu, Runner};
use rgraph_runtime::{InstanceSettings, Program, Rect, raw};
use rgraph_temporal::{PixelRect, Resolve};

use self::results::Requests;
pub(crate) use self::results::Submitted;
use crate::assets::Assets;
use crate::camera::active_extent;
use crate::contents::FrameContents;
use crate::record::{MaterialSets, Recorder};
use crate::shape::{GraphChoice, Shape};
use crate::timer::FrameTimer;
use crate::upload::Uploaded;
use crate::{Error, FrameStats, TextureId, Visibility};

/// The bindings of the Material set that are the renderer's to fill.
const COLOR_TEXTURE_BINDING: u32 = 2;
const COLOR_SAMPLER_BINDING: u32 = 3;

pub(crate) struct Target {
    runner: Runner,
    shape: Shape,
    materials: MaterialSets,
    /// If `instances` holds the last completed frame's, the reactive scale that is part of them.
    resident: Option<f32>,
    /// One for each slot, once a frame is timed. They outlive the runner, which waits for its frames.
    timers: Vec<FrameTimer>,
}

impl Target {
    pub fn new(gpu: &Gpu, program: &Program, shape: Shape) -> Result<Self, Error> {
        let runner = with_settings!(shape, |settings| Runner::new(
            gpu,
            program,
            &settings,
            InstanceSettings { timestamps: shape.pass_times, ..InstanceSettings::default() }
        ))?;
        Ok(Self {
            runner,
            shape,
            materials: MaterialSets::default(),
            resident: None,
            timers: Vec::new(),
        })
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Takes another shape of the same graph, keeping what has not changed size; or fails and
    /// stays as it was.
    pub fn reshape(&mut self, shape: Shape) -> Result<(), Error> {
        with_settings!(shape, |settings| self.runner.instance_mut().configure(&settings))?;
        self.resident.take_if(|_| shape.capacities.instances != self.shape.capacities.instances);
        self.shape = shape;
        // They hold views of the old shadow map.
        self.materials.clear();
        if shape.visibility != Visibility::Occlusion {
            self.runner.instance_mut().release_history(off::HZB_GROUP)?;
        }
        if shape.graph.is_temporal() && !shape.graph.accumulates() {
            self.runner.instance_mut().release_history(temporal::ACCUMULATION_GROUP)?;
        }
        Ok(())
    }

    /// Takes another build of its graph, or fails and stays as it was.
    pub fn reload(&mut self, program: &Program) -> Result<(), Error> {
        self.runner.instance_mut().reload(program)?;
        self.resident = None;
        self.materials.clear();
        Ok(())
    }

    pub fn forget_texture(&mut self, texture: TextureId) {
        self.materials.remove(&Some(texture));
    }

    /// Makes the Material sets and the UI's images that `contents` needs.
    pub fn prepare_materials(
        &mut self,
        gpu: &Gpu,
        assets: &mut Assets,
        contents @ FrameContents { snapshot, draws, ui, .. }: FrameContents<'_>,
    ) -> Result<(), Error> {
        let states =
            draws.runs.iter().map(|run| run.state).chain(draws.blended.iter().map(|it| it.0));
        let sprites = snapshot.sprites.iter().map(|sprite| sprite.texture);
        let regions = contents.reactive_rects().iter().map(|_| None);
        for id in states.map(|state| state.texture).chain(sprites).chain(regions) {
            let Entry::Vacant(entry) = self.materials.entry(id) else { continue };
            let (instance, (texture, sampler)) = (self.runner.instance(), assets.texture(id)?);
            let own = [
                (COLOR_TEXTURE_BINDING, texture.descriptor()),
                (COLOR_SAMPLER_BINDING, sampler.descriptor()),
            ];
            let graph = instance.host_bindings(off::MATERIAL_SET)?;
            // SAFETY: the instance has just given these descriptors, and the set is dropped when
            // it replaces their objects.
            entry.insert(unsafe {
                gpu.descriptor_set(instance.program(), off::MATERIAL_SET, &own, graph)
            }?);
        }
        assets.painter.prepare(self.runner.instance().program(), ui)
    }

    /// Records, submits and commits a frame, whose materials are prepared. It adds its own counts
    /// to `stats`. With the time of its child views, it is timed as a whole.
    pub fn submit(
        &mut self,
        assets: &Assets,
        contents: FrameContents<'_>,
        children_ms: Option<f64>,
        mut stats: FrameStats,
    ) -> Result<Submitted, Error> {
        let FrameContents { snapshot, visibility, view, lights, draws, .. } = contents;
        let timing = children_ms.map(|time| (self.runner.instance().slot(), time));
        while timing.is_some_and(|(slot, _)| slot >= self.timers.len()) {
            self.timers.push(FrameTimer::new(self.runner.gpu())?);
        }
        let mut frame = self.runner.begin()?;
        if view.resolve == Some(Resolve::Temporal) && view.previous.is_none() {
            frame.reset_history(temporal::ACCUMULATION_GROUP)?;
        }
        let mut hzb_levels = 0;
        if visibility == Visibility::Occlusion {
            hzb_levels = frame.instance().image_shape(off::HZB)?.mips;
            if view.previous_hzb.is_none() {
                frame.reset_history(off::HZB_GROUP)?;
            }
        }
        let resident = self.resident == Some(view.reactive_scale);
        let mut uploaded = Uploaded::write(&mut frame, assets, contents, resident, hzb_levels)?;
        if visibility != Visibility::Direct {
            let push = ShadowCullPush {
                sun_view_projection: lights.sun_view_projection.to_cols_array_2d(),
                shadow_view_count: lights.shadow_views.len() as u32,
                ..ShadowCullPush::default()
            };
            frame.push(off::SHADOW_CULL_PUSH, &push)?;
        }
        let timer = timing.map(|(slot, _)| &self.timers[slot]);
        if let Some(timer) = timer {
            // SAFETY: nothing has been recorded yet, the caller has asked whether the device has
            // timestamps, and the slot's last frame has retired.
            unsafe { timer.start(frame.command_buffer()) };
        }
        let mut recorder = Recorder::new(contents, &self.materials, &assets.painter, timer);
        let id = if self.shape.graph.is_temporal() {
            set_inputs!(temporal, frame, contents, assets, uploaded, {
                internal: Some(active_extent(&view.current.state)),
                spatial: view.resolve == Some(Resolve::Spatial),
                ui_only: view.resolve.is_none(),
                debug_view: view.debug_view as u32,
                read_velocity: snapshot.read_velocity
            }, {});
            uploaded.fill(&mut frame, temporal::TEMPORAL_FRAME, [view.temporal_frame()])?;
            uploaded.fill(&mut frame, temporal::SPATIAL_FRAME, [view.spatial_frame()])?;
            // SAFETY: the imports are the host crate's, in the states that the graph names, and
            // the recorder draws only what was just uploaded.
            unsafe { frame.submit(&mut temporal::passes(&mut recorder)) }?
        } else {
            let texture = contents.texture.map(|id| assets.texture(Some(id))).transpose()?;
            set_inputs!(off, frame, contents, assets, uploaded, {}, {
                view_texture: texture.map(|(texture, _)| texture.import())
            });
            // SAFETY: as for the temporal graph.
            unsafe { frame.submit(&mut off::passes(&mut recorder)) }?
        };
        self.runner.instance_mut().commit_all();
        self.resident = (visibility != Visibility::Direct).then_some(view.reactive_scale);

        stats.uploaded_instances = uploaded.instances;
        stats.uploaded_bytes = uploaded.bytes;
        stats.draw_calls = recorder.draw_calls;
        stats.memory_bytes = self.runner.instance().memory_bytes();
        Ok(Submitted {
            id,
            stats,
            gives_sample: false,
            requests: Requests::of(snapshot),
            commands: draws.commands.len(),
            single_draws: draws.solids.len() + draws.blended.len(),
            timing,
        })
    }
}
