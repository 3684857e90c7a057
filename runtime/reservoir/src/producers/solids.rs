//! The producers of meshes and of signed distances.

use std::sync::Arc;

use glam::Mat4;

use crate::{Geometry, Material, Mesh, Producer, ProducerError, Proposal, Shape};

/// Meshes, which are rasterised.
pub type SceneProducer = Solids<Mesh>;

/// Signed distances, which are sphere-traced.
pub type SdfProducer = Solids<Shape>;

/// A producer of rigid bodies.
#[derive(Clone, Debug)]
pub struct Solids<G> {
    /// See [`Producer::key`].
    pub key: u64,
    /// Its bodies.
    pub solids: Vec<Solid<G>>,
}

/// One rigid body.
#[derive(Clone, Debug)]
pub struct Solid<G> {
    /// Its identity among its producer's.
    pub key: u64,
    /// Its mesh or shape, which others may share.
    pub geometry: Arc<G>,
    /// From that one's space to the world.
    pub transform: Mat4,
    /// How it looks.
    pub material: Material,
}

impl From<Arc<Mesh>> for Geometry {
    fn from(mesh: Arc<Mesh>) -> Self {
        Self::Mesh(mesh)
    }
}

impl From<Arc<Shape>> for Geometry {
    fn from(shape: Arc<Shape>) -> Self {
        Self::Shape(shape)
    }
}

impl<G> Producer for Solids<G>
where
    Arc<G>: Into<Geometry>,
{
    fn key(&self) -> u64 {
        self.key
    }

    fn propose(&self, proposals: &mut Vec<Proposal>) -> Result<(), ProducerError> {
        proposals.extend(self.solids.iter().map(|solid| Proposal {
            transform: solid.transform,
            ..Proposal::new(solid.key, solid.geometry.clone().into(), solid.material)
        }));
        Ok(())
    }
}
