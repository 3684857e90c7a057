//! Checked variants to a [`Graph`]: order, barriers, usage flags and resting states.

mod barriers;
mod budget;
mod rest;
mod schedule;
mod usage;

use std::sync::Arc;

use rgraph_plan::*;

use crate::flow::{Flow, Timelines};
use crate::ir::{self, Choice, Frame, MemoryClaim, Tables, intern};
pub use budget::check_budgets;
pub use schedule::Scheduler;

/// A variant whose passes are in order, before barriers.
pub struct Scheduled {
    choice: Choice,
    /// The live passes in execution order.
    passes: Vec<Placed>,
    /// An event's `pass` is an index into `passes`.
    timelines: Timelines,
    /// The buffers that a pass reaches by address.
    addressed: Vec<ResourceId>,
    culled: Vec<String>,
    pub budgets: Vec<MemoryClaim>,
}

/// A pass in the schedule.
struct Placed {
    id: PassId,
    /// Passes of one level don't depend on each other, and share one batch of barriers.
    level: u32,
    /// The passes that it names in `after`, by position.
    after: Vec<u32>,
}

pub fn order(
    frame: Frame<'_>,
    flow: Flow,
    choice: Choice,
    scheduler: &mut Scheduler,
    tables: &mut Tables,
) -> Scheduled {
    let levels = scheduler.levels(&flow, tables);
    let mut sequence: Vec<_> = (0..frame.passes.len()).filter(|&pass| flow.live[pass]).collect();
    sequence.sort_by_key(|&pass| levels[pass]);
    let mut position = vec![None; frame.passes.len()];
    (0..).zip(&sequence).for_each(|(index, &pass)| position[pass] = Some(index));
    let mut timelines = flow.timelines.reordered(|pass| position[pass as usize]);
    timelines
        .events
        .iter_mut()
        .for_each(|event| event.pass = position[event.pass as usize].unwrap_or_default());
    let (mut passes, mut addressed, mut culled) = (Vec::new(), Vec::new(), Vec::new());
    for (index, pass) in frame.passes.into_iter().enumerate() {
        let Some(at) = position[index] else {
            culled.push(pass.plan.name);
            continue;
        };
        let unbound = pass.accesses.iter().filter(|access| access.binding == ir::Binding::Unbound);
        addressed.extend(unbound.filter_map(|access| Some(access.target?.slice.resource)));
        let after = pass
            .after
            .iter()
            .flat_map(|after| after.members.iter())
            .filter_map(|&member| position[member as usize])
            .collect();
        passes.push((
            at,
            Placed {
                id: PassId(intern(&mut tables.passes, pass.plan)),
                level: levels[index],
                after,
            },
        ));
    }
    passes.sort_unstable_by_key(|&(at, _)| at);
    let passes = passes.into_iter().map(|(_, placed)| placed).collect();
    Scheduled { choice, passes, timelines, addressed, culled, budgets: frame.budgets }
}

pub fn finish(
    name: String,
    doc: String,
    schedule: Schedule,
    tables: Tables,
    variants: &[Scheduled],
) -> Graph {
    let sizes = tables.resources.iter().flat_map(Tables::size_of);
    let sizes = sizes.chain(tables.dynamic_extents.iter().flat_map(|extent| extent.allocated));
    let sizing = tables.exprs.variables(sizes.chain(
        variants.iter().flat_map(|variant| variant.choice.mip_counts.iter().map(|count| count.0)),
    ));
    let param = |(param, id)| Param {
        sizes_resources: sizing.contains(&Variable::Param(ParamId(id))),
        ..param
    };
    let mut graph = Graph {
        name,
        doc,
        schedule,
        options: tables.options,
        flags: tables.flags.into_iter().collect(),
        params: tables.params.into_iter().zip(0..).map(param).collect(),
        host_extents: tables.host_extents.into_iter().collect(),
        dynamic_extents: tables.dynamic_extents.into_iter().collect(),
        rects: tables.rects.into_iter().collect(),
        history_groups: tables.history_groups.into_iter().collect(),
        records: tables.records,
        exprs: tables.exprs.iter().copied().collect(),
        resources: tables.resources.into_iter().collect(),
        samplers: tables.samplers.into_iter().collect(),
        modules: tables.modules.into_iter().map(Arc::unwrap_or_clone).collect(),
        set_layouts: tables.set_layouts.into_iter().collect(),
        layouts: tables.layouts.into_iter().collect(),
        pipelines: tables.pipelines.into_iter().collect(),
        passes: tables.passes.into_iter().collect(),
        variants: Vec::new(),
    };
    usage::derive(&mut graph, variants);
    rest::settle(&mut graph, variants);
    graph.variants = variants.iter().map(|variant| barriers::derive(&graph, variant)).collect();
    graph
}
