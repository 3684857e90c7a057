//! Walks one frame: each batch of barriers, then each step's uses.

use std::ops::Range;

use super::cell::{Cell, Clash, Contents, Pending, Touch};
use super::model::Meanings;
use super::{Fault, Violation};
use crate::address::Addresses;
use crate::runs::Runs;
use crate::{
    Access, Barrier, Effect, Graph, Layout, LoadOp, Ownership, Pass, ResourceId, Scope, Side,
    Slice, Source, State, StoreOp, Use, Variant, Work,
};

pub(super) type Outcome = Result<(), Box<Violation>>;

/// A resource of the variant.
pub(super) struct Tracked {
    pub id: ResourceId,
    pub addresses: Addresses,
    /// The steps from the first to the last whose barriers or uses name it. The epilogue counts
    /// as one more step.
    pub steps: Option<(usize, usize)>,
    /// By side; made at the first touch, and dropped after the last.
    cells: [Option<Runs<Cell>>; 2],
    /// For a transient, what it leaves in flight.
    pub residue: Vec<Pending>,
}

pub(super) struct Frame<'a> {
    graph: &'a Graph,
    pub variant: &'a Variant,
    pub meanings: &'a mut Meanings,
    /// In the order of [`Variant::resources`].
    pub tracked: Vec<Tracked>,
    /// For each resource of the graph, its index in `tracked`.
    slots: Vec<usize>,
    pub step: usize,
}

/// A range that one barrier or use names.
struct Claim {
    copy: (usize, Side),
    range: Range<u64>,
    exclusive: bool,
}

impl<'a> Frame<'a> {
    pub fn new(graph: &'a Graph, variant: &'a Variant, meanings: &'a mut Meanings) -> Self {
        let known = graph.known_values(variant);
        let mut slots = vec![0; graph.resources.len()];
        let mut tracked = Vec::with_capacity(variant.resources.len());
        for need in &variant.resources {
            let id = need.resource;
            slots[id.index()] = tracked.len();
            let addresses = Addresses::new(&graph[id], |expr| known[expr.index()]?.to_integer());
            let (steps, cells, residue) = (None, [None, None], Vec::new());
            tracked.push(Tracked { id, addresses, steps, cells, residue });
        }
        Self { graph, variant, meanings, tracked, slots, step: 0 }
    }

    pub fn run(&mut self) -> Outcome {
        let (graph, variant) = (self.graph, self.variant);
        let mut uses: Vec<&Use> = Vec::new();
        // Each step's barriers, and its range of `uses`.
        let mut steps: Vec<(&[Barrier], Range<usize>)> = Vec::new();
        let mut next = 0;
        for step in &variant.steps {
            if step.part == 0 {
                uses.extend(&graph[step.pass].uses);
                uses[next..].sort_by_key(|it| it.part);
            }
            let count = uses[next..].partition_point(|it| it.part == step.part);
            steps.push((&step.barriers, next..next + count));
            next += count;
        }
        steps.push((&variant.epilogue, next..next));

        let named = |(barriers, range): &(&'a [Barrier], Range<usize>)| {
            let used = uses[range.clone()].iter().map(|it| it.view.slice.resource);
            barriers.iter().map(|it| it.slice.resource).chain(used)
        };
        for (index, step) in steps.iter().enumerate() {
            for id in named(step) {
                let steps = &mut self.tracked[self.slots[id.index()]].steps;
                steps.get_or_insert((index, index)).1 = index;
            }
        }
        for (index, step) in steps.iter().enumerate() {
            self.step = index;
            self.batch(step.0)?;
            if let Some(at) = variant.steps.get(index) {
                self.work(&graph[at.pass], &uses[step.1.clone()])?;
            }
            named(step).for_each(|id| self.retire(id));
        }
        (0..self.tracked.len()).try_for_each(|slot| self.exit(slot))
    }

    fn entry(&mut self, slot: usize, side: Side) -> Cell {
        let need = &self.variant.resources[slot];
        let resource = &self.graph[need.resource];
        let contents = match (resource.ownership, side) {
            (Ownership::Import { from: State::Undefined, .. }, _) => Contents::Unwritten,
            (Ownership::Import { .. } | Ownership::Persistent { .. } | Ownership::Upload, _)
            | (_, Side::Previous) => Contents::Written,
            _ => Contents::Unwritten,
        };
        let Some(entry) = resource.entry() else {
            let layout =
                if resource.image().is_some() { Layout::Undefined } else { Layout::General };
            return Cell::idle(resource.ownership != Ownership::Transient, layout, contents);
        };
        let mut cell = Cell::entering(entry.layout, &self.meanings.of(entry.scope), contents);
        if let Ownership::Import { from, .. } = resource.ownership
            && (matches!(from, State::Undefined | State::Present) || !need.first_stages.is_empty())
        {
            let wait = Scope::new(need.first_stages, Access::MEMORY_READ | Access::MEMORY_WRITE);
            cell.wait_for_semaphore(&self.meanings.of(wait));
        }
        cell
    }

    fn cells(&mut self, slot: usize, side: Side) -> &mut Runs<Cell> {
        let cells = match self.tracked[slot].cells[side as usize].take() {
            Some(cells) => cells,
            None => Runs::new(self.tracked[slot].addresses.end(), self.entry(slot, side)),
        };
        self.tracked[slot].cells[side as usize].insert(cells)
    }

    fn update(&mut self, slice: Slice, mut change: impl FnMut(&mut Cell)) {
        let slot = self.slots[slice.resource.index()];
        let ranges = self.tracked[slot].addresses.of(slice.region);
        let cells = self.cells(slot, slice.side);
        ranges.for_each(|range| cells.update(range, &mut change));
    }

    fn inspect(&mut self, slice: Slice, check: impl Fn(&Cell) -> Result<(), Clash>) -> Outcome {
        let slot = self.slots[slice.resource.index()];
        let mut ranges = self.tracked[slot].addresses.of(slice.region);
        let cells = &*self.cells(slot, slice.side);
        let faulty = |(range, cell)| Some((range, check(cell).err()?));
        let clash = ranges.find_map(|range| cells.get(range).filter_map(faulty).last());
        match clash {
            Some((range, clash)) => Err(self.violation((slot, slice.side), range, clash)),
            None => Ok(()),
        }
    }

    /// Refuses an exclusive slice that overlaps another.
    fn claim(&self, slices: impl Iterator<Item = (Slice, bool)>, fault: Fault) -> Outcome {
        let mut claims = Vec::new();
        for (slice, exclusive) in slices {
            let copy = (self.slots[slice.resource.index()], slice.side);
            let ranges = self.tracked[copy.0].addresses.of(slice.region);
            claims.extend(ranges.map(|range| Claim { copy, range, exclusive }));
        }
        claims.sort_unstable_by_key(|claim| (claim.copy, claim.range.start));
        for of_copy in claims.chunk_by(|a, b| a.copy == b.copy) {
            let (mut any_end, mut exclusive_end) = (0, 0);
            for Claim { copy, range, exclusive } in of_copy {
                let end = if *exclusive { any_end } else { exclusive_end };
                if range.start < end {
                    return Err(self.violation(
                        *copy,
                        range.start..end.min(range.end),
                        (fault, None),
                    ));
                }
                any_end = any_end.max(range.end);
                exclusive_end = if *exclusive { range.end } else { exclusive_end };
            }
        }
        Ok(())
    }

    fn batch(&mut self, barriers: &[Barrier]) -> Outcome {
        let replaces = |it: &Barrier| it.old_layout != it.new_layout || it.src == Source::Memory;
        self.claim(barriers.iter().map(|it| (it.slice, replaces(it))), Fault::BatchRace)?;
        for barrier in barriers {
            let Barrier { slice, old_layout, new_layout, .. } = *barrier;
            let src_scope =
                if let Source::Scope(scope) = barrier.src { scope } else { Scope::NONE };
            let (src, dst) = (self.meanings.of(src_scope), self.meanings.of(barrier.dst));
            self.inspect(slice, |cell| match barrier.src {
                _ if !src.valid => Err((Fault::Scope(src_scope), None)),
                _ if !dst.valid => Err((Fault::Scope(barrier.dst), None)),
                Source::Memory => cell.check_unowned(old_layout),
                Source::Scope(_) => cell.check_barrier(&src, [old_layout, new_layout]),
            })?;
            self.update(slice, |cell| match barrier.src {
                Source::Memory => cell.take_memory(new_layout, &dst),
                Source::Scope(_) => cell.barrier([&src, &dst], [old_layout, new_layout]),
            });
        }
        for barrier in barriers.iter().filter(|it| !replaces(it)) {
            self.update(barrier.slice, Cell::end_batch);
        }
        Ok(())
    }

    fn work(&mut self, pass: &Pass, uses: &[&Use]) -> Outcome {
        let mut uses = uses.to_vec();
        // Writes come first, so that they settle only what earlier steps did.
        uses.sort_by_key(|it| (!it.scope.is_write(), it.view.slice, it.scope));
        uses.dedup();
        let accesses = uses.iter().filter(|it| it.effect != Effect::Bound);
        self.claim(accesses.map(|it| (it.view.slice, it.scope.is_write())), Fault::Feedback)?;

        let scopes: Vec<_> = uses.iter().map(|it| self.meanings.of(it.scope)).collect();
        let touches = uses.iter().zip(&scopes).map(|(&it, scope)| {
            let (layout, effect, condition) = (it.view.layout, it.effect, pass.condition);
            (it, Touch { scope, layout, effect, condition })
        });
        for (used, touch) in touches.clone() {
            let scope = touch.scope;
            let needs_access = used.effect != Effect::Bound;
            let sound = scope.valid
                && (scope.pairs != 0 || !needs_access)
                && (scope.writes() || !used.effect.writes());
            self.inspect(used.view.slice, |cell| match sound {
                true => cell.check(&touch),
                false => Err((Fault::Scope(used.scope), None)),
            })?;
        }
        let attachments = || match &pass.work {
            Work::Raster(raster) => Some(raster.attachments()),
            _ => None,
        };
        for attachment in attachments().into_iter().flatten() {
            match attachment.load {
                LoadOp::Load => {
                    self.inspect(attachment.view.slice, |it| it.check_read(pass.condition))?
                }
                LoadOp::DontCare if pass.condition.is_none() => {
                    self.update(attachment.view.slice, Cell::discard);
                }
                _ => {}
            }
        }
        for (used, touch) in touches {
            self.update(used.view.slice, |cell| cell.apply(&touch));
        }
        for attachment in attachments().into_iter().flatten() {
            if attachment.store == StoreOp::DontCare {
                self.update(attachment.view.slice, Cell::discard);
            }
        }
        Ok(())
    }

    /// After a transient's last step, keeps only what the next holder of its bytes waits for.
    fn retire(&mut self, id: ResourceId) {
        let tracked = &mut self.tracked[self.slots[id.index()]];
        if tracked.steps.is_some_and(|(_, last)| last == self.step)
            && self.graph[id].ownership == Ownership::Transient
            && let Some(cells) = tracked.cells[Side::Current as usize].take()
        {
            tracked.residue.extend(cells.get(0..u64::MAX).flat_map(|(_, cell)| &cell.pending));
            tracked.residue.sort_unstable();
            tracked.residue.dedup();
            tracked.residue.shrink_to_fit();
        }
    }

    fn exit(&mut self, slot: usize) -> Outcome {
        let id = self.tracked[slot].id;
        let resource = &self.graph[id];
        let Some(exit) = resource.exit() else { return Ok(()) };
        let (sides, chained): (&[Side], _) = match resource.ownership {
            Ownership::History { .. } => (&[Side::Current, Side::Previous], true),
            Ownership::Persistent { .. } => (&[Side::Current], true),
            _ => (&[Side::Current], false),
        };
        let (scope, region) = (self.meanings.of(exit.scope), self.tracked[slot].addresses.whole());
        sides.iter().try_for_each(|&side| {
            let slice = Slice { resource: id, side, region };
            self.inspect(slice, |cell| cell.check_exit(exit, &scope, chained))
        })
    }

    fn violation(&self, copy: (usize, Side), range: Range<u64>, clash: Clash) -> Box<Violation> {
        let Tracked { id, addresses, .. } = self.tracked[copy.0];
        let slice = Slice { resource: id, side: copy.1, region: addresses.region(range.clone()) };
        let earlier = clash.1.map(|race| self.culprit(copy, range, *race));
        self.report(clash.0, slice, earlier)
    }

    pub fn report(&self, fault: Fault, slice: Slice, earlier: Option<String>) -> Box<Violation> {
        Box::new(Violation {
            fault,
            slice: self.graph.describe_slice(slice),
            pass: self.pass_name(self.step).map(str::to_owned),
            earlier,
            variant: self.graph.describe_variant(self.variant),
        })
    }

    pub fn pass_name(&self, step: usize) -> Option<&str> {
        self.variant.steps.get(step).map(|step| self.graph[step.pass].name.as_str())
    }

    /// Finds where an access came from. Cells don't record that, so that equal ones can merge.
    fn culprit(&self, (slot, side): (usize, Side), range: Range<u64>, race: Pending) -> String {
        let Tracked { id, addresses, .. } = self.tracked[slot];
        let overlaps = |slice: Slice| {
            (slice.resource, slice.side) == (id, side)
                && addresses.of(slice.region).any(|it| it.start < range.end && range.start < it.end)
        };
        let transition = |it: &Barrier| {
            overlaps(it.slice) && (it.old_layout != it.new_layout || it.src == Source::Memory)
        };
        let what = race.describe();
        for (index, step) in self.variant.steps.iter().enumerate().take(self.step + 1).rev() {
            let pass = &self.graph[step.pass];
            let made = |it: &Use| {
                it.part == step.part && overlaps(it.view.slice) && race.may_be_from(it.scope)
            };
            if index < self.step && pass.uses.iter().any(made) {
                return format!("{what} in pass `{}`", pass.name);
            }
            if race.stage.is_empty() && step.barriers.iter().any(transition) {
                return format!("the barrier that sets it up before pass `{}`", pass.name);
            }
        }
        format!("{what} before the frame")
    }

    pub fn name(&self, id: ResourceId) -> &str {
        &self.graph[id].name
    }

    pub fn is_transient(&self, id: ResourceId) -> bool {
        self.graph[id].ownership == Ownership::Transient
    }
}
