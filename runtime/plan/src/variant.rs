//! One plan: the order of passes, the barriers between them, and how long each resource lives.

use serde::{Deserialize, Serialize};

use crate::{ExprId, Layout, PassId, ResourceId, Scope, Slice, Stages};

/// What the order of passes is chosen for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Schedule {
    /// The fewest barrier batches, then the least memory.
    #[default]
    Balanced,
    /// The least memory.
    Memory,
    /// The order of the text, as far as `after` allows.
    Ordered,
}

/// The plan for one combination of options and mip counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    /// For each option of the graph, the index of its value.
    pub options: Vec<u32>,
    /// The variant applies where each of these expressions has this value.
    pub mip_counts: Vec<(ExprId, u32)>,
    /// The resources that it touches, by rising id.
    pub resources: Vec<Need>,
    /// The frame, in the order recorded.
    pub steps: Vec<Step>,
    /// The barriers after the last step, which bring resources to their boundary states.
    pub epilogue: Vec<Barrier>,
    /// The passes left out because nothing needs them.
    pub culled: Vec<String>,
}

/// A resource that a variant touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Need {
    /// The resource.
    pub resource: ResourceId,
    /// The stages that touch it first. A semaphore that guards an import waits at these.
    pub first_stages: Stages,
    /// For a transient, when it holds its memory.
    pub lifetime: Option<Lifetime>,
}

/// When a transient holds its memory. Two may share bytes if one's `last` is below the
/// other's `first`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lifetime {
    /// The step whose barriers first name it.
    pub first: u32,
    /// The last step that uses it.
    pub last: u32,
    /// What the next holder of its bytes waits for: its last stages, and their writes.
    pub release: Scope,
}

/// One batch of barriers, which may be empty, and the work after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Recorded in one `vkCmdPipelineBarrier2`. They are not ordered among themselves.
    pub barriers: Vec<Barrier>,
    /// A global memory barrier in the same batch, from the first scope to the second. It carries
    /// out `after`, for effects that the graph cannot see; no slice relies on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ordering: Option<[Scope; 2]>,
    /// The pass.
    pub pass: PassId,
    /// Which operation of a transfer pass; 0 in other passes. The parts of a pass are adjacent.
    pub part: u32,
}

/// A dependency on one slice. It is relied on for that slice alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Barrier {
    /// What it guards.
    pub slice: Slice,
    /// What it waits for.
    pub src: Source,
    /// What waits for it.
    pub dst: Scope,
    /// The layout before.
    pub old_layout: Layout,
    /// The layout after.
    pub new_layout: Layout,
    /// Why it is there. Nothing is recorded from this.
    pub reason: Reason,
}

/// What a barrier waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    /// Earlier accesses to the slice.
    Scope(Scope),
    /// Whatever last held the transient's bytes, in this frame or the one before. Placement
    /// supplies the scope. Its writes may be another resource's, so they also need a global
    /// memory barrier.
    Memory,
}

/// Why a barrier is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reason {
    /// What would go wrong without it.
    pub hazard: Hazard,
    /// The last step that it waits for; `None` for what came before the frame or the resource.
    pub after: Option<u32>,
    /// The first step that waits for it; `None` for what comes after the frame.
    pub before: Option<u32>,
}

/// What a barrier prevents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Hazard {
    /// A transient takes over its memory.
    FirstUse,
    ReadAfterWrite,
    WriteAfterRead,
    WriteAfterWrite,
    /// Two reads need different layouts, or a read lies outside the state that was handed over.
    Transition,
    /// The resource is brought to its boundary state.
    FrameEnd,
}
