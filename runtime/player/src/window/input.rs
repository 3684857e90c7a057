//! What the mouse and the keys do outside the overlay.

use egui::{Event, Key, Order, PointerButton, Pos2, Ui};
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
    drag: Option<Drag>,
}

/// One that started outside the overlay.
struct Drag {
    button: PointerButton,
    shifted: bool,
    at: Pos2,
}

impl Input {
    /// It follows each event, so that a drag does the same however few frames it spans.
    pub fn read(&mut self, ui: &Ui, elapsed: f32) -> Wishes {
        let mut wishes = Wishes::default();
        let input = ui.input(Clone::clone);
        input.events.iter().for_each(|event| self.note(ui, event, &mut wishes));
        let held = FLY_KEYS.iter().zip(self.held).filter(|(_, held)| *held);
        let direction = held.map(|((_, direction), _)| direction).sum::<Vec3>();
        let speed = if input.modifiers.shift { FAST_FLY_SPEED } else { FLY_SPEED };
        wishes.motion.fly = direction.normalize_or_zero() * speed * elapsed.min(LONGEST_STEP);
        if input.pointer.hover_pos().is_some_and(|at| is_scene(ui, at)) {
            wishes.motion.zoom = input.smooth_scroll_delta.y * ZOOM_PER_POINT;
        }
        wishes
    }

    fn note(&mut self, ui: &Ui, event: &Event, wishes: &mut Wishes) {
        match *event {
            Event::WindowFocused(false) => *self = Self::default(),
            Event::PointerButton { pos: at, button, pressed, modifiers, .. } => {
                let drag = Drag { button, shifted: modifiers.shift, at };
                self.drag = (pressed && is_scene(ui, at)).then_some(drag);
            }
            Event::PointerMoved(to) => {
                let Some(drag) = &mut self.drag else { return };
                let step =
                    (to - std::mem::replace(&mut drag.at, to)) / ui.max_rect().height().max(1.0);
                *match drag.button {
                    PointerButton::Primary if !drag.shifted => &mut wishes.motion.orbit,
                    PointerButton::Secondary => &mut wishes.motion.look,
                    _ => &mut wishes.motion.pan,
                } += Vec2::new(step.x, step.y);
            }
            Event::Key { key, physical_key, pressed, repeat, .. } => {
                let typing = ui.ctx().text_edit_focused();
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

fn is_scene(ui: &Ui, at: Pos2) -> bool {
    ui.ctx().layer_id_at(at).is_none_or(|layer| layer.order == Order::Background)
}
