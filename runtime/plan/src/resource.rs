//! Images, buffers, and parts of them.

// Flags are named as in Vulkan, and `bitflags!` gives no other way to say so.
#![allow(missing_docs)]

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::{
    Access, Boundary, ExprId, Extent, Format, GroupId, Layout, Number, ResourceId, Scope, Stages,
    State, Type,
};

/// An image, a buffer or an acceleration structure.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Resource {
    /// The name in the source; `Label.name` inside a call and `name[i]` inside a loop.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// Who owns it, and how long its contents last.
    pub ownership: Ownership,
    /// What it is.
    pub kind: ResourceKind,
    /// What any variant does with it.
    pub usage: Usage,
    /// What a history or persistent resource holds at first: one number for each channel of
    /// an image (depth, then stencil), or one 32-bit word that fills a buffer.
    pub initial: [Number; 4],
}

/// Who owns a resource, and how long its contents last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ownership {
    /// The graph's, for one frame, in shared memory.
    Transient,
    /// The host's.
    Import { from: State, to: State },
    /// The graph's; the host may use it until the next frame is submitted.
    Export { to: State },
    /// Two copies. Every frame finds and leaves both as `rest` describes.
    History { group: GroupId, rest: Boundary },
    /// One copy. Every frame finds and leaves it as `rest` describes.
    Persistent { rest: Boundary },
    /// A buffer that the host writes before submission; one copy for each frame in flight.
    Upload,
    /// A buffer that the host reads after the frame; one copy for each frame in flight.
    Readback,
}

/// What a resource is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ResourceKind {
    Image(Image),
    Buffer(Buffer),
    AccelerationStructure,
}

/// The shape of an image.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Image {
    /// Its format, which for an import or a transient may be [`Format::SWAPCHAIN`].
    pub format: Format,
    /// The size at which it is allocated. It depends on no per-frame input.
    pub extent: Extent,
    /// The part of it that this frame uses.
    pub active: Extent,
    /// The number of mip levels.
    pub mips: ExprId,
    /// The number of array layers; six for each cube.
    pub layers: u32,
    /// Samples for each texel.
    pub samples: u32,
    /// The type of a view of all of it.
    pub view_type: ViewType,
}

/// The shape of a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Buffer {
    /// The type of one element.
    pub element: Type,
    /// Bytes from one element to the next.
    pub stride: u32,
    /// The number of elements: whole, at least 1, and independent of per-frame inputs.
    pub count: ExprId,
}

bitflags! {
    /// What is done with a resource, from which its Vulkan usage and create flags follow.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Usage: u32 {
        const TRANSFER_SRC = 1;
        const TRANSFER_DST = 1 << 1;
        const SAMPLED = 1 << 2;
        const STORAGE = 1 << 3;
        const COLOR_ATTACHMENT = 1 << 4;
        const DEPTH_STENCIL_ATTACHMENT = 1 << 5;
        const UNIFORM = 1 << 6;
        const INDEX = 1 << 7;
        const VERTEX = 1 << 8;
        const INDIRECT = 1 << 9;
        const UNIFORM_TEXEL = 1 << 10;
        const STORAGE_TEXEL = 1 << 11;
        /// A buffer that some pass reaches `unbound`. It has an address if the device offers them.
        const DEVICE_ADDRESS = 1 << 12;
        /// A buffer that an acceleration-structure build reads.
        const BUILD_INPUT = 1 << 13;
        /// An image that is also viewed in another format.
        const MUTABLE_FORMAT = 1 << 14;
    }

    /// `VkImageAspectFlags`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub struct Aspects: u8 {
        const COLOR = 1;
        const DEPTH = 2;
        const STENCIL = 4;
    }
}

impl Resource {
    /// Its shape, if it is an image.
    pub fn image(&self) -> Option<&Image> {
        match &self.kind {
            ResourceKind::Image(image) => Some(image),
            _ => None,
        }
    }

    /// Its shape, if it is a buffer.
    pub fn buffer(&self) -> Option<&Buffer> {
        match &self.kind {
            ResourceKind::Buffer(buffer) => Some(buffer),
            _ => None,
        }
    }

    /// The aspects of an image; none for anything else.
    pub fn aspects(&self) -> Aspects {
        self.image().map_or(Aspects::empty(), |image| image.format.aspects())
    }

    /// How a frame finds it. `None` where placement decides (a transient) or where
    /// submission itself orders the host's accesses (an upload or a readback).
    pub fn entry(&self) -> Option<Boundary> {
        let aspects = self.aspects();
        // The last frame, or the host after it, may still be using it as `to` says.
        let discarded = |to: State| Boundary {
            layout: State::Undefined.boundary(aspects).layout,
            scope: to.boundary(aspects).scope,
        };
        match self.ownership {
            Ownership::Transient | Ownership::Upload | Ownership::Readback => None,
            Ownership::Import { from: State::Undefined, to } | Ownership::Export { to } => {
                Some(discarded(to))
            }
            Ownership::Import { from, .. } => Some(from.boundary(aspects)),
            Ownership::History { rest, .. } | Ownership::Persistent { rest } => Some(rest),
        }
    }

    /// How a frame leaves it, if anything is promised.
    pub fn exit(&self) -> Option<Boundary> {
        match self.ownership {
            Ownership::Transient | Ownership::Upload => None,
            Ownership::Import { to, .. } | Ownership::Export { to } => {
                Some(to.boundary(self.aspects()))
            }
            Ownership::History { rest, .. } | Ownership::Persistent { rest } => Some(rest),
            Ownership::Readback => Some(Boundary {
                layout: Layout::General,
                scope: Scope::new(Stages::HOST, Access::HOST_READ),
            }),
        }
    }
}

/// Which copy of a history. Everything else has only the current side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Side {
    Current,
    Previous,
}

/// The mips, layers or bytes `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Interval {
    /// The first.
    pub start: u64,
    /// One past the last, or [`Interval::REST`].
    pub end: u64,
}

impl Interval {
    /// An `end` that means "to the end", for what is sized at run time. The interval may then
    /// turn out to be empty.
    pub const REST: u64 = u64::MAX;
    /// All of something that is sized at run time.
    pub const ALL: Self = Self::new(0, Self::REST);

    /// The interval `start..end`.
    pub const fn new(start: u64, end: u64) -> Self {
        Self { start, end }
    }

    /// Whether the two have anything in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// Part of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Region {
    /// Subresources of an image.
    Image { aspects: Aspects, mips: Interval, layers: Interval },
    /// Bytes of a buffer; [`Interval::ALL`] for an acceleration structure.
    Bytes(Interval),
}

/// Part of one copy of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slice {
    pub resource: ResourceId,
    pub side: Side,
    pub region: Region,
}

/// `VkImageViewType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ViewType {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
}

/// A slice as a descriptor, an attachment or a host callback sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct View {
    /// What it shows.
    pub slice: Slice,
    /// For an image, the type of the view.
    pub view_type: Option<ViewType>,
    /// The format of an image view or a texel buffer view; `None` for a plain buffer.
    pub format: Option<Format>,
    /// The layout that the image is in during the pass.
    pub layout: Layout,
}
