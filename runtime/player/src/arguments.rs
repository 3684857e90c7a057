//! The command line.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use rgraph_plan::Format;
use rgraph_player::gltf::{AnimationChoice, CameraChoice};
use rgraph_player::scenes::BuiltIn;
use rgraph_renderer::{RendererConfig, TemporalMode, Visibility};

use crate::failure::Failure;
use crate::settings::Setting;
use crate::stage::reservoir_settings::ReservoirSetting;

pub const DEFAULT_UPSCALE: f64 = 0.67;
const TUBES: &str = "tubes";

/// Renders a scene through rgraph's Off, Temporal or Reservoir graph, to files or in a window.
///
/// Exit status: 0 fine, 1 an input is bad, or rendering or writing failed, 2 the call is wrong, 3 no usable Vulkan device, with --validate no validation layer, or with --window no display.
#[derive(Debug, clap::Parser)]
#[command(name = "rgplay", version, after_help = lists())]
pub struct Arguments {
    /// A built-in scene, or a .gltf or .glb file [default: orrery, or with --mode reservoir tubes]
    #[arg(value_parser = PathBufValueParser::new().try_map(SceneName::new))]
    scene: Option<SceneName>,
    /// How frames are accumulated
    #[arg(long, default_value = "off", value_parser = one_of(Mode::ALL))]
    pub mode: Mode,
    /// Internal pixels for each output pixel, for upscale: from 0.5 to below 1 [default: 0.67]
    #[arg(long, allow_negative_numbers = true)]
    pub scale: Option<f64>,
    /// Who transforms and culls the objects: the CPU, or the GPU against the frustum or also depth
    #[arg(long, default_value = "frustum", value_parser = one_of([Visibility::Direct, Visibility::Frustum, Visibility::Occlusion]))]
    pub visibility: Visibility,
    /// The size of the picture
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = rgraph_plan::parse_extent)]
    pub size: [u32; 2],
    /// How many frames to render, at 60 to a second of the scene [default: 32, or until the window is closed]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Plays in a window, with controls, a camera to steer, and bundles that reload when they change
    #[arg(long)]
    pub window: bool,
    /// The format of the window's images, such as B8G8R8A8_SRGB [default: 8-bit UNORM, if the window has it]
    #[arg(long, value_name = "FORMAT", requires = "window")]
    pub surface: Option<Format>,
    /// Writes the last frame as a PNG
    #[arg(long, value_name = "FILE.png")]
    pub out: Option<PathBuf>,
    /// Writes each frame's stats as one line of JSON
    #[arg(long, value_name = "FILE.jsonl")]
    pub profile: Option<PathBuf>,
    /// Makes --out and screenshots captures: with no jitter, history or debug view, smoothed spatially
    #[arg(long)]
    pub capture: bool,
    /// Prints the last frame's status: sizes, dynamic resolution, capture and motion
    #[arg(long)]
    pub status: bool,
    /// Runs under the validation layer, with synchronization validation; any message is a failure
    #[arg(long)]
    pub validate: bool,
    /// Plays no scene, but holds this device's velocity and resolve against the CPU's, twice
    #[arg(long, conflicts_with_all = ["scene", "mode", "scale", "visibility", "size", "frames", "window", "out", "profile", "bundle", "set", "capture", "status", "camera", "animation"])]
    pub self_test: bool,
    /// Replaces an embedded graph with a bundle from `rgc build`; give it twice for both Off and Temporal, or once for Reservoir
    #[arg(long, value_name = "FILE.rgplan")]
    pub bundle: Vec<PathBuf>,
    /// Changes one of the settings below; it may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<AnySetting>,
    /// For a glTF file: `orbit`, `still`, or one of its cameras by name or number [default: its first, or orbit]
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// For a glTF file: `none`, or one of its animations by name or number [default: all that fit with the first]
    #[arg(long, value_name = "NAME")]
    pub animation: Option<String>,
}

/// Which graph runs, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Temporal(TemporalMode),
    Reservoir,
}

impl Mode {
    const ALL: [Self; 4] = [
        Self::Temporal(TemporalMode::Off),
        Self::Temporal(TemporalMode::Taa),
        Self::Temporal(TemporalMode::Upscale),
        Self::Reservoir,
    ];
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Temporal(mode) => mode.fmt(f),
            Self::Reservoir => f.write_str("reservoir"),
        }
    }
}

/// A `--set` of either renderer.
#[derive(Clone, Debug)]
pub enum AnySetting {
    Temporal(Setting),
    Reservoir(ReservoirSetting),
}

impl FromStr for AnySetting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match ReservoirSetting::parse(text) {
            Some(setting) => setting.map(Self::Reservoir),
            None => text.parse().map(Self::Temporal),
        }
    }
}

/// What to play.
#[derive(Clone, Debug)]
pub enum SceneName {
    BuiltIn(BuiltIn),
    Tubes,
    File(PathBuf),
}

impl SceneName {
    /// A bare word that names no file is taken for a misspelt scene.
    fn new(path: PathBuf) -> Result<Self, String> {
        if let Some(scene) = path.to_str().and_then(|name| BuiltIn::from_str(name, false).ok()) {
            Ok(Self::BuiltIn(scene))
        } else if path.as_os_str() == TUBES {
            Ok(Self::Tubes)
        } else if path.extension().is_some() || path.components().count() > 1 || path.exists() {
            Ok(Self::File(path))
        } else {
            Err(format!("it is no file, and none of the built-in scenes:\n{}", scene_list()))
        }
    }
}

impl Arguments {
    pub fn scene(&self) -> SceneName {
        self.scene.clone().unwrap_or(match self.mode {
            Mode::Temporal(_) => SceneName::BuiltIn(BuiltIn::Orrery),
            Mode::Reservoir => SceneName::Tubes,
        })
    }

    pub fn config(&self, mode: TemporalMode) -> Result<RendererConfig, Failure> {
        let usual_scale = if mode == TemporalMode::Upscale { DEFAULT_UPSCALE } else { 1.0 };
        let mut config = RendererConfig {
            temporal_mode: mode,
            render_scale: self.scale.unwrap_or(usual_scale),
            visibility: self.visibility,
            pass_times: self.profile.is_some() || self.window,
            validate: self.validate,
            ..RendererConfig::new(self.size)
        };
        for setting in &self.set {
            match setting {
                AnySetting::Temporal(setting) => setting.apply(&mut config),
                AnySetting::Reservoir(_) => return Err(ReservoirSetting::misplaced()),
            }
        }
        Ok(config)
    }

    pub fn camera_choice(&self) -> CameraChoice {
        match self.camera.as_deref() {
            None => CameraChoice::First,
            Some("orbit") => CameraChoice::Orbit,
            Some("still") => CameraChoice::Still,
            Some(name) => CameraChoice::Named(name.to_owned()),
        }
    }

    pub fn animation_choice(&self) -> AnimationChoice {
        match self.animation.as_deref() {
            None => AnimationChoice::Compatible,
            Some("none") => AnimationChoice::Rest,
            Some(name) => AnimationChoice::Named(name.to_owned()),
        }
    }
}

fn scene_list() -> String {
    let scenes = BuiltIn::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    let lines = scenes.map(|scene| {
        format!("  {:22} {}", scene.get_name(), scene.get_help().cloned().unwrap_or_default())
    });
    let tubes = format!("  {TUBES:22} For --mode reservoir: a scrolling spectrum of glowing tubes");
    lines.chain([tubes]).collect::<Vec<_>>().join("\n")
}

fn lists() -> String {
    let (scenes, settings, more) = (scene_list(), Setting::help(), ReservoirSetting::help());
    format!(
        "Built-in scenes:\n{scenes}\n\nSettings:\n{settings}\n\nSettings of --mode reservoir:\n{more}"
    )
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
