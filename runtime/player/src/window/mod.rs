//! `--window`: the event loop.

mod clock;
mod input;
mod overlay;
mod painting;
mod session;

use std::sync::Arc;
use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use self::session::{Session, Turn};
use crate::arguments::Arguments;
use crate::bundles::Bundles;
use crate::failure::Failure;
use crate::output::Outputs;
use crate::stage::{Opener, Played};

/// How often a window that can show nothing tries again.
const HIDDEN_INTERVAL: Duration = Duration::from_millis(100);

pub fn play(
    arguments: &Arguments,
    open: Opener,
    bundles: Bundles,
    outputs: &mut Outputs,
) -> Result<Played, Failure> {
    // Without this library, winit panics.
    #[cfg(all(target_os = "linux", not(feature = "wayland")))]
    if xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
        let cause = "libxkbcommon-x11 is missing (Debian and Ubuntu: `libxkbcommon-x11-0`)";
        return Err(Failure::Window(cause.into()));
    }
    let events = EventLoop::new().map_err(no_window)?;
    let mut player =
        Player { arguments, outputs, waiting: Some((open, bundles)), session: None, ended: None };
    events.run_app(&mut player).map_err(no_window)?;
    player.ended.unwrap_or_else(|| Err(Failure::Window("the event loop ended at once".into())))
}

/// winit puts the place in its own source before the cause.
fn no_window(error: impl ToString) -> Failure {
    let text = error.to_string();
    let cause = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    Failure::Window(cause.map_or(&*text, |(_, cause)| cause).to_owned())
}

struct Player<'a> {
    arguments: &'a Arguments,
    outputs: &'a mut Outputs,
    /// Until there is a window.
    waiting: Option<(Opener, Bundles)>,
    session: Option<Session<'a>>,
    ended: Option<Result<Played, Failure>>,
}

impl Player<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<(), Failure> {
        let Some((open, bundles)) = self.waiting.take() else { return Ok(()) };
        let size = PhysicalSize::<u32>::from(self.arguments.size);
        let attributes = Window::default_attributes().with_title("rgplay").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        window.request_redraw();
        self.session = Some(Session::new(self.arguments, window, open, bundles)?);
        Ok(())
    }

    /// The window goes while the display is still connected.
    fn end(&mut self, events: &ActiveEventLoop, failure: Option<Failure>) {
        let session = self.session.take();
        let ended = failure.map(Err).or_else(|| session.map(|it| it.end(self.outputs)));
        self.ended = self.ended.take().or(ended);
        events.exit();
    }
}

impl ApplicationHandler for Player<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Err(failure) = self.open(events) {
            self.end(events, Some(failure));
        }
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if let (Some(session), StartCause::ResumeTimeReached { .. }) = (&self.session, cause) {
            events.set_control_flow(ControlFlow::wait_duration(HIDDEN_INTERVAL));
            session.window().request_redraw();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(session) = &mut self.session else { return };
        match session.handle(&event, self.outputs) {
            Ok(Turn::Noted) => {}
            Ok(Turn::Shown) => {
                events.set_control_flow(ControlFlow::Wait);
                session.window().request_redraw();
            }
            Ok(Turn::Hidden) => {
                events.set_control_flow(ControlFlow::wait_duration(HIDDEN_INTERVAL))
            }
            Ok(Turn::Done) => self.end(events, None),
            Err(failure) => self.end(events, Some(failure)),
        }
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.end(events, None);
    }
}
