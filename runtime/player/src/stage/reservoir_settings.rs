//! `--set NAME=VALUE` with `--mode reservoir`.

use std::fmt::Display;

use rgraph_reservoir::{Budget, DebugLayer, DebugView, ReservoirConfig};

use crate::failure::Failure;
use crate::settings::parse;

/// The scene may run this many times as fast.
pub const MAX_SPEED: f64 = 4.0;

/// The renderer's settings, and the player's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choices {
    pub config: ReservoirConfig,
    /// Seconds of the scene in one of the run.
    pub speed: f64,
}

impl Choices {
    pub fn new(size: [u32; 2]) -> Self {
        Self { config: ReservoirConfig::new(size), speed: 1.0 }
    }
}

/// A known setting, and a value of the right type for it.
#[derive(Clone, Debug)]
pub enum ReservoirSetting {
    Budget(u32),
    View(DebugView),
    Layer(DebugLayer),
    Exposure(f32),
    Bloom(f32),
    Seed(u64),
    Speed(f64),
}

impl ReservoirSetting {
    /// `None` if the name is none of these.
    pub fn parse(text: &str) -> Option<Result<Self, String>> {
        let (name, value) = text.split_once('=')?;
        Some(match name {
            "budget" => parse(value).map(Self::Budget),
            "view" => parse(value).map(Self::View),
            "layer" => parse(value).map(Self::Layer),
            "exposure" => parse(value).map(Self::Exposure),
            "bloom" => parse(value).map(Self::Bloom),
            "seed" => parse(value).map(Self::Seed),
            "speed" => parse(value).and_then(|speed| match speed {
                0.0..=MAX_SPEED => Ok(Self::Speed(speed)),
                _ => Err(format!("it must be from 0 to {MAX_SPEED}")),
            }),
            _ => return None,
        })
    }

    pub fn apply(&self, Choices { config, speed }: &mut Choices) {
        match *self {
            Self::Budget(samples) => config.budget = Some(Budget::of(samples)),
            Self::View(view) => config.debug_view = Some(view),
            Self::Layer(layer) => config.debug_layer = layer,
            Self::Exposure(exposure) => config.exposure = exposure,
            Self::Bloom(bloom) => config.bloom = bloom,
            Self::Seed(seed) => config.seed = seed,
            Self::Speed(value) => *speed = value,
        }
    }

    pub fn help() -> String {
        let views = format!("A debug view: {}", list(DebugView::ALL));
        let layers = format!("The reservoir that the view shows: {}", list(DebugLayer::ALL));
        let lines = [
            ("budget", "Samples in a frame, whatever the size [default: two a pixel]"),
            ("view", &views),
            ("layer", &layers),
            ("exposure", "What multiplies light before the tone curve"),
            ("bloom", "The share of light that is scattered, from 0 to 1"),
            ("seed", "Runs with different seeds draw independent samples"),
            ("speed", "How fast the scene runs; 0 holds it still"),
        ];
        lines.map(|(name, help)| format!("  {name:22} {help}")).join("\n")
    }

    /// The refusal of one in another mode.
    pub fn misplaced() -> Failure {
        Failure::Call("--set names a setting that needs --mode reservoir")
    }
}

fn list(values: &[impl Display]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
