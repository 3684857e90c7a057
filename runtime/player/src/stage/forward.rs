//! A built-in scene or a glTF file on the Off and Temporal graphs.

use rgraph_player::gltf::Model;
use rgraph_player::scenes::{BuiltIn, Scene};
use rgraph_renderer::{DebugView, FinishedFrame, Renderer, RendererConfig, TemporalMode};

use super::forward_panel::{self, Seen};
use super::{Finished, InWindow, Opener, Request, Stage};
use crate::arguments::{Arguments, SceneName};
use crate::failure::Failure;
use crate::hud;
use crate::output::print;
use crate::progress::tell;

/// A scene, as far as it can be prepared with no device.
enum Prepared {
    BuiltIn(BuiltIn),
    Model(Box<Model>),
}

impl Prepared {
    fn new(arguments: &Arguments) -> Result<Self, Failure> {
        match &arguments.scene() {
            SceneName::Tubes => Err(Failure::Call("the scene `tubes` needs --mode reservoir")),
            SceneName::BuiltIn(_)
                if arguments.camera.is_some() || arguments.animation.is_some() =>
            {
                Err(Failure::Call("--camera and --animation are for glTF files"))
            }
            SceneName::BuiltIn(scene) => Ok(Self::BuiltIn(*scene)),
            SceneName::File(path) => {
                let model =
                    Model::read(path, &arguments.camera_choice(), &arguments.animation_choice())?;
                if let count @ 1.. = model.skipped_primitives() {
                    tell(format_args!(
                        "warning: primitives with no triangles, such as points and lines, are not drawn ({count})"
                    ));
                }
                Ok(Self::Model(Box::new(model)))
            }
        }
    }

    fn load(self, renderer: &mut Renderer) -> Result<Box<dyn Scene>, rgraph_renderer::Error> {
        match self {
            Self::BuiltIn(scene) => scene.load(renderer),
            Self::Model(model) => model.load(renderer),
        }
    }
}

pub fn prepare(arguments: &Arguments, mode: TemporalMode) -> Result<Opener, Failure> {
    let asked = arguments.config(mode)?;
    asked.check().map_err(|error| Failure::Config(error.into()))?;
    let scene = Prepared::new(arguments)?;
    let &Arguments { capture, status, .. } = arguments;
    Ok(Box::new(move |window| {
        let (mut renderer, swapchain) = match window {
            Some(window) => Renderer::for_window(asked, window).map(|it| (it.0, Some(it.1)))?,
            None => (Renderer::new(asked)?, None),
        };
        let scene = scene.load(&mut renderer)?;
        let (seen, given_hz) = (Seen::default(), asked.dynamic_resolution.refresh_hz);
        let stage =
            Forward { renderer, scene, asked, given_hz, capture, status, counts: false, seen };
        Ok((Box::new(stage), swapchain))
    }))
}

struct Forward {
    renderer: Renderer,
    scene: Box<dyn Scene>,
    /// The user's settings. A few scenes give the renderer others.
    asked: RendererConfig,
    /// The rate that the user gives in place of the display's.
    given_hz: Option<f64>,
    /// Whether each picture is a capture.
    capture: bool,
    /// Whether to print the status at the end.
    status: bool,
    /// Whether the overlay asks for counts.
    counts: bool,
    seen: Seen,
}

impl Forward {
    fn configure(&mut self, config: RendererConfig) -> Result<(), Failure> {
        if config != self.asked {
            self.scene.configure(&mut self.renderer, config)?;
            self.asked = config;
        }
        Ok(())
    }

    fn take(&mut self, frames: Vec<FinishedFrame>) -> Vec<Finished> {
        let take = |frame: FinishedFrame| Finished::new(self.seen.add(frame.stats), frame.picture);
        frames.into_iter().map(take).collect()
    }
}

impl Stage for Forward {
    fn render(&mut self, request: Request<'_>) -> Result<Vec<Finished>, Failure> {
        let screen = request.window.as_ref().and_then(|window| window.screen);
        if let Some((window, screen)) = request.window.as_ref().zip(screen) {
            let mut config = RendererConfig { output_extent: screen.shape().extent, ..self.asked };
            config.dynamic_resolution.refresh_hz = self.given_hz.or(window.refresh_hz);
            self.configure(config)?;
        }
        let mut snapshot = self.scene.frame(&mut self.renderer, request.frame)?;
        snapshot.readback = request.picture;
        snapshot.capture |= request.picture && self.capture;
        snapshot.read_counts = request.counts || self.counts;
        if let Some(InWindow { camera, overlay, .. }) = request.window {
            let view = snapshot.projection.inverse() * snapshot.view_projection;
            let subject = snapshot.sun.shadow_center;
            if let Some((view, projection)) = camera.matrices(view, snapshot.projection, subject) {
                (snapshot.view_projection, snapshot.projection) = (projection * view, projection);
            }
            overlay(&mut snapshot.ui);
        } else {
            hud::draw(&mut snapshot.ui, &self.renderer, request.frame + 1);
        }
        let frames = self.renderer.render_to(&snapshot, screen)?;
        Ok(self.take(frames))
    }

    fn finish(&mut self) -> Result<Vec<Finished>, Failure> {
        let frames = self.renderer.finish()?;
        Ok(self.take(frames))
    }

    unsafe fn reload(&mut self, bundles: &[&[u8]]) -> Result<(), Failure> {
        // SAFETY: the caller's promise is passed on.
        Ok(unsafe { self.renderer.reload_shaders(bundles) }?)
    }

    fn graph(&self) -> Option<&'static str> {
        Some(if forward_panel::resolves(&self.renderer.config()) { "Temporal" } else { "Off" })
    }

    fn panel(&mut self, ui: &mut egui::Ui) -> Result<(), Failure> {
        let mut config = self.renderer.config();
        forward_panel::controls(ui, &mut config, &mut self.counts);
        forward_panel::status(ui, &self.seen, self.counts, self.renderer.memory_bytes());
        if config == self.renderer.config() {
            return Ok(());
        }
        // What a scene has made of these two is not the user's choice.
        let RendererConfig { output_extent, allowed_capabilities, .. } = self.asked;
        self.configure(RendererConfig { output_extent, allowed_capabilities, ..config })
    }

    fn warnings(&self) -> Vec<String> {
        let config = self.renderer.config();
        let is_idle = config.debug_view != DebugView::None && !forward_panel::resolves(&config);
        let idle = is_idle.then(|| "--mode off has no debug view: use taa or upscale".to_owned());
        self.seen.last.iter().flat_map(forward_panel::fallbacks).chain(idle).collect()
    }

    fn summary(&self) -> String {
        let config = self.renderer.config();
        let [width, height] = config.output_extent;
        let visibility =
            self.seen.last.as_ref().map_or(config.visibility, |stats| stats.visibility);
        format!("{width}x{height}, {}, {visibility}", self.renderer.effective_setting().mode())
    }

    fn device_name(&self) -> &str {
        self.renderer.device_name()
    }

    fn close(self: Box<Self>) -> Result<(), Failure> {
        if let Some(stats) = self.seen.last.filter(|_| self.status) {
            print(&format!("{}\n", stats.presentation))?;
        }
        Ok(self.renderer.close()?)
    }
}
