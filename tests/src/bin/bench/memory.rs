//! How good the plans are: heaps and barrier batches.

use rgraph_plan::Schedule;
use rgraph_tests::synthetic::{self, Shape};

use crate::planning::plan;
use crate::report::{Bound::AtMost, Report};
use crate::{Arguments, median, rps};

const MIB: f64 = (1 << 20) as f64;
const OTHER_SEEDS: u32 = 10;

struct Plan {
    heap_mib: f64,
    over_peak: f64,
    batches: usize,
}

/// The plans of `balanced` and of `memory`, verified.
fn plans(shape: Shape, passes: usize, seed: u32) -> [Plan; 2] {
    let text = synthetic::source(&synthetic::passes(shape, passes, seed));
    [Schedule::Balanced, Schedule::Memory].map(|schedule| {
        let (graph, placed) = plan(&text, schedule);
        let variant = &graph.variants[0];
        let steps = variant.steps.iter();
        Plan {
            heap_mib: placed.heap_bytes() as f64 / MIB,
            over_peak: placed.heap_bytes() as f64 / placed.peak_live_bytes as f64,
            batches: steps.filter(|it| !it.barriers.is_empty() || it.ordering.is_some()).count()
                + usize::from(!variant.epilogue.is_empty()),
        }
    })
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|it| it.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub fn measure(arguments: &Arguments, report: &mut Report) {
    against_rps(report);
    against_peak(arguments.seed, report);
}

fn against_rps(report: &mut Report) {
    let (mut rows, mut ratios) = (Vec::new(), [Vec::new(), Vec::new()]);
    let (mut more_batches, mut larger) = (0, 0);
    for (shape, passes, seed, default_mib, batches, saving_mib) in rps::PLANS {
        let [balanced, memory] = plans(shape, passes, seed);
        for ((ours, theirs), ratios) in
            [(&balanced, default_mib), (&memory, saving_mib)].into_iter().zip(&mut ratios)
        {
            // Its figures are rounded to a tenth.
            larger += u32::from(ours.heap_mib > theirs + 0.05);
            ratios.extend((shape == Shape::Lanes).then_some(ours.heap_mib / theirs));
        }
        more_batches += u32::from(balanced.batches > batches);
        let figures = [
            balanced.heap_mib,
            default_mib,
            balanced.batches as f64,
            batches as f64,
            memory.heap_mib,
            saving_mib,
        ];
        rows.push((format!("{shape} {passes}, seed {seed}"), figures.map(Some)));
    }
    let columns =
        ["balanced MiB", "RPS MiB", "batches", "RPS batches", "memory MiB", "RPS saving MiB"];
    report.table("Heaps and barrier batches", columns, &rows);
    let [balanced, memory] = ratios.map(|ratios| Some(geometric_mean(&ratios)));
    report.target("balanced on lanes: heap over RPS's default", balanced, AtMost(0.88));
    report.target(
        "balanced: graphs with more batches than RPS",
        Some(more_batches.into()),
        AtMost(0.0),
    );
    report.target("memory on lanes: heap over RPS's memory-saving", memory, AtMost(0.78));
    report.target("plans with a heap above RPS's", Some(larger.into()), AtMost(0.0));
}

fn against_peak(first_seed: u32, report: &mut Report) {
    let (mut rows, mut all) = (Vec::new(), Vec::new());
    for shape in [Shape::Chain, Shape::Lanes] {
        for passes in [20, 100, 1000] {
            let seeds = (0..OTHER_SEEDS).map(|at| first_seed.wrapping_add(at));
            let plans = seeds.flat_map(|seed| plans(shape, passes, seed));
            let ratios: Vec<f64> = plans.map(|plan| plan.over_peak).collect();
            let worst = ratios.iter().copied().reduce(f64::max);
            rows.push((format!("{shape} {passes}"), [Some(median(ratios.clone())), worst]));
            all.extend(ratios);
        }
    }
    let title =
        format!("Heap over peak live bytes: both schedules, {OTHER_SEEDS} seeds from {first_seed}");
    report.table(&title, ["median", "worst"], &rows);
    report.target("heap over peak live bytes, median", Some(median(all)), AtMost(1.03));
}
