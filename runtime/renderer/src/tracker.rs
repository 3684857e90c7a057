//! Gives objects stable slots, and remembers each as the last completed frame had it.

use glam::Mat4;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Error, Object};

/// What the tracker knows of an object in this frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InstanceUpdate {
    /// Its place in the frame's list of objects.
    pub index: usize,
    /// Its slot, which it keeps for as long as it is in every completed frame.
    pub slot: u32,
    /// Tells apart the objects, and the meshes of one object, that a slot has held.
    pub generation: u64,
    /// Its transform in the last completed frame, if that gives it valid motion.
    pub previous_model: Option<Mat4>,
}

#[derive(Clone, Copy, Debug)]
struct Tracked {
    object: Object,
    generation: u64,
    /// Whether it had a pose.
    posed: bool,
    /// Whether the same object again would have the same update.
    settled: bool,
    /// The last frame, completed or not, that had it.
    seen: u64,
}

/// Follows objects from frame to frame: [`begin`](Self::begin), then
/// [`complete`](Self::complete). A frame that is not completed leaves no trace.
///
/// An object with no `id` never has motion. It takes over the slot of an anonymous one that had
/// its place in the list.
#[derive(Clone, Debug, Default)]
pub struct InstanceTracker {
    slots: Vec<Tracked>,
    by_id: FxHashMap<u64, u32>,
    /// The slot of each object of the last completed frame.
    completed: Vec<u32>,
    /// The slots that it left empty.
    free: Vec<u32>,
    generations: u64,
    frames: u64,
    frame: Frame,
}

#[derive(Clone, Debug, Default)]
struct Frame {
    slots: Vec<u32>,
    changes: Vec<InstanceUpdate>,
    /// The object of each change, and whether it has a pose.
    changed: Vec<(Object, bool)>,
    vacated: Vec<u32>,
    new_ids: FxHashSet<u64>,
    /// How many slots it has taken: from the end of `free`, then new ones.
    taken: usize,
    is_open: bool,
}

impl InstanceTracker {
    /// Starts a frame of these objects, forgetting one that was begun and not completed.
    pub fn begin(&mut self, objects: &[Object]) -> Result<(), Error> {
        self.begin_posed(objects, |_| false)
    }

    /// The same, where some places in the list have a pose. Such an object always counts as
    /// changed, and one that gains or loses its pose has no past.
    pub(crate) fn begin_posed(
        &mut self,
        objects: &[Object],
        has_pose: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        Error::check_count("objects", objects.len() as u64)?;
        self.frames += 1;
        self.frame.clear();
        for (index, object) in objects.iter().enumerate() {
            let slot = self.track(index, object, has_pose(index))?;
            self.frame.slots.push(slot);
        }
        if objects.len() - self.frame.taken < self.completed.len() {
            let gone = |&&slot: &&u32| self.slots[slot as usize].seen != self.frames;
            self.frame.vacated.extend(self.completed.iter().filter(gone));
        }
        self.frame.is_open = true;
        Ok(())
    }

    fn track(&mut self, index: usize, object: &Object, posed: bool) -> Result<u32, Error> {
        // Most objects keep their place in the list, which spares them the lookup.
        let known = (self.completed.get(index))
            .filter(|&&slot| self.slots[slot as usize].object.id == object.id)
            .or_else(|| self.by_id.get(&object.id?));
        let Some(&slot) = known else {
            if let Some(id) = object.id.filter(|&id| !self.frame.new_ids.insert(id)) {
                return Err(Error::DuplicateObject(id));
            }
            let slot = self.take_slot();
            self.change(index, (*object, posed), slot, None);
            return Ok(slot);
        };
        let tracked = &mut self.slots[slot as usize];
        if std::mem::replace(&mut tracked.seen, self.frames) == self.frames
            && let Some(id) = object.id
        {
            return Err(Error::DuplicateObject(id));
        }
        if posed || !(tracked.settled && tracked.object == *object) {
            let past = (tracked.generation, tracked.object.transform);
            let past =
                ((tracked.object.mesh, tracked.posed) == (object.mesh, posed)).then_some(past);
            self.change(index, (*object, posed), slot, past);
        }
        Ok(slot)
    }

    /// `past` is the generation and the transform that the object continues.
    fn change(
        &mut self,
        index: usize,
        (object, posed): (Object, bool),
        slot: u32,
        past: Option<(u64, Mat4)>,
    ) {
        self.generations += u64::from(past.is_none());
        let generation = past.map_or(self.generations, |(generation, _)| generation);
        let previous_model = (past.map(|(_, model)| model))
            .filter(|old| object.id.is_some() && old.is_finite() && object.transform.is_finite());
        self.frame.changes.push(InstanceUpdate { index, slot, generation, previous_model });
        self.frame.changed.push((object, posed));
    }

    fn take_slot(&mut self) -> u32 {
        self.frame.taken += 1;
        match self.free.len().checked_sub(self.frame.taken) {
            Some(index) => self.free[index],
            None => self.slot_count() - 1,
        }
    }

    /// One more than the highest slot that this frame or an earlier one has filled.
    pub fn slot_count(&self) -> u32 {
        (self.slots.len() + self.frame.taken.saturating_sub(self.free.len())) as u32
    }

    /// The objects that differ from the last completed frame's, or whose motion does. One that
    /// appears or moves is here once more in the next frame, and then has settled.
    pub fn changes(&self) -> &[InstanceUpdate] {
        &self.frame.changes
    }

    /// The slots of the last completed frame's objects that this frame lacks.
    pub fn vacated(&self) -> &[u32] {
        &self.frame.vacated
    }

    /// The slots that are empty in this frame.
    pub fn empty_slots(&self) -> impl Iterator<Item = u32> {
        let untaken = &self.free[..self.free.len().saturating_sub(self.frame.taken)];
        untaken.iter().chain(&self.frame.vacated).copied()
    }

    /// The slot of each object of this frame.
    pub fn slots(&self) -> &[u32] {
        &self.frame.slots
    }

    /// Every object of this frame, in order.
    pub fn updates(&self) -> impl Iterator<Item = InstanceUpdate> {
        let mut changes = self.frame.changes.iter().peekable();
        self.frame.slots.iter().enumerate().map(move |(index, &slot)| {
            changes.next_if(|change| change.index == index).copied().unwrap_or_else(|| {
                let Tracked { object, generation, .. } = &self.slots[slot as usize];
                let previous_model = object.id.map(|_| object.transform);
                InstanceUpdate { index, slot, generation: *generation, previous_model }
            })
        })
    }

    /// Makes the frame that was begun the one that the next is compared with.
    pub fn complete(&mut self) {
        let frame = &mut self.frame;
        if !frame.is_open {
            return;
        }
        for &slot in &frame.vacated {
            if let Some(id) = self.slots[slot as usize].object.id {
                self.by_id.remove(&id);
            }
        }
        for (update, &(object, posed)) in frame.changes.iter().zip(&frame.changed) {
            let still = object.id.is_none() || update.previous_model == Some(object.transform);
            let settled = still && !posed;
            let tracked = Tracked {
                object,
                generation: update.generation,
                posed,
                settled,
                seen: self.frames,
            };
            match self.slots.get_mut(update.slot as usize) {
                Some(slot) => *slot = tracked,
                // New slots were taken in rising order.
                None => self.slots.push(tracked),
            }
            if let Some(id) = object.id.filter(|_| update.previous_model.is_none()) {
                self.by_id.insert(id, update.slot);
            }
        }
        self.free.truncate(self.free.len().saturating_sub(frame.taken));
        self.free.extend(&frame.vacated);
        std::mem::swap(&mut self.completed, &mut frame.slots);
        frame.clear();
    }
}

impl Frame {
    /// Keeps the allocations.
    fn clear(&mut self) {
        self.slots.clear();
        self.changes.clear();
        self.changed.clear();
        self.vacated.clear();
        self.new_ids.clear();
        (self.taken, self.is_open) = (0, false);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Material, MeshId};

    fn at(x: f32) -> Mat4 {
        Mat4::from_translation(Vec3::X * x)
    }

    /// Its id, its mesh and its x.
    type Spec = (Option<u64>, u64, f32);

    fn objects(specs: &[Spec]) -> Vec<Object> {
        let object = |&(id, mesh, x): &Spec| Object {
            id,
            mesh: MeshId(mesh),
            transform: at(x),
            material: Material::matte(Vec3::ONE),
        };
        specs.iter().map(object).collect()
    }

    fn frame(tracker: &mut InstanceTracker, specs: &[Spec]) -> Vec<InstanceUpdate> {
        tracker.begin(&objects(specs)).unwrap();
        tracker.updates().collect()
    }

    fn completed(tracker: &mut InstanceTracker, specs: &[Spec]) -> Vec<InstanceUpdate> {
        let updates = frame(tracker, specs);
        tracker.complete();
        updates
    }

    #[test]
    fn identity_does_not_depend_on_order() {
        let mut tracker = InstanceTracker::default();
        let first = completed(&mut tracker, &[(Some(7), 0, 1.0), (Some(9), 0, 2.0)]);
        assert!(first.iter().all(|update| update.previous_model.is_none()));
        let second = completed(&mut tracker, &[(Some(9), 0, 3.0), (Some(7), 0, 4.0)]);
        let moved = |index, x, from| InstanceUpdate { index, previous_model: Some(at(x)), ..from };
        assert_eq!(second, [moved(0, 2.0, first[1]), moved(1, 1.0, first[0])]);
    }

    #[test]
    fn an_object_settles_one_frame_after_it_last_moved() {
        let mut tracker = InstanceTracker::default();
        let changes = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0].map(|x| {
            let updates = frame(&mut tracker, &[(Some(1), 0, x), (None, 0, x)]);
            let count = tracker.changes().len();
            tracker.complete();
            (count, updates[0].previous_model.map(|model| model.w_axis.x))
        });
        let [zero, one] = [Some(0.0), Some(1.0)];
        assert_eq!(changes, [(2, None), (1, zero), (0, zero), (2, zero), (1, one), (0, one)]);
    }

    #[test]
    fn a_frame_that_is_not_completed_changes_nothing() {
        let mut tracker = InstanceTracker::default();
        completed(&mut tracker, &[(Some(1), 0, 1.0)]);
        frame(&mut tracker, &[(Some(1), 5, 2.0), (Some(2), 0, 0.0), (None, 0, 0.0)]);
        let next = frame(&mut tracker, &[(Some(1), 0, 3.0), (Some(2), 0, 0.0)]);
        assert_eq!(next[0].previous_model, Some(at(1.0)));
        assert_eq!((next[1].slot, next[1].previous_model), (1, None));
    }

    #[test]
    fn anonymous_replaced_returning_and_broken_objects_have_no_motion() {
        let mut tracker = InstanceTracker::default();
        completed(&mut tracker, &[(Some(3), 0, 0.0)]);
        let before =
            completed(&mut tracker, &[(Some(1), 0, 0.0), (None, 0, 0.0), (Some(2), 0, f32::NAN)]);
        let after = completed(
            &mut tracker,
            &[(Some(1), 1, 0.0), (None, 0, 0.0), (Some(2), 0, 0.0), (Some(3), 0, 0.0)],
        );
        assert!(after.iter().all(|update| update.previous_model.is_none()));
        assert_eq!(after[0].slot, before[0].slot);
        assert_ne!(after[0].generation, before[0].generation);
    }

    #[test]
    fn slots_are_reused_under_new_generations_and_never_shared() {
        let mut tracker = InstanceTracker::default();
        let mut seen = FxHashSet::default();
        for id in 0..50 {
            let mut specs = [(Some(id + 1), 0, 0.0), (None, 0, 0.0), (Some(id), 0, 0.0)];
            specs.swap(1, 1 + id as usize % 2);
            let updates = frame(&mut tracker, &specs);
            let mut slots: Vec<u32> =
                tracker.slots().iter().copied().chain(tracker.empty_slots()).collect();
            slots.sort_unstable();
            assert!(slots.len() <= 5 && slots.into_iter().eq(0..tracker.slot_count()));
            assert!(seen.insert(updates[0].generation));
            tracker.complete();
        }
    }

    #[test]
    fn one_id_twice_is_refused_whether_it_is_new_or_known() {
        let mut tracker = InstanceTracker::default();
        for _ in 0..2 {
            let refusal = tracker.begin(&objects(&[(Some(4), 0, 0.0), (Some(4), 0, 0.0)]));
            assert!(matches!(refusal, Err(Error::DuplicateObject(4))));
            tracker.complete();
            assert_eq!(completed(&mut tracker, &[(Some(4), 0, 0.0)])[0].slot, 0);
        }
    }
}
