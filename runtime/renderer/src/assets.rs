//! Meshes, textures and the font, which outlive frames and modes.

use std::collections::hash_map::Entry;
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec3, Vec4};
use rgraph_graphs::records::MeshVertex;
use rgraph_host::{Gpu, Sampler, Texture};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::arena::Arena;
use crate::mesh::Bounds;
use crate::texture::{sampled_texture, sampler};
use crate::{Error, Mesh, Sampling, Skin, UiPainter, Vertex, Wrap};

/// A mesh that a renderer holds. No other mesh ever has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshId(pub(crate) u64);

/// A texture that a renderer holds. No other texture ever has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureId(NonZeroU64);

/// Counted over all renderers, so that one refuses another's ids.
fn fresh_id() -> NonZeroU64 {
    static GIVEN: AtomicU64 = AtomicU64::new(0);
    NonZeroU64::MIN.saturating_add(GIVEN.fetch_add(1, Ordering::Relaxed))
}

/// Where a mesh is in the shared buffers. Its indices count from its own first vertex.
#[derive(Clone, Debug)]
pub(crate) struct MeshRange {
    pub vertices: Range<u32>,
    pub indices: Range<u32>,
    pub bounds: Bounds,
}

pub(crate) struct Assets {
    gpu: Gpu,
    meshes: FxHashMap<MeshId, MeshRange>,
    /// Each with the length that its palette needs.
    skins: FxHashMap<MeshId, (Skin, usize)>,
    pub vertices: Arena<MeshVertex>,
    pub indices: Arena<u32>,
    /// `None` has the white one.
    textures: FxHashMap<Option<TextureId>, (Texture, Sampling)>,
    /// The textures that child views are rendered to.
    views: FxHashSet<TextureId>,
    samplers: FxHashMap<Sampling, Sampler>,
    pub painter: UiPainter,
    /// How many meshes and textures have been removed.
    pub removals: u64,
}

impl Assets {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let mut assets = Self {
            gpu: gpu.clone(),
            meshes: FxHashMap::default(),
            skins: FxHashMap::default(),
            views: FxHashSet::default(),
            vertices: Arena::new(gpu, "vertices")?,
            indices: Arena::new(gpu, "indices")?,
            textures: FxHashMap::default(),
            samplers: FxHashMap::default(),
            painter: UiPainter::new(gpu)?,
            removals: 0,
        };
        assets.insert_texture(None, [1, 1], &[u8::MAX; 4], 1, Sampling::default())?;
        Ok(assets)
    }

    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<MeshId, Error> {
        let (vertices, indices) = (mesh.vertices.len(), mesh.indices.len());
        if !indices.is_multiple_of(3) {
            return Err(Error::PartialTriangle(indices));
        }
        if let Some(&index) = mesh.indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(Error::IndexOutOfRange { index, vertices });
        }
        if let Some(vertex) = mesh.vertices.iter().position(|vertex| !vertex.position.is_finite()) {
            return Err(Error::VertexNotFinite(vertex));
        }
        if ![0, vertices].contains(&mesh.colors.len()) {
            return Err(Error::ColorCount { colors: mesh.colors.len(), vertices });
        }
        let color = |index: usize| mesh.colors.get(index).copied().unwrap_or(Vec3::ONE);
        let packed =
            mesh.vertices.iter().enumerate().map(|(index, it)| pack(it, tint(color(index))));
        let vertices = self.vertices.insert(packed)?;
        let indices = (self.indices.insert(mesh.indices.iter().copied()))
            .inspect_err(|_| self.vertices.remove(vertices.clone()))?;
        let id = MeshId(fresh_id().get());
        self.meshes.insert(id, MeshRange { vertices, indices, bounds: Bounds::of(&mesh.vertices) });
        Ok(id)
    }

    pub fn add_skinned_mesh(&mut self, mesh: &Mesh, skin: &Skin) -> Result<MeshId, Error> {
        let (influences, vertices) = (skin.influences.len(), mesh.vertices.len());
        let finite = skin.influences.iter().all(|influence| influence.weight.is_finite());
        if !(finite && influences >= vertices && influences.is_multiple_of(vertices)) {
            return Err(Error::Skin { influences, vertices });
        }
        let id = self.add_mesh(mesh)?;
        self.skins.insert(id, (skin.clone(), skin.joint_count()));
        Ok(id)
    }

    pub fn remove_mesh(&mut self, id: MeshId) -> Result<(), Error> {
        let mesh = self.meshes.remove(&id).ok_or(Error::UnknownMesh(id))?;
        self.skins.remove(&id);
        self.vertices.remove(mesh.vertices);
        self.indices.remove(mesh.indices);
        self.removals += 1;
        Ok(())
    }

    pub fn add_texture(
        &mut self,
        extent: [u32; 2],
        rgba: &[u8],
        sampling: Sampling,
    ) -> Result<TextureId, Error> {
        Error::check_texels(extent, rgba)?;
        let id = TextureId(fresh_id());
        let mips = extent[0].max(extent[1]).ilog2() + 1;
        self.insert_texture(Some(id), extent, rgba, mips, sampling)?;
        Ok(id)
    }

    /// A black texture for a child view.
    pub fn add_view(&mut self, extent: [u32; 2]) -> Result<TextureId, Error> {
        let black = [0, 0, 0, u8::MAX].repeat(extent[0] as usize * extent[1] as usize);
        let id = TextureId(fresh_id());
        self.insert_texture(
            Some(id),
            extent,
            &black,
            1,
            Sampling { wrap: Wrap::Clamp, nearest: false },
        )?;
        self.views.insert(id);
        Ok(id)
    }

    pub fn is_view(&self, id: Option<TextureId>) -> bool {
        id.is_some_and(|id| self.views.contains(&id))
    }

    fn insert_texture(
        &mut self,
        id: Option<TextureId>,
        extent: [u32; 2],
        rgba: &[u8],
        mips: u32,
        sampling: Sampling,
    ) -> Result<(), Error> {
        if let Entry::Vacant(entry) = self.samplers.entry(sampling) {
            entry.insert(sampler(&self.gpu, sampling)?);
        }
        let texture = sampled_texture(&self.gpu, "R8G8B8A8_SRGB", extent, mips, rgba)?;
        texture.generate_mips()?;
        self.textures.insert(id, (texture, sampling));
        Ok(())
    }

    pub fn remove_texture(&mut self, id: TextureId) -> Result<(), Error> {
        self.textures.remove(&Some(id)).ok_or(Error::UnknownTexture(id))?;
        self.views.remove(&id);
        self.removals += 1;
        Ok(())
    }

    /// Gives the device the meshes that were added since the last call.
    pub fn upload_meshes(&mut self) -> Result<(), Error> {
        self.vertices.upload(&self.gpu)?;
        self.indices.upload(&self.gpu)
    }

    pub fn mesh(&self, id: MeshId) -> Result<&MeshRange, Error> {
        self.meshes.get(&id).ok_or(Error::UnknownMesh(id))
    }

    pub fn skin(&self, id: MeshId) -> Option<&(Skin, usize)> {
        self.skins.get(&id)
    }

    /// A material with no texture gets a white one.
    pub fn texture(&self, id: Option<TextureId>) -> Result<(&Texture, &Sampler), Error> {
        self.check_texture(id)?;
        let (texture, sampling) = &self.textures[&id];
        Ok((texture, &self.samplers[sampling]))
    }

    pub fn check_texture(&self, id: Option<TextureId>) -> Result<(), Error> {
        let unknown = id.filter(|_| !self.textures.contains_key(&id));
        unknown.map_or(Ok(()), |id| Err(Error::UnknownTexture(id)))
    }
}

fn tint(color: Vec3) -> [u8; 4] {
    color.extend(1.0).to_array().map(|it| (it.sqrt() * f32::from(u8::MAX)).round() as u8)
}

pub(crate) fn unpack(vertex: &MeshVertex) -> Vertex {
    let normal = Vec4::from(vertex.normal.map(f32::from)).truncate() / f32::from(i16::MAX);
    Vertex { position: vertex.position.into(), normal, uv: vertex.uv.into() }
}

pub(crate) fn pack(vertex: &Vertex, tint: [u8; 4]) -> MeshVertex {
    let normal = vertex.normal.normalize_or_zero().extend(0.0) * f32::from(i16::MAX);
    MeshVertex {
        position: vertex.position.to_array(),
        tint,
        uv: vertex.uv.to_array(),
        normal: normal.round().to_array().map(|it| it as i16),
    }
}
