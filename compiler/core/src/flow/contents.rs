//! Follows contents through the frame, for each way that its `when` conditions can fall: what
//! is read unwritten, and which writes anything needs.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rgraph_plan::*;
use rustc_hash::FxHashSet;

use super::conditions::Conditions;
use super::timeline::{Cell, Event, Timelines};
use crate::diagnostic::{Code, Problem, Report};
use crate::ir::{Frame, Tables, regions_overlap};
use crate::source::Span;

/// What the frame's results need.
pub struct Liveness {
    /// For each pass.
    pub live: Vec<bool>,
    /// For each event: whether what it writes is read, or outlasts the frame.
    pub needed: Vec<bool>,
    /// For each event, one that replaces what it writes.
    pub replaced_by: Vec<Option<u32>>,
}

struct Walk<'w, 'a> {
    frame: &'w Frame<'a>,
    tables: &'w Tables,
    timelines: &'w Timelines,
    report: &'w mut Report,
    /// An edge leads from what is needed to what it needs. The root comes first, then the
    /// passes, then the events.
    needs: DiGraph<(), ()>,
    replaced_by: Vec<Option<u32>>,
    /// Resources that were blamed, or excused, already.
    settled: FxHashSet<ResourceId>,
    lost_writes: usize,
}

pub fn follow(
    frame: &Frame<'_>,
    tables: &Tables,
    timelines: &Timelines,
    report: &mut Report,
) -> Liveness {
    let (passes, events) = (frame.passes.len(), timelines.events.len());
    let mut walk = Walk {
        frame,
        tables,
        timelines,
        report,
        needs: DiGraph::with_capacity(1 + passes + events, passes + events),
        replaced_by: vec![None; events],
        settled: frame.excused.clone(),
        lost_writes: frame.lost_writes,
    };
    for _ in 0..1 + passes + events {
        walk.needs.add_node(());
    }
    for (_, index) in frame.passes.iter().zip(0..).filter(|(pass, _)| pass.keep) {
        walk.needs.add_edge(root(), pass_node(index), ());
    }
    let mut tracks = timelines.tracks().peekable();
    while let Some(cells) = tracks.next() {
        let previous =
            tracks.peek().filter(|next| next[0].slice.resource == cells[0].slice.resource);
        walk.track(cells, previous.copied().unwrap_or_default());
    }
    let mut reached = Dfs::new(&walk.needs, root());
    while reached.next(&walk.needs).is_some() {}
    let flags = |range: std::ops::Range<usize>| {
        range.map(|node| reached.discovered.contains(node)).collect()
    };
    Liveness {
        live: flags(1..1 + passes),
        needed: flags(1 + passes..1 + passes + events),
        replaced_by: walk.replaced_by,
    }
}

fn root() -> NodeIndex {
    NodeIndex::new(0)
}

fn pass_node(pass: u32) -> NodeIndex {
    NodeIndex::new(1 + pass as usize)
}

fn starts_written(resource: &Resource, side: Side) -> bool {
    match resource.ownership {
        Ownership::Import { from, .. } => from != State::Undefined,
        Ownership::Persistent { .. } | Ownership::Upload => true,
        _ => side == Side::Previous,
    }
}

impl Walk<'_, '_> {
    fn event_node(&self, event: usize) -> NodeIndex {
        NodeIndex::new(1 + self.frame.passes.len() + event)
    }

    fn span(&self, event: &Event) -> Span {
        self.frame.passes[event.pass as usize].use_spans[event.used as usize]
    }

    /// Follows the cells of one side of a resource. `previous` are those of a history's other side.
    fn track(&mut self, cells: &[Cell], previous: &[Cell]) {
        let Slice { resource: id, side, .. } = cells[0].slice;
        let (resource, timelines) = (&self.tables[id], self.timelines);
        let range = cells[0].events.start..cells[cells.len() - 1].events.end;
        let events = &timelines.events[range.clone()];
        if events.iter().all(|event| !event.effect.writes()) && starts_written(resource, side) {
            return;
        }
        for (index, event) in range.zip(events).filter(|(_, event)| event.effect.writes()) {
            self.needs.add_edge(self.event_node(index), pass_node(event.pass), ());
        }
        let condition = |event: &Event| self.frame.passes[event.pass as usize].plan.condition;
        let conditions = Conditions::new(
            events.iter().filter_map(condition),
            events.len(),
            self.tables,
            self.frame.resources[&id].span,
        );
        let Some(conditions) = self.report.take(conditions) else { return };
        let mut edges = FxHashSet::default();
        for case in 0..conditions.cases() {
            let runs = conditions.in_case(case, self.tables);
            let (mut unwritten, mut writer) = (Vec::new(), None);
            for cell in cells {
                let mut last: Option<usize> = None;
                let mut need = |this: &mut Self, from: NodeIndex, event: Option<usize>| {
                    if let Some(to) = event.map(|event| this.event_node(event))
                        && (conditions.cases() == 1 || edges.insert((from, to)))
                    {
                        this.needs.add_edge(from, to, ());
                    }
                };
                for (index, event) in cell.events.clone().zip(timelines.of(cell)) {
                    if !self.frame.passes[event.pass as usize].plan.condition.is_none_or(&runs) {
                        continue;
                    }
                    if event.effect.reads() && last.is_none() && !starts_written(resource, side) {
                        self.read_unwritten(cell, index, conditions.describe(case, self.tables));
                    }
                    match event.effect {
                        Effect::Bound => {}
                        Effect::Overwrite => last
                            .into_iter()
                            .for_each(|last| self.replaced_by[last] = Some(index as u32)),
                        Effect::Partial => need(self, self.event_node(index), last),
                        _ => need(self, pass_node(event.pass), last),
                    }
                    last = if event.effect.writes() { Some(index) } else { last };
                }
                if resource.ownership != Ownership::Transient {
                    need(self, root(), last);
                }
                writer = writer.or(last);
                unwritten.extend(last.is_none().then_some(cell));
            }
            self.check_left_unwritten(&unwritten, writer, previous, || {
                conditions.describe(case, self.tables)
            });
        }
    }

    /// Whether the lack of a write to this resource is news. Each resource is blamed once.
    fn blames(&mut self, cell: &Cell) -> bool {
        if !self.settled.insert(cell.slice.resource) {
            return false;
        }
        let is_lost = self.lost_writes > 0
            && self.timelines.of(cell).iter().all(|event| !event.effect.writes());
        self.lost_writes -= usize::from(is_lost);
        !is_lost
    }

    fn read_unwritten(&mut self, cell: &Cell, index: usize, case: String) {
        if !self.blames(cell) {
            return;
        }
        let (event, id) = (&self.timelines.events[index], cell.slice.resource);
        let pass = &self.frame.passes[event.pass as usize];
        let message = format!(
            "`{}` reads {}, which nothing above has written{case}",
            pass.plan.name,
            self.tables.describe(cell.slice)
        );
        let problem = Problem::new(Code::ReadBeforeWrite, message, self.span(event), "read here");
        let is_writer = |other: &&Event| other.effect.writes() && !other.effect.reads();
        let [above, below] = [cell.events.start..index, index + 1..cell.events.end]
            .map(|range| self.timelines.events[range].iter().find(is_writer));
        let (span, remark) = match above
            .map(|writer| (writer, "this may be skipped"))
            .or(below.map(|writer| (writer, "written only here, further down")))
        {
            Some((writer, remark)) => (self.span(writer), remark),
            None => (self.frame.resources[&id].span, "it starts each frame unwritten"),
        };
        let help = match self.tables[id].ownership {
            _ if above.is_some() => {
                "give this pass the same `when`, or write it in the other case too"
            }
            Ownership::History { .. } => "for the last frame's contents, read `previous(…)` of it",
            _ if below.is_some() => {
                "text order is data flow: move the writer above this pass, or keep a `history`"
            }
            _ if event.effect.writes() => {
                "write it first: `clear` or `fill` it, or start the attachment with `clear(…)`"
            }
            _ => "write it in a pass above, or declare it `import` or `persistent`",
        };
        self.report.add(problem.label(span, remark).help(help).within_calls(&pass.calls));
    }

    /// An export must be whole at the end. So must what is read of a history, if it is written
    /// at all, since it then changes sides.
    fn check_left_unwritten(
        &mut self,
        unwritten: &[&Cell],
        writer: Option<usize>,
        previous: &[Cell],
        case: impl Fn() -> String,
    ) {
        let Some(id) = unwritten.first().map(|cell| cell.slice.resource) else { return };
        let (cell, why, help) = match self.tables[id].ownership {
            Ownership::Export { .. } => (
                Some(&unwritten[0]),
                "the host expects all of it",
                "write all of it in every frame, or make it `persistent`",
            ),
            Ownership::History { .. } if writer.is_some() => {
                let read: Vec<_> = previous
                    .iter()
                    .filter(|cell| self.timelines.of(cell).iter().any(|event| event.effect.reads()))
                    .collect();
                let is_read = |cell: &&&Cell| {
                    read.iter().any(|read| regions_overlap(read.slice.region, cell.slice.region))
                };
                (
                    unwritten.iter().find(is_read),
                    "the next frame reads it as `previous()`",
                    "write every part that `previous()` reads",
                )
            }
            _ => return,
        };
        let Some(cell) = cell.filter(|cell| self.blames(cell)) else { return };
        let message = format!("{} is left unwritten{}", self.tables.describe(cell.slice), case());
        let problem =
            Problem::new(Code::ReadBeforeWrite, message, self.frame.resources[&id].span, why)
                .help(help);
        let skipped = self.timelines.of(cell).iter().find(|event| event.effect.writes());
        self.report.add(match (skipped, writer) {
            (Some(event), _) => problem.label(self.span(event), "this may be skipped"),
            (None, Some(writer)) => {
                problem.label(self.span(&self.timelines.events[writer]), "this writes another part")
            }
            (None, None) => problem,
        });
    }
}
