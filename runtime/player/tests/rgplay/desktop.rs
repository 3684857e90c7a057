//! An X server of the test's own, with `rgplay --window` on it and no window manager.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use rgraph_renderer::Picture;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConfigureWindowAux, ConnectionExt, EventMask, ImageFormat,
    InputFocus, MapState, PropMode,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::tools::{read_png, rgplay};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A process that ends with the test, and its messages.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
    said: Vec<String>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let started = command.stderr(Stdio::piped()).spawn();
        let mut child = started.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let (stderr, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), channel());
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, lines, said: Vec::new() }
    }

    /// The rest of the next line that starts so, if one comes in time.
    pub fn hears(&mut self, start: &str, patience: Duration) -> Option<String> {
        loop {
            let line = self.said.push_mut(self.lines.recv_timeout(patience).ok()?);
            if let Some(rest) = line.strip_prefix(start) {
                return Some(rest.to_owned());
            }
        }
    }

    pub fn expect(&mut self, start: &str) -> String {
        let line = self.hears(start, PATIENCE);
        line.unwrap_or_else(|| panic!("no `{start}` after:\n{}", self.said.join("\n")))
    }

    /// Waits until `look` finds something, for as long as the process lives.
    fn until<T>(&mut self, what: &str, mut look: impl FnMut() -> Option<T>) -> T {
        let started = Instant::now();
        while started.elapsed() < PATIENCE && self.child.try_wait().unwrap().is_none() {
            if let Some(found) = look() {
                return found;
            }
            std::thread::sleep(Duration::from_millis(40));
        }
        self.hears("\n", Duration::from_secs(1));
        panic!("never saw {what}, after:\n{}", self.said.join("\n"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub struct Desktop {
    pub player: Running,
    x: RustConnection,
    window: u32,
    display: String,
    folder: PathBuf,
    _server: Running,
}

impl Desktop {
    /// Plays under validation, in a window at the screen's corner that has the keyboard.
    pub fn open(folder: &Path, arguments: &str) -> Self {
        let options = "-displayfd 1 -screen 0 800x600x24 -nolisten tcp -terminate -r";
        let mut server =
            Running::start(Command::new("Xvfb").args(options.split(' ')).stdout(Stdio::piped()));
        let mut number = String::new();
        BufReader::new(server.child.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb: {}", server.expect("(EE) "));
        let display = format!(":{}", number.trim());
        let (x, _) = RustConnection::connect(Some(&display)).unwrap();

        let mut command = rgplay(folder, &format!("--window --validate {arguments}"));
        command.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1");
        let mut player =
            Running::start(command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"));
        let window = player.until("a window", || {
            let windows = x.query_tree(x.setup().roots[0].root).unwrap().reply().unwrap().children;
            windows.into_iter().find(|&window| {
                let attributes = x.get_window_attributes(window).unwrap().reply();
                attributes.is_ok_and(|it| it.map_state == MapState::VIEWABLE)
            })
        });
        x.set_input_focus(InputFocus::PARENT, window, x11rb::CURRENT_TIME)
            .unwrap()
            .check()
            .unwrap();
        Self { player, x, window, display, folder: folder.to_owned(), _server: server }
    }

    /// Moves the mouse and presses keys, in xdotool's words.
    pub fn input(&self, script: &str) {
        let mut command = Command::new("xdotool");
        let status = command.env("DISPLAY", &self.display).args(script.split(' ')).status();
        assert!(status.expect("xdotool is installed").success(), "{script}");
    }

    pub fn resize(&self, [width, height]: [u32; 2]) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.x.configure_window(self.window, &size).unwrap().check().unwrap();
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    /// Does what a window manager does.
    pub fn set_minimised(&self, minimised: bool) {
        let hidden = minimised.then(|| self.atom("_NET_WM_STATE_HIDDEN"));
        let (window, state) = (self.window, self.atom("_NET_WM_STATE"));
        let change = self.x.change_property32(
            PropMode::REPLACE,
            window,
            state,
            AtomEnum::ATOM,
            hidden.as_slice(),
        );
        change.unwrap().check().unwrap();
    }

    /// Waits until the X server has such pixels in the window. They are kept as `NAME.png` in
    /// `target/tmp/window`, also if they never come.
    pub fn shows(&mut self, name: &str, fits: impl Fn(&Picture) -> bool) -> Picture {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("window");
        fs::create_dir_all(&kept).unwrap();
        self.player.until(name, || {
            let size = self.x.get_geometry(self.window).unwrap().reply().ok()?;
            let image = self.x.get_image(
                ImageFormat::Z_PIXMAP,
                self.window,
                0,
                0,
                size.width,
                size.height,
                !0,
            );
            let bytes = image.unwrap().reply().ok()?.data;
            let rgba =
                bytes.as_chunks().0.iter().flat_map(|&[b, g, r, _]| [r, g, b, 255]).collect();
            let picture = Picture { extent: [size.width.into(), size.height.into()], rgba };
            let file = fs::File::create(kept.join(format!("{name}.png"))).unwrap();
            let mut encoder = png::Encoder::new(file, picture.extent[0], picture.extent[1]);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_compression(png::Compression::NoCompression);
            encoder.write_header().unwrap().write_image_data(&picture.rgba).unwrap();
            Some(picture).filter(&fits)
        })
    }

    /// What the screenshot key saves.
    pub fn screenshot(&mut self) -> Picture {
        self.input("key F12");
        self.saved()
    }

    pub fn saved(&mut self) -> Picture {
        read_png(&self.folder.join(self.player.expect("saved ")))
    }

    /// Closes the window, after which the player must end well. It gives all that it said.
    pub fn close(self) -> Vec<String> {
        let data = [self.atom("WM_DELETE_WINDOW"), 0, 0, 0, 0];
        let event = ClientMessageEvent::new(32, self.window, self.atom("WM_PROTOCOLS"), data);
        self.x.send_event(false, self.window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
        self.end()
    }

    /// The same with a signal, such as `INT` for Ctrl+C.
    pub fn interrupt(self, signal: &str) -> Vec<String> {
        let script = format!("kill -{signal} {}", self.player.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        self.end()
    }

    fn end(mut self) -> Vec<String> {
        self.player.expect("rendered ");
        assert!(self.player.child.wait().unwrap().success());
        std::mem::take(&mut self.player.said)
    }
}
