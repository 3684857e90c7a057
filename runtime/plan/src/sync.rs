//! Stages, accesses and layouts. Flag values are those of Vulkan's synchronization2.

// Flags are named as in Vulkan, and `bitflags!` gives no other way to say so.
#![allow(missing_docs)]

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::Aspects;

bitflags! {
    /// `VkPipelineStageFlags2`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub struct Stages: u64 {
        const DRAW_INDIRECT = 0x2;
        const VERTEX_SHADER = 0x8;
        const TESSELLATION_CONTROL_SHADER = 0x10;
        const TESSELLATION_EVALUATION_SHADER = 0x20;
        const GEOMETRY_SHADER = 0x40;
        const FRAGMENT_SHADER = 0x80;
        const EARLY_FRAGMENT_TESTS = 0x100;
        const LATE_FRAGMENT_TESTS = 0x200;
        const COLOR_ATTACHMENT_OUTPUT = 0x400;
        const COMPUTE_SHADER = 0x800;
        const ALL_TRANSFER = 0x1000;
        const HOST = 0x4000;
        const ALL_COMMANDS = 0x1_0000;
        const TASK_SHADER = 0x8_0000;
        const MESH_SHADER = 0x10_0000;
        const RAY_TRACING_SHADER = 0x20_0000;
        const ACCELERATION_STRUCTURE_BUILD = 0x200_0000;
        const COPY = 0x1_0000_0000;
        const RESOLVE = 0x2_0000_0000;
        const BLIT = 0x4_0000_0000;
        const CLEAR = 0x8_0000_0000;
        const INDEX_INPUT = 0x10_0000_0000;
        const VERTEX_ATTRIBUTE_INPUT = 0x20_0000_0000;
        const PRE_RASTERIZATION_SHADERS = 0x40_0000_0000;
    }

    /// `VkAccessFlags2`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub struct Access: u64 {
        const INDIRECT_COMMAND_READ = 0x1;
        const INDEX_READ = 0x2;
        const VERTEX_ATTRIBUTE_READ = 0x4;
        const UNIFORM_READ = 0x8;
        const SHADER_READ = 0x20;
        const COLOR_ATTACHMENT_READ = 0x80;
        const COLOR_ATTACHMENT_WRITE = 0x100;
        const DEPTH_STENCIL_ATTACHMENT_READ = 0x200;
        const DEPTH_STENCIL_ATTACHMENT_WRITE = 0x400;
        const TRANSFER_READ = 0x800;
        const TRANSFER_WRITE = 0x1000;
        const HOST_READ = 0x2000;
        const MEMORY_READ = 0x8000;
        const MEMORY_WRITE = 0x1_0000;
        const ACCELERATION_STRUCTURE_READ = 0x20_0000;
        const ACCELERATION_STRUCTURE_WRITE = 0x40_0000;
        const SHADER_SAMPLED_READ = 0x1_0000_0000;
        const SHADER_STORAGE_READ = 0x2_0000_0000;
        const SHADER_STORAGE_WRITE = 0x4_0000_0000;
    }
}

impl Access {
    /// Only the flags that are writes.
    pub fn writes(self) -> Self {
        self & (Self::COLOR_ATTACHMENT_WRITE
            | Self::DEPTH_STENCIL_ATTACHMENT_WRITE
            | Self::TRANSFER_WRITE
            | Self::MEMORY_WRITE
            | Self::ACCELERATION_STRUCTURE_WRITE
            | Self::SHADER_STORAGE_WRITE)
    }
}

/// One side of a dependency: each of the accesses, at each of the stages that can make it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Scope {
    pub stages: Stages,
    pub access: Access,
}

impl Scope {
    /// No stage and no access.
    pub const NONE: Self = Self::new(Stages::empty(), Access::empty());

    /// The scope of `access` at `stages`.
    pub const fn new(stages: Stages, access: Access) -> Self {
        Self { stages, access }
    }

    /// Whether any of its accesses is a write.
    pub fn is_write(self) -> bool {
        !self.access.writes().is_empty()
    }
}

impl std::ops::BitOr for Scope {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::new(self.stages | other.stages, self.access | other.access)
    }
}

impl std::ops::BitOrAssign for Scope {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// The layout of one aspect of an image. Whatever is not an image is always `General`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Layout {
    /// The contents may be thrown away.
    Undefined,
    /// `GENERAL`.
    General,
    /// The colour, depth or stencil attachment layout, by aspect.
    Attachment,
    /// `SHADER_READ_ONLY_OPTIMAL`.
    ShaderRead,
    /// The read-only depth or stencil layout, for testing and sampling.
    DepthRead,
    /// `TRANSFER_SRC_OPTIMAL`.
    TransferSrc,
    /// `TRANSFER_DST_OPTIMAL`.
    TransferDst,
    /// `PRESENT_SRC_KHR`.
    Present,
}

/// How a resource stands between two frames.
///
/// At the start of a frame, accesses in `scope` may be in flight. If none of them is a write,
/// every earlier write is also available, and visible to `scope`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Boundary {
    pub layout: Layout,
    pub scope: Scope,
}

/// The state in which the host hands a resource over, or gets it back.
///
/// `from` a state: the host's last use was of that kind, and it needs no barrier of its own
/// after it. `to` a state: the host may use the resource in that way with no barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum State {
    Undefined,
    General,
    Sampled,
    Attachment,
    DepthRead,
    Indirect,
    Vertex,
    TransferSrc,
    TransferDst,
    Present,
}

impl State {
    /// What the state means for an image with these aspects, or, with none, for a buffer.
    pub fn boundary(self, aspects: Aspects) -> Boundary {
        use {Access as A, Stages as S};
        let (layout, stages, access) = match self {
            Self::Undefined => (Layout::Undefined, S::empty(), A::empty()),
            Self::General => (Layout::General, S::ALL_COMMANDS, A::MEMORY_READ | A::MEMORY_WRITE),
            Self::Sampled if aspects.is_empty() => (
                Layout::General,
                S::ALL_COMMANDS,
                A::SHADER_SAMPLED_READ | A::SHADER_STORAGE_READ | A::UNIFORM_READ,
            ),
            Self::Sampled => (Layout::ShaderRead, S::ALL_COMMANDS, A::SHADER_SAMPLED_READ),
            Self::Attachment if aspects.contains(Aspects::COLOR) => (
                Layout::Attachment,
                S::COLOR_ATTACHMENT_OUTPUT,
                A::COLOR_ATTACHMENT_READ | A::COLOR_ATTACHMENT_WRITE,
            ),
            Self::Attachment => (
                Layout::Attachment,
                S::EARLY_FRAGMENT_TESTS | S::LATE_FRAGMENT_TESTS,
                A::DEPTH_STENCIL_ATTACHMENT_READ | A::DEPTH_STENCIL_ATTACHMENT_WRITE,
            ),
            Self::DepthRead => (
                Layout::DepthRead,
                S::ALL_COMMANDS,
                A::DEPTH_STENCIL_ATTACHMENT_READ | A::SHADER_SAMPLED_READ,
            ),
            Self::Indirect => (Layout::General, S::DRAW_INDIRECT, A::INDIRECT_COMMAND_READ),
            Self::Vertex => (
                Layout::General,
                S::INDEX_INPUT | S::VERTEX_ATTRIBUTE_INPUT,
                A::INDEX_READ | A::VERTEX_ATTRIBUTE_READ,
            ),
            Self::TransferSrc => (Layout::TransferSrc, S::ALL_TRANSFER, A::TRANSFER_READ),
            Self::TransferDst => (Layout::TransferDst, S::ALL_TRANSFER, A::TRANSFER_WRITE),
            Self::Present => (Layout::Present, S::empty(), A::empty()),
        };
        Boundary {
            layout: if aspects.is_empty() { Layout::General } else { layout },
            scope: Scope::new(stages, access),
        }
    }
}
