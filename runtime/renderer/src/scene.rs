//! What the renderer keeps of the objects between frames. Past one comparison for each object, a
//! frame's work here follows the number of changes.

use glam::Vec3;

use crate::assets::Assets;
use crate::batches::Batches;
use crate::mesh::Bounds;
use crate::{Error, InstanceTracker, InstanceUpdate, Object};

#[derive(Default)]
pub(crate) struct Scene {
    pub tracker: InstanceTracker,
    /// It follows the frame that was begun, and is rebuilt if that one is not completed.
    pub batches: Batches,
    casters: Casters,
    /// Whether `batches` and `casters` hold a frame that was not completed.
    ahead: bool,
    /// Whether this frame numbered the batches afresh.
    pub renumbered: bool,
    /// [`Assets::removals`] in the last completed frame.
    removals: u64,
}

impl Scene {
    /// Checks the objects, and only then takes them in.
    pub fn begin(&mut self, objects: &[Object], assets: &Assets) -> Result<(), Error> {
        self.tracker.begin(objects)?;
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
            (self.batches, self.casters) = Default::default();
        }
        for &slot in self.tracker.vacated() {
            self.batches.vacate(slot);
            self.casters.set(slot, None);
        }
        let mut place = |InstanceUpdate { index, slot, .. }| {
            let object = &objects[index];
            let mesh = assets.mesh(object.mesh)?;
            self.batches.place(slot, object, mesh);
            let casts = self.batches.of_slot(slot).is_some_and(|(_, it)| it.state.casts_shadow);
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
        self.tracker.complete();
        (self.ahead, self.removals) = (false, assets.removals);
    }

    /// The box around all that casts a shadow.
    pub fn caster_bounds(&mut self) -> Option<Bounds> {
        self.casters.bounds()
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
