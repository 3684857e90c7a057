//! `assert memory <= …`, which needs the finished plan and its placement.

use rgraph_plan::{Config, DEFAULT_EXTENT, Graph, Number};

use super::Scheduled;
use crate::diagnostic::{Code, Outcome, Problem, Report};
use crate::ir::MemoryClaim;

pub fn check_budgets(graph: &Graph, variants: &[Scheduled], report: &mut Report) {
    let mut checked = rustc_hash::FxHashSet::default();
    for variant in variants {
        for claim in &variant.budgets {
            // The sizes choose among the variants that differ only in mip counts.
            if checked.insert((&variant.choice.options, claim)) {
                report.take(check(graph, &variant.choice.options, claim));
            }
        }
    }
}

fn check(graph: &Graph, options: &[u32], claim: &MemoryClaim) -> Outcome<()> {
    let fault =
        |message: String| Problem::new(Code::Contract, message, claim.span, "asserted here");
    let bytes = owned_bytes(graph, options, claim).map_err(|cause| {
        fault(format!("the graph cannot be laid out at these sizes: {cause}"))
            .help("give sizes that it can run at, after `at`")
    })?;
    if Number::from(bytes) <= claim.bytes {
        return Ok(());
    }
    let mebibytes = |bytes: f64| format!("{:.1} MiB", bytes / f64::from(1 << 20));
    let chosen: Vec<_> = graph
        .options
        .iter()
        .zip(options)
        .map(|(option, &value)| format!("{} = {}", option.name, option.values[value as usize]))
        .collect();
    let variant =
        if chosen.is_empty() { String::new() } else { format!(" (when {})", chosen.join(", ")) };
    Err(fault(format!(
        "the graph's own resources take {}, more than {}{variant}",
        mebibytes(bytes as f64),
        mebibytes(claim.bytes.to_f64())
    ))
    .help("`rgc plan` shows what takes the memory"))
}

fn owned_bytes(
    graph: &Graph,
    options: &[u32],
    claim: &MemoryClaim,
) -> Result<u64, Box<dyn std::error::Error>> {
    let mut config = Config::new(graph);
    for (id, &value) in (0..).zip(options) {
        config.set_option(graph, rgraph_plan::OptionId(id), value)?;
    }
    for &(id, value) in &claim.params {
        config.set_param(graph, id, value)?;
    }
    for &(id, sides) in &claim.extents {
        config.set_extent(graph, id, sides)?;
    }
    config.default_extents(DEFAULT_EXTENT);
    let sizes = graph.resolve(&config)?;
    Ok(sizes.owned_bytes(graph, &sizes.place(graph)?))
}
