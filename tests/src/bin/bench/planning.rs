//! What a plan costs: from text to a placed and verified graph.

use std::process::Command;

use rgraph_compiler::{Compiler, Settings};
use rgraph_plan::{Config, Graph, Placed, Schedule};
use rgraph_tests::synthetic::{self, Shape};

use crate::report::{Bound, Report};
use crate::{Arguments, Benchmark, callgrind, median, rps, timed};

/// In pairs, the second with ten times the passes.
const CASES: [(Shape, usize); 4] =
    [(Shape::Chain, 1000), (Shape::Chain, 10_000), (Shape::Lanes, 1000), (Shape::Lanes, 10_000)];
const RUNS: usize = 3;

/// The graph of `text` and its placement, verified.
pub fn plan(text: &str, schedule: Schedule) -> (Graph, Placed) {
    let mut compiler = Compiler::new(Settings { schedule, ..Settings::default() });
    let graph = compiler.compile_text("synthetic.rgraph", text).graphs.remove(0);
    graph.validate().unwrap();
    let sizes = graph.resolve(&Config::new(&graph)).unwrap();
    let placed = sizes.place(&graph).unwrap();
    graph.verify(sizes.variant, &placed).unwrap();
    (graph, placed)
}

fn texts(seed: u32) -> impl Iterator<Item = String> {
    let passes = CASES.into_iter().map(move |(shape, count)| synthetic::passes(shape, count, seed));
    passes.map(|passes| synthetic::source(&passes))
}

/// Plans each case, and prints the most KiB that were resident, where Linux's `/proc` tells.
pub fn probe(arguments: &Arguments) {
    texts(arguments.seed)
        .for_each(|text| callgrind::counted(&mut || drop(plan(&text, Schedule::default()))));
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    println!("{}", peak.unwrap_or_default());
}

fn resident_mib(arguments: &Arguments) -> Option<f64> {
    let mut probe = Command::new(std::env::current_exe().unwrap());
    let output = probe.args(arguments.probe_of(Benchmark::Planning)).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse().ok().map(|kib: f64| kib / 1024.0)
}

pub fn measure(arguments: &Arguments, report: &mut Report) {
    let counts = arguments.instructions(Benchmark::Planning);
    let millions = |case: usize| Some(counts.as_ref()?[case] / 1e6);
    let rows: Vec<_> = (texts(arguments.seed).zip(CASES).enumerate())
        .map(|(case, (text, (shape, passes)))| {
            let ms = median(
                (0..RUNS)
                    .map(|_| timed(|| drop(plan(&text, Schedule::default()))).as_secs_f64() * 1e3),
            );
            (format!("{shape} {passes}"), [millions(case), Some(ms)])
        })
        .collect();
    let title = format!("Parsing, planning, placing and verifying, seed {}", arguments.seed);
    report.table(&title, ["M instructions", "ms"], &rows);
    for large in [1, 3] {
        let (name, allowed) = (&rows[large].0, rps::PLANNING_INSTRUCTIONS / 2e6);
        report.target(
            &format!("planning {name}: M instructions"),
            millions(large),
            Bound::AtMost(allowed),
        );
        let growth = millions(large).zip(millions(large - 1)).map(|(large, small)| large / small);
        report.target(
            &format!("planning {name}: instructions over 1000's"),
            growth,
            Bound::AtMost(12.0),
        );
    }
    report.target("planning 10000: MiB resident", resident_mib(arguments), Bound::Under(200.0));
}
