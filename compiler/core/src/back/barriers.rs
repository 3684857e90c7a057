//! Derives barriers. The events of a cell fall into groups that need nothing between them: reads
//! in one layout, unordered updates, or a single write. One barrier stands between each group
//! and the next, and the states at the frame's two ends count as groups too.

use rgraph_plan::*;

use super::Scheduled;
use crate::flow::{Cell, Event, commute};

/// A group of events, or a state at one end of the frame.
#[derive(Clone, Copy)]
struct Group {
    layout: Layout,
    scope: Scope,
    /// Its first and last step; `None` outside the frame.
    steps: Option<(u32, u32)>,
    /// Whether it surely replaces all earlier contents.
    discards: bool,
    /// For an import as it is handed over, the stages at which the host's semaphore waits.
    semaphore: Stages,
}

impl Group {
    fn outside(boundary: Boundary) -> Self {
        Self {
            layout: boundary.layout,
            scope: boundary.scope,
            steps: None,
            discards: false,
            semaphore: Stages::empty(),
        }
    }

    /// What comes after it waits for its stages, and for its writes to be made available.
    fn release(self) -> Scope {
        Scope::new(self.scope.stages, self.scope.access.writes())
    }

    /// A layout transition runs at no stage of its own, so it must also chain with the semaphore.
    fn release_for_transition(self) -> Scope {
        let mut scope = self.release();
        if !has_stages(scope.stages, self.semaphore) {
            scope.stages |= self.semaphore;
        }
        scope
    }

    fn only_reads_like(self, other: Self) -> bool {
        self.layout == other.layout && !self.scope.is_write() && !other.scope.is_write()
    }
}

fn has_stages(outer: Stages, mut inner: Stages) -> bool {
    if outer.contains(Stages::ALL_TRANSFER) {
        inner -= Stages::COPY | Stages::BLIT | Stages::CLEAR | Stages::RESOLVE;
    }
    outer.contains(inner) || outer.contains(Stages::ALL_COMMANDS) && !inner.contains(Stages::HOST)
}

fn covers(outer: Scope, inner: Scope) -> bool {
    has_stages(outer.stages, inner.stages) && outer.access.contains(inner.access)
}

struct Deriver<'g> {
    graph: &'g Graph,
    scheduled: &'g Scheduled,
    variant: Variant,
    /// For each pass, its first step.
    first_step: Vec<u32>,
    /// For each step, the first step of its level.
    batch: Vec<u32>,
}

pub fn derive(graph: &Graph, scheduled: &Scheduled) -> Variant {
    let variant = Variant {
        options: scheduled.choice.options.clone(),
        mip_counts: scheduled.choice.mip_counts.clone(),
        culled: scheduled.culled.clone(),
        ..Variant::default()
    };
    let mut deriver =
        Deriver { graph, scheduled, variant, first_step: Vec::new(), batch: Vec::new() };
    deriver.lay_out_steps();
    let cells = &scheduled.timelines.cells;
    for cells in cells.chunk_by(|a, b| a.slice.resource == b.slice.resource) {
        deriver.resource(cells);
    }
    deriver.variant
}

/// Every stage at which a pass may do something, seen by the graph or not.
fn all_stages(pass: &Pass) -> Stages {
    match pass.work {
        Work::Compute(Compute { pipeline: Some(_), .. }) => {
            Stages::DRAW_INDIRECT | Stages::COMPUTE_SHADER
        }
        Work::Transfer(_) => Stages::ALL_TRANSFER,
        _ => Stages::ALL_COMMANDS,
    }
}

impl Deriver<'_> {
    fn lay_out_steps(&mut self) {
        let (graph, passes) = (self.graph, &self.scheduled.passes);
        for level in passes.chunk_by(|a, b| a.level == b.level) {
            let (start, mut ordering) = (self.variant.steps.len(), [Stages::empty(); 2]);
            for placed in level {
                self.first_step.push(self.variant.steps.len() as u32);
                let step =
                    |part| Step { barriers: Vec::new(), ordering: None, pass: placed.id, part };
                self.variant.steps.extend((0..graph[placed.id].parts()).map(step));
                for &earlier in &placed.after {
                    ordering[0] |= all_stages(&graph[passes[earlier as usize].id]);
                    ordering[1] |= all_stages(&graph[placed.id]);
                }
            }
            self.batch.resize(self.variant.steps.len(), start as u32);
            self.variant.steps[start].ordering = (!ordering[0].is_empty()).then_some([
                Scope::new(ordering[0], Access::MEMORY_WRITE),
                Scope::new(ordering[1], Access::MEMORY_READ | Access::MEMORY_WRITE),
            ]);
        }
    }

    fn group(&self, events: &[Event]) -> Group {
        let step = |event: &Event| self.first_step[event.pass as usize] + event.part;
        let first = &events[0];
        let always_runs =
            self.graph[self.scheduled.passes[first.pass as usize].id].condition.is_none();
        Group {
            layout: first.layout,
            scope: events.iter().fold(Scope::NONE, |scope, event| scope | event.scope),
            steps: Some((step(first), step(&events[events.len() - 1]))),
            discards: first.effect == Effect::Overwrite && always_runs,
            semaphore: Stages::empty(),
        }
    }

    /// Derives the barriers of one resource, and notes that the variant needs it.
    fn resource(&mut self, cells: &[Cell]) {
        let (id, timelines) = (cells[0].slice.resource, &self.scheduled.timelines);
        let resource = &self.graph[id];
        let first_groups =
            cells.iter().filter_map(|cell| timelines.of(cell).chunk_by(commute).next());
        let first_stages: Stages = first_groups.flatten().map(|event| event.scope.stages).collect();
        let must_move = matches!(resource.ownership, Ownership::Import { from, to } if from != to);
        if first_stages.is_empty() && !must_move {
            return;
        }
        let first_stages =
            if first_stages.is_empty() { Stages::ALL_COMMANDS } else { first_stages };
        let is_import = matches!(resource.ownership, Ownership::Import { .. });
        let semaphore = if is_import { first_stages } else { Stages::empty() };
        let entry = resource.entry().map(|entry| Group { semaphore, ..Group::outside(entry) });
        let mut need = Need { resource: id, first_stages, lifetime: None };
        for cell in cells {
            self.cell(cell, resource, entry, &mut need.lifetime);
        }
        self.variant.resources.push(need);
    }

    fn cell(
        &mut self,
        cell: &Cell,
        resource: &Resource,
        entry: Option<Group>,
        lifetime: &mut Option<Lifetime>,
    ) {
        let is_transient = resource.ownership == Ownership::Transient;
        let events = self.scheduled.timelines.of(cell);
        let exit = resource.exit().map(Group::outside);
        let mut groups = events.chunk_by(commute).peekable();
        // The group before, and the scope that its barrier or the entry state made writes visible to.
        let mut earlier = entry.map(|entry| (entry, entry.scope));
        while let Some(events) = groups.next() {
            let mut group = self.group(events);
            let mut ready = group.scope;
            // Last reads that the exit state takes in share their barrier with it.
            if let Some(exit) = exit.filter(|exit| {
                groups.peek().is_none()
                    && exit.only_reads_like(group)
                    && has_stages(exit.scope.stages, group.scope.stages)
            }) {
                ready |= exit.scope;
            }
            match earlier {
                Some((before, visible))
                    if before.only_reads_like(group)
                        && covers(visible, group.scope)
                        && !is_guarded(resource, before) =>
                {
                    group.scope |= before.scope;
                    ready = visible;
                }
                Some((before, _)) => {
                    self.barrier(cell.slice, Some(before), Group { scope: ready, ..group });
                }
                None if is_transient => {
                    let at = self.barrier(cell.slice, None, group);
                    let lifetime = lifetime.get_or_insert(Lifetime {
                        first: at,
                        last: 0,
                        release: Scope::NONE,
                    });
                    lifetime.first = lifetime.first.min(at);
                }
                None => {}
            }
            earlier = Some((group, ready));
        }
        let Some((last, visible)) = earlier else { return };
        if let (Some(lifetime), Some((_, step))) = (lifetime, last.steps) {
            lifetime.last = lifetime.last.max(step);
            lifetime.release |= last.release();
        }
        let Some(exit) = exit else { return };
        let is_there = match resource.ownership {
            Ownership::Import { from: State::Present, to: State::Present } if events.is_empty() => {
                true
            }
            // What rests with writes in flight leaves the barrier to the next frame.
            Ownership::History { .. } | Ownership::Persistent { .. } if exit.scope.is_write() => {
                last.layout == exit.layout && covers(exit.scope, last.scope)
            }
            _ => {
                last.only_reads_like(exit)
                    && covers(visible, exit.scope)
                    && has_stages(exit.scope.stages, last.scope.stages)
            }
        };
        if !is_there {
            self.barrier(cell.slice, Some(last), exit);
        }
    }

    /// Adds the barrier between two groups, as early as their levels allow, and gives its step.
    fn barrier(&mut self, slice: Slice, before: Option<Group>, group: Group) -> u32 {
        let (after, step) =
            (before.and_then(|before| Some(before.steps?.1)), group.steps.map(|steps| steps.0));
        let hazard = match before.map(|before| (before.scope.is_write(), group.scope.is_write())) {
            _ if step.is_none() => Hazard::FrameEnd,
            None => Hazard::FirstUse,
            Some((true, true))
                if group.discards || group.scope.access == group.scope.access.writes() =>
            {
                Hazard::WriteAfterWrite
            }
            Some((true, _)) => Hazard::ReadAfterWrite,
            Some((false, true)) => Hazard::WriteAfterRead,
            Some((false, false)) => Hazard::Transition,
        };
        let old_layout = match (slice.region, before) {
            (Region::Bytes(_), _) => Layout::General,
            (_, Some(before)) if !group.discards || before.layout == group.layout => before.layout,
            _ => Layout::Undefined,
        };
        let release =
            if old_layout == group.layout { Group::release } else { Group::release_for_transition };
        let barrier = Barrier {
            slice,
            src: before.map(release).map_or(Source::Memory, Source::Scope),
            dst: group.scope,
            old_layout,
            new_layout: group.layout,
            reason: Reason { hazard, after, before: step },
        };
        // Only an operation of a transfer pass can depend on something in its own level.
        let at = step.map(|step| {
            Some(self.batch[step as usize]).filter(|&batch| after < Some(batch)).unwrap_or(step)
        });
        push_merged(
            at.map_or(&mut self.variant.epilogue, |at| {
                &mut self.variant.steps[at as usize].barriers
            }),
            barrier,
        );
        at.unwrap_or_default()
    }
}

/// Whether an entry state gives a frame nothing that it could read without a barrier.
fn is_guarded(resource: &Resource, before: Group) -> bool {
    before.steps.is_none()
        && matches!(
            resource.ownership,
            Ownership::Export { .. } | Ownership::Import { from: State::Undefined, .. }
        )
}

/// Adds a barrier to a batch, joined with those before it for as long as they form a box.
fn push_merged(batch: &mut Vec<Barrier>, mut barrier: Barrier) {
    while let Some(last) = batch.last()
        && let Some(region) = joined(last.slice.region, barrier.slice.region)
        && *last
            == (Barrier {
                slice: Slice { region: last.slice.region, ..barrier.slice },
                reason: last.reason,
                ..barrier
            })
    {
        let (a, b) = (last.reason, barrier.reason);
        barrier.slice.region = region;
        barrier.reason =
            Reason { after: a.after.max(b.after), before: a.before.min(b.before), ..a };
        batch.pop();
    }
    batch.push(barrier);
}

fn joined(a: Region, b: Region) -> Option<Region> {
    let join =
        |a: Interval, b: Interval| (a.end == b.start).then_some(Interval::new(a.start, b.end));
    match (a, b) {
        (Region::Bytes(a), Region::Bytes(b)) => join(a, b).map(Region::Bytes),
        (
            Region::Image { aspects, mips, layers },
            Region::Image { aspects: b_aspects, mips: b_mips, layers: b_layers },
        ) => match (aspects == b_aspects, mips == b_mips, layers == b_layers) {
            (false, true, true) => {
                Some(Region::Image { aspects: aspects | b_aspects, mips, layers })
            }
            (true, false, true) => {
                Some(Region::Image { aspects, mips: join(mips, b_mips)?, layers })
            }
            (true, true, false) => {
                Some(Region::Image { aspects, mips, layers: join(layers, b_layers)? })
            }
            _ => None,
        },
        _ => None,
    }
}
