//! Samplers, layouts and pipelines. Enum values are Vulkan's.

use serde::{Deserialize, Serialize};

use crate::{DescriptorKind, Format, LayoutId, ModuleId, Number, SetLayoutId, ShaderStage, Type};

macro_rules! vulkan_enums {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $word:literal = $value:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[allow(missing_docs)]
        pub enum $name {
            $($variant = $value,)*
        }

        impl $name {
            /// Each value, with its spelling in a graph.
            pub const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant),)*];
        }
    )*};
}

vulkan_enums! {
    /// `VkFilter` and `VkSamplerMipmapMode`.
    Filter { Nearest "nearest" = 0, Linear "linear" = 1, }
    /// `VkSamplerAddressMode`.
    AddressMode { Repeat "repeat" = 0, Mirror "mirror" = 1, Clamp "clamp" = 2, Border "border" = 3, }
    /// `VkBorderColor`.
    BorderColor { Transparent "transparent" = 0, Black "black" = 2, White "white" = 4, }
    /// `VkSamplerReductionMode`.
    Reduction { Average "average" = 0, Min "min" = 1, Max "max" = 2, }
    /// `VkCompareOp`.
    CompareOp {
        Never "never" = 0, Less "less" = 1, Equal "equal" = 2, LessEqual "less_equal" = 3,
        Greater "greater" = 4, NotEqual "not_equal" = 5, GreaterEqual "greater_equal" = 6,
        Always "always" = 7,
    }
    /// `VkPrimitiveTopology`.
    Topology {
        PointList "point_list" = 0, LineList "line_list" = 1, LineStrip "line_strip" = 2,
        TriangleList "triangle_list" = 3, TriangleStrip "triangle_strip" = 4,
        TriangleFan "triangle_fan" = 5, PatchList "patch_list" = 10,
    }
    /// `VkPolygonMode`.
    PolygonMode { Fill "fill" = 0, Line "line" = 1, Point "point" = 2, }
    /// `VkCullModeFlags`.
    CullMode { None "none" = 0, Front "front" = 1, Back "back" = 2, }
    /// `VkFrontFace`.
    FrontFace { CounterClockwise "ccw" = 0, Clockwise "cw" = 1, }
    /// `VkStencilOp`.
    StencilOp {
        Keep "keep" = 0, Zero "zero" = 1, Replace "replace" = 2, Increment "increment" = 3,
        Decrement "decrement" = 4, Invert "invert" = 5, IncrementWrap "increment_wrap" = 6,
        DecrementWrap "decrement_wrap" = 7,
    }
    /// `VkBlendFactor`.
    BlendFactor {
        Zero "zero" = 0, One "one" = 1, SrcColor "src_color" = 2,
        OneMinusSrcColor "one_minus_src_color" = 3, DstColor "dst_color" = 4,
        OneMinusDstColor "one_minus_dst_color" = 5, SrcAlpha "src_alpha" = 6,
        OneMinusSrcAlpha "one_minus_src_alpha" = 7, DstAlpha "dst_alpha" = 8,
        OneMinusDstAlpha "one_minus_dst_alpha" = 9, SrcAlphaSaturate "src_alpha_saturate" = 14,
    }
    /// `VkBlendOp`.
    BlendOp {
        Add "add" = 0, Subtract "subtract" = 1, ReverseSubtract "reverse_subtract" = 2,
        Min "min" = 3, Max "max" = 4,
    }
}

/// A `sampler`. It reaches every mip level.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Sampler {
    pub name: String,
    pub filter: Filter,
    pub mip_filter: Filter,
    pub address: AddressMode,
    pub border: BorderColor,
    pub compare: Option<CompareOp>,
    pub reduction: Reduction,
    /// 1 for none.
    pub anisotropy: u32,
    pub lod_bias: Number,
}

/// `nearest clamp`, with no name.
impl Default for Sampler {
    fn default() -> Self {
        Self {
            name: String::new(),
            filter: Filter::Nearest,
            mip_filter: Filter::Nearest,
            address: AddressMode::Clamp,
            border: BorderColor::Transparent,
            compare: None,
            reduction: Reduction::Average,
            anisotropy: 1,
            lod_bias: Number::ZERO,
        }
    }
}

/// A descriptor set layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SetLayout {
    /// The name after `set`; empty if it came from reflection.
    pub name: String,
    /// Whether the host allocates, fills and binds its sets.
    pub host: bool,
    /// The stages that see its bindings; none stands for `VK_SHADER_STAGE_ALL`.
    pub stages: Vec<ShaderStage>,
    /// Its bindings, by rising number.
    pub bindings: Vec<LayoutBinding>,
}

/// A binding of a [`SetLayout`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LayoutBinding {
    /// Its number.
    pub binding: u32,
    /// Its descriptor type.
    pub kind: DescriptorKind,
    /// The number of descriptors; `None` for a host set's `KIND[]`, which the host sizes.
    pub count: Option<u32>,
    /// The `T` of `buffer<T>` or `uniform<T>`.
    pub element: Option<Type>,
}

/// A pipeline layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PipelineLayout {
    /// The name after `layout`; empty if it came from reflection.
    pub name: String,
    /// The set layouts from set 0 on. A gap holds one with no bindings.
    pub sets: Vec<SetLayoutId>,
    /// Bytes of push constants, from offset 0.
    pub push_size: u32,
    /// The stages that see them; none stands for `VK_SHADER_STAGE_ALL`.
    pub push_stages: Vec<ShaderStage>,
}

/// A compute or graphics pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pipeline {
    /// Its layout.
    pub layout: LayoutId,
    /// Its stages, in pipeline order.
    pub modules: Vec<ModuleId>,
    /// Fixed-function state; `None` for compute.
    pub graphics: Option<GraphicsState>,
}

/// The fixed-function state of a graphics pipeline. Viewport and scissor are dynamic.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct GraphicsState {
    /// Vertex buffer bindings, from binding 0 on.
    pub vertex_inputs: Vec<VertexInput>,
    pub topology: Topology,
    /// Control points of a patch; 0 without tessellation.
    pub patch_points: u32,
    pub primitive_restart: bool,
    pub polygon: PolygonMode,
    pub cull: CullMode,
    pub front_face: FrontFace,
    pub depth_clamp: bool,
    pub depth_bias: Option<DepthBias>,
    pub samples: u32,
    pub alpha_to_coverage: bool,
    pub depth_format: Option<Format>,
    pub stencil_format: Option<Format>,
    /// `None` turns the depth test off.
    pub depth_compare: Option<CompareOp>,
    pub depth_write: bool,
    /// Front and back; `None` turns the stencil test off.
    pub stencil: Option<[StencilState; 2]>,
    /// Colour attachments, in location order.
    pub targets: Vec<ColorTarget>,
}

/// One vertex buffer binding.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct VertexInput {
    pub stride: u32,
    pub per_instance: bool,
    pub attributes: Vec<VertexAttribute>,
}

/// One vertex attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct VertexAttribute {
    pub location: u32,
    pub offset: u32,
    pub format: Format,
}

/// Depth bias factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct DepthBias {
    pub constant: Number,
    pub slope: Number,
    pub clamp: Number,
}

/// `VkStencilOpState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct StencilState {
    pub compare: CompareOp,
    pub pass: StencilOp,
    pub fail: StencilOp,
    pub depth_fail: StencilOp,
    pub reference: u32,
    pub compare_mask: u32,
    pub write_mask: u32,
}

/// How a pipeline writes one colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ColorTarget {
    /// The attachment's format.
    pub format: Format,
    /// The equations for colour and for alpha; `None` turns blending off.
    pub blend: Option<[BlendEquation; 2]>,
    /// `VkColorComponentFlags`.
    pub write_mask: u32,
}

/// `op(src * source, dst * destination)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct BlendEquation {
    pub src: BlendFactor,
    pub dst: BlendFactor,
    pub op: BlendOp,
}
