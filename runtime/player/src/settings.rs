//! `--set NAME=VALUE`: the renderer's settings that have no argument of their own.

use std::fmt::Display;
use std::str::FromStr;

use rgraph_renderer::RendererConfig;

type Setter = fn(&mut RendererConfig, &str) -> Result<(), String>;

/// Each setting's name, its help, and how it is set.
const SETTINGS: [(&str, &str, Setter); 7] = [
    ("feedback", "History's largest share of a pixel, from 0 to 0.98", |config, value| {
        parse(value).map(|value| config.feedback = value)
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
        SETTINGS.map(|(name, help, _)| format!("  {name:22} {help}")).join("\n")
    }
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("an `=` is missing")?;
        let (.., setter) =
            (SETTINGS.into_iter().find(|setting| setting.0 == name)).ok_or_else(|| {
                format!("there is no setting `{name}`; these exist:\n{}", Self::help())
            })?;
        setter(&mut RendererConfig::new([1, 1]), value)?;
        Ok(Self { setter, value: value.to_owned() })
    }
}

fn parse<T: FromStr<Err: Display>>(value: &str) -> Result<T, String> {
    value.parse().map_err(|error: T::Err| error.to_string())
}

fn limit(value: &str) -> Result<f32, String> {
    Some(parse(value)?).filter(|&limit| limit >= 0.0).ok_or("it must be 0 or more".into())
}
