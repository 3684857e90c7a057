//! Findings that count only if no variant contradicts them.

use std::rc::Rc;

use indexmap::IndexMap;
use rgraph_plan::{Effect, Ownership, ResourceId, Side, Work};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::contents::Liveness;
use super::timeline::Timelines;
use crate::diagnostic::{Code, Outcome, Problem, Report, Suggestion};
use crate::ir::{Frame, Tables};
use crate::source::Span;

/// A finding is about a statement as one chain of calls reaches it.
type Subject = (Code, Span, Option<Rc<[Span]>>);

#[derive(Default)]
pub struct Verdicts {
    /// `None` once a variant has contradicted it.
    findings: IndexMap<Subject, Option<Problem>, FxBuildHasher>,
    /// Writes that another turn of their own loop replaces, in any variant.
    wiped_turns: IndexMap<Span, Problem, FxBuildHasher>,
    written_histories: FxHashSet<String>,
    read_histories: IndexMap<String, Problem, FxBuildHasher>,
    /// Writes in variants that lack the owner, by `owner` and write.
    ownerless: IndexMap<(Span, Span), Problem, FxBuildHasher>,
}

impl Verdicts {
    fn note(&mut self, subject: Subject, finding: Option<impl FnOnce() -> Problem>) {
        match finding {
            Some(problem) => drop(self.findings.entry(subject).or_insert_with(|| Some(problem()))),
            None => drop(self.findings.insert(subject, None)),
        }
    }

    pub fn note_owner(&mut self, span: Span, exists: Outcome<()>) {
        self.note((Code::UnknownName, span, None), exists.err().map(|problem| || problem));
    }

    /// The write is at fault only if some variant has the owner; if none does, its name is.
    pub fn note_write_without_owner(&mut self, owner: Span, write: Span, problem: Problem) {
        self.ownerless.entry((owner, write)).or_insert(problem);
    }

    pub fn note_histories(&mut self, frame: &Frame<'_>, tables: &Tables) {
        let is_history = |id: ResourceId| matches!(tables[id].ownership, Ownership::History { .. });
        let mut written: FxHashSet<_> =
            frame.excused.iter().copied().filter(|&id| is_history(id)).collect();
        for (pass, (used, &span)) in frame.passes.iter().flat_map(|pass| {
            pass.plan.uses.iter().zip(&pass.use_spans).map(move |pair| (pass, pair))
        }) {
            let id = used.view.slice.resource;
            if is_history(id) && (used.effect.writes() || frame.lost_writes > 0) {
                written.insert(id);
            } else if used.view.slice.side == Side::Previous
                && !self.read_histories.contains_key(&tables[id].name)
            {
                let name = &tables[id].name;
                let problem = Problem::new(
                    Code::HistoryUnwritten,
                    format!("the history `{name}` is read, but no variant writes it"),
                    span,
                    "this is always its initial value",
                )
                .label(frame.resources[&id].span, "declared here")
                .help(format!("write `{name}` in a pass"));
                self.read_histories.insert(name.clone(), problem.within_calls(&pass.calls));
            }
        }
        self.written_histories.extend(written.into_iter().map(|id| tables[id].name.clone()));
    }

    pub fn note_liveness(
        &mut self,
        frame: &Frame<'_>,
        tables: &Tables,
        timelines: &Timelines,
        liveness: &Liveness,
    ) {
        // For each write: whether any of it is needed, and what replaces some of it.
        let mut writes: FxHashMap<(u32, u32), (bool, Option<u32>)> = FxHashMap::default();
        for (index, event) in
            timelines.events.iter().enumerate().filter(|(_, event)| event.effect.writes())
        {
            let (needed, replaced_by) = writes.entry((event.pass, event.used)).or_default();
            *needed |= liveness.needed[index];
            *replaced_by = replaced_by.or(liveness.replaced_by[index]);
        }
        let pass_of = |event: u32| &frame.passes[timelines.events[event as usize].pass as usize];
        let span_of = |event: u32| {
            let event = &timelines.events[event as usize];
            frame.passes[event.pass as usize].use_spans[event.used as usize]
        };
        for ((pass, &live), index) in frame.passes.iter().zip(&liveness.live).zip(0..) {
            let calls = || Some(pass.calls.clone()).filter(|calls| !calls.is_empty());
            let replacement = |used: u32| {
                writes
                    .get(&(index, used))
                    .filter(|write| !write.0)
                    .and_then(|write| write.1)
                    .map(span_of)
            };
            let unused = || {
                let message =
                    format!("nothing needs the pass `{}`, so it is culled", pass.plan.name);
                let problem = Problem::new(Code::UnusedPass, message, pass.span, "it feeds no export, import, history, persistent or readback")
                    .help("use what it writes, remove it, or say `keep` if it has effects that the graph cannot see")
                    .suggest([Suggestion::Statement { pass: pass.span, text: "keep".to_owned() }]);
                let replaced = (0..pass.plan.uses.len() as u32).find_map(replacement);
                replaced
                    .into_iter()
                    .fold(problem, |problem, span| {
                        problem.label(span, "this overwrites what it writes")
                    })
                    .within_calls(&pass.calls)
            };
            self.note((Code::UnusedPass, pass.span, calls()), (!live).then_some(unused));
            // A loop's last turn lives, which must not excuse the turns that it wipes out.
            let by_own_turn = |at: u32| {
                let later = writes.get(&(index, at)).filter(|write| !write.0)?.1?;
                let (other, span) = (pass_of(later), pass.use_spans[at as usize]);
                (other.span == pass.span && other.calls == pass.calls && span_of(later) == span)
                    .then_some(span)
            };
            if !live && let Some(span) = (0..pass.plan.uses.len() as u32).find_map(by_own_turn) {
                let wiped = || {
                    let message = format!(
                        "a later turn overwrites what `{}` writes, so it is culled",
                        pass.plan.name
                    );
                    let problem = Problem::new(Code::DeadWrite, message, span, "each turn writes the same part")
                        .help("give each turn a part of its own, as in `.layer(i)` or `.mip(i)`, or keep earlier contents");
                    problem.within_calls(&pass.calls)
                };
                self.wiped_turns.entry(span).or_insert_with(wiped);
            }
            for ((used, &span), at) in pass
                .plan
                .uses
                .iter()
                .zip(&pass.use_spans)
                .zip(0..)
                .filter(|((used, _), _)| live && used.effect.writes())
            {
                // Depth, a resolved attachment and scratch memory serve the pass that writes them.
                let reads_back = used.scope.access != used.scope.access.writes();
                let is_host_compute =
                    pass.plan.is_host_recorded() && matches!(pass.plan.work, Work::Compute(_));
                let is_color = used
                    .view
                    .format
                    .is_some_and(|format| format.aspects() == rgraph_plan::Aspects::COLOR);
                let only_passes_on = is_host_compute || is_color && used.effect == Effect::Modify;
                let serves_itself = reads_back && !only_passes_on;
                let dead = replacement(at).filter(|_| !serves_itself).map(|later| {
                    move || {
                        let message = format!("what `{}` writes to {} is overwritten unread", pass.plan.name, tables.describe(used.view.slice));
                        let problem = Problem::new(Code::DeadWrite, message, span, "written here").label(later, "and replaced here");
                        problem.help("remove this write, or keep its result: `load`, `modify` or `write … partial` in the later pass").within_calls(&pass.calls)
                    }
                });
                self.note((Code::DeadWrite, span, calls()), dead);
            }
        }
    }

    /// Reports what stands. Warnings wait until there is no error, which could be their cause.
    pub fn finish(self, report: &mut Report) {
        for ((owner, _), problem) in self.ownerless {
            if let Some(None) = self.findings.get(&(Code::UnknownName, owner, None)) {
                report.add(problem);
            }
        }
        let unwritten = self
            .read_histories
            .into_iter()
            .filter(|(name, _)| !self.written_histories.contains(name));
        let all = unwritten
            .map(|(_, problem)| problem)
            .chain(self.findings.into_values().flatten())
            .chain(self.wiped_turns.into_values());
        let (warnings, errors): (Vec<_>, Vec<_>) =
            all.partition(|problem| problem.code().is_some_and(Code::is_warning));
        errors.into_iter().for_each(|problem| report.add(problem));
        if report.raised() == 0 {
            warnings.into_iter().for_each(|problem| report.add(problem));
        }
    }
}
