//! One view, the main one or a child: it decides each frame's mode and history, and submits it.

use std::time::Instant;

use rgraph_host::{Gpu, Screen};
use rgraph_plan::Missing;
use rgraph_temporal::{
    CameraPose, CaptureState, DebugView, FallbackReason, FrameRequest, FrameState, LatchedFrame,
    LinearDepth, PixelRect, PresentationKey, Presenter, RangeError, Resolve, TemporalCapabilities,
    TemporalHistoryKey, TemporalMode, TemporalSetting, evaluate_hzb_history,
    evaluate_temporal_history, select_effective_temporal_mode,
};

use crate::assets::Assets;
use crate::draws::DrawList;
use crate::executor::Executor;
use crate::lights::FrameLights;
use crate::record::FrameContents;
use crate::scene::Scene;
use crate::shaders::{Lacks, Shaders};
use crate::shape::{Capacities, GraphChoice, Shape};
use crate::timer::FrameTimer;
use crate::view::{Camera, FrameView};
use crate::{
    Error, FinishedFrame, FrameStats, RendererConfig, Snapshot, TextureId, UiFrame, Visibility,
};

const FRAMES_IN_FLIGHT: usize = 2;

/// What all of a renderer's views use.
pub(crate) struct Shared {
    pub assets: Assets,
    pub gpu: Gpu,
    pub lacks: Lacks,
}

/// A frame that has begun.
#[derive(Clone, Copy)]
struct Begun {
    frame: LatchedFrame,
    graph: GraphChoice,
    /// How many of the executor's samples it has used.
    samples: usize,
}

pub(crate) struct Viewer {
    pub executor: Executor,
    /// It has been checked.
    config: RendererConfig,
    /// The settings that wait for the end of the frame that has begun.
    next_config: Option<RendererConfig>,
    /// Where a child view's pictures go.
    texture: Option<TextureId>,
    /// Why the temporal resources could not be created for this config.
    creation_failure: Option<String>,
    presenter: Presenter,
    begun: Option<Begun>,
    scene: Scene,
    /// The last completed frame, while the histories hold it.
    previous: Option<(Camera, Visibility)>,
    pub stats: Option<FrameStats>,
}

impl Viewer {
    pub fn new(shaders: Shaders, config: RendererConfig, texture: Option<TextureId>) -> Self {
        Self {
            executor: Executor::new(shaders),
            config,
            next_config: None,
            texture,
            creation_failure: None,
            presenter: Presenter::default(),
            begun: None,
            scene: Scene::default(),
            previous: None,
            stats: None,
        }
    }

    /// The settings that were last asked for.
    pub fn config(&self) -> RendererConfig {
        self.next_config.unwrap_or(self.config)
    }

    /// Takes checked settings.
    pub fn set_config(&mut self, config: RendererConfig) {
        if self.begun.is_some() {
            self.next_config = Some(config);
        } else if config != self.config {
            (self.config, self.creation_failure) = (config, None);
        }
    }

    pub fn is_timed(&self) -> bool {
        self.config.dynamic_resolution.enabled
    }

    pub fn adopt(&mut self, gpu: &Gpu, shaders: Shaders) -> Result<(), Error> {
        self.executor.adopt(gpu, shaders)?;
        // A frame that has begun keeps its mode.
        self.creation_failure.take_if(|_| self.begun.is_none());
        Ok(())
    }

    pub fn invalidate(&mut self) {
        match &mut self.begun {
            Some(begun) => begun.frame.invalidate(),
            None => self.presenter.invalidate(),
        }
    }

    pub fn begin_frame(
        &mut self,
        shared: &Shared,
        capture: bool,
        jitter: Option<[f32; 2]>,
    ) -> Result<FrameState, Error> {
        self.executor.wait_until_in_flight(FRAMES_IN_FLIGHT - 1)?;
        let begun = self.latch(shared, capture, false, jitter);
        Ok(*self.begun.insert(begun).frame.state())
    }

    /// Submits a frame. With the time of its child views, it is timed.
    pub fn render(
        &mut self,
        shared: &mut Shared,
        snapshot: &Snapshot,
        screen: Option<&Screen>,
        children_ms: Option<f64>,
    ) -> Result<(), Error> {
        self.executor.wait_until_in_flight(FRAMES_IN_FLIGHT - 1)?;
        let &Snapshot { capture, readback, read_counts, ui_only, .. } = snapshot;
        let bare = ui_only.then(|| Snapshot {
            capture,
            readback,
            read_counts,
            ..Snapshot::ui_only(snapshot.ui.clone())
        });
        let snapshot = bare.as_ref().unwrap_or(snapshot);
        let children_ms = children_ms.filter(|_| FrameTimer::is_supported(&shared.gpu));
        let had_failed = self.creation_failure.is_some();
        match self.submit(shared, snapshot, screen, children_ms) {
            // If Off fails too, the temporal resources were not the cause.
            Err(_) if !had_failed && self.creation_failure.is_some() => {
                let begun = self.begun.take();
                let capture = capture || begun.is_some_and(|it| it.frame.state().capture);
                self.submit(shared, &Snapshot { capture, ..snapshot.clone() }, screen, children_ms)
                    .inspect_err(|_| (self.creation_failure, self.begun) = (None, begun))
            }
            result => result,
        }
    }

    pub fn take_finished(&mut self) -> Vec<FinishedFrame> {
        let finished = std::mem::take(&mut self.executor.finished);
        if let Some(last) = finished.last().filter(|_| self.executor.in_flight.is_empty()) {
            self.stats = Some(last.stats.clone());
        }
        finished
    }

    /// Why the Temporal graph can't run, if the settings need it.
    fn fallback(&self, lacks: &Lacks) -> Option<FallbackReason> {
        let allowed = self.config.allowed_capabilities;
        let is_format = |missing: &Missing| matches!(missing, Missing::Format(..));
        let capabilities = TemporalCapabilities {
            compute: allowed.compute && lacks.temporal.iter().all(is_format),
            formats: allowed.formats && !lacks.temporal.iter().any(is_format),
            // No temporal image is larger than `color`, which Off needs too.
            extent: allowed.extent,
            resources: allowed.resources && self.creation_failure.is_none(),
        };
        let scales = self.config.dynamic_resolution.enabled;
        let needed = if scales { TemporalMode::Upscale } else { self.config.temporal_mode };
        select_effective_temporal_mode(needed, capabilities).fallback
    }

    pub fn effective_setting(&self, lacks: &Lacks) -> TemporalSetting {
        let requested = TemporalSetting::new(self.config.temporal_mode, self.config.render_scale);
        requested.ok().filter(|_| self.fallback(lacks).is_none()).unwrap_or(TemporalSetting::OFF)
    }

    fn fallback_reason(&self, lacks: &Lacks) -> Option<String> {
        let reason = self.fallback(lacks)?.to_string();
        let details =
            lacks.temporal.iter().map(Missing::to_string).chain(self.creation_failure.clone());
        Some(details.fold(reason, |text, detail| format!("{text}: {detail}")))
    }

    /// The path that frames take, and why it is not the requested one.
    fn effective_visibility(&self, lacks: &Lacks) -> (Visibility, Option<String>) {
        let has_hzb = self.config.allow_hzb && lacks.hzb.is_empty();
        if has_hzb || self.config.visibility != Visibility::Occlusion {
            return (self.config.visibility, None);
        }
        let details = lacks.hzb.iter().map(|missing| format!(": {missing}"));
        let reason = match self.config.allow_hzb {
            true => "the device cannot build an HZB".to_owned() + &details.collect::<String>(),
            false => "`allow_hzb` rules out an HZB".to_owned(),
        };
        (Visibility::Frustum, Some(reason))
    }

    /// The frame that has begun, or else the next one. It changes nothing.
    fn latch(
        &self,
        shared: &Shared,
        capture: bool,
        ui_only: bool,
        jitter: Option<[f32; 2]>,
    ) -> Begun {
        if let Some(mut begun) = self.begun {
            if capture {
                begun.frame.capture_late();
            }
            return begun;
        }
        let mut dynamic_resolution = self.config.dynamic_resolution;
        dynamic_resolution.enabled &= self.fallback(&shared.lacks).is_none();
        let request = FrameRequest {
            output_extent: self.config.output_extent,
            setting: self.effective_setting(&shared.lacks),
            resolve: self.config.resolve,
            dynamic_resolution,
            jitter_phases: self.config.jitter_phases,
            jitter,
            capture,
            ui_only,
            has_timestamps: FrameTimer::is_supported(&shared.gpu),
            samples: &self.executor.samples,
        };
        let graph = match request.setting.mode() {
            TemporalMode::Off if !dynamic_resolution.enabled => {
                GraphChoice::Off { child: self.texture.is_some() }
            }
            _ => GraphChoice::Temporal {
                scale: request.allocated().scale(),
                accumulate: request.accumulates(),
            },
        };
        Begun { frame: self.presenter.begin(&request), graph, samples: request.samples.len() }
    }

    /// The frame's camera, and the resolve that it gets.
    fn camera(
        &self,
        lacks: &Lacks,
        frame: &LatchedFrame,
        snapshot: &Snapshot,
    ) -> Result<(Camera, Option<Resolve>), Error> {
        let (state, output) = (frame.state(), frame.state().output_extent);
        let rect = snapshot.scene_rect.unwrap_or(PixelRect::covering(output));
        if !rect.lies_in(output) {
            return Err(Error::SceneRect { rect, output });
        }
        RangeError::check("`view_model_depth`", snapshot.view_model_depth, 0.001..=1.0)?;
        let resolve = frame.resolve(snapshot.resolve_request.unwrap_or(state.resolve_request()));
        let resolve = resolve.filter(|_| !snapshot.ui_only);
        let key = TemporalHistoryKey {
            setting: self.effective_setting(lacks),
            camera_cut: snapshot.camera_cut,
            view_id: snapshot.view_id,
            output_extent: output,
            scene_rect: rect,
            projection: snapshot.projection,
            shader_generation: self.executor.shaders.generation,
            camera: CameraPose::of(snapshot.view_projection, snapshot.projection)
                .ok_or(Error::Camera)?,
            teleport_limits: self.config.teleport_limits,
            presentation: PresentationKey {
                view_identity: snapshot.view_identity,
                generation: state.generation,
                time: snapshot.time,
                scene_extent: state.scene_extent,
                spatial: self.config.resolve == Resolve::Spatial,
                capture: frame.capture() != CaptureState::None,
                rejected: snapshot.ui_only || resolve != state.resolve,
            },
        };
        let depth = LinearDepth::of(snapshot.projection);
        if depth.at_device_depth(0.0) > depth.at_device_depth(1.0) {
            return Err(Error::ReversedDepth);
        }
        Ok((Camera::new(key, *state, snapshot), resolve))
    }

    /// Decides what the frame takes from the last one. Its counts and times are yet to come.
    fn decide(
        &self,
        lacks: &Lacks,
        frame: &LatchedFrame,
        snapshot: &Snapshot,
    ) -> Result<(FrameView, FrameStats), Error> {
        let (current, resolve) = self.camera(lacks, frame, snapshot)?;
        let (visibility, visibility_fallback_reason) = self.effective_visibility(lacks);
        let last = self.previous.map(|(camera, _)| camera);
        let last_hzb = self.previous.filter(|it| it.1 == Visibility::Occlusion).map(|it| it.0);
        let Camera { key, state, .. } = current;
        let color = evaluate_temporal_history(last.map(|it| it.key).as_ref(), &key);
        let builds_hzb = visibility == Visibility::Occlusion;
        let hzb = evaluate_hzb_history(last_hzb.map(|it| it.key).as_ref(), &key, builds_hzb);
        let shows_scene = resolve.is_none() || key.presentation.capture;
        let view = FrameView {
            current,
            previous: last.filter(|_| color.valid),
            previous_hzb: last_hzb.filter(|_| hzb.valid),
            resolve,
            feedback: self.config.feedback,
            reactive_scale: self.config.reactive_scale,
            debug_view: if shows_scene { DebugView::None } else { self.config.debug_view },
        };
        let stats = FrameStats {
            frame: state.frame,
            requested_temporal_mode: self.config.temporal_mode,
            effective_temporal_mode: key.setting.mode(),
            fallback_reason: self.fallback_reason(lacks),
            temporal_history_valid: color.valid,
            temporal_reset_reason: color.reason,
            internal_extent: state.scene_extent,
            output_extent: state.output_extent,
            jitter: state.jitter,
            presentation: frame.status(resolve),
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
            gpu_ms: None,
            cpu_ms: 0.0,
            readback_ms: None,
            memory_bytes: 0,
        };
        Ok((view, stats))
    }

    /// The shape that the frame needs of the target.
    fn shape(
        &self,
        assets: &Assets,
        graph: GraphChoice,
        contents: FrameContents<'_>,
    ) -> Result<Shape, Error> {
        let current = self.executor.shape();
        Ok(Shape {
            graph,
            visibility: contents.visibility,
            output: self.config.output_extent,
            shadow_size: self.config.shadow_size,
            pass_times: self.config.pass_times,
            mesh_vertices: assets.vertices.capacity(),
            mesh_indices: assets.indices.capacity(),
            capacities: (current.map_or(Capacities::SMALLEST, |shape| shape.capacities))
                .grown_for(contents)?,
            velocity_readback: contents.snapshot.read_velocity
                || current.is_some_and(|shape| shape.velocity_readback),
            screen: contents.screen.map(Screen::shape),
        })
    }

    fn submit(
        &mut self,
        shared: &mut Shared,
        snapshot: &Snapshot,
        screen: Option<&Screen>,
        children_ms: Option<f64>,
    ) -> Result<(), Error> {
        let started = Instant::now();
        let begun = self.latch(shared, snapshot.capture, snapshot.ui_only, None);
        let Shared { assets, gpu, lacks } = shared;
        let (view, mut stats) = self.decide(lacks, &begun.frame, snapshot)?;
        let (camera, visibility) = (&view.current, stats.visibility);
        let mut lights = FrameLights::new(snapshot, camera, self.config.shadow_size)?;
        snapshot.sprites.iter().try_for_each(|sprite| assets.check_texture(sprite.texture))?;
        self.scene.begin(snapshot, assets)?;
        lights.aim_sun(&snapshot.sun, || self.scene.caster_bounds());
        let last = self.stats.as_ref().map(|it| it.presentation.motion).unwrap_or_default();
        stats.presentation.motion = self.scene.motion_counts(view.previous.is_some(), last);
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
            texture: self.texture,
        };
        let preparing = started.elapsed();

        assets.upload_meshes()?;
        let shape = self.shape(assets, begun.graph, contents)?;
        let reshapes = self.executor.shape() != Some(shape);
        if reshapes && let Err(error) = self.executor.reshape(gpu, shape) {
            self.previous = self.previous.filter(|_| self.executor.target.is_some());
            if shape.graph.is_temporal() {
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
        target.prepare_materials(gpu, assets, contents)?;
        let mut frame = target.submit(assets, contents, children_ms, stats)?;
        frame.gives_sample = begun.frame.gives_sample() && view.resolve.is_some();
        // Transforms and poses advance with the camera, so motion is always from the frame that
        // history holds. One that wrote no history is never continued.
        self.previous = Some((view.current, visibility));
        self.scene.complete(assets);
        self.presenter.complete(&begun.frame);
        self.executor.samples.drain(..begun.samples);
        self.begun = None;
        if let Some(config) = self.next_config.take() {
            self.set_config(config);
        }
        frame.stats.cpu_ms = (preparing + started.elapsed()).as_secs_f64() * 1e3;
        self.stats = Some(frame.stats.clone());
        self.executor.in_flight.push_back(frame);
        Ok(())
    }
}
