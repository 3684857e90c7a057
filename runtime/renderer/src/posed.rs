//! The vertices of the posed objects, in this frame and in the last completed one.

use std::ops::Range;

use rgraph_graphs::records::MeshVertex;
use rustc_hash::FxHashMap;

use crate::assets::{Assets, pack, unpack};
use crate::mesh::Bounds;
use crate::{Error, Object, Pose, Vertex};

/// One object's part of the posed vertices.
#[derive(Clone, Debug)]
pub(crate) struct Posed {
    pub vertices: Range<u32>,
    pub bounds: Bounds,
    pub skinned: bool,
}

#[derive(Default)]
pub(crate) struct PosedObjects {
    pub vertices: Vec<MeshVertex>,
    /// With each one's place in the frame's list of objects, in the order of `vertices`.
    list: Vec<(usize, Posed)>,
    /// From that place to the one in `list`.
    places: FxHashMap<usize, usize>,
    /// The last completed frame's, by slot.
    previous: FxHashMap<u32, Posed>,
    previous_vertices: Vec<MeshVertex>,
    scratch: Vec<Vertex>,
}

impl PosedObjects {
    /// Checks the poses and works out their vertices, forgetting a frame that was not completed.
    pub fn begin(
        &mut self,
        poses: &[Pose],
        objects: &[Object],
        assets: &Assets,
    ) -> Result<(), Error> {
        self.vertices.clear();
        self.list.clear();
        self.places.clear();
        for (index, pose) in poses.iter().enumerate() {
            let refuse = |problem: String| Error::Pose { pose: index, problem };
            let object = objects.get(pose.object).ok_or_else(|| {
                refuse(format!("names object {}, but there are {}", pose.object, objects.len()))
            })?;
            if self.places.insert(pose.object, index).is_some() {
                return Err(refuse(format!("is the second for object {}", pose.object)));
            }
            let rest = assets.vertices.get(assets.mesh(object.mesh)?.vertices.clone());
            self.shape(pose, object, rest, assets).map_err(refuse)?;

            let first = self.vertices.len() as u32;
            self.vertices
                .extend(self.scratch.iter().zip(rest).map(|(it, rest)| pack(it, rest.tint)));
            let end = Error::check_count("posed vertices", 2 * self.vertices.len() as u64)? / 2;
            let (bounds, skinned) = (Bounds::of(&self.scratch), !pose.palette.is_empty());
            self.list.push((pose.object, Posed { vertices: first..end, bounds, skinned }));
        }
        Ok(())
    }

    /// Puts the pose's vertices in `scratch`, or says what is wrong with it.
    fn shape(
        &mut self,
        pose: &Pose,
        object: &Object,
        rest: &[MeshVertex],
        assets: &Assets,
    ) -> Result<(), String> {
        self.scratch.clear();
        match pose.vertices.len() {
            0 => self.scratch.extend(rest.iter().map(unpack)),
            count if count == rest.len() => self.scratch.extend(&pose.vertices),
            count => return Err(format!("has {count} vertices, but its mesh has {}", rest.len())),
        }
        if let count @ 1.. = pose.palette.len() {
            let (skin, joints) =
                assets.skin(object.mesh).ok_or("has a palette, but its mesh has no skin")?;
            if count < *joints {
                return Err(format!("has {count} joints, but its mesh's skin needs {joints}"));
            }
            skin.apply(&pose.palette, &mut self.scratch);
        }
        let lost = self.scratch.iter().position(|vertex| !vertex.position.is_finite());
        lost.map_or(Ok(()), |vertex| {
            Err(format!("gives vertex {vertex} a place that is not finite"))
        })
    }

    /// The pose of the object at this place in the frame's list.
    pub fn of(&self, object: usize) -> Option<&Posed> {
        self.places.get(&object).map(|&place| &self.list[place].1)
    }

    /// The shape that a posed object's slot had, or else its own. Only the tracker can tell whether
    /// that was the same object's.
    pub fn before<'a>(&'a self, now: &'a Posed, slot: u32) -> (&'a [MeshVertex], Bounds) {
        let old = self.previous.get(&slot).filter(|old| old.vertices.len() == now.vertices.len());
        let (all, posed) = old.map_or((&self.vertices, now), |old| (&self.previous_vertices, old));
        (&all[posed.vertices.start as usize..posed.vertices.end as usize], posed.bounds)
    }

    /// For each of `vertices`, what it was [before](Self::before). `slots` are the objects'.
    pub fn vertices_before(&self, slots: &[u32]) -> impl Iterator<Item = MeshVertex> {
        self.list.iter().flat_map(|(object, posed)| self.before(posed, slots[*object]).0).copied()
    }

    /// Makes the frame that was begun the one that the next is compared with.
    pub fn complete(&mut self, slots: &[u32]) {
        self.previous.clear();
        self.previous.extend(self.list.drain(..).map(|(object, posed)| (slots[object], posed)));
        self.places.clear();
        std::mem::swap(&mut self.vertices, &mut self.previous_vertices);
    }
}
