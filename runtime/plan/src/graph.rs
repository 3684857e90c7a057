//! A compiled graph: its tables, their ids, and what the host supplies.

use serde::{Deserialize, Serialize};

use crate::{
    Expr, Extent, Module, Number, Pass, Pipeline, PipelineLayout, Record, Resource, Sampler,
    Schedule, SetLayout, Variant,
};

/// One compiled graph. Variants share the tables, and ids index them: `graph[id]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    /// The name after `graph`.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// How the passes were ordered.
    pub schedule: Schedule,
    /// Compile-time choices.
    pub options: Vec<GraphOption>,
    /// Per-frame switches. All are false unless the host sets them.
    pub flags: Vec<Input>,
    /// Run-time numbers.
    pub params: Vec<Param>,
    /// The 2D extents that the host gives.
    pub host_extents: Vec<Input>,
    /// The extents whose active size the host may lower each frame.
    pub dynamic_extents: Vec<DynamicExtent>,
    /// The viewports that the host gives each frame.
    pub rects: Vec<Rect>,
    /// Histories that commit and reset together. One with no `group` has a group of its own name.
    pub history_groups: Vec<Input>,
    /// The records that the source declares, each after those that it contains.
    pub records: Vec<Record>,
    /// Expressions. Operands come before their users.
    pub exprs: Vec<Expr>,
    /// Resources. A name repeats only where variants declare it differently.
    pub resources: Vec<Resource>,
    /// Samplers.
    pub samplers: Vec<Sampler>,
    /// Shader entry points, with their SPIR-V.
    pub modules: Vec<Module>,
    /// Descriptor set layouts.
    pub set_layouts: Vec<SetLayout>,
    /// Pipeline layouts.
    pub layouts: Vec<PipelineLayout>,
    /// Pipelines.
    pub pipelines: Vec<Pipeline>,
    /// Passes. A name repeats where variants differ in that pass.
    #[serde(with = "crate::bundle::passes")]
    pub passes: Vec<Pass>,
    /// One plan for each combination of options and mip counts.
    #[serde(with = "crate::bundle::variants")]
    pub variants: Vec<Variant>,
}

macro_rules! ids {
    ($($id:ident => $table:ident: $item:ty,)*) => {$(
        #[doc = concat!("An index into [`Graph::", stringify!($table), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            /// The position in the table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Graph {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }
    )*};
}

ids! {
    OptionId => options: GraphOption,
    FlagId => flags: Input,
    ParamId => params: Param,
    HostExtentId => host_extents: Input,
    DynamicExtentId => dynamic_extents: DynamicExtent,
    RectId => rects: Rect,
    GroupId => history_groups: Input,
    ExprId => exprs: Expr,
    ResourceId => resources: Resource,
    SamplerId => samplers: Sampler,
    ModuleId => modules: Module,
    SetLayoutId => set_layouts: SetLayout,
    LayoutId => layouts: PipelineLayout,
    PipelineId => pipelines: Pipeline,
    PassId => passes: Pass,
    VariantId => variants: Variant,
}

/// Something that the host addresses by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    /// The name in the source.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
}

/// An `option`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GraphOption {
    /// The name in the source.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// The choices. A `bool` has exactly `false` and `true`, in that order.
    pub values: Vec<String>,
    /// The index of the default choice.
    pub default: u32,
}

impl GraphOption {
    /// Whether it was declared `bool`.
    pub fn is_bool(&self) -> bool {
        self.values == ["false", "true"]
    }
}

/// A `param`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Param {
    /// The name in the source.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// Which numbers it takes.
    pub ty: ParamType,
    /// The least value, if the source gives one.
    pub min: Option<Number>,
    /// The upper bound, if the source gives one.
    pub max: Option<Number>,
    /// Whether `max` itself is allowed (`..=`).
    pub max_included: bool,
    /// The value unless the host sets another.
    pub default: Number,
    /// Whether a resource's size depends on it, so that it changes only through a resize.
    pub sizes_resources: bool,
}

/// The type of a `param`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ParamType {
    Ratio,
    U32,
    I32,
    F32,
}

impl ParamType {
    /// Whether the type can hold `value`.
    pub fn holds(self, value: Number) -> bool {
        match self {
            Self::Ratio => value.is_exact(),
            Self::U32 => value.to_integer::<u32>().is_some(),
            Self::I32 => value.to_integer::<i32>().is_some(),
            Self::F32 => (value.to_f64() as f32).is_finite(),
        }
    }
}

impl Param {
    /// Whether `value` has the param's type and lies in its range.
    pub fn accepts(&self, value: Number) -> bool {
        self.ty.holds(value)
            && self.min.is_none_or(|min| min <= value)
            && self.max.is_none_or(|max| value < max || self.max_included && value == max)
    }
}

/// A `dynamic extent`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DynamicExtent {
    /// The name in the source. It repeats only where variants declare it differently.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// The largest active size, and the default one. It depends on no per-frame input.
    pub allocated: Extent,
}

/// A `rect`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The name in the source. It repeats only where variants declare it differently.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// The active extent that it must lie in, and covers unless the host sets it.
    pub within: Extent,
}
