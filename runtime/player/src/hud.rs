//! The panel in the picture's corner.

use glam::{IVec2, Vec2};
use rgraph_renderer::{Renderer, TemporalMode, TextSize, Ui};

const MARGIN: i32 = 14;
const PADDING: IVec2 = IVec2::new(12, 8);
const PANEL_COLOR: u32 = 0x101a2cc4;
const TEXT_COLOR: u32 = 0xf6f1e6ff;
const ACCENT_COLOR: u32 = 0xf2b441ff;

/// Shows what is being rendered, if the picture has room for it. It holds no timing, so that
/// equal runs give equal pictures.
pub fn draw(ui: &mut Ui, renderer: &Renderer, frame: u32) {
    let config = renderer.config();
    let effective = renderer.effective_setting();
    let size = |[width, height]: [u32; 2]| format!("{width}×{height}");
    let output = size(config.output_extent);
    let title = match effective.mode() {
        TemporalMode::Off => "Off",
        TemporalMode::Taa => "TAA",
        TemporalMode::Upscale => "Upscale",
    };
    let sizes = if config.dynamic_resolution.enabled {
        format!("dynamic » {output}")
    } else if effective.mode() == TemporalMode::Upscale {
        format!("{} » {output}", size(effective.internal_extent(config.output_extent)))
    } else {
        output
    };
    let details = format!("{sizes} · {} · frame {frame}", config.visibility);

    let (large, small) = (TextSize::Large.cell(), TextSize::Small.cell());
    let panel =
        IVec2::new(small.x * details.chars().count() as i32, large.y + small.y) + 2 * PADDING;
    let room = Vec2::from(config.output_extent.map(|side| side as f32)).as_ivec2();
    if (panel + MARGIN).cmpgt(room / IVec2::new(2, 4)).any() {
        return;
    }
    let corner = IVec2::new(MARGIN, room.y - MARGIN - panel.y);
    ui.fill(corner.as_vec2(), panel.as_vec2(), 8.0, PANEL_COLOR);
    let text = corner + PADDING;
    ui.text(text, TextSize::Large, TEXT_COLOR, "rgraph");
    ui.text(text + IVec2::X * 7 * large.x, TextSize::Large, ACCENT_COLOR, title);
    ui.text(text + IVec2::Y * large.y, TextSize::Small, TEXT_COLOR, &details);
}
