//! One view, the main one or a child: it takes each snapshot from its decision to its submission.

mod decide;

use std::time::Instant;

use rgraph_host::{Gpu, Screen};
use rgraph_temporal::{FrameState, LatchedFrame, Presenter};

use crate::assets::Assets;
use crate::camera::Camera;
use crate::contents::FrameContents;
use crate::draws::DrawList;
use crate::executor::Executor;
use crate::lights::FrameLights;
use crate::scene::Scene;
use crate::shaders::{Lacks, Shaders};
use crate::shape::{Capacities, GraphChoice, Shape};
use crate::timer::FrameTimer;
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
    /// The shaders from before a reload, until the new ones have submitted a frame.
    before_reload: Option<Shaders>,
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
            before_reload: None,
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
        let before = self.executor.shaders.clone();
        self.executor.adopt(gpu, shaders)?;
        // After two reloads in a row, the first has kept those of the last frame.
        self.before_reload.get_or_insert(before);
        // A frame that has begun keeps its mode.
        self.creation_failure.take_if(|_| self.begun.is_none());
        Ok(())
    }

    /// Goes back to the last frame's shaders, whose history it still has. Returns whether it has.
    pub fn undo_reload(&mut self, gpu: &Gpu) -> bool {
        self.before_reload.take().is_some_and(|before| self.executor.adopt(gpu, before).is_ok())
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
        let before = self.executor.shape();
        if before != Some(shape)
            && let Err(error) = self.executor.reshape(gpu, shape)
        {
            self.previous = self.previous.filter(|_| self.executor.target.is_some());
            // That is for the caller to mend, with other bundles.
            let is_bundles_fault =
                self.executor.shaders.generation > 0 && error.is_graphs_refusal();
            if shape.graph.is_temporal() && !is_bundles_fault {
                // The effective mode is Off from now on.
                self.creation_failure = Some(error.to_string());
            }
            return Err(error);
        }
        let histories = |shape: Shape| (shape.graph, shape.output, shape.visibility);
        if before.map(histories) != Some(histories(shape)) {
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
        self.before_reload = None;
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
