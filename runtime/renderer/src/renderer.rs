//! The renderer: it decides each frame's mode and history, and keeps frames in flight.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use glam::Vec2;
use rgraph_graphs::{off, temporal};
use rgraph_host::{Gpu, GpuSettings};
use rgraph_plan::{Feature, Graph, Missing, Requirements};
use rgraph_runtime::{Program, ProgramSettings};
use rgraph_temporal::{
    CameraPose, EffectiveTemporalMode, LinearDepth, PixelRect, TemporalCapabilities,
    TemporalHistoryDecision, TemporalHistoryKey, TemporalMode, TemporalSetting,
    evaluate_temporal_history, select_effective_temporal_mode, temporal_jitter,
};

use crate::assets::Assets;
use crate::draws::DrawList;
use crate::lights::FrameLights;
use crate::record::FrameContents;
use crate::target::{Capacities, Shape, Submitted, Target};
use crate::view::{Camera, FrameView};
use crate::{
    Error, FinishedFrame, FrameStats, InstanceTracker, Mesh, MeshId, RendererConfig, Snapshot,
    TextureId,
};

const FRAMES_IN_FLIGHT: usize = 2;

/// Renders [`Snapshot`]s on a device of its own, with two frames in flight.
pub struct Renderer {
    /// The instance of the effective mode's graph. Off allocates nothing temporal.
    target: Option<Target>,
    off: Program,
    /// Made when a temporal mode first runs.
    temporal: Option<Program>,
    assets: Assets,
    gpu: Gpu,
    config: RendererConfig,
    requested: TemporalSetting,
    /// What the device lacks for the temporal graph at any size.
    missing: Vec<Missing>,
    /// Why the temporal resources could not be created for this config.
    creation_failure: Option<String>,
    tracker: InstanceTracker,
    /// The last completed frame's.
    previous: Option<Camera>,
    stats: Option<FrameStats>,
    in_flight: VecDeque<Submitted>,
    finished: Vec<FinishedFrame>,
}

impl Renderer {
    /// Opens the best device that can run the Off graph.
    pub fn new(config: RendererConfig) -> Result<Self, Error> {
        let requested = config.check()?;
        let (off, temporal) = (off::graph()?, Requirements::of(&*temporal::graph()?));
        let mut optional = temporal.clone();
        optional.need(Feature::SamplerAnisotropy);
        let gpu = Gpu::new(&GpuSettings {
            required: Requirements::of(&off),
            optional,
            validate: config.validate,
        })?;
        Ok(Self {
            target: None,
            off: embedded_program(&gpu, off)?,
            temporal: None,
            assets: Assets::new(&gpu)?,
            missing: temporal.missing(gpu.capabilities()),
            gpu,
            config,
            requested,
            creation_failure: None,
            tracker: InstanceTracker::default(),
            previous: None,
            stats: None,
            in_flight: VecDeque::new(),
            finished: Vec::new(),
        })
    }

    /// The name of the device.
    pub fn device_name(&self) -> &str {
        self.gpu.name()
    }

    /// The current settings.
    pub fn config(&self) -> RendererConfig {
        self.config
    }

    /// Changes the settings from the next frame on, or refuses them and changes nothing.
    /// `validate` stays as the device was opened.
    pub fn set_config(&mut self, config: RendererConfig) -> Result<(), Error> {
        self.requested = config.check()?;
        let config = RendererConfig { validate: self.config.validate, ..config };
        if config != self.config {
            (self.config, self.creation_failure) = (config, None);
        }
        Ok(())
    }

    /// The requested mode.
    pub fn temporal_mode(&self) -> TemporalMode {
        self.config.temporal_mode
    }

    /// Changes the mode and the scale from the next frame on, or refuses the pair.
    pub fn set_temporal_mode(
        &mut self,
        temporal_mode: TemporalMode,
        render_scale: f64,
    ) -> Result<(), Error> {
        self.set_config(RendererConfig { temporal_mode, render_scale, ..self.config })
    }

    /// The requested mode and scale, or Off if the device is known to be unable to run them.
    pub fn effective_setting(&self) -> TemporalSetting {
        self.effective_mode().fallback.map_or(self.requested, |_| TemporalSetting::OFF)
    }

    /// Checks a mesh and keeps a copy of it.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<MeshId, Error> {
        self.assets.add_mesh(mesh)
    }

    /// Makes a repeating, mip-mapped texture from sRGB texels of four bytes, row by row.
    pub fn add_texture(&mut self, extent: [u32; 2], rgba: &[u8]) -> Result<TextureId, Error> {
        self.assets.add_texture(extent, rgba)
    }

    /// The stats of the last frame rendered. Its pass times are there once it has finished.
    pub fn stats(&self) -> Option<&FrameStats> {
        self.stats.as_ref()
    }

    /// Submits a frame, and returns the earlier ones that have finished since the last call. It
    /// waits only for the frame before the last. A refused snapshot changes nothing.
    pub fn render(&mut self, snapshot: &Snapshot) -> Result<Vec<FinishedFrame>, Error> {
        self.wait_until_in_flight(FRAMES_IN_FLIGHT - 1)?;
        let setting = self.effective_setting();
        match self.submit(snapshot) {
            // If Off fails too, the temporal resources were not the cause.
            Err(_) if self.effective_setting() != setting => {
                self.submit(snapshot).inspect_err(|_| self.creation_failure = None)?;
            }
            result => result?,
        }
        self.take_finished()
    }

    /// Waits for every frame in flight, and returns those not yet returned.
    pub fn finish(&mut self) -> Result<Vec<FinishedFrame>, Error> {
        self.wait_until_in_flight(0)?;
        self.take_finished()
    }

    /// Frees everything, as dropping does, and reports what the validation layer says of that.
    pub fn close(self) -> Result<(), Error> {
        let gpu = self.gpu.clone();
        drop(self);
        Ok(gpu.close()?)
    }

    fn take_finished(&mut self) -> Result<Vec<FinishedFrame>, Error> {
        self.gpu.check_validation()?;
        Ok(std::mem::take(&mut self.finished))
    }

    fn wait_until_in_flight(&mut self, count: usize) -> Result<(), Error> {
        while self.in_flight.len() > count
            && let Some((target, oldest)) = self.target.as_mut().zip(self.in_flight.pop_front())
        {
            let frame = target.finish(oldest)?;
            if self.in_flight.is_empty() {
                self.stats = Some(frame.stats.clone());
            }
            self.finished.push(frame);
        }
        Ok(())
    }

    fn effective_mode(&self) -> EffectiveTemporalMode {
        let allowed = self.config.allowed_capabilities;
        let is_format = |missing: &Missing| matches!(missing, Missing::Format(..));
        let capabilities = TemporalCapabilities {
            compute: allowed.compute && self.missing.iter().all(is_format),
            formats: allowed.formats && !self.missing.iter().any(is_format),
            // No temporal image is larger than `color`, which Off needs too.
            extent: allowed.extent,
            resources: allowed.resources && self.creation_failure.is_none(),
        };
        select_effective_temporal_mode(self.requested.mode(), capabilities)
    }

    fn fallback_reason(&self) -> Option<String> {
        let reason = self.effective_mode().fallback?.to_string();
        let details =
            self.missing.iter().map(Missing::to_string).chain(self.creation_failure.clone());
        Some(details.fold(reason, |text, detail| format!("{text}: {detail}")))
    }

    fn frame_number(&self) -> u64 {
        self.stats.as_ref().map_or(0, |stats| stats.frame + 1)
    }

    fn view(&self, snapshot: &Snapshot) -> Result<(FrameView, TemporalHistoryDecision), Error> {
        let (output, setting) = (self.config.output_extent, self.effective_setting());
        let rect = snapshot.scene_rect.unwrap_or(PixelRect::covering(output));
        if !rect.lies_in(output) {
            return Err(Error::SceneRect { rect, output });
        }
        let key = TemporalHistoryKey {
            setting,
            camera_cut: snapshot.camera_cut,
            view_id: snapshot.view_id,
            output_extent: output,
            scene_rect: rect,
            projection: snapshot.projection,
            shader_generation: 0,
            camera: CameraPose::of(snapshot.view_projection, snapshot.projection)
                .ok_or(Error::Camera)?,
            teleport_limits: self.config.teleport_limits,
        };
        let depth = LinearDepth::of(snapshot.projection);
        if depth.at_device_depth(0.0) > depth.at_device_depth(1.0) {
            return Err(Error::ReversedDepth);
        }
        let phases = self.config.jitter_phases.unwrap_or(setting.jitter_phases());
        let jitter = match setting.mode() {
            TemporalMode::Off => Vec2::ZERO,
            _ => temporal_jitter(self.frame_number(), phases),
        };
        let decision =
            evaluate_temporal_history(self.previous.as_ref().map(|camera| &camera.key), &key);
        let current = Camera::new(key, snapshot.view_projection, jitter);
        Ok((FrameView { current, previous: self.previous.filter(|_| decision.valid) }, decision))
    }

    /// Gives `target` the shape that the frame needs. If the temporal graph cannot take it, the
    /// effective mode is Off from then on.
    fn fit_target(&mut self, contents: FrameContents<'_>) -> Result<(), Error> {
        let current = self.target.as_ref().map(Target::shape);
        let shape = Shape {
            setting: contents.view.current.key.setting,
            visibility: contents.visibility,
            output: self.config.output_extent,
            shadow_size: self.config.shadow_size,
            mesh_vertices: self.assets.buffers.vertex_count,
            mesh_indices: self.assets.buffers.index_count,
            capacities: current
                .map_or(Capacities::default(), |shape| shape.capacities)
                .grown_for(contents)?,
        };
        if current == Some(shape) {
            return Ok(());
        }
        // Their readbacks and timestamps would go with the old resources.
        self.wait_until_in_flight(0)?;
        self.reshape(shape).inspect_err(|error| {
            if shape.is_temporal() {
                self.creation_failure = Some(error.to_string());
            }
        })
    }

    fn reshape(&mut self, shape: Shape) -> Result<(), Error> {
        if let Some(target) = self
            .target
            .as_mut()
            .filter(|target| target.shape().is_temporal() == shape.is_temporal())
        {
            return target.reshape(shape);
        }
        let program = match &self.temporal {
            _ if !shape.is_temporal() => &self.off,
            Some(program) => program,
            None => self.temporal.insert(embedded_program(&self.gpu, temporal::graph()?)?),
        };
        self.target = Some(Target::new(&self.gpu, program, shape)?);
        Ok(())
    }

    fn submit(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let started = Instant::now();
        let (view, decision) = self.view(snapshot)?;
        let lights = FrameLights::new(snapshot, &view.current, self.config.shadow_size)?;
        let draws = DrawList::new(&snapshot.objects, &self.assets, &mut self.tracker)?;
        let visibility = self.config.visibility;
        let contents = FrameContents {
            visibility,
            view: &view,
            lights: &lights,
            draws: &draws,
            quads: &snapshot.ui.quads,
        };
        let preparing = started.elapsed();

        self.assets.upload_meshes()?;
        self.fit_target(contents)?;

        let started = Instant::now();
        let target = self.target.as_mut().expect("it was just fitted");
        target.prepare_materials(&self.gpu, &self.assets, contents)?;
        // The target resets history first, and that stands even if the frame then fails.
        self.previous = view.previous;
        let id = target.submit(&self.assets, contents, self.config.feedback, snapshot.readback)?;
        self.previous = Some(view.current);
        self.tracker.complete();

        let (memory_bytes, key) = (target.memory_bytes(), view.current.key);
        let stats = FrameStats {
            frame: self.frame_number(),
            requested_temporal_mode: self.requested.mode(),
            effective_temporal_mode: key.setting.mode(),
            fallback_reason: self.fallback_reason(),
            temporal_history_valid: decision.valid,
            temporal_reset_reason: decision.reason,
            internal_extent: key.setting.internal_extent(key.output_extent),
            output_extent: key.output_extent,
            jitter: view.current.jitter.to_array(),
            visibility,
            objects: snapshot.objects.len(),
            drawn_objects: None,
            graph_passes: Vec::new(),
            cpu_ms: (preparing + started.elapsed()).as_secs_f64() * 1e3,
            memory_bytes,
        };
        self.stats = Some(stats.clone());
        let draw_count = draws.batches.len();
        self.in_flight.push_back(Submitted { id, stats, readback: snapshot.readback, draw_count });
        Ok(())
    }
}

fn embedded_program(gpu: &Gpu, graph: Arc<Graph>) -> Result<Program, Error> {
    // SAFETY: the callers' graphs were compiled into this binary, and no set layout is given.
    Ok(unsafe { Program::new(gpu.device(), graph, ProgramSettings::default()) }?)
}
