//! The state of subresources or bytes that have so far been treated alike.

use super::Fault;
use super::model::{Meaning, Pairs};
use crate::{Access, Boundary, Effect, ExprId, Layout, Scope, Stages};

/// What has happened since an access.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Progress {
    /// The stages of later commands that wait for it and, if it is a write, for its being made
    /// available. A barrier from one of them continues the chain.
    before: Stages,
    /// The accesses to which a write is visible.
    visible: Pairs,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Plain,
    /// It may overlap others of its kind.
    Unordered,
    /// The graph must wait for it, but need not pass it on: the semaphore is the host's own.
    Semaphore,
}

/// An access that later ones may yet race with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pending {
    /// Its stage; none for a layout transition, or for a write that came before the frame.
    pub stage: Stages,
    /// What it wrote at that stage.
    written: Pairs,
    is_write: bool,
    origin: Origin,
    now: Progress,
    /// `now`, once the batch in hand is over. Barriers of one batch don't chain.
    next: Progress,
}

impl Pending {
    /// A write that is available, and visible to `to`.
    fn settled(to: &Meaning) -> Self {
        Self::available(Progress { before: to.onwards, visible: to.pairs })
    }

    fn available(now: Progress) -> Self {
        Self {
            stage: Stages::empty(),
            written: 0,
            is_write: true,
            origin: Origin::Plain,
            now,
            next: now,
        }
    }

    /// Whether a use with this scope makes such an access.
    pub fn may_be_from(&self, scope: Scope) -> bool {
        Meaning::new(scope).by_stage.contains(&(self.stage, self.written))
    }

    pub fn describe(&self) -> String {
        let kind = if self.is_write { "write" } else { "read" };
        match self.stage.is_empty() {
            true => "an access".to_owned(),
            false => format!("a {kind} at {}", Scope::new(self.stage, Access::empty())),
        }
    }

    fn is_available(&self) -> bool {
        self.stage.is_empty() || !self.now.before.is_empty()
    }

    /// Whether a barrier from `src` comes after it and, if it is a write, after it is available.
    pub fn precedes(&self, src: &Meaning) -> bool {
        src.up_to.intersects(self.now.before)
            || match self.is_write {
                true => self.written != 0 && self.written & !src.pairs == 0,
                false => src.up_to.contains(self.stage),
            }
    }

    /// Whether any access in `scope` may come next, with no further barrier.
    fn allows(&self, scope: &Meaning) -> bool {
        if self.is_write {
            self.now.before.contains(scope.stages) && scope.pairs & !self.now.visible == 0
        } else {
            let waits =
                |&(stage, writes): &(Stages, Pairs)| writes == 0 || self.now.before.contains(stage);
            scope.by_stage.iter().all(waits)
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    /// Nothing has been written that anyone could miss.
    Unwritten,
    Written,
    /// Thrown away; unless this condition holds, under which they were written again.
    Discarded(Option<ExprId>),
}

/// A fault, and the access that the faulty one races with.
pub(super) type Clash = (Fault, Option<Box<Pending>>);

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Cell {
    /// False for part of a transient that has not yet taken over its memory.
    pub owned: bool,
    pub layout: Layout,
    pub contents: Contents,
    pub pending: Vec<Pending>,
}

/// One use, as a cell sees it.
pub(super) struct Touch<'a> {
    pub scope: &'a Meaning,
    pub layout: Layout,
    pub effect: Effect,
    pub condition: Option<ExprId>,
}

impl Cell {
    pub fn idle(owned: bool, layout: Layout, contents: Contents) -> Self {
        Self { owned, layout, contents, pending: Vec::new() }
    }

    /// The worst that a [`Boundary`] allows: all of its scope is in flight.
    pub fn entering(layout: Layout, scope: &Meaning, contents: Contents) -> Self {
        let mut cell = Self::idle(true, layout, contents);
        if scope.writes() {
            // An earlier write may be chained to just one of the stages that read.
            let readers = scope.by_stage.iter().filter(|&&(_, writes)| writes == 0);
            let chained = |&(before, _)| Pending::available(Progress { before, visible: 0 });
            cell.pending.extend(readers.map(chained));
        } else if !scope.stages.is_empty() {
            cell.pending.push(Pending::settled(scope));
        }
        cell.add(scope, Origin::Plain);
        cell
    }

    /// Notes that whatever a semaphore guards ends before `wait`, and is visible to it.
    pub fn wait_for_semaphore(&mut self, wait: &Meaning) {
        self.pending.push(Pending { origin: Origin::Semaphore, ..Pending::settled(wait) });
    }

    fn first_race(&self, safe: impl Fn(&Pending) -> bool) -> Option<Box<Pending>> {
        self.pending.iter().copied().find(|pending| !safe(pending)).map(Box::new)
    }

    fn has_layout(&self, expected: Layout) -> Result<(), Clash> {
        match self.layout {
            _ if !self.owned => Err((Fault::MemoryNotTaken, None)),
            actual if actual != expected => Err((Fault::Layout { expected, actual }, None)),
            _ => Ok(()),
        }
    }

    pub fn check_unowned(&self, expected: Layout) -> Result<(), Clash> {
        match self.layout {
            _ if self.owned => Err((Fault::MemoryTakenTwice, None)),
            actual if actual != expected => Err((Fault::Layout { expected, actual }, None)),
            _ => Ok(()),
        }
    }

    pub fn take_memory(&mut self, layout: Layout, dst: &Meaning) {
        // Like a transition, it is what the next holder of these bytes must chain with.
        (self.owned, self.layout, self.pending) = (true, layout, vec![Pending::settled(dst)]);
    }

    pub fn check_barrier(&self, src: &Meaning, [old, new]: [Layout; 2]) -> Result<(), Clash> {
        self.has_layout(if old == Layout::Undefined { self.layout } else { old })?;
        match self.first_race(|pending| old == new || pending.precedes(src)) {
            Some(race) => Err((Fault::TransitionRace, Some(race))),
            None => Ok(()),
        }
    }

    pub fn barrier(&mut self, [src, dst]: [&Meaning; 2], [old, new]: [Layout; 2]) {
        if old == new {
            for pending in self.pending.iter_mut().filter(|pending| pending.precedes(src)) {
                pending.next.before |= dst.onwards;
                pending.next.visible |= if pending.is_write { dst.pairs } else { 0 };
            }
            return;
        }
        if old == Layout::Undefined {
            self.discard();
        }
        self.layout = new;
        self.pending.clear();
        self.pending.push(Pending::settled(dst));
    }

    pub fn end_batch(&mut self) {
        for pending in &mut self.pending {
            pending.now = pending.next;
        }
    }

    pub fn discard(&mut self) {
        if self.contents != Contents::Unwritten {
            self.contents = Contents::Discarded(None);
        }
    }

    pub fn check(&self, touch: &Touch) -> Result<(), Clash> {
        self.has_layout(touch.layout)?;
        let unordered = touch.effect == Effect::Unordered;
        if let Some(race) = self
            .first_race(|it| unordered && it.origin == Origin::Unordered || it.allows(touch.scope))
        {
            let fault = match (race.is_write, touch.effect.reads() || !touch.scope.writes()) {
                (false, _) => Fault::WriteAfterRead,
                (true, true) => Fault::ReadAfterWrite,
                (true, false) => Fault::WriteAfterWrite,
            };
            return Err((fault, Some(race)));
        }
        if touch.effect.reads() { self.check_read(touch.condition) } else { Ok(()) }
    }

    pub fn check_read(&self, condition: Option<ExprId>) -> Result<(), Clash> {
        match self.contents {
            Contents::Written => Ok(()),
            Contents::Discarded(unless) if unless.is_some() && unless == condition => Ok(()),
            Contents::Discarded(_) => Err((Fault::ReadOfDiscarded, None)),
            Contents::Unwritten => Err((Fault::ReadOfUnwritten, None)),
        }
    }

    pub fn apply(&mut self, touch: &Touch) {
        let unordered = touch.effect == Effect::Unordered;
        // What a write follows is settled, unless the write may be skipped or overtaken.
        if touch.scope.writes() && touch.condition.is_none() && !unordered {
            self.pending.clear();
        }
        self.add(touch.scope, if unordered { Origin::Unordered } else { Origin::Plain });
        self.contents = match (self.contents, touch.effect, touch.condition) {
            (Contents::Unwritten, effect, _) if effect.writes() => Contents::Written,
            (Contents::Discarded(_), Effect::Overwrite, Some(it)) => Contents::Discarded(Some(it)),
            (_, Effect::Overwrite, None) => Contents::Written,
            (contents, ..) => contents,
        };
    }

    fn add(&mut self, scope: &Meaning, origin: Origin) {
        for &(stage, written) in &scope.by_stage {
            // Whatever waits for this access also waits for an earlier one just like it.
            self.pending.retain(|it| (it.stage, it.written, it.origin) != (stage, written, origin));
            let (is_write, now) = (written != 0, Progress::default());
            self.pending.push(Pending { stage, written, is_write, origin, now, next: now });
        }
    }

    /// Whether the frame leaves it as promised. `chained` says that what comes next is a frame,
    /// which assumes no more than [`Cell::entering`] does, and not the host.
    pub fn check_exit(&self, exit: Boundary, scope: &Meaning, chained: bool) -> Result<(), Clash> {
        if exit.layout == Layout::Undefined && !chained {
            return Ok(());
        }
        self.has_layout(exit.layout)?;
        let safe = |it: &Pending| match (scope.writes(), it.is_write) {
            _ if it.origin == Origin::Semaphore => true,
            // A semaphore's signal waits for every stage.
            _ if scope.stages.is_empty() && !chained => !it.is_write || it.is_available(),
            (true, _) if chained => it.precedes(scope),
            (true, _) => it.allows(scope),
            (false, true) => it.allows(scope) && it.precedes(scope),
            (false, false) => it.precedes(scope),
        };
        match (self.first_race(safe), self.contents) {
            (Some(race), _) => Err((Fault::Exit(exit.scope), Some(race))),
            (None, Contents::Discarded(_)) => Err((Fault::ContentsLost, None)),
            (None, _) => Ok(()),
        }
    }
}
