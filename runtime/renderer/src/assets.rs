//! Meshes, textures and the font, which outlive frames and modes.

use rgraph_graphs::records::MeshVertex;
use rgraph_host::{Buffer, Gpu, Texture, TextureInfo};
use rgraph_plan::{
    AddressMode, BorderColor, Feature, Filter, Format, Number, Reduction, Sampler, State,
};

use crate::mesh::Bounds;
use crate::ui::{ATLAS_SIDE, glyph_atlas};
use crate::{Error, Mesh};

/// The most taps of a texture lookup at a grazing angle. Every device with the feature has 16.
const ANISOTROPY: u32 = 8;

/// A mesh that a renderer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshId(pub(crate) u32);

/// A texture that a renderer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureId(u32);

/// Where a mesh is in the shared buffers. Its indices count from its own first vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshRange {
    pub first_vertex: u32,
    pub vertex_count: u32,
    pub first_index: u32,
    pub index_count: u32,
    pub bounds: Bounds,
}

/// The device's copy of all the meshes.
pub(crate) struct MeshBuffers {
    pub vertices: Buffer,
    pub indices: Buffer,
    pub vertex_count: u32,
    pub index_count: u32,
}

pub(crate) struct Assets {
    gpu: Gpu,
    meshes: Vec<MeshRange>,
    vertices: Vec<MeshVertex>,
    indices: Vec<u32>,
    pub buffers: MeshBuffers,
    textures: Vec<Texture>,
    white: Texture,
    pub sampler: rgraph_host::Sampler,
    pub glyphs: Texture,
}

impl Assets {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        // On a CPU it is slow, and in Mesa 22 it speckles the picture with stray texels.
        let anisotropic =
            !gpu.is_software() && gpu.capabilities().features.contains(&Feature::SamplerAnisotropy);
        let sampler = Sampler {
            name: "colorSampler".into(),
            filter: Filter::Linear,
            mip_filter: Filter::Linear,
            address: AddressMode::Repeat,
            border: BorderColor::Transparent,
            compare: None,
            reduction: Reduction::Average,
            anisotropy: if anisotropic { ANISOTROPY } else { 1 },
            lod_bias: Number::ZERO,
        };
        // A buffer cannot be empty, so each starts with an element that no mesh owns.
        let (vertices, indices) = (vec![MeshVertex::default()], vec![0]);
        Ok(Self {
            gpu: gpu.clone(),
            meshes: Vec::new(),
            buffers: upload(gpu, &vertices, &indices)?,
            vertices,
            indices,
            textures: Vec::new(),
            white: color_texture(gpu, [1, 1], &[u8::MAX; 4])?,
            sampler: gpu.sampler(&sampler)?,
            glyphs: sampled_texture(gpu, "R8_UNORM", [ATLAS_SIDE; 2], 1, &glyph_atlas())?,
        })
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
        Error::check_count("vertices", (self.vertices.len() + vertices) as u64)?;
        Error::check_count("indices", (self.indices.len() + indices) as u64)?;

        self.meshes.push(MeshRange {
            first_vertex: self.vertices.len() as u32,
            vertex_count: vertices as u32,
            first_index: self.indices.len() as u32,
            index_count: indices as u32,
            bounds: Bounds::of(mesh),
        });
        self.vertices.extend(mesh.vertices.iter().map(|vertex| MeshVertex {
            position_u: vertex.position.extend(vertex.uv.x).to_array(),
            normal_v: vertex.normal.extend(vertex.uv.y).to_array(),
        }));
        self.indices.extend(&mesh.indices);
        Ok(MeshId(self.meshes.len() as u32 - 1))
    }

    pub fn add_texture(&mut self, extent: [u32; 2], rgba: &[u8]) -> Result<TextureId, Error> {
        self.textures.push(color_texture(&self.gpu, extent, rgba)?);
        Ok(TextureId(self.textures.len() as u32 - 1))
    }

    /// Brings `buffers` up to date, once for any number of new meshes.
    pub fn upload_meshes(&mut self) -> Result<(), Error> {
        if self.buffers.vertex_count as usize != self.vertices.len() {
            self.buffers = upload(&self.gpu, &self.vertices, &self.indices)?;
        }
        Ok(())
    }

    pub fn mesh(&self, id: MeshId) -> Result<MeshRange, Error> {
        self.meshes.get(id.0 as usize).copied().ok_or(Error::UnknownMesh(id))
    }

    pub fn vertices(&self, mesh: MeshRange) -> &[MeshVertex] {
        &self.vertices[mesh.first_vertex as usize..][..mesh.vertex_count as usize]
    }

    /// A material with no texture gets a white one.
    pub fn texture(&self, id: Option<TextureId>) -> Result<&Texture, Error> {
        id.map_or(Ok(&self.white), |id| {
            self.textures.get(id.0 as usize).ok_or(Error::UnknownTexture(id))
        })
    }
}

fn upload(gpu: &Gpu, vertices: &[MeshVertex], indices: &[u32]) -> Result<MeshBuffers, Error> {
    Ok(MeshBuffers {
        vertices: gpu.buffer_with(bytemuck::cast_slice(vertices))?,
        indices: gpu.buffer_with(bytemuck::cast_slice(indices))?,
        vertex_count: vertices.len() as u32,
        index_count: indices.len() as u32,
    })
}

fn color_texture(gpu: &Gpu, extent: [u32; 2], rgba: &[u8]) -> Result<Texture, Error> {
    let mips = extent[0].max(extent[1]).max(1).ilog2() + 1;
    let texture = sampled_texture(gpu, "R8G8B8A8_SRGB", extent, mips, rgba)?;
    texture.generate_mips()?;
    Ok(texture)
}

fn sampled_texture(
    gpu: &Gpu,
    format: &str,
    extent: [u32; 2],
    mips: u32,
    texels: &[u8],
) -> Result<Texture, Error> {
    let format = Format::from_name(format).expect("the callers name core formats");
    let texture = gpu.texture(&TextureInfo {
        mips,
        state: State::Sampled,
        ..TextureInfo::new(format, extent)
    })?;
    texture.write(0, texels)?;
    Ok(texture)
}
