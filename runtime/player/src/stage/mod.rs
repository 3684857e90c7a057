//! A scene on its renderer: all that a run, with or without a window, knows of either.

mod forward;
mod forward_panel;
mod reservoir;
pub mod reservoir_settings;

use std::sync::Arc;

use rgraph_host::{Screen, Swapchain, Window};
use rgraph_renderer::{Picture, Ui};
use serde::Serialize;

use crate::arguments::{Arguments, Mode};
use crate::camera::Camera;
use crate::failure::Failure;

/// Opens the device, for a window if there is one, and loads the scene.
pub type Opener = Box<dyn FnOnce(Option<Arc<dyn Window>>) -> Result<Opened, Failure>>;

/// The swapchain is there if a window was given.
pub type Opened = (Box<dyn Stage>, Option<Swapchain>);

/// What a run leaves: its stage, with no frame in flight, and the number of its frames.
pub type Played = (Box<dyn Stage>, u32);

/// Checks the arguments and reads the scene, as far as that needs no device.
pub fn prepare(arguments: &Arguments) -> Result<Opener, Failure> {
    match arguments.mode {
        Mode::Temporal(mode) => forward::prepare(arguments, mode),
        Mode::Reservoir => reservoir::prepare(arguments),
    }
}

/// What is asked of one frame.
pub struct Request<'a> {
    /// The scene's frame, from 0. In a window it may come several times, but none is skipped.
    pub frame: u32,
    /// Whether to copy the picture back.
    pub picture: bool,
    /// Whether the stats are to have the counts that must be copied back.
    pub counts: bool,
    pub window: Option<InWindow<'a>>,
}

/// What a frame has only in a window.
pub struct InWindow<'a> {
    /// The picture takes its size, and is presented to it. Without one it keeps its size.
    pub screen: Option<&'a Screen>,
    /// The display's rate, if it is known.
    pub refresh_hz: Option<f64>,
    /// Turns the scene's view into the user's.
    pub camera: &'a mut Camera,
    /// Adds the overlay to the frame's UI.
    pub overlay: &'a dyn Fn(&mut Ui),
}

/// A frame that the GPU has finished.
pub struct Finished {
    /// Its line of the profile.
    pub stats: String,
    pub picture: Option<Picture>,
}

impl Finished {
    pub fn new(stats: &impl Serialize, picture: Option<Picture>) -> Self {
        Self { stats: serde_json::to_string(stats).expect("stats are plain data"), picture }
    }
}

pub trait Stage {
    /// Submits a frame, and returns earlier ones that have finished.
    fn render(&mut self, request: Request<'_>) -> Result<Vec<Finished>, Failure>;

    /// Waits for the frames in flight, and returns them.
    fn finish(&mut self) -> Result<Vec<Finished>, Failure>;

    /// Takes all of the bundles; or fails, and pixels, mode and history stay as they were.
    ///
    /// # Safety
    /// A whole bundle is trusted as a library would be.
    unsafe fn reload(&mut self, bundles: &[&[u8]]) -> Result<(), Failure>;

    /// The name of the graph that the settings pick, if it has several.
    fn graph(&self) -> Option<&'static str> {
        None
    }

    /// Lays out its part of the overlay, from the renderer's own settings, and applies what the
    /// user changes. A change that fails has no effect.
    fn panel(&mut self, ui: &mut egui::Ui) -> Result<(), Failure>;

    /// How the last frame fell short of what was asked for.
    fn warnings(&self) -> Vec<String>;

    /// The size and mode, as in `1280x720, taa, frustum`.
    fn summary(&self) -> String;

    fn device_name(&self) -> &str;

    /// Frees everything, and reports what the validation layer says of that.
    fn close(self: Box<Self>) -> Result<(), Failure>;
}
