//! A running instance of one of the two graphs.
//!
//! Both take their inputs from `scene.rgraph`, so the Off graph's names for those serve both.

use std::collections::hash_map::Entry;
use std::time::Instant;

use half::f16;
use rgraph_graphs::records::{DrawCommand, ShadowCullPush};
use rgraph_graphs::{off, temporal};
use rgraph_host::{DescriptorSet, Gpu, Runner};
use rgraph_runtime::{FrameId, InstanceSettings, Program, Rect, raw};
use rgraph_temporal::{PixelRect, Resolve};
use rustc_hash::FxHashMap;

use crate::assets::Assets;
use crate::record::{FrameContents, Recorder};
use crate::shape::{GraphChoice, Shape};
use crate::timer::FrameTimer;
use crate::upload::Uploaded;
use crate::view::active_extent;
use crate::{
    Error, FinishedFrame, FrameStats, PassStats, Picture, SceneBuffers, Snapshot, TextureId,
    Visibility,
};

/// The bindings of the Material set that are the renderer's to fill.
const COLOR_TEXTURE_BINDING: u32 = 2;
const COLOR_SAMPLER_BINDING: u32 = 3;

/// A Material set for each texture that has been drawn with.
pub(crate) type MaterialSets = FxHashMap<Option<TextureId>, DescriptorSet>;

/// Evaluates `$body` with `$settings` bound to the generated settings of the shape's graph.
macro_rules! with_settings {
    ($shape:expr, |$settings:ident| $body:expr) => {
        match $shape.graph {
            GraphChoice::Temporal { scale, accumulate } => {
                let $settings = with_settings!(
                    @ temporal,
                    $shape,
                    scale: scale,
                    accumulate: accumulate,
                    velocity_readback: $shape.velocity_readback.into()
                );
                $body
            }
            GraphChoice::Off { child } => {
                let $settings = with_settings!(@ off, $shape, child: child);
                $body
            }
        }
    };
    (@ $graph:ident, $shape:expr $(, $field:ident: $value:expr)*) => {
        $graph::Settings {
            visibility: match $shape.visibility {
                Visibility::Direct => $graph::Visibility::Direct,
                Visibility::Frustum => $graph::Visibility::Frustum,
                Visibility::Occlusion => $graph::Visibility::Occlusion,
            },
            output: $shape.output,
            shadow_size: [$shape.shadow_size; 2],
            mesh_vertex_count: $shape.mesh_vertices,
            mesh_index_count: $shape.mesh_indices,
            direct_vertex_capacity: $shape.capacities.direct_vertices,
            posed_vertex_capacity: $shape.capacities.posed_vertices,
            instance_capacity: $shape.capacities.instances,
            draw_capacity: $shape.capacities.draws,
            light_capacity: $shape.capacities.lights,
            sprite_capacity: $shape.capacities.sprites,
            quad_capacity: $shape.capacities.quads,
            ui_corner_capacity: $shape.capacities.ui_corners,
            present: $shape.screen.is_some(),
            screen_size: $shape.screen.map_or([1, 1], |screen| screen.extent),
            swapchain_format: $shape.screen.map(|it| raw::format(it.format)).unwrap_or_default(),
            $($field: $value,)*
        }
    };
}

/// Gives a frame the generated params and imports of `$graph`.
macro_rules! set_inputs {
    ($graph:ident, $frame:expr, $contents:expr, $assets:expr, $uploaded:expr,
        { $($field:ident: $value:expr),* }, { $($import:ident: $image:expr)? }) => {{
        let FrameContents { snapshot, view, scene, draws, screen, .. } = $contents;
        let PixelRect { x, y, width, height } = view.current.viewport;
        $frame.set(&$graph::Params {
            scene: Some(Rect { x, y, width, height }),
            slot_count: scene.tracker.slot_count(),
            change_count: $uploaded.changes as u32,
            translucent: draws.blended.len() + $contents.sprite_count() > 0,
            readback: snapshot.readback,
            read_counts: Requests::of(snapshot).counts,
            screen_is_srgb: screen.is_some_and(|it| it.shape().format.is_srgb()).into(),
            $($field: $value,)*
        })?;
        $frame.set(&$graph::Imports {
            glyphs: $assets.painter.glyphs(),
            screen: None,
            mesh_indices: $assets.indices.buffer().import(),
            mesh_vertices: Some($assets.vertices.buffer().import()),
            $($import: $image,)?
        })?;
        if let Some(screen) = screen {
            $frame.present_to(screen)?;
        }
    }};
}

/// What a frame copies back.
#[derive(Clone, Copy)]
struct Requests {
    picture: bool,
    counts: bool,
    velocity: bool,
}

impl Requests {
    fn of(&Snapshot { readback, read_counts, read_velocity, .. }: &Snapshot) -> Self {
        Self { picture: readback, counts: readback || read_counts, velocity: read_velocity }
    }
}

/// A frame that the GPU may still be working on.
pub(crate) struct Submitted {
    id: FrameId,
    pub stats: FrameStats,
    /// Whether its time is a sample for dynamic resolution.
    pub gives_sample: bool,
    requests: Requests,
    /// The number of its indirect commands.
    commands: usize,
    /// The objects that it drew without culling.
    single_draws: usize,
    /// Its place in `timers`, and the time of its child views.
    timing: Option<(usize, f64)>,
}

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
        let instance = self.runner.instance_mut();
        if view.resolve == Some(Resolve::Temporal) && view.previous.is_none() {
            instance.reset_history(temporal::ACCUMULATION_GROUP)?;
        }
        let mut hzb_levels = 0;
        if visibility == Visibility::Occlusion {
            hzb_levels = instance.image_shape(off::HZB)?.mips;
            if view.previous_hzb.is_none() {
                instance.reset_history(off::HZB_GROUP)?;
            }
        }

        let mut frame = self.runner.begin()?;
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

    /// Waits for every frame, and reads the colour history.
    pub fn read_history(&mut self) -> Result<Vec<[f32; 4]>, Error> {
        let bytes = self.runner.read(temporal::COLOR_HISTORY.as_str())?;
        Ok(bytes
            .chunks_exact(size_of::<[u16; 4]>())
            .map(|it| widened(bytemuck::pod_read_unaligned(it)))
            .collect())
    }

    /// Waits for the frame, and reads its times and whatever it copied back.
    pub fn finish(&mut self, frame: Submitted) -> Result<FinishedFrame, Error> {
        let Submitted { id, mut stats, requests, commands, single_draws, timing, .. } = frame;
        self.runner.wait(id)?;
        let (instance, resolve) = (self.runner.instance(), stats.presentation.resolve);
        // SAFETY: the frame has finished, and no later one has its slot yet.
        stats.gpu_ms = timing
            .and_then(|(slot, children)| Some(children + unsafe { self.timers[slot].read() }?));
        stats.graph_passes = PassStats::of(instance);
        if requests.counts {
            let count = |list: &[DrawCommand]| -> usize {
                list[..commands].iter().map(|draw| draw.instance_count as usize).sum()
            };
            let mut drawn = single_draws;
            if stats.visibility != Visibility::Direct {
                drawn += count(instance.readback(id, off::CULLED_DRAWS)?);
            }
            if stats.visibility == Visibility::Occlusion {
                stats.emerged_objects = Some(count(instance.readback(id, off::EMERGED_DRAWS)?));
            }
            stats.drawn_objects = Some(drawn + stats.emerged_objects.unwrap_or(0));
            if resolve == Some(Resolve::Temporal) {
                let counts = instance.readback(id, temporal::COUNTED_HISTORY)?;
                (stats.history_accepted, stats.history_rejected) =
                    (Some(counts[0]), Some(counts[1]));
            }
        }
        let (mut picture, mut velocity, mut scene) = (None, None, None);
        if requests.picture {
            let started = Instant::now();
            let rgba = bytemuck::cast_slice(instance.readback(id, off::PIXELS)?).to_vec();
            picture = Some(Picture { extent: stats.output_extent, rgba });
            stats.readback_ms = Some(started.elapsed().as_secs_f64() * 1e3);
        }
        if requests.velocity && resolve.is_some() {
            // The buffers have room for the greatest scale.
            let count = stats.internal_extent.iter().map(|&side| side as usize).product();
            let texels = instance.readback(id, temporal::VELOCITIES)?[..count].iter();
            velocity = Some(texels.map(|&it| widened(bytemuck::cast(it))).collect());
            scene = Some(SceneBuffers {
                rgba: bytemuck::cast_slice(
                    &instance.readback(id, temporal::SCENE_PIXELS)?[..count],
                )
                .to_vec(),
                depth: instance.readback(id, temporal::SCENE_DEPTHS)?[..count].to_vec(),
            });
        }
        Ok(FinishedFrame { stats, picture, velocity, scene })
    }
}

fn widened(halves: [u16; 4]) -> [f32; 4] {
    halves.map(|bits| f16::from_bits(bits).to_f32())
}
