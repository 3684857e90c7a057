//! What the renderer keeps of the objects between frames. Past one comparison for each object, a
//! frame's work here follows the number of changes.

use glam::Vec3;
use rgraph_temporal::{
    MotionCounts, MotionDomain, MotionEvidence, MotionTreatment, VelocitySource,
};

use crate::assets::{Assets, MeshRange};
use crate::batches::{Alpha, Batches};
use crate::mesh::Bounds;
use crate::posed::{Posed, PosedObjects};
use crate::{Error, InstanceTracker, InstanceUpdate, Object, Snapshot};

#[derive(Default)]
pub(crate) struct Scene {
    pub tracker: InstanceTracker,
    /// It follows the frame that was begun, and is rebuilt if that one is not completed.
    pub batches: Batches,
    pub poses: PosedObjects,
    casters: Casters,
    tally: MotionTally,
    /// Whether `batches`, `casters` and `tally` hold a frame that was not completed.
    ahead: bool,
    /// Whether this frame numbered the batches afresh.
    pub renumbered: bool,
    /// [`Assets::removals`] in the last completed frame.
    removals: u64,
}

impl Scene {
    /// Checks the objects, and only then takes them in.
    pub fn begin(&mut self, snapshot: &Snapshot, assets: &Assets) -> Result<(), Error> {
        let Snapshot { objects, poses, .. } = snapshot;
        self.poses.begin(poses, objects, assets)?;
        self.tracker
            .begin_posed(objects, |index| !poses.is_empty() && self.poses.of(index).is_some())?;
        let check = |index: usize| {
            let object = &objects[index];
            object.material.check(index)?;
            assets.mesh(object.mesh)?;
            assets.check_texture(object.material.texture)
        };
        if self.removals == assets.removals {
            self.tracker.changes().iter().try_for_each(|change| check(change.index))?;
        } else {
            (0..objects.len()).try_for_each(check)?;
        }

        self.renumbered = std::mem::replace(&mut self.ahead, true);
        if self.renumbered {
            (self.batches, self.casters, self.tally) = Default::default();
        }
        for &slot in self.tracker.vacated() {
            self.batches.vacate(slot);
            self.casters.set(slot, None);
            self.tally.set(slot, None);
        }
        let mut place = |update @ InstanceUpdate { index, slot, .. }| {
            let (object, posed) = (&objects[index], self.poses.of(index));
            let mut mesh = assets.mesh(object.mesh)?.clone();
            if let Some(Posed { vertices, bounds, .. }) = posed {
                mesh = MeshRange { vertices: vertices.clone(), bounds: *bounds, ..mesh };
            }
            self.batches.place(slot, object, &mesh, posed.is_some());
            let state = self.batches.of_slot(slot).map(|(_, batch)| batch.state);
            let solid = state.is_some_and(|state| state.alpha != Alpha::Blended);
            self.tally.set(slot, solid.then(|| ownership(object, update, posed, assets)));
            let casts = state.is_some_and(|state| state.casts_shadow);
            let casts = casts && !mesh.indices.is_empty();
            self.casters.set(slot, casts.then(|| mesh.bounds.transformed(object.transform)));
            Ok(())
        };
        if self.renumbered {
            self.tracker.updates().try_for_each(place)
        } else {
            self.tracker.changes().iter().try_for_each(|&change| place(change))
        }
    }

    pub fn complete(&mut self, assets: &Assets) {
        self.poses.complete(self.tracker.slots());
        self.tracker.complete();
        (self.ahead, self.removals) = (false, assets.removals);
    }

    /// The box around all that casts a shadow.
    pub fn caster_bounds(&mut self) -> Option<Bounds> {
        self.casters.bounds()
    }

    /// Who gets velocity, in a frame that `continues` the last or doesn't. `last` is that one's.
    pub fn motion_counts(&self, continues: bool, last: MotionCounts) -> MotionCounts {
        let [[rigid_lacking, rigid], [deformed_lacking, deformed]] = self.tally.counts;
        let mut counts = last;
        counts.rigid_eligible = rigid_lacking + rigid;
        counts.deformed_eligible = deformed_lacking + deformed;
        (counts.rigid_exact, counts.deformed_exact) =
            if continues { (rigid, deformed) } else { (0, 0) };
        counts.complete_views += u64::from(counts.rigid_exact > 0 && rigid_lacking == 0);
        counts
    }
}

/// The domain that an object is really in, and its treatment if the frame continues the last.
pub(crate) fn ownership(
    object: &Object,
    update: InstanceUpdate,
    posed: Option<&Posed>,
    assets: &Assets,
) -> (MotionDomain, MotionTreatment) {
    use MotionDomain::{Deformed, Portal, Rigid, Skinned, StaticWorld};
    let domain = match (object.material.domain, posed) {
        (StaticWorld | Rigid, _) if assets.is_view(object.material.texture) => Portal,
        (StaticWorld | Rigid, Some(posed)) if posed.skinned => Skinned,
        (StaticWorld | Rigid, Some(_)) => Deformed,
        (domain, _) => domain,
    };
    // The tracker gives a posed object a past only if it had a pose of the same mesh.
    let evidence =
        MotionEvidence { transform: update.previous_model.is_some(), shape: posed.is_some() };
    (domain, domain.treatment(evidence))
}

/// Counts the solid objects that could have a velocity of their own.
#[derive(Default)]
struct MotionTally {
    /// Each one's two indices into `counts`.
    by_slot: Vec<Option<[bool; 2]>>,
    /// The rigid ones and the deformed ones: those that lack it, and those that have it.
    counts: [[u32; 2]; 2],
}

impl MotionTally {
    fn set(&mut self, slot: u32, ownership: Option<(MotionDomain, MotionTreatment)>) {
        let new = ownership.and_then(|(domain, treatment)| {
            let source = domain.velocity_source().filter(|&it| it != VelocitySource::Camera)?;
            Some([source == VelocitySource::Shape, treatment.velocity.is_some()])
        });
        self.by_slot.resize(self.by_slot.len().max(slot as usize + 1), None);
        let old = std::mem::replace(&mut self.by_slot[slot as usize], new);
        for (entry, change) in [(old, -1), (new, 1)] {
            if let Some([deformed, exact]) = entry {
                let count = &mut self.counts[usize::from(deformed)][usize::from(exact)];
                *count = count.wrapping_add_signed(change);
            }
        }
    }
}

/// A box as its least and greatest corner.
type Corners = [Vec3; 2];

const NOWHERE: Corners = [Vec3::INFINITY, Vec3::NEG_INFINITY];

fn joined(a: Corners, b: &Corners) -> Corners {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// The box of each slot's caster.
#[derive(Default)]
struct Casters {
    by_slot: Vec<Corners>,
    /// The box around them all; `None` if it may have shrunk.
    whole: Option<Corners>,
}

impl Casters {
    fn set(&mut self, slot: u32, bounds: Option<Bounds>) {
        let corners = bounds.map(|it| [it.center - it.half_size, it.center + it.half_size]);
        let new =
            corners.filter(|it| it.iter().all(|corner| corner.is_finite())).unwrap_or(NOWHERE);
        self.by_slot.resize(self.by_slot.len().max(slot as usize + 1), NOWHERE);
        let old = std::mem::replace(&mut self.by_slot[slot as usize], new);
        let still_held = |whole: &Corners| {
            let touched = (old[0].cmpeq(whole[0]) & new[0].cmpgt(old[0]))
                | (old[1].cmpeq(whole[1]) & new[1].cmplt(old[1]));
            !touched.any()
        };
        self.whole = self.whole.filter(still_held).map(|whole| joined(whole, &new));
    }

    fn bounds(&mut self) -> Option<Bounds> {
        let [least, greatest] =
            *self.whole.get_or_insert_with(|| self.by_slot.iter().fold(NOWHERE, joined));
        least.is_finite().then(|| Bounds::between(least, greatest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_casters_box_grows_and_shrinks() {
        let cube = |x| Some(Bounds { center: Vec3::X * x, half_size: Vec3::ONE });
        let mut casters = Casters::default();
        let widths = [(0, cube(0.0)), (3, cube(8.0)), (1, cube(2.0)), (3, cube(4.0)), (0, None)]
            .map(|(slot, bounds)| {
                casters.set(slot, bounds);
                casters.bounds().unwrap().half_size.x * 2.0
            });
        assert_eq!(widths, [2.0, 10.0, 10.0, 6.0, 4.0]);
        [1, 3].into_iter().for_each(|slot| casters.set(slot, None));
        assert_eq!(casters.bounds(), None);
    }
}
