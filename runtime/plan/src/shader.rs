//! A shader entry point: its SPIR-V and its interface.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Format, Numeric, Record, Scalar, Stages, Type, ViewType};

/// One entry point, ready for `vkCreateShaderModule`. Its constants are baked in.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Module {
    /// The file's name, without its folder.
    pub file: String,
    /// The SPIR-V, as little-endian words.
    #[serde(with = "serde_bytes")]
    pub spirv: Vec<u8>,
    /// The SPIR-V capabilities that it declares, by number.
    pub capabilities: Vec<u32>,
    /// The SPIR-V extensions that it declares.
    pub extensions: Vec<String>,
    /// The entry point to run.
    pub entry: EntryPoint,
}

/// A programmable stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ShaderStage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

impl ShaderStage {
    /// The pipeline stage at which it runs.
    pub fn stages(self) -> Stages {
        match self {
            Self::Vertex => Stages::VERTEX_SHADER,
            Self::TessellationControl => Stages::TESSELLATION_CONTROL_SHADER,
            Self::TessellationEvaluation => Stages::TESSELLATION_EVALUATION_SHADER,
            Self::Geometry => Stages::GEOMETRY_SHADER,
            Self::Task => Stages::TASK_SHADER,
            Self::Mesh => Stages::MESH_SHADER,
            Self::Fragment => Stages::FRAGMENT_SHADER,
            Self::Compute => Stages::COMPUTE_SHADER,
            _ => Stages::RAY_TRACING_SHADER,
        }
    }
}

/// What an entry point needs and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntryPoint {
    /// Its name in the SPIR-V.
    pub name: String,
    /// Its stage.
    pub stage: ShaderStage,
    /// For compute, task and mesh stages, the workgroup size.
    pub workgroup_size: Option<[u32; 3]>,
    /// The bytes of its workgroup memory, without padding.
    pub workgroup_bytes: u32,
    /// The push block, if it uses one. Its size is where its last member ends.
    pub push: Option<Arc<Record>>,
    /// The variables that it uses, directly or through calls, by set and binding.
    pub bindings: Vec<Binding>,
    /// Its inputs, without built-ins, by location.
    pub inputs: Vec<Varying>,
    /// Its outputs, without built-ins, by location.
    pub outputs: Vec<Varying>,
}

/// `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum DescriptorKind {
    Image,
    StorageImage,
    Sampler,
    CombinedImage,
    Uniform,
    Buffer,
    TexelBuffer,
    StorageTexelBuffer,
    InputAttachment,
    AccelerationStructure,
}

/// How many descriptors a binding has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Count {
    /// Not an array.
    One,
    /// An array of this length; nested arrays are multiplied out.
    Fixed(u32),
    /// A run-time array.
    Unsized,
}

/// A resource variable that an entry point uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Binding {
    /// The variable's name; for a block with no instance name, the block's. Empty if stripped.
    pub name: String,
    /// Its descriptor set.
    pub set: u32,
    /// Its binding in that set.
    pub binding: u32,
    /// Its descriptor type.
    pub kind: DescriptorKind,
    /// Whether it is an array.
    pub count: Count,
    /// Whether the entry point loads or samples its contents. A size query is no read.
    pub reads: bool,
    /// Whether the entry point stores to it.
    pub writes: bool,
    /// Whether an atomic reads and writes it; then `reads` and `writes` are set too.
    pub atomics: bool,
    /// For an image or a texel buffer, what the shader takes it for.
    pub texels: Option<Texels>,
    /// For a uniform or storage buffer, its contents. A block whose only member is an array or
    /// a struct at offset 0 is given as that member.
    pub contents: Option<Type>,
}

/// The image type of a shader variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Texels {
    /// Its dimension; `None` for a texel buffer.
    pub view_type: Option<ViewType>,
    /// Whether it is multisampled.
    pub multisampled: bool,
    /// Whether the entry point samples it with a depth comparison.
    pub compared: bool,
    /// The type of its texels.
    pub numeric: Numeric,
    /// The storage format, if the shader states one.
    pub format: Option<Format>,
}

/// One location of a stage's inputs or outputs. Matrices, arrays and structs give one for each
/// location; the per-vertex array of a tessellation, geometry or mesh stage is left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Varying {
    /// The name in the source; empty if stripped.
    pub name: String,
    /// Its location.
    pub location: u32,
    /// Its first component.
    pub component: u32,
    /// The type of each component.
    pub scalar: Scalar,
    /// The number of components.
    pub components: u32,
}
