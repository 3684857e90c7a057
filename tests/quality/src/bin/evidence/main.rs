//! `./x evidence`: pictures, quality, time and memory of the three modes on the same camera path.

mod measure;
mod report;

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use rgraph_player::scenes::BuiltIn;
use rgraph_renderer::{Renderer, RendererConfig, Visibility};

use crate::report::Report;

/// Measures Off, TAA and Upscale on the same camera paths, and prints tables in Markdown.
///
/// The environment variable RGRAPH_DEVICE picks the device.
#[derive(Debug, Parser)]
#[command(name = "evidence")]
struct Arguments {
    /// The scenes whose pictures are measured; the first is also timed
    #[arg(value_enum, default_values = ["orrery", "wires", "pan", "rigging", "slide", "yard", "orbit"])]
    scenes: Vec<BuiltIn>,
    /// The size at which pictures are measured
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "480x270", value_parser = extent)]
    size: [u32; 2],
    /// The size at which frames are timed
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = extent)]
    timed_size: [u32; 2],
    /// The frames before anything is measured
    #[arg(long, value_name = "N", default_value_t = 24)]
    warm_up: u16,
    /// The frames whose pictures are measured
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(2..))]
    frames: u16,
    /// The frames that are timed; 0 for none
    #[arg(long, value_name = "N", default_value_t = 60)]
    timed_frames: u16,
    /// The reference's samples along each side of a pixel
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(4..=16))]
    samples: u32,
    /// Upscale's scale
    #[arg(long, default_value_t = 0.67)]
    scale: f64,
    /// Measures this build of graphs/temporal.rgraph instead of the embedded one. It must be trusted
    #[arg(long, value_name = "FILE.rgplan")]
    bundle: Option<PathBuf>,
    /// Where evidence.json and the captures go
    #[arg(long, value_name = "FOLDER", default_value = "target/evidence")]
    out: PathBuf,
}

fn extent(text: &str) -> Result<[u32; 2], String> {
    let size = rgraph_plan::parse_extent(text).map_err(|error| error.to_string())?;
    size.iter().all(|&side| side >= 16).then_some(size).ok_or("the least is 16x16".to_owned())
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let out = &arguments.out;
    let unwritable = |cause| format!("cannot write in {}: {cause}", out.display());
    fs::create_dir_all(out).map_err(unwritable)?;
    let config =
        RendererConfig { visibility: Visibility::Frustum, ..RendererConfig::new(arguments.size) };
    measure::modes(config, arguments.scale).iter().try_for_each(|mode| mode.check().map(drop))?;
    let mut renderer = Renderer::new(config)?;
    if let Some(path) = &arguments.bundle {
        let bundle =
            fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        // SAFETY: the user vouches for the bundle, as for any program that they run.
        unsafe { renderer.reload_shaders(&[&bundle]) }?;
    }

    let mut report = Report::new(arguments, &renderer);
    for &scene in &arguments.scenes {
        eprintln!("measuring {}", report::name(scene));
        let (rows, captures) = measure::quality(&mut renderer, arguments, config, scene)?;
        let file = format!("{}.png", report::name(scene));
        captures.save(&out.join(&file)).map_err(unwritable)?;
        report.quality.extend(rows);
        report.captures.push(file);
    }
    if arguments.timed_frames > 0 {
        eprintln!("timing {}", report::name(arguments.scenes[0]));
        report.costs = measure::costs(&mut renderer, arguments, config)?;
    }
    renderer.close()?;
    fs::write(out.join("evidence.json"), serde_json::to_vec_pretty(&report)?)
        .map_err(unwritable)?;
    print!("{report}");
    eprintln!("the captures and evidence.json are in {}", out.display());
    Ok(())
}
