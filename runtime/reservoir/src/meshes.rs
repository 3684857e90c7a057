//! The device's copy of the meshes that fields use.

use std::sync::Arc;

use rgraph_graphs::records::{ReservoirCorner, ReservoirDraw};
use rgraph_host::{Buffer, Gpu};
use rustc_hash::FxHashMap;

use crate::error::check_count;
use crate::lower::Fields;
use crate::{Error, Geometry, Mesh};

const MAX_ELEMENTS: usize = i32::MAX as usize;

pub(crate) struct Meshes {
    /// By address, which holding the `Arc` keeps from being reused.
    draws: FxHashMap<usize, (Arc<Mesh>, ReservoirDraw)>,
    pub corners: Buffer,
    pub indices: Buffer,
}

fn address(mesh: &Arc<Mesh>) -> usize {
    Arc::as_ptr(mesh).addr()
}

fn meshes_of(fields: &Fields) -> impl Iterator<Item = &Arc<Mesh>> {
    fields.iter().filter_map(|(_, field)| match &field.proposal.geometry {
        Geometry::Mesh(mesh) => Some(mesh),
        _ => None,
    })
}

impl Meshes {
    pub fn new(gpu: &Gpu, fields: &Fields) -> Result<Self, Error> {
        // No buffer may be empty.
        let (mut corners, mut indices) = (vec![ReservoirCorner::default()], vec![0]);
        let mut draws = FxHashMap::default();
        for mesh in meshes_of(fields) {
            if draws.contains_key(&address(mesh)) {
                continue;
            }
            check_count("vertices", corners.len() + mesh.vertices.len(), MAX_ELEMENTS)?;
            check_count("indices", indices.len() + mesh.indices.len(), MAX_ELEMENTS)?;
            let draw = ReservoirDraw {
                index_count: mesh.indices.len() as u32,
                instance_count: 1,
                first_index: indices.len() as u32,
                vertex_offset: corners.len() as i32,
                first_instance: 0,
            };
            draws.insert(address(mesh), (mesh.clone(), draw));
            indices.extend_from_slice(&mesh.indices);
            corners.extend(mesh.vertices.iter().map(|vertex| ReservoirCorner {
                position: vertex.position.to_array(),
                level: vertex.uv.x,
                normal: vertex.normal.to_array(),
                ..ReservoirCorner::default()
            }));
        }
        let corners = gpu.buffer_with(bytemuck::cast_slice(&corners))?;
        Ok(Self { draws, corners, indices: gpu.buffer_with(bytemuck::cast_slice(&indices))? })
    }

    /// Whether it has every mesh of these fields.
    pub fn holds(&self, fields: &Fields) -> bool {
        meshes_of(fields).all(|mesh| self.draws.contains_key(&address(mesh)))
    }

    /// The draw of a mesh that it holds.
    pub fn draw(&self, mesh: &Arc<Mesh>, field: usize) -> ReservoirDraw {
        ReservoirDraw { first_instance: field as u32, ..self.draws[&address(mesh)].1 }
    }

    /// The numbers of corners and of indices.
    pub fn counts(&self) -> [u32; 2] {
        let corners = self.corners.size() / size_of::<ReservoirCorner>() as u64;
        [corners, self.indices.size() / size_of::<u32>() as u64].map(|count| count as u32)
    }
}
