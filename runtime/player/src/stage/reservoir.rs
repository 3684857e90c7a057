//! The scene `tubes` on the Reservoir graph.

use std::fmt;

use rgraph_player::scenes::seconds;
use rgraph_player::tubes::{SUBJECT, Tubes};
use rgraph_reservoir::{
    Budget, DebugLayer, DebugView, FinishedFrame, ReservoirRenderer, ReservoirStats,
};

use super::reservoir_settings::{Choices, MAX_SPEED};
use super::{Finished, InWindow, Opener, Request, Stage};
use crate::arguments::{AnySetting, Arguments, SceneName};
use crate::failure::Failure;
use crate::widgets::{self, extent, fact, slider};

pub fn prepare(arguments: &Arguments) -> Result<Opener, Failure> {
    if !matches!(arguments.scene(), SceneName::Tubes) {
        return Err(Failure::Call("--mode reservoir plays only the scene `tubes`"));
    }
    if arguments.scale.is_some() {
        return Err(Failure::Call("--mode reservoir has no --scale: use --set budget=SAMPLES"));
    }
    if arguments.camera.is_some() || arguments.animation.is_some() {
        return Err(Failure::Call("--camera and --animation are for glTF files"));
    }
    if arguments.capture || arguments.status {
        return Err(Failure::Call("--capture and --status are not for --mode reservoir"));
    }
    let mut choices = Choices::new(arguments.size);
    choices.config.pass_times = arguments.profile.is_some() || arguments.window;
    choices.config.validate = arguments.validate;
    for setting in &arguments.set {
        let AnySetting::Reservoir(setting) = setting else {
            return Err(Failure::Call("--set names a setting that --mode reservoir doesn't have"));
        };
        setting.apply(&mut choices);
    }
    let Choices { config, speed } = choices;
    config.check().map_err(|error| Failure::Config(error.into()))?;
    Ok(Box::new(move |window| {
        let (renderer, swapchain) = match window {
            Some(it) => ReservoirRenderer::for_window(config, it).map(|it| (it.0, Some(it.1)))?,
            None => (ReservoirRenderer::new(config)?, None),
        };
        let stage = Reservoir { renderer, scene: Tubes::new(), speed, clock: (0, 0.0), last: None };
        Ok((Box::new(stage), swapchain))
    }))
}

struct Reservoir {
    renderer: ReservoirRenderer,
    scene: Tubes,
    speed: f64,
    /// The last frame that was asked for, and the scene's time in it.
    clock: (u32, f64),
    last: Option<ReservoirStats>,
}

/// An entry of the menu of views.
#[derive(Clone, Copy, PartialEq)]
struct Shown(Option<DebugView>);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(view) => view.fmt(f),
            None => f.write_str("picture"),
        }
    }
}

impl Reservoir {
    fn take(&mut self, frames: Vec<FinishedFrame>) -> Vec<Finished> {
        let take = |it: FinishedFrame| Finished::new(self.last.insert(it.stats), it.picture);
        frames.into_iter().map(take).collect()
    }

    fn status(&self, ui: &mut egui::Ui, stats: &ReservoirStats) {
        ui.separator();
        widgets::rows(ui, "status", |ui| {
            let [grid, output] = [stats.internal_extent, stats.output_extent].map(extent);
            fact(ui, "Extents", format!("{grid} » {output}"));
            fact(ui, "Candidates", format!("{} a cell", stats.budget.candidates));
            fact(ui, "Cut", format!("{} of {} nodes", stats.cut_nodes, stats.tree_nodes));
            fact(ui, "Probed", format!("{} nodes", stats.probed_nodes));
            fact(ui, "History", if stats.temporal_history_valid { "used" } else { "not used" });
        });
        let all_memory = self.renderer.gpu().memory_bytes();
        widgets::costs(ui, &stats.graph_passes, stats.cpu_ms, stats.memory_bytes, all_memory);
    }
}

impl Stage for Reservoir {
    fn render(&mut self, request: Request<'_>) -> Result<Vec<Finished>, Failure> {
        let mut config = self.renderer.config();
        let screen = request.window.as_ref().and_then(|window| window.screen);
        config.output_extent = screen.map_or(config.output_extent, |it| it.shape().extent);
        self.renderer.set_config(config)?;

        let elapsed = f64::from(seconds(request.frame.saturating_sub(self.clock.0)));
        self.clock = (request.frame, self.clock.1 + self.speed * elapsed);
        let mut frame = self.scene.frame(self.clock.1, config.output_extent);
        frame.readback = request.picture;
        if let Some(InWindow { camera, overlay, .. }) = request.window {
            if let Some(steered) = camera.matrices(frame.view, frame.projection, SUBJECT) {
                (frame.view, frame.projection) = steered;
            }
            overlay(&mut frame.ui);
        }
        let frames = self.renderer.render_to(&frame, &self.scene.producers(), screen)?;
        Ok(self.take(frames))
    }

    fn finish(&mut self) -> Result<Vec<Finished>, Failure> {
        self.renderer.finish().map(|frames| self.take(frames)).map_err(Failure::from)
    }

    unsafe fn reload(&mut self, bundles: &[&[u8]]) -> Result<(), Failure> {
        match bundles {
            [] => Ok(()),
            // SAFETY: the caller's promise is passed on.
            [bundle] => Ok(unsafe { self.renderer.reload_shaders(bundle) }?),
            _ => Err(Failure::Call("--mode reservoir takes one bundle")),
        }
    }

    fn panel(&mut self, ui: &mut egui::Ui) -> Result<(), Failure> {
        let mut config = self.renderer.config();
        widgets::rows(ui, "controls", |ui| {
            let mut shown = Shown(config.debug_view);
            let views = [None].into_iter().chain(DebugView::ALL.iter().copied().map(Some));
            widgets::menu(ui, "View", &mut shown, views.map(Shown));
            config.debug_view = shown.0;
            widgets::choice(ui, "Layer", &mut config.debug_layer, DebugLayer::ALL.iter().copied());

            let (budget, [width, height]) = (config.budget(), config.output_extent);
            let pixels = f64::from(width) * f64::from(height);
            let before = f64::from(budget.cells) * f64::from(budget.candidates) / pixels;
            let mut samples = before;
            slider(ui, "Samples/px", true, &mut samples, 0.05..=2.0);
            if samples != before {
                config.budget = Some(Budget::of((samples * pixels).round() as u32));
            }
            slider(ui, "Speed", true, &mut self.speed, 0.0..=MAX_SPEED);
            slider(ui, "Bloom", true, &mut config.bloom, 0.0..=1.0);
        });
        self.last.iter().for_each(|stats| self.status(ui, stats));
        Ok(self.renderer.set_config(config)?)
    }

    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    fn summary(&self) -> String {
        let config = self.renderer.config();
        let ([width, height], [across, down]) = (config.output_extent, config.grid());
        format!("{width}x{height}, reservoir, a grid of {across}x{down}")
    }

    fn device_name(&self) -> &str {
        self.renderer.gpu().name()
    }

    fn close(self: Box<Self>) -> Result<(), Failure> {
        Ok(self.renderer.close()?)
    }
}
