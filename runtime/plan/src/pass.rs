//! Passes: what each touches, and the commands that it records.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    ExprId, Extent, Filter, PipelineId, Record, RectId, SamplerId, Scalar, Scope, Slice, View,
};

/// A pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pass {
    /// The name in the source; `Label.Name` inside a call and `Name[i]` inside a loop.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// Its `when`: if this is false the work is skipped, and the barriers stay.
    pub condition: Option<ExprId>,
    /// Everything that it touches, attachments and transfers included.
    pub uses: Vec<Use>,
    /// Its commands.
    pub work: Work,
}

/// One access of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Use {
    /// Which operation of a transfer pass makes it; 0 in other passes.
    pub part: u32,
    /// What is touched, in which layout.
    pub view: View,
    /// At which stages, with which accesses.
    pub scope: Scope,
    /// What happens to the contents.
    pub effect: Effect,
}

/// What a use does to the contents of its slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Effect {
    /// Nothing: it is in a descriptor (`sample x only …`), so its layout must hold. It never
    /// conflicts with another use of the same pass.
    Bound,
    /// Reads them.
    Read,
    /// Replaces all of them.
    Overwrite,
    /// Replaces some of them, and needs no earlier writer.
    Partial,
    /// Reads and writes them.
    Modify,
    /// Reads and writes them, and may overlap other such uses.
    Unordered,
}

impl Effect {
    /// Whether it changes the contents.
    pub fn writes(self) -> bool {
        !matches!(self, Self::Bound | Self::Read)
    }

    /// Whether it needs earlier contents.
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Modify | Self::Unordered)
    }
}

/// The commands of a pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, clippy::large_enum_variant)]
pub enum Work {
    Compute(Compute),
    Raster(Raster),
    /// Each operation is a step of its own, since barriers may stand between them.
    Transfer(Vec<Transfer>),
}

impl Pass {
    /// Whether the host records it, in a callback.
    pub fn is_host_recorded(&self) -> bool {
        match &self.work {
            Work::Compute(compute) => compute.dispatch == Dispatch::Host,
            Work::Raster(raster) => raster.host,
            Work::Transfer(_) => false,
        }
    }

    /// The pipelines that the graph makes for it.
    pub fn pipelines(&self) -> &[PassPipeline] {
        match &self.work {
            Work::Compute(compute) => compute.pipeline.as_slice(),
            Work::Raster(raster) => &raster.pipelines,
            Work::Transfer(_) => &[],
        }
    }

    /// The number of steps that it takes.
    pub fn parts(&self) -> u32 {
        match &self.work {
            Work::Transfer(operations) => operations.len() as u32,
            _ => 1,
        }
    }
}

/// A pipeline with what one pass binds to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PassPipeline {
    /// The name after `pipeline`; empty if it has none.
    pub name: String,
    /// The pipeline.
    pub pipeline: PipelineId,
    /// Each descriptor that its shaders use, by set, binding and element. Those in a host set
    /// are only the ones that name a graph resource, and the host writes them.
    pub descriptors: Vec<Descriptor>,
    /// The push block: the layout's record, or else the shaders' members.
    pub push_record: Option<Arc<Record>>,
    /// What `push { … }` fills. It goes over the host's bytes; the rest are zero.
    pub push: Vec<PushValue>,
}

/// One descriptor to write. Its type is in the set layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub element: u32,
    pub view: Option<View>,
    pub sampler: Option<SamplerId>,
}

/// One scalar of a push block. A whole-number type takes the value rounded down, wrapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct PushValue {
    pub offset: u32,
    pub scalar: Scalar,
    pub value: ExprId,
}

/// A compute pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Compute {
    /// `None` if it has no shader; then the dispatch is the host's.
    pub pipeline: Option<PassPipeline>,
    /// How much runs.
    pub dispatch: Dispatch,
}

/// The size of a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dispatch {
    /// Whole numbers of workgroups; 0 is allowed.
    Groups([ExprId; 3]),
    /// From the start of this slice.
    Indirect(Slice),
    /// The host records it.
    Host,
}

/// A raster pass: one dynamic-rendering instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Raster {
    /// The render area, from the origin: the active size of the attachments' mip level.
    pub extent: Extent,
    /// The number of layers rendered.
    pub layers: u32,
    /// The viewport and scissor; the render area if there is none.
    pub area: Option<RectId>,
    /// Colour attachments, in location order.
    pub colors: Vec<Attachment>,
    /// The depth attachment. If there is a stencil attachment too, both are the same subresource.
    pub depth: Option<Attachment>,
    /// The stencil attachment.
    pub stencil: Option<Attachment>,
    /// Its pipelines.
    pub pipelines: Vec<PassPipeline>,
    /// Vertex buffers, from binding 0 on.
    pub vertices: Vec<Slice>,
    /// The index buffer, whose element is `u16` or `u32`. With one, draws are indexed.
    pub indices: Option<Slice>,
    /// The draws that the runtime records, in order.
    pub draws: Vec<Draw>,
    /// Whether the host records draws, after those.
    pub host: bool,
}

/// An attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Attachment {
    pub view: View,
    pub load: LoadOp,
    pub store: StoreOp,
    /// Averaged for float colour; sample 0 for integers, depth and stencil.
    pub resolve: Option<View>,
}

/// `VkAttachmentLoadOp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum LoadOp {
    Load,
    /// The channels, in the format's numeric type. Depth and stencil use the first.
    Clear([ExprId; 4]),
    DontCare,
}

/// `VkAttachmentStoreOp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum StoreOp {
    Store,
    DontCare,
    None,
}

/// A draw that the runtime records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Draw {
    /// An index into [`Raster::pipelines`].
    pub pipeline: u32,
    /// How much is drawn.
    pub call: DrawCall,
}

/// The size of a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum DrawCall {
    /// `count` vertices, or indices if the pass has an index buffer.
    Direct { count: ExprId, instances: ExprId },
    /// Task or mesh workgroups.
    Groups([ExprId; 3]),
    /// As many commands as `commands` holds at `stride` bytes each, or the first `count` of them.
    /// They are mesh commands for a mesh pipeline, else indexed if the pass has an index buffer.
    Indirect { commands: Slice, stride: u32, count: Option<Slice> },
}

/// An operation of a transfer pass. Sources are in `TransferSrc` and destinations in
/// `TransferDst`. Copies and blits cover the active size of each mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Transfer {
    /// Colour channels; or depth, then stencil, whichever aspects the slice has.
    Clear { image: Slice, value: [ExprId; 4] },
    /// A 32-bit word.
    Fill { buffer: Slice, value: ExprId },
    /// Image to image, level by level; buffer to buffer, of equal sizes; or between one mip
    /// level and aspect of an image and a buffer that holds it tightly packed from its start.
    Copy { from: Slice, to: Slice },
    /// One mip level to another, scaled.
    Blit { from: Slice, to: Slice, filter: Filter },
}
