//! Sequences about the frame around the scene: its settings, its rectangle and its UI.

use glam::{IVec2, Vec2, vec2};
use rgraph_renderer::{PixelRect, Snapshot, TemporalMode, TextSize};

use super::{Take, yard};

/// The frames from one change to the next, in `changes` and `fallback`.
pub const STEP_FRAMES: u32 = 4;
/// The size of the picture of `offset`.
pub const OFFSET_SIZE: [u32; 2] = [319, 241];
/// Where the scene is in it.
pub const OFFSET_RECT: PixelRect = PixelRect { x: 37, y: 21, width: 251, height: 187 };
/// The opaque panel of `ui` and `offset`.
pub const UI_PANEL: PixelRect = PixelRect { x: 3, y: 5, width: 104, height: 44 };

/// In radians a frame.
const DRIFT_SPEED: f32 = 0.004;

fn drifting(take: &Take, field_of_view: f32, aspect: f32) -> Snapshot {
    yard::seen(take, yard::around(DRIFT_SPEED * take.frame as f32), field_of_view, aspect)
}

/// Each change stays when the next comes. After the last, all are undone at once.
pub fn changes(take: &mut Take) -> Snapshot {
    let step = take.frame / STEP_FRAMES % 9;
    let field_of_view = yard::FIELD_OF_VIEW * if step >= 1 { 0.8 } else { 1.0 };
    let mut snapshot = drifting(take, field_of_view, take.aspect());
    let config = &mut take.config;
    let [width, height] = config.output_extent;
    snapshot.view_id = u64::from(step >= 2);
    if step >= 3 {
        let [x, y] = [width / 16, height / 16];
        snapshot.scene_rect =
            Some(PixelRect { x, y, width: width - 2 * x, height: height - 2 * y });
    }
    if step >= 4 {
        config.output_extent = [width - width / 16, height - height / 16];
    }
    match step {
        5 => (config.temporal_mode, config.render_scale) = (TemporalMode::Off, 1.0),
        6 => (config.temporal_mode, config.render_scale) = (TemporalMode::Taa, 1.0),
        7 => (config.temporal_mode, config.render_scale) = (TemporalMode::Upscale, 0.75),
        8 => (config.temporal_mode, config.render_scale) = (TemporalMode::Upscale, 0.5),
        _ => (),
    }
    snapshot
}

/// It lacks each capability for one step, and then has them all for one.
pub fn fallback(take: &mut Take) -> Snapshot {
    let allowed = &mut take.config.allowed_capabilities;
    match take.frame / STEP_FRAMES % 5 {
        0 => allowed.compute = false,
        1 => allowed.formats = false,
        2 => allowed.extent = false,
        3 => allowed.resources = false,
        _ => (),
    }
    drifting(take, yard::FIELD_OF_VIEW, take.aspect())
}

fn with_panel(take: &Take, mut snapshot: Snapshot) -> Snapshot {
    let corner = IVec2::new(UI_PANEL.x as i32, UI_PANEL.y as i32);
    let ui = &mut snapshot.ui;
    ui.fill(corner.as_vec2(), UI_PANEL.size(), 0.0, 0x203040ff);
    let slider = corner.as_vec2() + vec2(2.0 + 0.7 * take.back_and_forth(90), 2.0);
    ui.fill(slider, Vec2::new(36.0, 22.0), 6.0, 0xff800080);
    ui.text(corner + 2, TextSize::Large, 0xffffffff, &format!("No {}", take.frame % 10_000));
    ui.text(corner + IVec2::new(2, 26), TextSize::Small, 0xffff00c0, "Crisp: ½ é ß");
    snapshot
}

pub fn ui(take: &mut Take) -> Snapshot {
    let snapshot = yard::orbit(take);
    with_panel(take, snapshot)
}

pub fn offset(take: &mut Take) -> Snapshot {
    take.config.output_extent = OFFSET_SIZE;
    let size = OFFSET_RECT.size();
    let snapshot = drifting(take, yard::FIELD_OF_VIEW, size.x / size.y);
    with_panel(take, Snapshot { scene_rect: Some(OFFSET_RECT), ..snapshot })
}
