//! `--set NAME=VALUE`: the renderer's settings that have no argument of their own.

use std::fmt::Display;
use std::str::FromStr;

use rgraph_renderer::RendererConfig;

type Setter = fn(&mut RendererConfig, &str) -> Result<(), String>;

/// Each setting's name, its help, and how it is set.
const SETTINGS: &[(&str, &str, Setter)] = &[
    ("feedback", "History's largest share of a pixel, from 0 to 0.98", |config, value| {
        parse(value).map(|value| config.feedback = value)
    }),
    ("reactive_scale", "Multiplies all reactivity, from 0 to 2", |config, value| {
        parse(value).map(|value| config.reactive_scale = value)
    }),
    (
        "resolve",
        "temporal, or spatial: taa and upscale with smoothed edges and no history",
        |config, value| parse(value).map(|value| config.resolve = value),
    ),
    (
        "debug_view",
        "none, velocity, reactivity or history_weight, for taa and upscale",
        |config, value| parse(value).map(|value| config.debug_view = value),
    ),
    (
        "dynamic_resolution",
        "With true, the scale follows the GPU's time, in any mode",
        |config, value| parse(value).map(|value| config.dynamic_resolution.enabled = value),
    ),
    ("min_percent", "Its least scale, from 50", |config, value| {
        parse(value).map(|value| config.dynamic_resolution.min_percent = value)
    }),
    ("max_percent", "Its greatest, up to 100", |config, value| {
        parse(value).map(|value| config.dynamic_resolution.max_percent = value)
    }),
    (
        "budget_ms",
        "The GPU's time for a frame; with 0, a share of the display's interval",
        |config, value| parse(value).map(|value| config.dynamic_resolution.budget_ms = value),
    ),
    ("refresh_hz", "The display's refresh rate, for that interval", |config, value| {
        parse(value).map(|value| config.dynamic_resolution.refresh_hz = Some(value))
    }),
    ("interval_percent", "That share", |config, value| {
        parse(value).map(|value| config.dynamic_resolution.interval_percent = value)
    }),
    ("drop_points", "The largest drop of the scale for one sample", |config, value| {
        parse(value).map(|value| config.dynamic_resolution.drop_points = value)
    }),
    ("raise_points", "The size of a raise", |config, value| {
        parse(value).map(|value| config.dynamic_resolution.raise_points = value)
    }),
    (
        "raise_streak",
        "The samples in a row under 85% of the budget that earn a raise",
        |config, value| parse(value).map(|value| config.dynamic_resolution.raise_streak = value),
    ),
    (
        "alignment",
        "Below 100%, the scene's sides are rounded down to a multiple of this",
        |config, value| parse(value).map(|value| config.dynamic_resolution.alignment = value),
    ),
    ("native_captures", "With true, a capture renders at the output's size", |config, value| {
        parse(value).map(|value| config.dynamic_resolution.native_captures = value)
    }),
    ("jitter_phases", "The length of the jitter cycle", |config, value| {
        parse(value).map(|value| config.jitter_phases = Some(value))
    }),
    ("shadow_size", "The side of the shadow maps, in texels", |config, value| {
        parse(value).map(|value| config.shadow_size = value)
    }),
    (
        "teleport_distance",
        "The longest move of the eye in a frame that keeps history",
        |config, value| limit(value).map(|value| config.teleport_limits.distance = value),
    ),
    ("teleport_degrees", "The largest turn in a frame that keeps history", |config, value| {
        limit(value).map(|value| config.teleport_limits.degrees = value)
    }),
    ("allow_hzb", "With false, occlusion falls back to frustum", |config, value| {
        parse(value).map(|value| config.allow_hzb = value)
    }),
    (
        "memory_limit",
        "Bytes of device memory; a temporal mode that needs more falls back to off",
        |config, value| parse(value).map(|value| config.memory_limit = Some(value)),
    ),
];

/// A known setting, and a value of the right type for it.
#[derive(Clone, Debug)]
pub struct Setting {
    setter: Setter,
    value: String,
}

impl Setting {
    pub fn apply(&self, config: &mut RendererConfig) {
        (self.setter)(config, &self.value).expect("the value was tried when it was parsed");
    }

    /// A line for each setting.
    pub fn help() -> String {
        let lines = SETTINGS.iter().map(|(name, help, _)| format!("  {name:22} {help}"));
        lines.collect::<Vec<_>>().join("\n")
    }
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("an `=` is missing")?;
        let &(.., setter) =
            (SETTINGS.iter().find(|setting| setting.0 == name)).ok_or_else(|| {
                format!("there is no setting `{name}`; these exist:\n{}", Self::help())
            })?;
        setter(&mut RendererConfig::new([1, 1]), value)?;
        Ok(Self { setter, value: value.to_owned() })
    }
}

pub fn parse<T: FromStr<Err: Display>>(value: &str) -> Result<T, String> {
    value.parse().map_err(|error: T::Err| error.to_string())
}

fn limit(value: &str) -> Result<f32, String> {
    Some(parse(value)?).filter(|&limit| limit >= 0.0).ok_or("it must be 0 or more".into())
}
