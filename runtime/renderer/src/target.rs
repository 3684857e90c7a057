//! A running instance of one of the two graphs.
//!
//! Both take their inputs from `scene.rgraph`, so the Off graph's names for those serve both.

use rgraph_graphs::{off, temporal};
use rgraph_host::{DescriptorSet, Gpu, Runner};
use rgraph_runtime::{Frame, FrameId, InstanceSettings, Program, Rect, kind};
use rgraph_temporal::{PixelRect, TemporalMode, TemporalSetting};
use rustc_hash::FxHashMap;

use crate::assets::Assets;
use crate::record::{FrameContents, Recorder};
use crate::{Error, FinishedFrame, FrameStats, Picture, TextureId, Visibility};

/// The bindings of the Material set that are the renderer's to fill.
const COLOR_TEXTURE_BINDING: u32 = 2;
const COLOR_SAMPLER_BINDING: u32 = 3;

/// A Material set for each texture that has been drawn with.
pub(crate) type MaterialSets = FxHashMap<Option<TextureId>, DescriptorSet>;

/// How many elements the graph's buffers hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Capacities {
    direct_vertices: u32,
    instances: u32,
    draws: u32,
    lights: u32,
    quads: u32,
}

impl Capacities {
    /// Enough for `contents` too. They double, so that a growing scene seldom resizes them.
    pub fn grown_for(self, contents: FrameContents<'_>) -> Result<Self, Error> {
        let grown = |capacity: u32, what, count: u64| -> Result<u32, Error> {
            Ok(capacity.max(Error::check_count(what, count)?.next_power_of_two()))
        };
        let FrameContents { draws, lights, quads, visibility, .. } = contents;
        let transformed =
            if visibility == Visibility::Direct { draws.direct_vertex_count } else { 0 };
        Ok(Self {
            direct_vertices: grown(self.direct_vertices, "vertices to transform", transformed)?,
            instances: grown(self.instances, "objects", draws.object_count() as u64)?,
            draws: grown(self.draws, "draws", draws.batches.len() as u64)?,
            lights: grown(self.lights, "lights", lights.local.len() as u64)?,
            quads: grown(self.quads, "UI quads", quads.len() as u64)?,
        })
    }
}

/// Everything that decides which graph runs, and the sizes of its resources.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub setting: TemporalSetting,
    pub visibility: Visibility,
    pub output: [u32; 2],
    pub shadow_size: u32,
    pub mesh_vertices: u32,
    pub mesh_indices: u32,
    pub capacities: Capacities,
}

impl Shape {
    pub fn is_temporal(&self) -> bool {
        self.setting.mode() != TemporalMode::Off
    }
}

/// Evaluates `$body` with `$settings` bound to the generated settings of the shape's graph.
macro_rules! with_settings {
    ($shape:expr, |$settings:ident| $body:expr) => {
        if $shape.is_temporal() {
            let $settings = with_settings!(@ temporal, $shape, scale: $shape.setting.scale());
            $body
        } else {
            let $settings = with_settings!(@ off, $shape);
            $body
        }
    };
    (@ $graph:ident, $shape:expr $(, $field:ident: $value:expr)?) => {
        $graph::Settings {
            visibility: match $shape.visibility {
                Visibility::Direct => $graph::Visibility::Direct,
                Visibility::Frustum | Visibility::Occlusion => $graph::Visibility::Frustum,
            },
            output: $shape.output,
            shadow_size: [$shape.shadow_size; 2],
            mesh_vertex_count: $shape.mesh_vertices,
            mesh_index_count: $shape.mesh_indices,
            direct_vertex_capacity: $shape.capacities.direct_vertices,
            instance_capacity: $shape.capacities.instances,
            draw_capacity: $shape.capacities.draws,
            light_capacity: $shape.capacities.lights,
            quad_capacity: $shape.capacities.quads,
            $($field: $value,)?
        }
    };
}

/// Gives a frame the generated params and imports of `$graph`.
macro_rules! set_inputs {
    ($graph:ident, $frame:expr, $contents:expr, $assets:expr, $readback:expr) => {{
        let PixelRect { x, y, width, height } = $contents.view.current.viewport;
        $frame.set(&$graph::Params {
            scene: Some(Rect { x, y, width, height }),
            instance_count: $contents.draws.order.len() as u32,
            readback: $readback,
        })?;
        $frame.set(&$graph::Imports {
            glyphs: $assets.glyphs.import(),
            mesh_indices: $assets.buffers.indices.import(),
            mesh_vertices: Some($assets.buffers.vertices.import()),
        })?;
    }};
}

/// A frame that the GPU may still be working on.
pub(crate) struct Submitted {
    pub id: FrameId,
    pub stats: FrameStats,
    pub readback: bool,
    pub draw_count: usize,
}

pub(crate) struct Target {
    runner: Runner,
    shape: Shape,
    materials: MaterialSets,
}

impl Target {
    pub fn new(gpu: &Gpu, program: &Program, shape: Shape) -> Result<Self, Error> {
        let runner = with_settings!(shape, |settings| Runner::new(
            gpu,
            program,
            &settings,
            InstanceSettings { timestamps: true, ..InstanceSettings::default() }
        ))?;
        Ok(Self { runner, shape, materials: MaterialSets::default() })
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Takes another shape of the same graph, keeping what has not changed size; or fails and
    /// stays as it was.
    pub fn reshape(&mut self, shape: Shape) -> Result<(), Error> {
        with_settings!(shape, |settings| self.runner.instance_mut().configure(&settings))?;
        self.shape = shape;
        // They hold views of the old shadow map.
        self.materials.clear();
        Ok(())
    }

    pub fn memory_bytes(&self) -> u64 {
        self.runner.instance().memory_bytes()
    }

    /// Makes the Material sets that `contents` needs.
    pub fn prepare_materials(
        &mut self,
        gpu: &Gpu,
        assets: &Assets,
        contents: FrameContents<'_>,
    ) -> Result<(), Error> {
        for texture in contents.draws.batches.iter().map(|batch| batch.state.texture) {
            if !self.materials.contains_key(&texture) {
                let own = [
                    (COLOR_TEXTURE_BINDING, assets.texture(texture)?.descriptor()),
                    (COLOR_SAMPLER_BINDING, assets.sampler.descriptor()),
                ];
                let graph = self.runner.instance().host_bindings(off::MATERIAL_SET)?;
                // SAFETY: the instance has just given these descriptors, and `reshape` drops the set.
                let set = unsafe {
                    gpu.descriptor_set(
                        self.runner.instance().program(),
                        off::MATERIAL_SET,
                        &own,
                        graph,
                    )
                }?;
                self.materials.insert(texture, set);
            }
        }
        Ok(())
    }

    /// Records, submits and commits a frame, whose materials are prepared.
    pub fn submit(
        &mut self,
        assets: &Assets,
        contents: FrameContents<'_>,
        feedback: f32,
        readback: bool,
    ) -> Result<FrameId, Error> {
        if self.shape.is_temporal() && contents.view.previous.is_none() {
            self.runner.instance_mut().reset_history(temporal::ACCUMULATION_GROUP)?;
        }
        let mut frame = self.runner.begin()?;
        upload_scene(&mut frame, assets, contents)?;
        let mut recorder = Recorder { contents, materials: &self.materials };
        let id = if self.shape.is_temporal() {
            set_inputs!(temporal, frame, contents, assets, readback);
            frame.upload(temporal::TEMPORAL_FRAME)?[0] = contents.view.temporal_frame(feedback);
            // SAFETY: the imports are the host crate's, in the states that the graph names, and
            // the recorder draws only what was just uploaded.
            unsafe { frame.submit(&mut temporal::passes(&mut recorder)) }?
        } else {
            set_inputs!(off, frame, contents, assets, readback);
            // SAFETY: as for the temporal graph.
            unsafe { frame.submit(&mut off::passes(&mut recorder)) }?
        };
        self.runner.instance_mut().commit_all();
        Ok(id)
    }

    /// Waits for the frame, and reads its times and whatever it copied back.
    pub fn finish(&mut self, frame: Submitted) -> Result<FinishedFrame, Error> {
        let Submitted { id, mut stats, readback, draw_count } = frame;
        self.runner.wait(id)?;
        let instance = self.runner.instance();
        instance.timings().for_each(|pass| stats.add_pass(pass.name, pass.gpu_ms));
        if !readback {
            return Ok(FinishedFrame { stats, picture: None });
        }
        stats.drawn_objects = Some(match stats.visibility {
            Visibility::Direct => stats.objects,
            Visibility::Frustum | Visibility::Occlusion => {
                let draws = &instance.readback(id, off::CULLED_DRAWS)?[..draw_count];
                draws.iter().map(|draw| draw.instance_count as usize).sum()
            }
        });
        let rgba = bytemuck::cast_slice(instance.readback(id, off::PIXELS)?).to_vec();
        Ok(FinishedFrame { picture: Some(Picture { extent: stats.output_extent, rgba }), stats })
    }
}

fn upload_scene(
    frame: &mut Frame<'_>,
    assets: &Assets,
    contents: FrameContents<'_>,
) -> Result<(), Error> {
    let FrameContents { visibility, view, lights, draws, quads } = contents;
    upload(frame, off::LIGHTING, [lights.header])?;
    upload(frame, off::LOCAL_LIGHTS, lights.local.iter().copied())?;
    upload(frame, off::SHADOW_VIEWS, lights.shadow_views.iter().copied())?;
    upload(frame, off::QUADS, quads.iter().copied())?;
    match visibility {
        Visibility::Direct => {
            draws.write_direct_vertices(assets, view, frame.upload(off::DIRECT_VERTICES)?)
        }
        Visibility::Frustum | Visibility::Occlusion => {
            draws.write_instances(frame.upload(off::INSTANCES)?);
            upload(frame, off::VIEWS, [view.record()])?;
            upload(frame, off::CULL_IDS, draws.order.iter().copied())?;
            upload(frame, off::CULL_TARGETS, draws.cull_targets())?;
            upload(frame, off::EMPTY_DRAWS, draws.empty_draws())?;
        }
    }
    Ok(())
}

fn upload<T: bytemuck::Pod>(
    frame: &mut Frame<'_>,
    buffer: rgraph_runtime::Name<'_, kind::Upload<T>>,
    values: impl IntoIterator<Item = T>,
) -> Result<(), Error> {
    frame.upload(buffer)?.iter_mut().zip(values).for_each(|(element, value)| *element = value);
    Ok(())
}
