//! The dependency graph: which passes must come before which, and the checks on it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rgraph_plan::Effect;

use super::timeline::{Event, Timelines, commute};
use crate::diagnostic::{Code, Outcome, Problem, Report};
use crate::ir::{Frame, OrderClaim};

/// Node `i` is pass `i`. The nodes after the passes are joins, which stand between two groups of
/// passes in place of an edge from each to each.
pub struct Dependencies {
    pub graph: DiGraph<(), ()>,
    pub passes: usize,
}

fn node(pass: u32) -> NodeIndex {
    NodeIndex::new(pass as usize)
}

impl Dependencies {
    /// What results depend on: hazards between the included passes, and their `after`s.
    pub fn forced(frame: &Frame<'_>, timelines: &Timelines, included: &[bool]) -> Self {
        let counts = |event: &Event| included[event.pass as usize] && event.effect != Effect::Bound;
        let conflict_free = |a: &Event, b: &Event| commute(a, &Event { layout: a.layout, ..*b });
        Self::new(frame, timelines, included, counts, conflict_free)
    }

    /// All that needs a barrier, for timelines that are in an order which `forced` allows.
    pub fn with_layouts(frame: &Frame<'_>, timelines: &Timelines, included: &[bool]) -> Self {
        Self::new(frame, timelines, included, |_| true, commute)
    }

    fn new(
        frame: &Frame<'_>,
        timelines: &Timelines,
        included: &[bool],
        counts: impl Fn(&Event) -> bool,
        commute: impl Fn(&Event, &Event) -> bool,
    ) -> Self {
        let passes = frame.passes.len();
        let mut this =
            Self { graph: DiGraph::with_capacity(passes, timelines.events.len()), passes };
        for _ in 0..passes {
            this.graph.add_node(());
        }
        let (mut events, mut earlier, mut later) = (Vec::new(), Vec::new(), Vec::new());
        for cell in &timelines.cells {
            events.clear();
            events.extend(timelines.of(cell).iter().filter(|event| counts(event)));
            earlier.clear();
            for group in events.chunk_by(|a: &&Event, b| commute(a, b)) {
                later.clear();
                later.extend(group.iter().map(|event| event.pass));
                later.dedup();
                this.connect(&earlier, &later);
                std::mem::swap(&mut earlier, &mut later);
            }
        }
        for (pass, index) in
            frame.passes.iter().zip(0..).filter(|&(_, index)| included[index as usize])
        {
            for &member in pass
                .after
                .iter()
                .flat_map(|after| after.members.iter())
                .filter(|&&member| included[member as usize])
            {
                this.graph.add_edge(node(member), node(index), ());
            }
        }
        this
    }

    /// Puts each of `earlier` before each of `later`. Only a transfer pass, whose operations are
    /// in order anyway, can be in both: last in one and first in the other.
    fn connect(&mut self, earlier: &[u32], later: &[u32]) {
        if let ([before @ .., shared], [first, after @ ..]) = (earlier, later)
            && shared == first
        {
            self.connect(before, &[*shared]);
            return self.connect(&[*shared], after);
        }
        let hub = match (earlier, later) {
            ([], _) | (_, []) => return,
            ([only], _) | (_, [only]) => node(*only),
            _ => self.graph.add_node(()),
        };
        let into = earlier.iter().map(|&pass| (node(pass), hub));
        for (from, to) in
            into.chain(later.iter().map(|&pass| (hub, node(pass)))).filter(|(from, to)| from != to)
        {
            self.graph.add_edge(from, to, ());
        }
    }

    /// All nodes, each after those that it depends on and otherwise in the order of the text.
    /// `None` if there is a cycle.
    pub fn text_order(&self) -> Option<Vec<u32>> {
        let mut waiting: Vec<_> = self
            .graph
            .node_indices()
            .map(|node| self.graph.neighbors_directed(node, Incoming).count())
            .collect();
        // A join goes as soon as it can, so that it holds up no pass.
        let key = |node: usize| Reverse((node < self.passes, node as u32));
        let mut ready: BinaryHeap<_> =
            (0..waiting.len()).filter(|&node| waiting[node] == 0).map(key).collect();
        let mut order = Vec::with_capacity(waiting.len());
        while let Some(Reverse((_, next))) = ready.pop() {
            order.push(next);
            for successor in self.graph.neighbors_directed(node(next), Outgoing) {
                waiting[successor.index()] -= 1;
                ready.extend((waiting[successor.index()] == 0).then(|| key(successor.index())));
            }
        }
        (order.len() == waiting.len()).then_some(order)
    }

    /// Reports one `after` of each cycle.
    pub fn report_cycles(&self, frame: &Frame<'_>, report: &mut Report) {
        let mut component = vec![0; self.graph.node_count()];
        let components = kosaraju_scc(&self.graph);
        for (index, members) in components.iter().enumerate() {
            members.iter().for_each(|member| component[member.index()] = index);
        }
        let mut reported = vec![false; components.len()];
        for (index, pass) in frame.passes.iter().enumerate() {
            for after in &pass.after {
                // Dependencies follow the text, so a cycle has an `after` that runs against it.
                let closes = |&&member: &&u32| {
                    member as usize >= index && component[member as usize] == component[index]
                };
                let Some(&other) = after.members.iter().find(closes) else { continue };
                if std::mem::replace(&mut reported[component[index]], true) {
                    continue;
                }
                let (name, other) = (&pass.plan.name, &frame.passes[other as usize]);
                let message = match *name == other.plan.name {
                    true => format!("`{name}` cannot come after itself"),
                    false => format!(
                        "`{name}` cannot come after `{}`, which must come after it",
                        other.plan.name
                    ),
                };
                let problem = Problem::new(Code::Cycle, message, after.span, "this goes against the flow")
                    .label(other.span, format!("this depends on `{name}`"))
                    .help("remove this `after`, or move the passes so that the text has the order you mean");
                report.add(problem.within_calls(&pass.calls));
            }
        }
    }
}

/// Answers whether dependencies force one pass before another.
pub struct Reach<'d> {
    dependencies: &'d Dependencies,
    order: &'d [u32],
    rank: Vec<usize>,
    /// Nodes visited so far.
    pub work: u64,
}

impl<'d> Reach<'d> {
    pub fn new(dependencies: &'d Dependencies, order: &'d [u32]) -> Self {
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(position, &node)| rank[node as usize] = position);
        Self { dependencies, order, rank, work: 0 }
    }

    /// A pair of which the first is not forced before the second. Takes 64 of `first` at a time.
    fn free_pair(&mut self, first: &[u32], second: &[u32]) -> Option<(u32, u32)> {
        let rank = |pass: &u32| self.rank[*pass as usize];
        let end = second.iter().map(rank).max()? + 1;
        for chunk in first.chunks(u64::BITS as usize) {
            let start = chunk.iter().map(rank).min()?;
            let mut after = vec![0_u64; end.saturating_sub(start)];
            self.work += after.len() as u64;
            for position in start..end {
                let own = chunk
                    .iter()
                    .position(|&pass| pass == self.order[position])
                    .map_or(0, |bit| 1 << bit);
                let reached = after[position - start] | own;
                for next in self
                    .dependencies
                    .graph
                    .neighbors(node(self.order[position]))
                    .filter(|_| reached != 0)
                {
                    after
                        .get_mut(self.rank[next.index()] - start)
                        .into_iter()
                        .for_each(|bits| *bits |= reached);
                }
            }
            for pass in second {
                let bits = rank(pass).checked_sub(start).map_or(0, |index| after[index]);
                if let Some(&free) = chunk.get(bits.trailing_ones() as usize) {
                    return Some((free, *pass));
                }
            }
        }
        None
    }

    pub fn check(
        &mut self,
        claim: &OrderClaim,
        first: &[u32],
        second: &[u32],
        frame: &Frame<'_>,
    ) -> Outcome<()> {
        let Some((a, b)) = self.free_pair(first, second) else { return Ok(()) };
        let is_reversed = self.free_pair(&[b], &[a]).is_none();
        let [a, b] = [a, b].map(|pass| &frame.passes[pass as usize]);
        let (first, second) = (&a.plan.name, &b.plan.name);
        let (message, help) = match is_reversed {
            true => (
                format!("`{first}` comes after `{second}`, not before it"),
                "swap the names, or the passes".to_owned(),
            ),
            false => (
                format!("nothing forces `{first}` before `{second}`"),
                format!("make `{second}` read what `{first}` writes, or give it `after {first}`"),
            ),
        };
        Err(Problem::new(Code::Order, message, claim.span, "asserted here")
            .label(a.span, "this pass")
            .label(b.span, "may run after this one, or beside it")
            .help(help))
    }
}
