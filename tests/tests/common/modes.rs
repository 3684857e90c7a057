//! The modes, paths and settings in which tests run the renderer.

use rgraph_renderer::{RendererConfig, TemporalMode, Visibility};

pub const SIZE: [u32; 2] = [160, 120];
pub const PATHS: [Visibility; 3] = [Visibility::Direct, Visibility::Frustum, Visibility::Occlusion];

pub type Mode = (TemporalMode, f64);
pub const OFF: Mode = (TemporalMode::Off, 1.0);
pub const TAA: Mode = (TemporalMode::Taa, 1.0);
pub const UPSCALE: Mode = (TemporalMode::Upscale, 0.67);

pub fn config((temporal_mode, render_scale): Mode, visibility: Visibility) -> RendererConfig {
    RendererConfig {
        temporal_mode,
        render_scale,
        visibility,
        shadow_size: 256,
        validate: true,
        ..RendererConfig::new(SIZE)
    }
}
