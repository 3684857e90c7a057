//! One variant after expansion: no options, loops, calls or names are left, and every access
//! is to a definite slice. Spans stand beside the plan's own types.

pub mod abi;
mod bounds;
pub mod compare;
mod exprs;
mod tables;

use std::rc::Rc;

use indexmap::IndexMap;
use rgraph_plan::*;
use rgraph_spirv::Constant;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::diagnostic::Outcome;
use crate::source::Span;
use crate::syntax::ast;
pub use bounds::Bounds;
pub use exprs::{Exprs, Term};
pub use tables::{Table, Tables, intern};

/// Which variant: each option's value, and the mip counts that structure depends on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub options: Vec<u32>,
    pub mip_counts: Vec<(ExprId, u32)>,
}

/// The passes and resources of one variant.
#[derive(Debug, Default)]
pub struct Frame<'a> {
    pub resources: IndexMap<ResourceId, Declared, FxBuildHasher>,
    /// In the order of the text.
    pub passes: Vec<Pass<'a>>,
    pub orders: Vec<OrderClaim>,
    pub budgets: Vec<MemoryClaim>,
    /// Resources that a faulty statement may have meant to write.
    pub excused: FxHashSet<ResourceId>,
    /// Faulty writes whose resource could not even be guessed.
    pub lost_writes: usize,
    /// Where faulty statements left out passes or accesses: gap `n` lies just above pass `n`.
    pub gaps: Vec<u32>,
}

impl Frame<'_> {
    /// Notes that something is missing below the last pass so far.
    pub fn note_gap(&mut self) {
        let at = self.passes.len() as u32;
        if self.gaps.last() != Some(&at) {
            self.gaps.push(at);
        }
    }
}

/// The gaps that a pass with missing dependencies leaves.
pub fn gaps_around(pass: usize) -> [u32; 2] {
    [pass as u32, pass as u32 + 1]
}

#[derive(Debug)]
pub struct Declared {
    pub span: Span,
    pub whole: Region,
    pub element: Option<abi::Element>,
    pub owner: Option<Passes>,
}

/// The passes that a name stands for: one, a call's, or a loop's.
#[derive(Clone, Debug)]
pub struct Passes {
    pub name: String,
    /// Rising indices into [`Frame::passes`].
    pub members: Rc<[u32]>,
    pub span: Span,
}

/// `assert first before second`.
#[derive(Debug)]
pub struct OrderClaim {
    pub first: Passes,
    pub second: Passes,
    pub span: Span,
}

/// `assert memory <= bytes at …`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct MemoryClaim {
    pub bytes: Number,
    pub params: Vec<(ParamId, Number)>,
    pub extents: Vec<(HostExtentId, [u32; 2])>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Pass<'a> {
    /// What the runtime gets. Linking adds pipelines and the uses that `accesses` make.
    pub plan: rgraph_plan::Pass,
    /// The statement behind each of `plan.uses`.
    pub use_spans: Vec<Span>,
    /// Its name.
    pub span: Span,
    /// The calls that it is inside, outermost first.
    pub calls: Rc<[Span]>,
    pub keep: bool,
    pub after: Vec<Passes>,
    pub accesses: Vec<Access<'a>>,
    pub pipelines: Vec<Pipeline<'a>>,
    /// A dispatch in threads, which the workgroup size has yet to divide.
    pub threads: Option<[Term; 3]>,
    /// Whether all its statements were understood.
    pub sound: bool,
}

impl Pass<'_> {
    pub fn add_use(&mut self, used: Use, span: Span) {
        self.plan.uses.push(used);
        self.use_spans.push(span);
    }
}

/// Part of a resource, as an expression names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub slice: Slice,
    pub view_type: Option<ViewType>,
    pub format: Option<Format>,
    /// `x.mips`: a view of each level.
    pub each_mip: bool,
}

impl Target {
    pub fn view(self, layout: Layout) -> View {
        View { slice: self.slice, view_type: self.view_type, format: self.format, layout }
    }

    pub fn aspects(self) -> Aspects {
        match self.slice.region {
            Region::Image { aspects, .. } => aspects,
            Region::Bytes(_) => Aspects::empty(),
        }
    }

    pub fn with_aspects(mut self, chosen: Aspects) -> Self {
        if let Region::Image { aspects, .. } = &mut self.slice.region {
            *aspects = chosen;
        }
        self
    }

    /// Itself, or only its depth if it also has stencil: shaders and buffers see one aspect.
    pub fn one_aspect(self) -> Self {
        match self.aspects().contains(Aspects::DEPTH) {
            true => self.with_aspects(Aspects::DEPTH),
            false => self,
        }
    }

    /// Its mip levels; one for a buffer.
    pub fn mips(self) -> Interval {
        match self.slice.region {
            Region::Image { mips, .. } => mips,
            Region::Bytes(_) => Interval::new(0, 1),
        }
    }

    /// Its layers; one for a buffer.
    pub fn layer_count(self) -> u32 {
        match self.slice.region {
            Region::Image { layers, .. } => (layers.end - layers.start) as u32,
            Region::Bytes(_) => 1,
        }
    }

    pub fn is_one_level(self) -> bool {
        self.mips().end - self.mips().start == 1
    }
}

/// What shaders, or the host's, do with a resource or a sampler.
#[derive(Clone, Debug, PartialEq)]
pub struct Access<'a> {
    pub kind: ast::AccessKind,
    pub effect: Effect,
    pub target: Option<Target>,
    /// The part of the target that is tracked, after `only`.
    pub tracked: Option<Region>,
    pub sampler: Option<SamplerId>,
    pub binding: Binding<'a>,
    /// The name after `as`.
    pub alias: Option<Span>,
    /// The stages named after `in`.
    pub stages: Stages,
    /// The binding of a set that gives it, if the pass does not list it.
    pub through: Option<Span>,
    pub span: Span,
}

/// Which shader variable an access is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding<'a> {
    /// By name, and for an array perhaps one element.
    Name(&'a str, Option<u32>),
    /// By set and binding.
    Slot(u32, u32),
    Unbound,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline<'a> {
    pub name: String,
    /// Its `pipeline` or `shader` statement.
    pub span: Span,
    /// In pipeline order.
    pub stages: Vec<Stage<'a>>,
    pub setup: Setup<'a>,
    pub graphics: Option<Graphics>,
    /// Whether all its statements were understood.
    pub sound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stage<'a> {
    pub stage: ShaderStage,
    pub syntax: &'a ast::Entry,
    pub span: Span,
}

/// What a pass gives all its pipelines, or a pipeline itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup<'a> {
    pub layout: Option<(Rc<abi::Layout<'a>>, Span)>,
    /// What the layout's sets name. One that could not be looked up is an error only if a
    /// shader uses its binding.
    pub named: Rc<[Named]>,
    pub defines: Vec<(&'a ast::Name, Constant)>,
    pub constants: Vec<(&'a ast::Name, Constant)>,
    pub push: Vec<PushMember<'a>>,
}

/// A binding of a set that names a resource or a sampler of the graph.
#[derive(Clone, Debug)]
pub struct Named {
    pub slot: (u32, u32),
    pub kind: DescriptorKind,
    pub contents: Outcome<(Option<Target>, Option<SamplerId>)>,
    pub span: Span,
}

/// Faults count as equal: one matters only to a shader that uses the binding, which then fails.
impl PartialEq for Named {
    fn eq(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.slot, it.kind, it.contents.as_ref().ok().copied(), it.span);
        key(self) == key(other)
    }
}

impl Named {
    /// The access that a pass has through this binding.
    pub fn access<'a>(
        &self,
        target: Option<Target>,
        sampler: Option<SamplerId>,
        effect: Effect,
        span: Span,
    ) -> Access<'a> {
        use {DescriptorKind as D, ast::AccessKind as A};
        let kind = match self.kind {
            D::Image | D::CombinedImage | D::TexelBuffer | D::InputAttachment => A::Sample,
            D::Sampler => A::Sampler,
            D::Uniform => A::Uniform,
            D::AccelerationStructure => A::Trace,
            _ if effect == Effect::Read => A::Read,
            _ if effect == Effect::Partial => A::Write,
            _ => A::Modify,
        };
        let binding = Binding::Slot(self.slot.0, self.slot.1);
        Access {
            kind,
            effect,
            target,
            tracked: None,
            sampler,
            binding,
            alias: None,
            stages: Stages::empty(),
            through: Some(self.span),
            span,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PushMember<'a> {
    pub path: Vec<PathStep<'a>>,
    pub values: Vec<Term>,
    /// Whether the values are the sides of an extent, to which a depth of 1 may be added.
    pub is_extent: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathStep<'a> {
    Field(&'a str),
    Element(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Graphics {
    /// Linking adds the vertex inputs.
    pub state: GraphicsState,
    pub inputs: Vec<VertexRecord>,
    /// The `color` statements.
    pub color_spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct VertexRecord {
    pub element: abi::Element,
    pub per_instance: bool,
    pub span: Span,
}

/// What a shader reads from this aspect of a format.
pub fn numeric_of(format: Format, aspect: Aspects) -> Numeric {
    if aspect == Aspects::STENCIL { Numeric::Uint } else { format.numeric() }
}

pub fn regions_overlap(a: Region, b: Region) -> bool {
    match (a, b) {
        (
            Region::Image { aspects, mips, layers },
            Region::Image { aspects: b_aspects, mips: b_mips, layers: b_layers },
        ) => aspects.intersects(b_aspects) && mips.overlaps(b_mips) && layers.overlaps(b_layers),
        (Region::Bytes(a), Region::Bytes(b)) => a.overlaps(b),
        _ => false,
    }
}
