//! Runs the differential test at any scale, and measures how many removed barriers it catches.

use std::process::ExitCode;

use clap::Parser;
use fastrand::Rng;
use rgraph_host::{Gpu, GpuSettings};
use rgraph_tests::differential::{Compilers, Counts, Fault, Rig, Scale, generate};

/// Holds random graphs under every schedule against a serial run. RGRAPH_DEVICE picks the device.
#[derive(Parser)]
struct Arguments {
    /// How many graphs
    #[arg(long, default_value_t = 1000)]
    graphs: u64,
    /// The first graph's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    scale: Scale,
    /// Also runs one schedule of each graph with barriers removed, and says what share of those runs differ
    #[arg(long, conflicts_with = "validate")]
    remove_barriers: bool,
    /// Where a run differs, finds the steps before which a full barrier ends that
    #[arg(long)]
    explain: bool,
    /// Turns on the validation layer
    #[arg(long)]
    validate: bool,
    /// Prints the first graph, and runs nothing
    #[arg(long)]
    print: bool,
}

type Removal = (&'static str, fn(&mut Rng, Counts) -> Fault);

const REMOVALS: [Removal; 4] = [
    ("one barrier", |random, counts| Fault::Barrier(random.usize(..counts.barriers))),
    ("one batch", |random, counts| Fault::Batch(random.usize(..counts.batches))),
    ("all but layout transitions", |_, _| Fault::AllButTransitions),
    ("all", |_, _| Fault::All),
];

fn run(gpu: &Gpu, mut compilers: Compilers, arguments: &Arguments) -> u64 {
    let &Arguments { graphs, seed, scale, .. } = arguments;
    // SAFETY: it is this thread's only one, and each graph's plans are dropped before it.
    let rig = unsafe { Rig::new(gpu, scale) };
    let (mut mismatches, mut caught) = (0, [0; REMOVALS.len()]);
    for seed in (0..graphs).map(|at| seed.wrapping_add(at)) {
        let (case, mut random) = (generate(seed, scale), Rng::with_seed(seed));
        let plans = rig.plans(&mut compilers, &case);
        for program in &plans.programs {
            if let Some(what) = rig.run(&case, program, None).difference(&plans.reference) {
                println!("seed {seed}, {:?}: {what} differs", program.graph().schedule);
                mismatches += 1;
                if arguments.explain {
                    let cures = rig.cures(&case, program, &plans.reference);
                    println!("  a full barrier ends that before: {}", cures.join(", "));
                }
            }
        }
        gpu.check_validation().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        if arguments.remove_barriers {
            let program = random.choice(&plans.programs).unwrap();
            let counts = rig.run(&case, program, None).counts;
            for ((_, fault), caught) in REMOVALS.iter().zip(&mut caught) {
                let faulty = rig.run(&case, program, Some(fault(&mut random, counts)));
                *caught += u64::from(faulty.difference(&plans.reference).is_some());
            }
        }
    }
    println!("{graphs} graphs on {} ({}): {mismatches} runs differ", gpu.name(), gpu.driver());
    for ((name, _), caught) in REMOVALS.iter().zip(caught).filter(|_| arguments.remove_barriers) {
        println!("removing {name}: caught in {caught} of {graphs}");
    }
    mismatches
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let arguments = Arguments::parse();
    if arguments.print {
        print!("{}", generate(arguments.seed, arguments.scale).text);
        return Ok(ExitCode::SUCCESS);
    }
    let mut compilers = Compilers::default();
    let (required, validate) = (compilers.requirements(), arguments.validate);
    let gpu = Gpu::new(&GpuSettings { required, validate, ..GpuSettings::default() })
        .map_err(|error| error.to_string())?;
    let mismatches = run(&gpu, compilers, &arguments);
    gpu.close().map_err(|error| error.to_string())?;
    Ok(if mismatches == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
