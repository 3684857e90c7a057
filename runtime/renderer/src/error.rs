//! What can go wrong.

use rgraph_temporal::{PixelRect, RangeError, ScaleError};

use crate::config::{MAX_FEEDBACK, MAX_SIDE, MIN_SHADOW_SIZE};
use crate::{MeshId, TextureId};

/// Why the renderer refused something, or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Scale(#[from] ScaleError),
    #[error(transparent)]
    Range(#[from] RangeError),
    #[error("the output is {}x{}, but each side must be from 1 to {MAX_SIDE}", .0[0], .0[1])]
    OutputExtent([u32; 2]),
    #[error("the shadow size is {0}, but must be from {MIN_SHADOW_SIZE} to {MAX_SIDE}")]
    ShadowSize(u32),
    #[error("the feedback is {0}, but must be from 0 to {MAX_FEEDBACK}")]
    Feedback(f32),
    #[error("the scene rectangle {rect:?} is empty or reaches outside the {}x{} output", .output[0], .output[1])]
    SceneRect { rect: PixelRect, output: [u32; 2] },
    #[error("the camera's matrices must be finite and have inverses")]
    Camera,
    #[error("the projection's depth must rise from 0 at the near plane to 1 at the far one")]
    ReversedDepth,
    #[error(
        "the sun needs a direction, and a shadow sphere with a finite centre and a positive radius"
    )]
    Sun,
    #[error(
        "light {0} needs a finite position, a positive range, and for a cone a direction and an angle"
    )]
    Light(usize),
    #[error("the sky's fog_distance is {0}, but must be above 0; it is infinite for no fog")]
    FogDistance(f32),
    #[error("the material of object {object} has a `{field}` that is not {rule}")]
    Material { object: usize, field: &'static str, rule: &'static str },
    #[error("a texture of {}x{} cannot be made of {bytes} bytes: it needs four for each texel, and a texel", .extent[0], .extent[1])]
    TextureSize { extent: [u32; 2], bytes: usize },
    #[error("the memory limit is {limit} bytes, but the renderer already holds {held}")]
    MemoryLimit { limit: u64, held: u64 },
    #[error("the UI has more quads or corners than the graph's buffers hold")]
    UiCapacity,
    #[error("two objects of one snapshot have the id {0}")]
    DuplicateObject(u64),
    #[error("{0:?} is not one of this renderer's meshes")]
    UnknownMesh(MeshId),
    #[error("{0:?} is not one of this renderer's textures")]
    UnknownTexture(TextureId),
    #[error("a mesh has {0} indices, which do not make whole triangles")]
    PartialTriangle(usize),
    #[error("a mesh has the index {index}, but only {vertices} vertices")]
    IndexOutOfRange { index: u32, vertices: usize },
    #[error("a mesh has {colors} colours for {vertices} vertices")]
    ColorCount { colors: usize, vertices: usize },
    #[error(
        "a skin has {influences} influences for {vertices} vertices: it needs the same number for each, with finite weights"
    )]
    Skin { influences: usize, vertices: usize },
    #[error("the self-test needs the temporal modes, but {0}")]
    SelfTest(String),
    #[error("pose {pose} {problem}")]
    Pose { pose: usize, problem: String },
    #[error("{0:?} is not the texture of one of this renderer's views")]
    UnknownView(TextureId),
    #[error("vertex {0} of a mesh is not finite")]
    VertexNotFinite(usize),
    #[error("the scene has {count} {what}, past the limit of {}", i32::MAX)]
    TooMany { what: &'static str, count: u64 },
    #[error(
        "the bundle's graph `{0}` has the interface of neither this renderer's Off graph nor its Temporal graph: `rgc diff` shows what has changed"
    )]
    ForeignBundle(String),
    #[error("the bundle refuses its first frame: {0}")]
    ReloadUndone(Box<Self>),
    #[error(transparent)]
    Misfit(#[from] rgraph_plan::Misfit),
    #[error(transparent)]
    Host(#[from] rgraph_host::Error),
    #[error(transparent)]
    Runtime(#[from] rgraph_runtime::Error),
}

impl Error {
    /// Whether the cause is that no usable Vulkan device was found.
    pub fn is_no_device(&self) -> bool {
        matches!(self, Self::Host(error) if error.is_no_device())
    }

    /// Whether the graph that runs can't take the frame or its size, as with a dispatch past a
    /// limit. Another graph may; the snapshot, memory and the device are not at fault.
    pub fn is_graphs_refusal(&self) -> bool {
        use rgraph_runtime::Error::{Memory, Vulkan};
        matches!(self, Self::ReloadUndone(_))
            || self.runtime().is_some_and(|it| !matches!(it, Memory { .. } | Vulkan { .. }))
    }

    /// What the graph's runtime has said, if the error is from there.
    fn runtime(&self) -> Option<&rgraph_runtime::Error> {
        match self {
            Self::Runtime(error) | Self::Host(rgraph_host::Error::Runtime(error)) => Some(error),
            _ => None,
        }
    }

    /// Whether the device, or the limit that was set, has no memory for something.
    pub fn is_out_of_memory(&self) -> bool {
        matches!(self.runtime(), Some(rgraph_runtime::Error::Memory { .. }))
    }

    /// Refuses bytes that are not the texels of a picture of this size.
    pub(crate) fn check_texels(extent: [u32; 2], rgba: &[u8]) -> Result<(), Self> {
        let texels = u128::from(extent[0]) * u128::from(extent[1]);
        if texels == 0 || rgba.len() as u128 != 4 * texels {
            return Err(Self::TextureSize { extent, bytes: rgba.len() });
        }
        Ok(())
    }

    /// `count`, if draws can address that many `what`.
    pub(crate) fn check_count(what: &'static str, count: u64) -> Result<u32, Self> {
        i32::try_from(count).map(i32::cast_unsigned).map_err(|_| Self::TooMany { what, count })
    }
}
