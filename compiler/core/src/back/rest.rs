//! The one state in which a history or a persistent resource rests between frames.
//!
//! If some frame starts by reading it, it rests ready for those reads: the barrier after its last
//! write serves them too, and they need none. Otherwise it rests as frames leave it, and the
//! barrier before its first write does all the work.

use std::collections::BTreeMap;

use rgraph_plan::*;

use super::Scheduled;
use crate::flow::{Event, commute};

/// The scopes with which frames start or end, by layout.
type Ends = BTreeMap<Layout, Scope>;

#[derive(Default)]
struct Habits {
    first_reads: Ends,
    last_reads: Ends,
    last_writes: Ends,
}

fn note(ends: &mut Ends, group: &[Event]) {
    for event in group {
        *ends.entry(event.layout).or_default() |= event.scope;
    }
}

impl Habits {
    fn rest(&self) -> Boundary {
        let scope = |ends: &Ends, layout| ends.get(&layout).copied().unwrap_or_default();
        // A layout that frames also end in saves a transition.
        let starts = || self.first_reads.keys().copied();
        if let Some(layout) =
            starts().find(|layout| self.last_reads.contains_key(layout)).or(starts().next())
        {
            return Boundary {
                layout,
                scope: scope(&self.first_reads, layout) | scope(&self.last_reads, layout),
            };
        }
        match self.last_writes.keys().chain(self.last_reads.keys()).next() {
            Some(&layout) => Boundary {
                layout,
                scope: scope(&self.last_writes, layout) | scope(&self.last_reads, layout),
            },
            None => State::General.boundary(Aspects::empty()),
        }
    }
}

pub fn settle(graph: &mut Graph, variants: &[Scheduled]) {
    let mut habits: BTreeMap<ResourceId, Habits> = BTreeMap::new();
    for timelines in variants.iter().map(|variant| &variant.timelines) {
        for cell in &timelines.cells {
            if !matches!(
                graph[cell.slice.resource].ownership,
                Ownership::History { .. } | Ownership::Persistent { .. }
            ) {
                continue;
            }
            let habits = habits.entry(cell.slice.resource).or_default();
            let groups = || timelines.of(cell).chunk_by(commute);
            if let Some(first) = groups().next().filter(|first| !first[0].effect.writes()) {
                note(&mut habits.first_reads, first);
            }
            if let Some(last) = groups().next_back() {
                note(
                    if last[0].effect.writes() {
                        &mut habits.last_writes
                    } else {
                        &mut habits.last_reads
                    },
                    last,
                );
            }
        }
    }
    for (id, habits) in habits {
        if let Ownership::History { rest, .. } | Ownership::Persistent { rest } =
            &mut graph.resources[id.index()].ownership
        {
            *rest = habits.rest();
        }
    }
}
