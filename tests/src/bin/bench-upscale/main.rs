//! `./x bench upscale`: gives the same rendered frames to our `Upscaler` and to AMD's FSR 2.

mod contender;
mod cost;
mod footage;
mod fsr2;
mod output;
mod quality;
#[path = "../bench/report.rs"]
mod report;
mod scripts;
mod sequences;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{Parser, ValueEnum};
use rgraph_host::Gpu;

use crate::sequences::Sequence;

type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// That flipping each of FSR's conventions makes it worse
    Conventions,
    /// PSNR, FLIP, flicker and trail
    Quality,
    /// GPU time and memory
    Cost,
}

/// Measures our upscaler against FSR 2. RGRAPH_DEVICE picks the Vulkan device.
#[derive(Parser)]
#[command(name = "./x bench upscale")]
struct Arguments {
    /// What to measure; all of it if nothing is named
    parts: Vec<Part>,
    /// A glTF file to play besides the built-in sequences; may be repeated
    #[arg(long, value_name = "FILE")]
    scene: Vec<PathBuf>,
    /// Plays only these sequences
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// The sequence for cost
    #[arg(long, value_name = "NAME", default_value = "orrery")]
    timed: String,
    /// Scales for cost, at 2560x1440, in place of the four sizes that the targets are for
    #[arg(long, value_name = "SCALE", value_delimiter = ',')]
    timed_scale: Vec<f64>,
    /// The output size for quality
    #[arg(long, value_name = "WxH", default_value = "320x240", value_parser = rgraph_plan::parse_extent)]
    size: [u32; 2],
    /// The scales for quality
    #[arg(long, value_delimiter = ',', default_value = "1,0.67,0.5")]
    scale: Vec<f64>,
    /// Renders with the jitter length and mip bias that we ask for, rather than FSR's
    #[arg(long)]
    our_settings: bool,
    /// Saves a frame of each sequence there: the reference, ours and FSR's, side by side
    #[arg(long, value_name = "FOLDER")]
    pictures: Option<PathBuf>,
    /// Prints one JSON object a line
    #[arg(long)]
    json: bool,
}

impl Arguments {
    fn wants(&self, part: Part) -> bool {
        self.parts.is_empty() || self.parts.contains(&part)
    }

    fn timed_sizes(&self) -> Vec<([u32; 2], f64)> {
        match &self.timed_scale[..] {
            [] => cost::SIZES.to_vec(),
            scales => scales.iter().map(|&scale| ([2560, 1440], scale)).collect(),
        }
    }

    /// Those with these names, or all if there is none.
    fn sequences(&self, only: &[String]) -> Result<Vec<Sequence>> {
        // Files come first, so that a bad one is found early.
        let files = self.scene.iter().cloned().map(Sequence::file);
        let mut all: Vec<_> = files.chain(Sequence::all()).collect();
        let names: Vec<_> = all.iter().map(|it| it.name.as_str()).collect();
        if let Some(name) = only.iter().find(|it| !names.contains(&it.as_str())) {
            return Err(format!("`{name}` is none of the sequences: {}", names.join(", ")).into());
        }
        all.retain(|it| only.is_empty() || only.contains(&it.name));
        Ok(all)
    }
}

/// Scores the sequences on every core. The first failure stops the others.
fn score<'a>(
    gpu: &Gpu,
    arguments: &Arguments,
    sequences: &'a [Sequence],
) -> Result<Vec<quality::Row<'a>>> {
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<_>> {
        let mut done = Vec::new();
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(sequence) = sequences.get(index)
        {
            let rows = quality::measure(gpu, arguments, sequence)
                .inspect_err(|_| next.store(sequences.len(), Ordering::Relaxed))?;
            eprintln!("scored {}", sequence.name);
            done.push((index, rows));
        }
        Ok(done)
    };
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    // A software device uses every core by itself.
    let threads = if gpu.is_software() { 1 } else { cores };
    let shares = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .map(|it| it.join().map_err(|_| "a worker panicked")?)
            .collect::<Result<Vec<_>>>()
    })?;
    let mut done: Vec<_> = shares.into_iter().flatten().collect();
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().flat_map(|(_, rows)| rows).collect())
}

fn run(arguments: &Arguments) -> Result<()> {
    let sequences = arguments.sequences(&arguments.only)?;
    if let Some(folder) = &arguments.pictures {
        std::fs::create_dir_all(folder)
            .map_err(|error| format!("{}: {error}", folder.display()))?;
    }
    let timed = arguments.sequences(std::slice::from_ref(&arguments.timed))?.remove(0);
    let gpu = contender::open()?;
    let mut results = output::Results {
        device: format!("{} ({})", gpu.name(), gpu.driver()),
        size: arguments.size,
        conventions: Vec::new(),
        quality: Vec::new(),
        cost: Vec::new(),
    };
    if arguments.wants(Part::Quality) {
        results.quality = score(&gpu, arguments, &sequences)?;
    }
    if arguments.wants(Part::Conventions) {
        results.conventions = quality::conventions(&gpu, arguments)?;
    }
    for (output, scale) in
        arguments.timed_sizes().into_iter().filter(|_| arguments.wants(Part::Cost))
    {
        results.cost.extend(cost::measure(&gpu, &timed, output, scale)?);
    }
    if arguments.json {
        results.print_json();
    } else {
        results.print_tables();
    }
    match results.conventions.iter().find(|(_, loss)| *loss <= 0.0) {
        Some((flip, _)) => Err(format!(
            "FSR 2 is no worse with {flip:?} flipped, so the figures are not proved fair"
        )
        .into()),
        None => Ok(()),
    }
}

fn main() -> ExitCode {
    run(&Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
