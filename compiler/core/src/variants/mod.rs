//! Takes one graph through every stage, once for each of its variants.

mod describe;

use std::collections::BTreeSet;

use rgraph_plan::{Graph, Schedule};

use self::describe::describe;
use crate::diagnostic::{Problem, Report};
use crate::expand::Expander;
use crate::flow::Verdicts;
use crate::ir::Choice;
use crate::link::Linker;
use crate::source::Span;
use crate::source_map::SourceMap;
use crate::syntax::ast;
use crate::unit::Unit;
use crate::{back, flow, limits};

/// `None` if there is an error in this graph, or was one before. With no `schedule` it only checks.
/// `maps`, if given, gets one for each variant.
pub fn compile<'a>(
    unit: &'a Unit,
    syntax: &'a ast::Graph,
    span: Span,
    schedule: Option<Schedule>,
    mut linker: Linker<'a>,
    mut maps: Option<&mut Vec<SourceMap>>,
    report: &mut Report,
) -> Option<Graph> {
    let mut expander = Expander::new(unit, report);
    let combinations = expander.option_combinations(syntax);
    let mut pending: Vec<_> = combinations
        .into_iter()
        .rev()
        .map(|options| Choice { options, mip_counts: Vec::new() })
        .collect();
    let (mut verdicts, mut choices, mut scheduled, mut steps) =
        (Verdicts::default(), Vec::new(), Vec::new(), 0);
    let mut scheduler = schedule.map(back::Scheduler::new);
    while let Some(wanted) = pending.pop().filter(|_| !expander.report.should_stop()) {
        expander.report.enter_variant(choices.len());
        let mut expansion = expander.variant(syntax, &wanted);
        let (tables, report) = (&mut expander.tables, &mut *expander.report);
        choices.push(expansion.choice.clone());
        steps += expansion.steps;
        let siblings = expansion.siblings.len();
        pending.extend(expansion.siblings.into_iter().rev());
        // The combinations of options still to come are taken to be like the first.
        let expected = if choices.len() == 1 {
            (pending.len() - siblings + 1) * (siblings + 1)
        } else {
            choices.len() + pending.len()
        };
        let help = "make some options `flag`s or `param`s, or give images a fixed `mips N`";
        if expected > limits::VARIANTS {
            report.add(Problem::limit(
                "variants of options and mip counts",
                limits::VARIANTS,
                syntax.name.span,
                help,
            ));
        } else if steps / choices.len() as u64 * expected as u64 > limits::TOTAL_STEPS {
            report.add(Problem::limit(
                "statements and operators over all variants",
                limits::TOTAL_STEPS,
                syntax.name.span,
                help,
            ));
        }
        linker.link(&mut expansion.frame, tables, report);
        if report.should_stop() {
            break;
        }
        linker.survey(&expansion.frame, &expansion.choice, tables);
        expansion.owners.into_iter().for_each(|(span, exists)| verdicts.note_owner(span, exists));
        let checked = flow::check(&expansion.frame, tables, &mut verdicts, report);
        if let Some((checked, scheduler)) = checked.zip(scheduler.as_mut()) {
            let flow = checked.into_flow(&mut expansion.frame);
            if let Some(maps) = &mut maps {
                maps.push(SourceMap::new(&expansion.frame, &unit.sources));
            }
            scheduled.push(back::order(expansion.frame, flow, expansion.choice, scheduler, tables));
        }
    }
    let counts: BTreeSet<_> =
        choices.iter().flat_map(|choice| &choice.mip_counts).map(|count| count.0).collect();
    let counts: Vec<_> =
        counts.into_iter().map(|id| (id, expander.mip_count_name(id).to_owned())).collect();
    let Expander { tables, report, .. } = expander;
    let is_complete = !report.should_stop();
    report.leave_variants(|failing| {
        describe(&choices, failing, &tables.options, &counts).filter(|_| is_complete)
    });
    if is_complete {
        verdicts.finish(report);
    }
    let schedule = schedule.filter(|_| report.raised() == 0)?;
    let graph = back::finish(
        syntax.name.text.clone(),
        unit.sources.doc(span),
        schedule,
        tables,
        &scheduled,
    );
    back::check_budgets(&graph, &scheduled, report);
    Some(graph)
}
