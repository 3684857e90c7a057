//! One window's frames, reloads and screenshots.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Instant;

use rgraph_host::Swapchain;
use rgraph_renderer::Ui;
use signal_hook::consts::{SIGINT, SIGTERM};
use winit::event::WindowEvent;
use winit::window::Window;

use super::clock::Clock;
use super::overlay::Overlay;
use crate::arguments::Arguments;
use crate::bundles::Bundles;
use crate::camera::Camera;
use crate::failure::Failure;
use crate::output::{Outputs, save_screenshot};
use crate::stage::{Finished, InWindow, Opener, Played, Request, Stage};

/// What came of an event.
pub enum Turn {
    Noted,
    Shown,
    /// The window can show nothing now.
    Hidden,
    Done,
}

pub struct Session<'a> {
    arguments: &'a Arguments,
    swapchain: Swapchain,
    stage: Box<dyn Stage>,
    window: Arc<Window>,
    overlay: Overlay,
    camera: Camera,
    clock: Clock,
    /// The bundles that have rendered a frame.
    bundles: Bundles,
    /// What to go back to if those refuse a later frame: the run's first, and the last before them.
    earlier: Vec<Bundles>,
    changes: Receiver<Result<Bundles, Failure>>,
    interrupted: Arc<AtomicBool>,
    occluded: bool,
    refresh_hz: Option<f64>,
    frames: u32,
    last_frame: Instant,
}

impl<'a> Session<'a> {
    pub fn new(
        arguments: &'a Arguments,
        window: Arc<Window>,
        open: Opener,
        bundles: Bundles,
    ) -> Result<Self, Failure> {
        let (mut stage, swapchain) = open(Some(window.clone()))?;
        let mut swapchain = swapchain.expect("a stage that is given a window has a swapchain");
        if let Some(format) = arguments.surface {
            swapchain.set_format(format).map_err(|error| Failure::Config(error.into()))?;
        }
        bundles.give_to(&mut *stage)?;
        let mut overlay = Overlay::new(window.clone());
        if let Some(cause) = bundles.unused_by(&*stage) {
            overlay.say(format!("warning: {cause}"));
        }
        Ok(Self {
            arguments,
            swapchain,
            stage,
            overlay,
            refresh_hz: refresh_hz(&window),
            window,
            camera: Camera::default(),
            clock: Clock::default(),
            changes: bundles.watch(&arguments.bundle),
            bundles,
            earlier: Vec::new(),
            interrupted: catch_interrupts(),
            occluded: false,
            frames: 0,
            last_frame: Instant::now(),
        })
    }

    pub fn window(&self) -> &Window {
        &self.window
    }

    pub fn handle(&mut self, event: &WindowEvent, outputs: &mut Outputs) -> Result<Turn, Failure> {
        self.overlay.note(event);
        match *event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(Turn::Done),
            WindowEvent::RedrawRequested => return self.frame(outputs),
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.refresh_hz = refresh_hz(&self.window)
            }
            _ => {}
        }
        Ok(Turn::Noted)
    }

    pub fn end(mut self, outputs: &mut Outputs) -> Result<Played, Failure> {
        let finished = self.stage.finish()?;
        self.take(finished, outputs)?;
        if self.arguments.out.is_some() {
            // One last frame, which the window may no longer be able to show.
            let window = InWindow {
                screen: None,
                refresh_hz: None,
                camera: &mut self.camera,
                overlay: &|_| {},
            };
            let (frame, window) = (self.clock.frame, Some(window));
            outputs.add(self.stage.render(Request {
                frame,
                picture: true,
                counts: true,
                window,
            })?)?;
            outputs.add(self.stage.finish()?)?;
            self.frames += 1;
        }
        Ok((self.stage, self.frames))
    }

    fn frame(&mut self, outputs: &mut Outputs) -> Result<Turn, Failure> {
        let with_last = self.frames + u32::from(self.arguments.out.is_some());
        let is_over = self.arguments.frames.is_some_and(|frames| with_last >= frames);
        if is_over || self.interrupted.load(Ordering::Relaxed) {
            return Ok(Turn::Done);
        }
        let hidden = self.occluded || self.window.is_minimized() == Some(true);
        let size = if hidden { [0; 2] } else { self.window.inner_size().into() };
        let elapsed =
            std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        let Some(screen) = self.swapchain.acquire(size)? else {
            let finished = self.stage.finish()?;
            return self.take(finished, outputs).map(|()| Turn::Hidden);
        };

        let mut fresh = None;
        if let Some(change) = self.changes.try_iter().last() {
            match change.and_then(|bundles| bundles.give_to(&mut *self.stage).map(|()| bundles)) {
                Ok(bundles) => fresh = Some(bundles),
                Err(failure) => self.overlay.report_reload(Err(failure)),
            }
        }
        let wishes = self.overlay.run(&mut *self.stage, elapsed)?;
        self.clock.paused ^= wishes.toggle_pause;
        self.camera.steer(wishes.motion);
        if wishes.release_camera {
            self.camera.release();
        }

        let overlay = |ui: &mut Ui| {
            if !wishes.screenshot {
                self.overlay.painting.add_to(ui);
            }
        };
        let rendered = self.stage.render(Request {
            frame: self.clock.frame,
            picture: wishes.screenshot,
            counts: self.arguments.profile.is_some(),
            window: Some(InWindow {
                screen: Some(screen),
                refresh_hz: self.refresh_hz,
                camera: &mut self.camera,
                overlay: &overlay,
            }),
        });
        let finished = match (rendered, fresh) {
            (Err(failure), fresh) if failure.may_be_the_bundles() => {
                return self.go_back(failure, fresh.is_some()).map(|()| Turn::Shown);
            }
            (Ok(finished), Some(fresh)) => {
                self.earlier.truncate(1);
                self.earlier.push(std::mem::replace(&mut self.bundles, fresh));
                self.overlay.report_reload(Ok(()));
                if let Some(cause) = self.bundles.unused_by(&*self.stage) {
                    self.overlay.say(format!("warning: {cause}"));
                }
                finished
            }
            (rendered, _) => rendered?,
        };
        self.window.pre_present_notify();
        self.swapchain.present()?;
        self.frames += 1;
        self.clock.advance(elapsed);
        self.take(finished, outputs).map(|()| Turn::Shown)
    }

    /// Leaves bundles that fit the renderer, but not this frame. With none to go back to, the run ends.
    fn go_back(&mut self, failure: Failure, are_fresh: bool) -> Result<(), Failure> {
        let is_undone = are_fresh && failure.has_undone_reload();
        if is_undone || are_fresh && self.bundles.give_to(&mut *self.stage).is_ok() {
            self.overlay.report_reload(Err(failure));
            return Ok(());
        }
        while let Some(earlier) = self.earlier.pop() {
            if earlier.give_to(&mut *self.stage).is_ok() {
                self.bundles = earlier;
                self.overlay.report_reload(Err(Failure::GaveWay(failure.into())));
                return Ok(());
            }
        }
        Err(failure)
    }

    /// Saves the screenshots among the frames. One that fails costs only itself.
    fn take(&mut self, mut frames: Vec<Finished>, outputs: &mut Outputs) -> Result<(), Failure> {
        for picture in frames.iter_mut().filter_map(|frame| frame.picture.take()) {
            self.overlay.say(match save_screenshot(&picture) {
                Ok(path) => format!("saved {}", path.display()),
                Err(error) => format!("no screenshot: {error}"),
            });
        }
        Ok(outputs.add(frames)?)
    }
}

/// The first Ctrl+C sets the flag, so that the run can end with its files. A second one kills.
fn catch_interrupts() -> Arc<AtomicBool> {
    let flag = Arc::<AtomicBool>::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, flag.clone())
            .and_then(|_| signal_hook::flag::register(signal, flag.clone()))
            .expect("these signals can be caught");
    }
    flag
}

fn refresh_hz(window: &Window) -> Option<f64> {
    let millihertz = window.current_monitor()?.refresh_rate_millihertz().filter(|&it| it > 0)?;
    Some(f64::from(millihertz) / 1e3)
}
