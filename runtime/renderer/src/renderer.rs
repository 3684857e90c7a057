//! The renderer: it decides each frame's mode and history, and keeps frames in flight.

use std::sync::Arc;
use std::time::Instant;

use glam::Vec2;
use rgraph_host::{Gpu, Screen, Swapchain, Window};
use rgraph_plan::Missing;
use rgraph_temporal::{
    CameraPose, EffectiveTemporalMode, LinearDepth, PixelRect, TemporalCapabilities,
    TemporalHistoryKey, TemporalMode, TemporalSetting, evaluate_hzb_history,
    evaluate_temporal_history, select_effective_temporal_mode, temporal_jitter,
};

use crate::assets::Assets;
use crate::draws::DrawList;
use crate::executor::Executor;
use crate::lights::FrameLights;
use crate::record::FrameContents;
use crate::scene::Scene;
use crate::shaders::{Lacks, device_settings};
use crate::target::{Capacities, Shape};
use crate::view::{Camera, FrameView};
use crate::{
    Error, FinishedFrame, FrameStats, Mesh, MeshId, RendererConfig, Sampling, Snapshot, TextureId,
    UiFrame, Visibility,
};

const FRAMES_IN_FLIGHT: usize = 2;

/// Renders [`Snapshot`]s on a device of its own, with two frames in flight.
pub struct Renderer {
    executor: Executor,
    assets: Assets,
    gpu: Gpu,
    config: RendererConfig,
    requested: TemporalSetting,
    lacks: Lacks,
    /// Why the temporal resources could not be created for this config.
    creation_failure: Option<String>,
    scene: Scene,
    /// The last completed frame, while the histories hold it.
    previous: Option<(Camera, Visibility)>,
    stats: Option<FrameStats>,
}

impl Renderer {
    /// Opens the best device that can run the Off graph.
    pub fn new(config: RendererConfig) -> Result<Self, Error> {
        let requested = config.check()?;
        Self::on(Gpu::new(&device_settings(config.validate)?)?, config, requested)
    }

    /// The same, on a device that can draw to `window`. Give the swapchain's images to
    /// [`render_to`](Self::render_to), and drop it before [`close`](Self::close).
    pub fn for_window(
        config: RendererConfig,
        window: Arc<dyn Window>,
    ) -> Result<(Self, Swapchain), Error> {
        let requested = config.check()?;
        let (gpu, swapchain) = Gpu::for_window(&device_settings(config.validate)?, window)?;
        Ok((Self::on(gpu, config, requested)?, swapchain))
    }

    fn on(gpu: Gpu, config: RendererConfig, requested: TemporalSetting) -> Result<Self, Error> {
        let lacks = Lacks::of(&gpu)?;
        gpu.set_memory_limit(config.memory_limit);
        Ok(Self {
            executor: Executor::new(&gpu)?,
            assets: Assets::new(&gpu)?,
            gpu,
            config,
            requested,
            lacks,
            creation_failure: None,
            scene: Scene::default(),
            previous: None,
            stats: None,
        })
    }

    /// The name of the device.
    pub fn device_name(&self) -> &str {
        self.gpu.name()
    }

    /// The name and version of its driver.
    pub fn driver(&self) -> &str {
        self.gpu.driver()
    }

    /// All the device memory that it holds, with meshes and textures.
    pub fn memory_bytes(&self) -> u64 {
        self.gpu.memory_bytes()
    }

    /// The current settings.
    pub fn config(&self) -> RendererConfig {
        self.config
    }

    /// Changes the settings from the next frame on, or refuses them and changes nothing.
    /// `validate` and `pass_times` stay as the renderer was created.
    pub fn set_config(&mut self, config: RendererConfig) -> Result<(), Error> {
        let held = self.memory_bytes();
        if let Some(limit) = config.memory_limit.filter(|&limit| limit < held) {
            return Err(Error::MemoryLimit { limit, held });
        }
        self.requested = config.check()?;
        let RendererConfig { validate, pass_times, .. } = self.config;
        let config = RendererConfig { validate, pass_times, ..config };
        if config != self.config {
            (self.config, self.creation_failure) = (config, None);
            self.gpu.set_memory_limit(config.memory_limit);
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

    /// Frees a mesh's room for later ones. Frames in flight keep it; later snapshots must not.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<(), Error> {
        self.assets.remove_mesh(mesh)
    }

    /// Makes a repeating, mip-mapped texture from sRGB texels of four bytes, row by row. Their
    /// alpha is not multiplied in.
    pub fn add_texture(&mut self, extent: [u32; 2], rgba: &[u8]) -> Result<TextureId, Error> {
        self.add_texture_with(extent, rgba, Sampling::default())
    }

    /// The same, looked up in another way.
    pub fn add_texture_with(
        &mut self,
        extent: [u32; 2],
        rgba: &[u8],
        sampling: Sampling,
    ) -> Result<TextureId, Error> {
        self.assets.add_texture(extent, rgba, sampling)
    }

    /// Frees a texture once the frames in flight have finished. Later snapshots must not have it.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result<(), Error> {
        self.assets.remove_texture(texture)?;
        self.executor.target.iter_mut().for_each(|target| target.forget_texture(texture));
        Ok(())
    }

    /// Replaces the shaders with those of bundles that `rgc build` made from the Off graph, the
    /// Temporal graph or both. It takes all of them, and history starts afresh; or it fails, and
    /// pixels, mode and history stay as they were.
    ///
    /// # Safety
    /// A damaged bundle is refused, but a whole one is trusted as a library would be: its SPIR-V
    /// goes to the driver unchecked, and its shaders fill the indirect draws.
    pub unsafe fn reload_shaders(&mut self, bundles: &[&[u8]]) -> Result<(), Error> {
        let screen = self.executor.shape().and_then(|shape| shape.screen);
        // SAFETY: the caller's promise is passed on.
        let shaders =
            unsafe { self.executor.shaders.reloaded(&self.gpu, &self.lacks, screen, bundles) }?;
        self.executor.adopt(&self.gpu, shaders)?;
        self.creation_failure = None;
        Ok(())
    }

    /// The stats of the last frame rendered, which has no pass times until it has finished. For
    /// those, take the frames that [`Renderer::render`] returns.
    pub fn stats(&self) -> Option<&FrameStats> {
        self.stats.as_ref()
    }

    /// Submits a frame, and returns the earlier ones that have finished since the last call. It
    /// waits only for the frame before the last. A refused snapshot changes nothing; a frame that
    /// finds no memory even as Off may cost the history.
    pub fn render(&mut self, snapshot: &Snapshot) -> Result<Vec<FinishedFrame>, Error> {
        self.render_to(snapshot, None)
    }

    /// The same, and with a screen the graph's Presentation pass copies the picture to its top
    /// left corner. The caller then has the swapchain present it.
    pub fn render_to(
        &mut self,
        snapshot: &Snapshot,
        screen: Option<&Screen>,
    ) -> Result<Vec<FinishedFrame>, Error> {
        self.executor.wait_until_in_flight(FRAMES_IN_FLIGHT - 1)?;
        let setting = self.effective_setting();
        match self.submit(snapshot, screen) {
            // If Off fails too, the temporal resources were not the cause.
            Err(_) if self.effective_setting() != setting => {
                self.submit(snapshot, screen).inspect_err(|_| self.creation_failure = None)?;
            }
            result => result?,
        }
        self.take_finished()
    }

    /// Waits for every frame in flight, and returns those not yet returned.
    pub fn finish(&mut self) -> Result<Vec<FinishedFrame>, Error> {
        self.executor.wait_until_in_flight(0)?;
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
        let finished = std::mem::take(&mut self.executor.finished);
        if let Some(last) = finished.last().filter(|_| self.executor.in_flight.is_empty()) {
            self.stats = Some(last.stats.clone());
        }
        Ok(finished)
    }

    fn effective_mode(&self) -> EffectiveTemporalMode {
        let allowed = self.config.allowed_capabilities;
        let is_format = |missing: &Missing| matches!(missing, Missing::Format(..));
        let capabilities = TemporalCapabilities {
            compute: allowed.compute && self.lacks.temporal.iter().all(is_format),
            formats: allowed.formats && !self.lacks.temporal.iter().any(is_format),
            // No temporal image is larger than `color`, which Off needs too.
            extent: allowed.extent,
            resources: allowed.resources && self.creation_failure.is_none(),
        };
        select_effective_temporal_mode(self.requested.mode(), capabilities)
    }

    fn fallback_reason(&self) -> Option<String> {
        let reason = self.effective_mode().fallback?.to_string();
        let details =
            self.lacks.temporal.iter().map(Missing::to_string).chain(self.creation_failure.clone());
        Some(details.fold(reason, |text, detail| format!("{text}: {detail}")))
    }

    /// The path that frames take, and why it is not the requested one.
    fn effective_visibility(&self) -> (Visibility, Option<String>) {
        let has_hzb = self.config.allow_hzb && self.lacks.hzb.is_empty();
        if has_hzb || self.config.visibility != Visibility::Occlusion {
            return (self.config.visibility, None);
        }
        let details = self.lacks.hzb.iter().map(|missing| format!(": {missing}"));
        let reason = match self.config.allow_hzb {
            true => "the device cannot build an HZB".to_owned() + &details.collect::<String>(),
            false => "`allow_hzb` rules out an HZB".to_owned(),
        };
        (Visibility::Frustum, Some(reason))
    }

    fn frame_number(&self) -> u64 {
        self.stats.as_ref().map_or(0, |stats| stats.frame + 1)
    }

    fn camera(&self, snapshot: &Snapshot) -> Result<Camera, Error> {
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
            shader_generation: self.executor.shaders.generation,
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
        Ok(Camera::new(key, snapshot.view_projection, jitter))
    }

    /// Decides what the frame takes from the last one. Its counts and times are yet to come.
    fn decide(&self, snapshot: &Snapshot) -> Result<(FrameView, FrameStats), Error> {
        let current = self.camera(snapshot)?;
        let (visibility, visibility_fallback_reason) = self.effective_visibility();
        let last = self.previous.map(|(camera, _)| camera);
        let last_hzb = self.previous.filter(|it| it.1 == Visibility::Occlusion).map(|it| it.0);
        let key = current.key;
        let color = evaluate_temporal_history(last.map(|it| it.key).as_ref(), &key);
        let builds_hzb = visibility == Visibility::Occlusion;
        let hzb = evaluate_hzb_history(last_hzb.map(|it| it.key).as_ref(), &key, builds_hzb);
        let view = FrameView {
            current,
            previous: last.filter(|_| color.valid),
            previous_hzb: last_hzb.filter(|_| hzb.valid),
        };
        let stats = FrameStats {
            frame: self.frame_number(),
            requested_temporal_mode: self.requested.mode(),
            effective_temporal_mode: key.setting.mode(),
            fallback_reason: self.fallback_reason(),
            temporal_history_valid: color.valid,
            temporal_reset_reason: color.reason,
            internal_extent: key.setting.internal_extent(key.output_extent),
            output_extent: key.output_extent,
            jitter: current.jitter.to_array(),
            requested_visibility: self.config.visibility,
            visibility,
            visibility_fallback_reason,
            hzb_history_valid: hzb.valid,
            hzb_reset_reason: hzb.reason,
            objects: snapshot.objects.len(),
            drawn_objects: None,
            emerged_objects: None,
            history_accepted: None,
            history_rejected: None,
            uploaded_instances: 0,
            uploaded_bytes: 0,
            draw_calls: 0,
            graph_passes: Vec::new(),
            cpu_ms: 0.0,
            readback_ms: None,
            memory_bytes: 0,
        };
        Ok((view, stats))
    }

    /// The shape that the frame needs of the target.
    fn shape(&self, contents: FrameContents<'_>) -> Result<Shape, Error> {
        let current = self.executor.shape();
        Ok(Shape {
            setting: contents.view.current.key.setting,
            visibility: contents.visibility,
            output: self.config.output_extent,
            shadow_size: self.config.shadow_size,
            pass_times: self.config.pass_times,
            mesh_vertices: self.assets.vertices.capacity(),
            mesh_indices: self.assets.indices.capacity(),
            capacities: (current.map_or(Capacities::SMALLEST, |shape| shape.capacities))
                .grown_for(contents)?,
            velocity_readback: contents.snapshot.read_velocity
                || current.is_some_and(|shape| shape.velocity_readback),
            screen: contents.screen.map(Screen::shape),
        })
    }

    fn submit(&mut self, snapshot: &Snapshot, screen: Option<&Screen>) -> Result<(), Error> {
        let started = Instant::now();
        let (view, stats) = self.decide(snapshot)?;
        let (camera, visibility) = (&view.current, stats.visibility);
        let mut lights = FrameLights::new(snapshot, camera, self.config.shadow_size)?;
        snapshot.sprites.iter().try_for_each(|sprite| self.assets.check_texture(sprite.texture))?;
        self.scene.begin(&snapshot.objects, &self.assets)?;
        lights.aim_sun(&snapshot.sun, || self.scene.caster_bounds());
        let contents = FrameContents {
            snapshot,
            visibility,
            view: &view,
            lights: &lights,
            scene: &self.scene,
            draws: &DrawList::new(&snapshot.objects, &self.scene, visibility, camera)?,
            ui: &UiFrame::new(
                &snapshot.ui,
                snapshot.view_projection,
                camera.key.scene_rect,
                camera.key.output_extent,
            ),
            screen,
        };
        let preparing = started.elapsed();

        self.assets.upload_meshes()?;
        let shape = self.shape(contents)?;
        let reshapes = self.executor.shape() != Some(shape);
        if reshapes && let Err(error) = self.executor.reshape(&self.gpu, shape) {
            self.previous = self.previous.filter(|_| self.executor.target.is_some());
            if shape.is_temporal() {
                // The effective mode is Off from now on.
                self.creation_failure = Some(error.to_string());
            }
            return Err(error);
        }
        if reshapes || view.previous.or(view.previous_hzb).is_none() {
            // What that does to the histories stands even if the device then fails.
            self.previous = None;
        }

        let started = Instant::now();
        let target = self.executor.target.as_mut().expect("it has just been given its shape");
        target.prepare_materials(&self.gpu, &mut self.assets, contents)?;
        let mut frame = target.submit(&self.assets, contents, self.config.feedback, stats)?;
        self.previous = Some((view.current, visibility));
        self.scene.complete(&self.assets);
        frame.stats.cpu_ms = (preparing + started.elapsed()).as_secs_f64() * 1e3;
        self.stats = Some(frame.stats.clone());
        self.executor.in_flight.push_back(frame);
        Ok(())
    }
}
