//! The evidence, as JSON and as Markdown.

use std::fmt;

use clap::ValueEnum;
use rgraph_player::scenes::BuiltIn;
use rgraph_quality::Scores;
use rgraph_renderer::{Renderer, TemporalMode, Visibility};
use serde::Serialize;

use crate::Arguments;

/// A scene as the command line spells it.
pub fn name(scene: BuiltIn) -> String {
    scene.to_possible_value().expect("no scene is hidden").get_name().to_owned()
}

#[derive(Serialize)]
pub struct Report {
    revision: &'static str,
    build: &'static str,
    bundle: Option<String>,
    device: String,
    driver: String,
    visibility: Visibility,
    size: [u32; 2],
    scale: f64,
    reference_samples: u32,
    warm_up: u16,
    frames: u16,
    pub quality: Vec<Quality>,
    pub captures: Vec<String>,
    timed_scene: String,
    timed_size: [u32; 2],
    timed_frames: u16,
    pub costs: Vec<Cost>,
}

#[derive(Serialize)]
pub struct Quality {
    pub scene: String,
    pub method: &'static str,
    #[serde(flatten)]
    pub scores: Scores,
    /// Of the whole picture.
    pub energy: f64,
}

#[derive(Serialize)]
pub struct Cost {
    pub mode: TemporalMode,
    pub internal_extent: [u32; 2],
    pub memory_bytes: u64,
    pub times: Vec<Time>,
}

#[derive(Serialize)]
pub struct Time {
    name: String,
    median_ms: f64,
    p95_ms: f64,
}

impl Time {
    /// Percentiles by nearest rank. `None` if nothing was measured.
    pub fn of(name: &str, milliseconds: impl Iterator<Item = Option<f64>>) -> Option<Self> {
        let mut sorted: Vec<f64> = milliseconds.flatten().collect();
        sorted.sort_by(f64::total_cmp);
        let rank =
            |percent: usize| Some(sorted[(sorted.len() * percent).div_ceil(100).checked_sub(1)?]);
        Some(Self { name: name.to_owned(), median_ms: rank(50)?, p95_ms: rank(95)? })
    }
}

impl Report {
    pub fn new(arguments: &Arguments, renderer: &Renderer) -> Self {
        Self {
            // `./x evidence` sets it for the build, so that it travels with the binary.
            revision: option_env!("RGRAPH_REVISION").unwrap_or("unknown"),
            build: if cfg!(debug_assertions) { "debug" } else { "release" },
            bundle: arguments.bundle.as_ref().map(|path| path.display().to_string()),
            device: renderer.device_name().to_owned(),
            driver: renderer.driver().to_owned(),
            visibility: renderer.config().visibility,
            size: arguments.size,
            scale: arguments.scale,
            reference_samples: arguments.samples.pow(2),
            warm_up: arguments.warm_up,
            frames: arguments.frames,
            quality: Vec::new(),
            captures: Vec::new(),
            timed_scene: name(arguments.scenes[0]),
            timed_size: arguments.timed_size,
            timed_frames: arguments.timed_frames,
            costs: Vec::new(),
        }
    }

    fn write_costs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { timed_scene, timed_frames, timed_size: [width, height], .. } = self;
        writeln!(
            f,
            "\n`{timed_scene}` at {width}x{height}: median / 95th percentile of {timed_frames} frames, in ms.\n"
        )?;
        let mut row = |title: &str, cell: &dyn Fn(&Cost) -> String| {
            writeln!(f, "|{title}|{}|", Vec::from_iter(self.costs.iter().map(cell)).join("|"))
        };
        row("", &|cost| cost.mode.to_string())?;
        row("---", &|_| "---:".to_owned())?;
        row("Internal size", &|cost| {
            format!("{}x{}", cost.internal_extent[0], cost.internal_extent[1])
        })?;
        let mut names: Vec<&str> = Vec::new();
        for time in self.costs.iter().rev().flat_map(|cost| &cost.times) {
            if !names.contains(&&*time.name) {
                names.push(&time.name);
            }
        }
        for name in names {
            row(name, &|cost| {
                let time = cost.times.iter().find(|time| time.name == name);
                time.map_or(String::new(), |time| {
                    format!("{:.3} / {:.3}", time.median_ms, time.p95_ms)
                })
            })?;
        }
        row("Memory, MiB", &|cost| format!("{:.1}", cost.memory_bytes as f64 / f64::from(1 << 20)))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { revision, build, device, driver, visibility, size: [width, height], .. } = self;
        let Self { frames, warm_up, scale, reference_samples, .. } = self;
        writeln!(
            f,
            "Revision {revision}, {build} build, {visibility} path, on {device} ({driver}).\n"
        )?;
        writeln!(
            f,
            "{frames} frames of {width}x{height} after {warm_up}, against {reference_samples} samples a pixel. Scale {scale}.\n"
        )?;
        writeln!(
            f,
            "|Scene|Method|PSNR|FLIP|Flicker|Energy|Sharpness|\n|---|---|---:|---:|---:|---:|---:|"
        )?;
        for Quality { scene, method, scores, energy } in &self.quality {
            let Scores { psnr, flip, flicker, sharpness } = scores;
            writeln!(
                f,
                "|{scene}|{method}|{psnr:.1}|{flip:.4}|{flicker:.3}|{energy:.3}|{sharpness:.2}|"
            )?;
        }
        if self.costs.is_empty() { Ok(()) } else { self.write_costs(f) }
    }
}
