//! Vulkan's stages and accesses, as the chapter "Synchronization and Cache Control" orders them.
//!
//! Shorthands such as `ALL_TRANSFER` or `MEMORY_READ` are spelled out into single stages and into
//! (stage, access) pairs, so that every question becomes one about sets of bits.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{Access as A, Scope, Stages as S};

const VERTEX_SHADERS: S = S::VERTEX_SHADER
    .union(S::TESSELLATION_CONTROL_SHADER)
    .union(S::TESSELLATION_EVALUATION_SHADER)
    .union(S::GEOMETRY_SHADER);
const PRE_RASTERIZATION: S = VERTEX_SHADERS.union(S::TASK_SHADER).union(S::MESH_SHADER);
const SHADERS: S = PRE_RASTERIZATION
    .union(S::FRAGMENT_SHADER)
    .union(S::COMPUTE_SHADER)
    .union(S::RAY_TRACING_SHADER);
const TESTS: S = S::EARLY_FRAGMENT_TESTS.union(S::LATE_FRAGMENT_TESTS);
const COPIES: S = S::COPY.union(S::RESOLVE).union(S::BLIT);
const TRANSFERS: S = COPIES.union(S::CLEAR);
const BUILD: S = S::ACCELERATION_STRUCTURE_BUILD;
/// Among single stages, the bit of `ALL_COMMANDS` stands for those that a plan cannot name but a
/// host can use. Only `ALL_COMMANDS` itself covers it.
const OTHER: S = S::ALL_COMMANDS;
const SHORTHANDS: S = S::ALL_TRANSFER.union(S::PRE_RASTERIZATION_SHADERS);

/// The stages of each kind of pipeline, logically earlier ones first.
const PIPELINES: [&[S]; 4] = [
    &[
        S::DRAW_INDIRECT,
        S::INDEX_INPUT,
        S::VERTEX_ATTRIBUTE_INPUT,
        S::VERTEX_SHADER,
        S::TESSELLATION_CONTROL_SHADER,
        S::TESSELLATION_EVALUATION_SHADER,
        S::GEOMETRY_SHADER,
        S::EARLY_FRAGMENT_TESTS,
        S::FRAGMENT_SHADER,
        S::LATE_FRAGMENT_TESTS,
        S::COLOR_ATTACHMENT_OUTPUT,
    ],
    &[
        S::DRAW_INDIRECT,
        S::TASK_SHADER,
        S::MESH_SHADER,
        S::EARLY_FRAGMENT_TESTS,
        S::FRAGMENT_SHADER,
        S::LATE_FRAGMENT_TESTS,
        S::COLOR_ATTACHMENT_OUTPUT,
    ],
    &[S::DRAW_INDIRECT, S::COMPUTE_SHADER],
    &[S::DRAW_INDIRECT, S::RAY_TRACING_SHADER],
];

/// Each access, the shorthands that include it, and the stages that can make it.
const ACCESSES: [(A, A, S); 18] = [
    (A::INDIRECT_COMMAND_READ, A::MEMORY_READ, S::DRAW_INDIRECT.union(BUILD)),
    (A::INDEX_READ, A::MEMORY_READ, S::INDEX_INPUT),
    (A::VERTEX_ATTRIBUTE_READ, A::MEMORY_READ, S::VERTEX_ATTRIBUTE_INPUT),
    (A::UNIFORM_READ, A::MEMORY_READ, SHADERS),
    (A::SHADER_SAMPLED_READ, A::MEMORY_READ.union(A::SHADER_READ), SHADERS),
    (A::SHADER_STORAGE_READ, A::MEMORY_READ.union(A::SHADER_READ), SHADERS),
    (A::SHADER_READ, A::MEMORY_READ, BUILD),
    (A::SHADER_STORAGE_WRITE, A::MEMORY_WRITE, SHADERS),
    (A::COLOR_ATTACHMENT_READ, A::MEMORY_READ, S::COLOR_ATTACHMENT_OUTPUT),
    (A::COLOR_ATTACHMENT_WRITE, A::MEMORY_WRITE, S::COLOR_ATTACHMENT_OUTPUT),
    (A::DEPTH_STENCIL_ATTACHMENT_READ, A::MEMORY_READ, TESTS),
    (A::DEPTH_STENCIL_ATTACHMENT_WRITE, A::MEMORY_WRITE, TESTS),
    (A::TRANSFER_READ, A::MEMORY_READ, COPIES.union(BUILD)),
    (A::TRANSFER_WRITE, A::MEMORY_WRITE, TRANSFERS.union(BUILD)),
    (A::HOST_READ, A::MEMORY_READ, S::HOST),
    (A::ACCELERATION_STRUCTURE_READ, A::MEMORY_READ, SHADERS.union(BUILD)),
    (A::ACCELERATION_STRUCTURE_WRITE, A::MEMORY_WRITE, BUILD),
    (A::MEMORY_WRITE, A::MEMORY_WRITE, OTHER),
];

/// A set of (stage, access) pairs: a bit for each stage of each row of [`ACCESSES`].
pub(super) type Pairs = u128;

fn pairs(stages: S, access: A) -> Pairs {
    let rows = ACCESSES.iter().flat_map(|&(own, shorthands, makers)| {
        let named = access.intersects(own | shorthands);
        singles(makers).map(move |stage| named && stages.contains(stage))
    });
    rows.enumerate().fold(0, |set, (bit, member)| set | Pairs::from(member) << bit)
}

fn singles(stages: S) -> impl Iterator<Item = S> {
    let mut rest = stages.bits();
    std::iter::from_fn(move || {
        let lowest = rest & rest.wrapping_neg();
        rest ^= lowest;
        (lowest != 0).then_some(S::from_bits_retain(lowest))
    })
}

/// What a [`Scope`] comes to.
pub(super) struct Meaning {
    /// The single stages that it names.
    pub stages: S,
    /// What a barrier from it waits for: those, and all logically earlier ones.
    pub up_to: S,
    /// What a barrier to it holds back: those, and all logically later ones.
    pub onwards: S,
    /// Its access scope, which never extends to stages that are not named.
    pub pairs: Pairs,
    /// Each stage, with the writes that the scope makes there.
    pub by_stage: Vec<(S, Pairs)>,
    /// Whether some stage of it can make each access that it names, as Vulkan demands.
    pub valid: bool,
}

impl Meaning {
    pub fn new(scope: Scope) -> Self {
        let mut stages = scope.stages - SHORTHANDS;
        for (shorthand, meant) in [
            (S::ALL_COMMANDS, S::all() - SHORTHANDS - S::HOST),
            (S::ALL_TRANSFER, TRANSFERS),
            (S::PRE_RASTERIZATION_SHADERS, PRE_RASTERIZATION),
        ] {
            if scope.stages.contains(shorthand) {
                stages |= meant;
            }
        }
        let (mut up_to, mut onwards) = (stages, stages);
        for pipeline in PIPELINES {
            let unnamed = |stage: &&S| !stages.contains(**stage);
            up_to.extend(pipeline.iter().rev().skip_while(unnamed).copied());
            onwards.extend(pipeline.iter().skip_while(unnamed).copied());
        }
        let writes = scope.access.writes();
        let specific = scope.access - A::MEMORY_READ - A::MEMORY_WRITE;
        Self {
            stages,
            up_to,
            onwards,
            pairs: pairs(stages, scope.access),
            by_stage: singles(stages).map(|stage| (stage, pairs(stage, writes))).collect(),
            valid: specific.iter().all(|access| pairs(stages, access) != 0),
        }
    }

    pub fn writes(&self) -> bool {
        self.by_stage.iter().any(|&(_, writes)| writes != 0)
    }
}

/// Works out each scope once.
#[derive(Default)]
pub(super) struct Meanings(FxHashMap<Scope, Rc<Meaning>>);

impl Meanings {
    pub fn of(&mut self, scope: Scope) -> Rc<Meaning> {
        self.0.entry(scope).or_insert_with(|| Meaning::new(scope).into()).clone()
    }
}
