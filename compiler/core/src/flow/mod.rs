//! Checks the data flow of one variant, and finds its live passes and their dependencies.

mod conditions;
mod contents;
mod order;
mod timeline;
mod verdicts;

use rgraph_plan::{StoreOp, Work};

use crate::diagnostic::{Code, Problem, Report};
use crate::ir::{Frame, Tables};
use crate::limits;
use contents::Liveness;
pub use order::Dependencies;
use order::Reach;
pub use timeline::{Cell, Event, Timelines, commute};
pub use verdicts::Verdicts;

/// A variant that has passed its checks.
pub struct Checked {
    timelines: Timelines,
    liveness: Liveness,
    /// Its passes, and joins, in an order that their dependencies allow.
    order: Vec<u32>,
}

/// What scheduling needs of a variant.
pub struct Flow {
    pub live: Vec<bool>,
    /// Of the live passes, in an order that `dependencies` allows.
    pub timelines: Timelines,
    pub dependencies: Dependencies,
}

/// `None` if this variant, or anything before it, has an error.
pub fn check(
    frame: &Frame<'_>,
    tables: &Tables,
    verdicts: &mut Verdicts,
    report: &mut Report,
) -> Option<Checked> {
    let timelines = Timelines::new(frame, tables, report);
    let timelines = report.take(timelines)?;
    check_owners(frame, tables, verdicts, report);
    let liveness = contents::follow(frame, tables, &timelines, report);
    verdicts.note_histories(frame, tables);
    let order = check_order(frame, &timelines, &liveness.live, report);
    if report.raised() > 0 {
        return None;
    }
    verdicts.note_liveness(frame, tables, &timelines, &liveness);
    Some(Checked { timelines, liveness, order: order? })
}

impl Checked {
    /// Leaves out the culled passes, and the stores that nothing needs.
    pub fn into_flow(self, frame: &mut Frame<'_>) -> Flow {
        let Self { timelines, liveness, order } = self;
        drop_unneeded_stores(frame, &timelines, &liveness);
        let mut rank = vec![None; frame.passes.len()];
        for (position, pass) in
            (0..).zip(order).filter(|&(_, pass)| liveness.live.get(pass as usize) == Some(&true))
        {
            rank[pass as usize] = Some(position);
        }
        let timelines = timelines.reordered(|pass| rank[pass as usize]);
        let dependencies = Dependencies::with_layouts(frame, &timelines, &liveness.live);
        Flow { live: liveness.live, timelines, dependencies }
    }
}

/// Checks `after`s and `assert … before …`, and gives an order that the dependencies allow.
fn check_order(
    frame: &Frame<'_>,
    timelines: &Timelines,
    live: &[bool],
    report: &mut Report,
) -> Option<Vec<u32>> {
    if frame.orders.is_empty() && frame.passes.iter().all(|pass| pass.after.is_empty()) {
        return Some((0..frame.passes.len() as u32).collect());
    }
    let all = Dependencies::forced(frame, timelines, &vec![true; live.len()]);
    let Some(all_order) = all.text_order() else {
        all.report_cycles(frame, report);
        return None;
    };
    if frame.orders.is_empty() {
        return Some(all_order);
    }
    // An order that only a culled pass forced no longer holds.
    let culled = (frame.gaps.is_empty() && live.contains(&false))
        .then(|| Dependencies::forced(frame, timelines, live));
    let culled_order = culled.as_ref().and_then(Dependencies::text_order);
    let mut written = Reach::new(&all, &all_order);
    let mut running =
        culled.as_ref().zip(culled_order.as_ref()).map(|(graph, order)| Reach::new(graph, order));
    let mut gaps = frame.gaps.clone();
    gaps.sort_unstable();
    for claim in &frame.orders {
        let sides = [&claim.first.members, &claim.second.members];
        // What a faulty statement between the two left out may have forced the order.
        let ends = || sides.iter().flat_map(|side| side.first().into_iter().chain(side.last()));
        let next_gap = gaps.get(gaps.partition_point(|gap| Some(gap) <= ends().min()));
        if next_gap.is_some_and(|gap| Some(gap) <= ends().max()) {
            continue;
        }
        let [first, second] = sides.map(|side| {
            side.iter().copied().filter(|&pass| live[pass as usize]).collect::<Vec<_>>()
        });
        report.take(match running.as_mut().filter(|_| !first.is_empty() && !second.is_empty()) {
            Some(running) => running.check(claim, &first, &second, frame),
            None => written.check(claim, sides[0], sides[1], frame),
        });
        if written.work + running.as_ref().map_or(0, |reach| reach.work) > limits::TOTAL_STEPS / 2 {
            report.add(Problem::limit(
                "passes spanned by order assertions",
                limits::TOTAL_STEPS / 2,
                claim.span,
                "assert fewer orders, or between nearer passes",
            ));
            break;
        }
    }
    Some(all_order)
}

fn check_owners(frame: &Frame<'_>, tables: &Tables, verdicts: &mut Verdicts, report: &mut Report) {
    if frame.resources.values().all(|declared| declared.owner.is_none()) {
        return;
    }
    for (pass, index) in frame.passes.iter().zip(0..) {
        for (used, &span) in
            pass.plan.uses.iter().zip(&pass.use_spans).filter(|(used, _)| used.effect.writes())
        {
            let id = used.view.slice.resource;
            let Some(owner) = frame.resources[&id]
                .owner
                .as_ref()
                .filter(|owner| owner.members.binary_search(&index).is_err())
            else {
                continue;
            };
            let message = format!(
                "`{}` writes `{}`, which only `{}` may write",
                pass.plan.name, tables[id].name, owner.name
            );
            let problem = Problem::new(Code::Owner, message, span, "written here")
                .label(owner.span, "its owner")
                .help(format!("move the write into `{}`, or only read it here", owner.name));
            let problem = problem.within_calls(&pass.calls);
            match owner.members.is_empty() {
                true => verdicts.note_write_without_owner(owner.span, span, problem),
                false => report.add(problem),
            }
        }
    }
}

/// Lets an attachment that nothing reads afterwards stay in the GPU's tile memory.
fn drop_unneeded_stores(frame: &mut Frame<'_>, timelines: &Timelines, liveness: &Liveness) {
    let needed: rustc_hash::FxHashSet<_> = (timelines.events.iter().zip(&liveness.needed))
        .filter(|&(event, &needed)| needed && event.layout == rgraph_plan::Layout::Attachment)
        .map(|(event, _)| (event.pass, event.used))
        .collect();
    for (pass, index) in frame
        .passes
        .iter_mut()
        .zip(0..)
        .filter(|(pass, _)| pass.plan.condition.is_none() && !pass.keep)
    {
        let Work::Raster(raster) = &mut pass.plan.work else { continue };
        for attachment in
            raster.colors.iter_mut().chain(&mut raster.depth).chain(&mut raster.stencil)
        {
            let is_needed = |(used, at): (&rgraph_plan::Use, u32)| {
                used.view == attachment.view && needed.contains(&(index, at))
            };
            if attachment.store == StoreOp::Store && !pass.plan.uses.iter().zip(0..).any(is_needed)
            {
                attachment.store = StoreOp::DontCare;
            }
        }
    }
}
