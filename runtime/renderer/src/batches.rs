//! Groups objects by what they must share to be drawn together. A batch keeps its number for as
//! long as it has members, so the device's copy of an unchanged object stays right.

use std::collections::BTreeMap;

use glam::Mat3;

use crate::assets::MeshRange;
use crate::{AlphaMode, MeshId, Object, TextureId};

/// Which pipeline draws a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Alpha {
    Opaque,
    Masked,
    Blended,
}

/// Which way the triangles that show are wound on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Winding {
    CounterClockwise,
    Clockwise,
}

/// What one command's objects share. Sorting by it keeps changes of state few.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawState {
    pub alpha: Alpha,
    pub two_sided: bool,
    /// Of the fronts. Mirroring reverses it.
    pub front: Winding,
    pub casts_shadow: bool,
    pub texture: Option<TextureId>,
    /// Whether its vertices are among the frame's posed ones, rather than the meshes'.
    pub posed: bool,
}

impl DrawState {
    fn of(Object { transform, material, .. }: &Object, posed: bool) -> Self {
        let alpha = match material.alpha_mode {
            AlphaMode::Mask { cutoff } if cutoff > 0.0 => Alpha::Masked,
            AlphaMode::Opaque | AlphaMode::Mask { .. } => Alpha::Opaque,
            AlphaMode::Blend => Alpha::Blended,
        };
        // In doubles, since the cube of a small scale is too small for a float.
        let mirrored = Mat3::from_mat4(*transform).as_dmat3().determinant() < 0.0;
        Self {
            alpha,
            two_sided: material.two_sided,
            front: if mirrored { Winding::Clockwise } else { Winding::CounterClockwise },
            casts_shadow: material.casts_shadow && alpha != Alpha::Blended,
            texture: material.texture,
            posed,
        }
    }
}

/// A mesh; and for a posed object, which shares its vertices with no other, its slot.
type Geometry = (MeshId, Option<u32>);

/// Objects with the same state and geometry.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub state: DrawState,
    geometry: Geometry,
    pub range: MeshRange,
    pub count: u32,
}

/// A batch's number, which is below [`Batches::number_limit`].
pub(crate) type BatchNumber = usize;

#[derive(Debug, Default)]
pub(crate) struct Batches {
    all: Vec<Batch>,
    numbers: BTreeMap<(DrawState, Geometry), BatchNumber>,
    free: Vec<BatchNumber>,
    by_slot: Vec<Option<u32>>,
}

impl Batches {
    pub fn number_limit(&self) -> usize {
        self.all.len()
    }

    /// In the order of drawing.
    pub fn sorted(&self) -> impl Iterator<Item = (BatchNumber, &Batch)> {
        self.numbers.values().map(|&number| (number, &self.all[number]))
    }

    /// `None` for a slot that is empty, or whose object cannot be drawn.
    pub fn of_slot(&self, slot: u32) -> Option<(BatchNumber, &Batch)> {
        let number = (*self.by_slot.get(slot as usize)?)? as usize;
        Some((number, &self.all[number]))
    }

    /// Moves a slot to the batch of `object`, whose mesh is at `range`.
    pub fn place(&mut self, slot: u32, object: &Object, range: &MeshRange, posed: bool) {
        if !object.transform.is_finite() {
            return self.vacate(slot);
        }
        let (state, geometry) =
            (DrawState::of(object, posed), (object.mesh, posed.then_some(slot)));
        if let Some((number, batch)) = self.of_slot(slot)
            && (batch.state, batch.geometry) == (state, geometry)
        {
            // A pose has other bounds, and maybe another place, in each frame.
            self.all[number].range = range.clone();
            return;
        }
        self.vacate(slot);
        let number = *self.numbers.entry((state, geometry)).or_insert_with(|| {
            let batch = Batch { state, geometry, range: range.clone(), count: 0 };
            let Some(number) = self.free.pop() else {
                self.all.push(batch);
                return self.all.len() - 1;
            };
            self.all[number] = batch;
            number
        });
        self.all[number].count += 1;
        self.by_slot.resize(self.by_slot.len().max(slot as usize + 1), None);
        self.by_slot[slot as usize] = Some(number as u32);
    }

    pub fn vacate(&mut self, slot: u32) {
        let Some(number) = self.by_slot.get_mut(slot as usize).and_then(Option::take) else {
            return;
        };
        let batch = &mut self.all[number as usize];
        batch.count -= 1;
        if batch.count == 0 {
            self.numbers.remove(&(batch.state, batch.geometry));
            self.free.push(number as usize);
        }
    }
}
