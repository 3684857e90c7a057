//! Gives objects stable slots, and remembers where each was in the last completed frame.

use std::collections::hash_map::Entry;

use glam::Mat4;
use rustc_hash::FxHashMap;

use crate::{Error, MeshId};

/// What the tracker knows of an object in this frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InstanceUpdate {
    /// Its slot, which it keeps for as long as it is in every completed frame.
    pub slot: u32,
    /// Tells apart the objects, and the meshes of one object, that a slot has held.
    pub generation: u64,
    /// Its transform in the last completed frame, if that gives it valid motion.
    pub previous_model: Option<Mat4>,
}

#[derive(Clone, Copy, Debug)]
struct Tracked {
    slot: u32,
    generation: u64,
    mesh: MeshId,
    model: Mat4,
}

/// Follows objects from frame to frame: [`begin`](Self::begin), [`update`](Self::update) for
/// each object, then [`complete`](Self::complete). A frame that is not completed leaves no trace.
#[derive(Clone, Debug, Default)]
pub struct InstanceTracker {
    completed: FxHashMap<u64, Tracked>,
    current: FxHashMap<u64, Tracked>,
    /// The slots that this frame's anonymous objects took.
    borrowed: Vec<u32>,
    /// Slots below `slot_count` that the last completed frame left empty.
    free: Vec<u32>,
    slot_count: u32,
    /// How many slots this frame has taken: from the end of `free`, then new ones.
    taken: usize,
    generations: u64,
}

impl InstanceTracker {
    /// Starts a frame, forgetting one that was begun and not completed.
    pub fn begin(&mut self) {
        self.current.clear();
        self.borrowed.clear();
        self.taken = 0;
    }

    /// Notes an object of this frame. One with no `id` holds its slot for this frame only.
    pub fn update(
        &mut self,
        id: Option<u64>,
        mesh: MeshId,
        model: Mat4,
    ) -> Result<InstanceUpdate, Error> {
        let known = id.and_then(|id| self.completed.get(&id)).copied();
        let same = known.filter(|known| known.mesh == mesh);
        let slot = known.map_or_else(|| self.take_slot(), |known| known.slot);
        let generation = same.map_or_else(|| self.next_generation(), |same| same.generation);
        match id.map(|id| self.current.entry(id)) {
            Some(Entry::Occupied(twin)) => return Err(Error::DuplicateObject(*twin.key())),
            Some(Entry::Vacant(entry)) => {
                _ = entry.insert(Tracked { slot, generation, mesh, model })
            }
            None => self.borrowed.push(slot),
        }
        let previous_model =
            same.map(|same| same.model).filter(|old| old.is_finite() && model.is_finite());
        Ok(InstanceUpdate { slot, generation, previous_model })
    }

    /// Makes this frame the one that the next is compared with, and frees the slots of the
    /// objects that it lacked.
    pub fn complete(&mut self) {
        let reused = self.taken.min(self.free.len());
        self.free.truncate(self.free.len() - reused);
        self.slot_count += (self.taken - reused) as u32;
        let gone = self.completed.iter().filter(|(id, _)| !self.current.contains_key(id));
        self.free.extend(gone.map(|(_, tracked)| tracked.slot));
        self.free.append(&mut self.borrowed);
        std::mem::swap(&mut self.completed, &mut self.current);
        self.begin();
    }

    fn take_slot(&mut self) -> u32 {
        self.taken += 1;
        match self.free.len().checked_sub(self.taken) {
            Some(index) => self.free[index],
            None => self.slot_count + (self.taken - self.free.len() - 1) as u32,
        }
    }

    fn next_generation(&mut self) -> u64 {
        self.generations += 1;
        self.generations
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f32) -> Mat4 {
        Mat4::from_translation(glam::Vec3::X * x)
    }

    /// Begins a frame of (id, mesh, x).
    fn frame(
        tracker: &mut InstanceTracker,
        objects: &[(Option<u64>, u32, f32)],
    ) -> Vec<InstanceUpdate> {
        tracker.begin();
        objects
            .iter()
            .map(|&(id, mesh, x)| tracker.update(id, MeshId(mesh), at(x)).unwrap())
            .collect()
    }

    fn completed(
        tracker: &mut InstanceTracker,
        objects: &[(Option<u64>, u32, f32)],
    ) -> Vec<InstanceUpdate> {
        let updates = frame(tracker, objects);
        tracker.complete();
        updates
    }

    #[test]
    fn identity_does_not_depend_on_order() {
        let mut tracker = InstanceTracker::default();
        let first = completed(&mut tracker, &[(Some(7), 0, 1.0), (Some(9), 0, 2.0)]);
        assert!(first.iter().all(|update| update.previous_model.is_none()));
        let second = completed(&mut tracker, &[(Some(9), 0, 3.0), (Some(7), 0, 4.0)]);
        assert_eq!(second[0], InstanceUpdate { previous_model: Some(at(2.0)), ..first[1] });
        assert_eq!(second[1], InstanceUpdate { previous_model: Some(at(1.0)), ..first[0] });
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
        let mut seen = std::collections::HashSet::new();
        for id in 0..50 {
            let updates = completed(
                &mut tracker,
                &[(Some(id), 0, 0.0), (None, 0, 0.0), (Some(id + 1), 0, 0.0)],
            );
            let [a, b, c] = [0, 1, 2].map(|index| updates[index].slot);
            assert!(a != b && b != c && a != c && a.max(b).max(c) < 4);
            assert!(seen.insert(updates[1].generation) && seen.insert(updates[2].generation));
        }
    }

    #[test]
    fn one_id_twice_is_refused() {
        let mut tracker = InstanceTracker::default();
        frame(&mut tracker, &[(Some(4), 0, 0.0)]);
        assert!(matches!(
            tracker.update(Some(4), MeshId(0), at(0.0)),
            Err(Error::DuplicateObject(4))
        ));
    }
}
