//! The command line.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rgraph_renderer::{RendererConfig, TemporalMode, Visibility};

use crate::scenes::BuiltIn;

const DEFAULT_UPSCALE: f64 = 0.67;

/// Renders a scene through rgraph's Off or Temporal graph, with no window.
///
/// Exit status: 0 fine, 1 rendering or writing failed, 2 the call is wrong, 3 no usable Vulkan device.
#[derive(Debug, clap::Parser)]
#[command(name = "rgplay", version)]
pub struct Arguments {
    /// A built-in scene
    #[arg(value_enum, default_value = "orrery")]
    pub scene: BuiltIn,
    /// How frames are accumulated
    #[arg(long, default_value = "off", value_parser = one_of([TemporalMode::Off, TemporalMode::Taa, TemporalMode::Upscale]))]
    pub mode: TemporalMode,
    /// Internal pixels for each output pixel, for upscale: from 0.5 to below 1 [default: 0.67]
    #[arg(long, allow_negative_numbers = true)]
    pub scale: Option<f64>,
    /// Who transforms and culls the objects: the CPU, or the GPU
    #[arg(long, default_value = "frustum", value_parser = one_of([Visibility::Direct, Visibility::Frustum]))]
    pub visibility: Visibility,
    /// The size of the picture
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = rgraph_plan::parse_extent)]
    pub size: [u32; 2],
    /// How many frames to render, at 60 to a second of the scene
    #[arg(long, value_name = "N", default_value = "32")]
    pub frames: NonZeroU32,
    /// Writes the last frame as a PNG
    #[arg(long, value_name = "FILE.png")]
    pub out: Option<PathBuf>,
    /// Writes each frame's stats as one line of JSON
    #[arg(long, value_name = "FILE.jsonl")]
    pub profile: Option<PathBuf>,
    /// Runs under the validation layer, with synchronization validation; any message is a failure
    #[arg(long)]
    pub validate: bool,
}

impl Arguments {
    pub fn config(&self) -> RendererConfig {
        let usual_scale = if self.mode == TemporalMode::Upscale { DEFAULT_UPSCALE } else { 1.0 };
        RendererConfig {
            temporal_mode: self.mode,
            render_scale: self.scale.unwrap_or(usual_scale),
            visibility: self.visibility,
            validate: self.validate,
            ..RendererConfig::new(self.size)
        }
    }
}

/// Parses any of `values`, spelled as it displays.
fn one_of<T, const N: usize>(values: [T; N]) -> impl TypedValueParser<Value = T>
where
    T: Copy + ToString + Send + Sync + 'static,
{
    let names = values.map(|value| &*value.to_string().leak());
    PossibleValuesParser::new(names).try_map(move |name| {
        values.into_iter().find(|value| value.to_string() == name).ok_or("no such value")
    })
}
