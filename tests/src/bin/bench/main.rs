//! `./x bench`: measures rgraph and its peers, and holds the figures against the targets.

mod callgrind;
mod check;
mod editor;
mod frames;
mod latency;
mod memory;
mod planning;
mod renderer;
mod report;
mod reservoir;
mod rps;

use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use report::Report;
use rgraph_tests::allocations::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Benchmark {
    /// Heaps and barrier batches, against RPS
    Memory,
    /// The cost of parsing, planning and verifying, against RPS
    Planning,
    /// The cost of recording a frame, against hand-written ash and vk-graph
    Recording,
    /// The GPU time of a frame, against vk-graph
    Gpu,
    /// Checking the temporal graph, against naga alone
    Check,
    /// A keystroke in the language server, against a cold check
    Editor,
    /// What a user waits for: each command, the editor, a build script, the runtime and glTF
    Latency,
    /// Only the last two of those, which need no other program
    LatencyDevice,
    /// The CPU time of a frame of 100,000 instances, on the GPU paths against Direct
    Renderer,
    /// The GPU time and memory of the Reservoir graph, and what a lower budget saves and loses
    Reservoir,
    /// Its picture, still and scrolling, against brute force and TAA
    ReservoirPicture,
}

/// Measures rgraph and its peers. RGRAPH_DEVICE picks the Vulkan device.
#[derive(Parser)]
#[command(name = "./x bench")]
struct Arguments {
    /// What to measure; all of it if nothing is named
    benchmarks: Vec<Benchmark>,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
    /// Leaves out the instruction counts, which need valgrind and take most of the time
    #[arg(long)]
    no_instructions: bool,
    /// The first seed of the graphs for which no peer's figure is needed
    #[arg(long, default_value_t = 1001)]
    seed: u32,
    /// Does the work of the named benchmarks once, for a parent process to measure
    #[arg(long, hide = true)]
    probe: bool,
}

impl Arguments {
    /// The instructions of each `callgrind::counted` call in the probe of `benchmark`.
    fn instructions(&self, benchmark: Benchmark) -> Option<Vec<f64>> {
        (!self.no_instructions).then(|| callgrind::run(&self.probe_of(benchmark))).flatten()
    }

    /// The arguments that run a probe.
    fn probe_of(&self, benchmark: Benchmark) -> [String; 3] {
        let name = benchmark.to_possible_value().expect("none is skipped").get_name().to_owned();
        ["--probe".into(), format!("--seed={}", self.seed), name]
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn main() {
    let arguments = Arguments::parse();
    let mut report = Report::new(arguments.json);
    let named =
        |it: &&Benchmark| arguments.benchmarks.is_empty() || arguments.benchmarks.contains(it);
    for benchmark in Benchmark::value_variants().iter().filter(named) {
        match (benchmark, arguments.probe) {
            (Benchmark::Memory, _) => memory::measure(&arguments, &mut report),
            (Benchmark::Planning, false) => planning::measure(&arguments, &mut report),
            (Benchmark::Planning, true) => planning::probe(&arguments),
            (Benchmark::Recording, false) => frames::recording::measure(&arguments, &mut report),
            (Benchmark::Recording, true) => frames::recording::probe(&arguments),
            (Benchmark::Gpu, _) => frames::gpu_time::measure(&arguments, &mut report),
            (Benchmark::Check, false) => check::measure(&arguments, &mut report),
            (Benchmark::Check, true) => check::probe(),
            (Benchmark::Editor, false) => editor::measure(&arguments, &mut report),
            (Benchmark::Editor, true) => editor::probe(),
            (Benchmark::Latency, false) => latency::measure(&mut report),
            (Benchmark::Latency, true) => latency::build_script(),
            (Benchmark::LatencyDevice, _) if named(&&Benchmark::Latency) => {}
            (Benchmark::LatencyDevice, _) => latency::measure_device(&mut report),
            (Benchmark::Renderer, _) => renderer::measure(&mut report),
            (Benchmark::Reservoir, _) => reservoir::measure_cost(&mut report),
            (Benchmark::ReservoirPicture, _) => reservoir::measure_picture(&mut report),
        }
    }
    if !arguments.probe {
        report.finish();
    }
}
