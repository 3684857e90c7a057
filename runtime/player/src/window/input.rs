//! What the mouse and the keys do outside the overlay.

use egui::{Event, Id, Key, PointerButton, Sense, Ui};
use glam::{Vec2, Vec3};

use crate::camera::Motion;

/// In distances of the orbit's centre a second, and with Shift.
const FLY_SPEED: f32 = 0.6;
const FAST_FLY_SPEED: f32 = 2.4;
/// A slow frame moves the camera no farther than one of this many seconds.
const LONGEST_STEP: f32 = 0.1;
const ZOOM_PER_POINT: f32 = 0.003;

/// By their place on the keyboard, whatever its layout.
const FLY_KEYS: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
];

pub const HELP: [(&str, &str); 9] = [
    ("Left drag", "orbit"),
    ("Right drag", "look around"),
    ("Middle drag", "pan; or Shift and left"),
    ("Wheel", "zoom"),
    ("W A S D Q E", "fly; faster with Shift"),
    ("R", "the scene's camera"),
    ("P", "pause"),
    ("F1", "hide the overlay"),
    ("F12", "screenshot"),
];

/// What the user asks of one frame.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    pub motion: Motion,
    pub release_camera: bool,
    pub toggle_pause: bool,
    pub toggle_overlay: bool,
    pub screenshot: bool,
}

#[derive(Default)]
pub struct Input {
    /// For each of [`FLY_KEYS`].
    held: [bool; FLY_KEYS.len()],
}

impl Input {
    /// `ui` lies behind the overlay, so it gets only the drags that start outside.
    pub fn read(&mut self, ui: &Ui, elapsed: f32) -> Wishes {
        let behind = ui.interact(ui.max_rect(), Id::unique("scene"), Sense::DRAG);
        let drag = |button| match behind.dragged_by(button) {
            true => Vec2::from(<[f32; 2]>::from(behind.drag_delta())) / ui.max_rect().height(),
            false => Vec2::ZERO,
        };
        let [left, right, middle] =
            [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle].map(drag);
        let (typing, hovered) = (ui.ctx().egui_wants_keyboard_input(), behind.hovered());
        let mut wishes = Wishes::default();
        ui.input(|input| {
            input.events.iter().for_each(|event| self.note(event, typing, &mut wishes));
            let shift = input.modifiers.shift;
            let held = FLY_KEYS.iter().zip(self.held).filter(|(_, held)| *held);
            let direction = held.map(|((_, direction), _)| direction).sum::<Vec3>();
            let speed = if shift { FAST_FLY_SPEED } else { FLY_SPEED };
            wishes.motion = Motion {
                orbit: if shift { Vec2::ZERO } else { left },
                look: right,
                pan: if shift { left + middle } else { middle },
                fly: direction.normalize_or_zero() * speed * elapsed.min(LONGEST_STEP),
                zoom: if hovered { input.smooth_scroll_delta.y * ZOOM_PER_POINT } else { 0.0 },
            };
        });
        wishes
    }

    fn note(&mut self, event: &Event, typing: bool, wishes: &mut Wishes) {
        match *event {
            Event::WindowFocused(false) => *self = Self::default(),
            Event::Key { key, physical_key, pressed, repeat, .. } => {
                if let Some(at) = FLY_KEYS.iter().position(|it| Some(it.0) == physical_key) {
                    self.held[at] = pressed && !typing;
                    return;
                }
                match key {
                    _ if !pressed || repeat => {}
                    Key::F1 => wishes.toggle_overlay ^= true,
                    Key::F12 => wishes.screenshot = true,
                    Key::R if !typing => wishes.release_camera = true,
                    Key::P if !typing => wishes.toggle_pause ^= true,
                    _ => {}
                }
            }
            _ => {}
        }
    }
}
