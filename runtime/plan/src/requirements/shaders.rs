//! Finds what shaders, and the descriptors bound to them, need.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::sampling::{self, Place};
use super::{Feature, FormatFeatures, Limit, Requirements};
use crate::{
    Binding, DescriptorKind, Filter, Graph, Module, PassPipeline, Reduction, Region, Sampler,
    ShaderStage, Type,
};

/// The SPIR-V capabilities `Float16`, `Int64`, `Int16` and `Int8`.
const EXTENDED_TYPES: [u32; 4] = [9, 11, 22, 39];

/// What arrays, matrices and structs are aligned to at least, in bytes, under each layout.
const STD140: u32 = 16;
const STD430: u32 = 1;

/// The SPIR-V capabilities `GroupNonUniform` to `GroupNonUniformQuad`, which are in the order
/// of `VkSubgroupFeatureFlagBits`.
const SUBGROUP_CAPABILITIES: std::ops::RangeInclusive<u32> = 61..=68;

/// The features that a SPIR-V capability needs, and those that it may need.
fn capability_features(capability: u32) -> (&'static [Feature], &'static [Feature]) {
    use Feature as F;
    match capability {
        2 => (&[F::GeometryShader], &[]),
        3 => (&[F::TessellationShader], &[]),
        9 => (&[F::ShaderFloat16], &[]),
        10 => (&[F::ShaderFloat64], &[]),
        11 => (&[F::ShaderInt64], &[]),
        12 => (&[F::ShaderBufferInt64Atomics], &[F::ShaderSharedInt64Atomics]),
        22 => (&[F::ShaderInt16], &[]),
        23 | 24 => (&[F::ShaderTessellationAndGeometryPointSize], &[]),
        25 => (&[F::ShaderImageGatherExtended], &[]),
        27 | 48 => (&[F::ShaderStorageImageMultisample], &[]),
        28 => (&[F::ShaderUniformBufferArrayDynamicIndexing], &[]),
        29 => (&[F::ShaderSampledImageArrayDynamicIndexing], &[]),
        30 => (&[F::ShaderStorageBufferArrayDynamicIndexing], &[]),
        31 => (&[F::ShaderStorageImageArrayDynamicIndexing], &[]),
        32 => (&[F::ShaderClipDistance], &[]),
        33 => (&[F::ShaderCullDistance], &[]),
        34 | 45 => (&[F::ImageCubeArray], &[]),
        35 | 52 => (&[F::SampleRateShading], &[]),
        39 => (&[F::ShaderInt8], &[]),
        41 => (&[F::ShaderResourceResidency], &[]),
        42 => (&[F::ShaderResourceMinLod], &[]),
        49 => (&[], &[F::ShaderStorageImageExtendedFormats]),
        55 => (&[], &[F::ShaderStorageImageReadWithoutFormat]),
        56 => (&[], &[F::ShaderStorageImageWriteWithoutFormat]),
        57 => (&[F::MultiViewport], &[]),
        69 => (&[F::ShaderOutputLayer], &[]),
        70 => (&[F::ShaderOutputViewportIndex], &[]),
        4427 => (&[F::ShaderDrawParameters], &[]),
        4433 => (&[F::StorageBuffer16BitAccess], &[]),
        4434 => (&[F::UniformAndStorageBuffer16BitAccess], &[F::StorageBuffer16BitAccess]),
        4435 => (&[F::StoragePushConstant16], &[]),
        4436 => (&[F::StorageInputOutput16], &[]),
        4439 => (&[F::Multiview], &[]),
        4441 => (&[F::VariablePointersStorageBuffer], &[]),
        4442 => (&[F::VariablePointers], &[]),
        4448 => (&[F::StorageBuffer8BitAccess], &[]),
        4449 => (&[F::UniformAndStorageBuffer8BitAccess], &[F::StorageBuffer8BitAccess]),
        4450 => (&[F::StoragePushConstant8], &[]),
        4472 => (&[F::RayQuery], &[]),
        4479 => (&[F::RayTracingPipeline], &[]),
        5016 => (&[F::ShaderImageInt64Atomics], &[]),
        5055 => (&[F::ShaderSubgroupClock], &[F::ShaderDeviceClock]),
        5254 => (&[], &[F::ShaderOutputLayer, F::ShaderOutputViewportIndex]),
        5283 => (&[F::MeshShader], &[]),
        5284 => (&[F::FragmentShaderBarycentric], &[]),
        5302 => (&[F::RuntimeDescriptorArray], &[]),
        5304 => (&[F::ShaderUniformTexelBufferArrayDynamicIndexing], &[]),
        5305 => (&[F::ShaderStorageTexelBufferArrayDynamicIndexing], &[]),
        5306 => (&[F::ShaderUniformBufferArrayNonUniformIndexing], &[]),
        5307 => (&[F::ShaderSampledImageArrayNonUniformIndexing], &[]),
        5308 => (&[F::ShaderStorageBufferArrayNonUniformIndexing], &[]),
        5309 => (&[F::ShaderStorageImageArrayNonUniformIndexing], &[]),
        5311 => (&[F::ShaderUniformTexelBufferArrayNonUniformIndexing], &[]),
        5312 => (&[F::ShaderStorageTexelBufferArrayNonUniformIndexing], &[]),
        5345 => (&[F::VulkanMemoryModel], &[F::VulkanMemoryModelDeviceScope]),
        5346 => (&[F::VulkanMemoryModel, F::VulkanMemoryModelDeviceScope], &[]),
        // What a pointer leads to is not reflected, and often has scalar layout.
        5347 => (&[F::BufferDeviceAddress], &[F::ScalarBlockLayout]),
        5363 => (&[F::FragmentShaderSampleInterlock], &[]),
        5378 => (&[F::FragmentShaderPixelInterlock], &[]),
        5379 => (&[F::ShaderDemoteToHelperInvocation], &[]),
        6016..=6019 => (&[F::ShaderIntegerDotProduct], &[]),
        6033 => (
            &[F::ShaderBufferFloat32AtomicAdd],
            &[
                F::ShaderBufferFloat32Atomics,
                F::ShaderSharedFloat32Atomics,
                F::ShaderSharedFloat32AtomicAdd,
                F::ShaderImageFloat32Atomics,
                F::ShaderImageFloat32AtomicAdd,
            ],
        ),
        _ => (&[], &[]),
    }
}

impl ShaderStage {
    /// Its `VkShaderStageFlagBits` value.
    pub fn flag(self) -> u32 {
        // The variants follow the pipeline; Vulkan's bits put fragment and compute first.
        match self {
            Self::Task => 0x40,
            Self::Mesh => 0x80,
            Self::Fragment => 0x10,
            Self::Compute => 0x20,
            Self::Intersection => 0x1000,
            Self::AnyHit => 0x200,
            Self::ClosestHit => 0x400,
            Self::Miss => 0x800,
            _ => 1 << self as u32,
        }
    }
}

/// The alignment of `ty` under a layout, or `None` if it is packed more tightly than that allows.
fn standard_alignment(ty: &Type, layout: u32) -> Option<u32> {
    let strided =
        |inner: u32, stride: u32| Some(inner.max(layout)).filter(|&it| stride.is_multiple_of(it));
    match ty {
        Type::Scalar(scalar) => Some(scalar.size()),
        Type::Vector(scalar, count) => Some(scalar.size() * count.min(&4).next_power_of_two()),
        Type::Matrix { scalar, columns, rows, stride, row_major } => {
            let vector = Type::Vector(*scalar, if *row_major { *columns } else { *rows });
            strided(standard_alignment(&vector, layout)?, *stride)
        }
        Type::Array { element, stride, .. } => {
            strided(standard_alignment(element, layout)?, *stride)
        }
        Type::Record(record) => {
            let (mut widest, mut free) = (layout, 0);
            for field in &record.fields {
                let alignment = standard_alignment(&field.ty, layout)?;
                let (offset, size) = (u64::from(field.offset), u64::from(field.ty.size()));
                let (fits, padded) = match field.ty {
                    // A vector needs only its scalar's alignment, if it straddles no 16 bytes.
                    Type::Scalar(_) | Type::Vector(..) => (offset % 16 + size <= size.max(16), 1),
                    _ => (field.offset.is_multiple_of(alignment), alignment),
                };
                if !fits || offset < free {
                    return None;
                }
                free = (offset + size).next_multiple_of(padded.into());
                widest = widest.max(alignment);
            }
            Some(widest)
        }
    }
}

impl Requirements {
    /// What a device needs to make one sampler.
    pub fn of_sampler(sampler: &Sampler) -> Self {
        let mut needs = Self::default();
        needs.sampler(sampler);
        needs
    }

    pub(super) fn module(&mut self, module: &Module) {
        let (entry, code) = (&module.entry, Code::scan(&module.spirv));
        code.features.iter().for_each(|&feature| self.need(feature));
        let extended = module.capabilities.iter().any(|it| EXTENDED_TYPES.contains(it));
        self.stages(entry.stage.stages());
        for &capability in &module.capabilities {
            let (needed, optional) = capability_features(capability);
            needed.iter().for_each(|&feature| self.need(feature));
            self.optional_features.extend(optional);
            if SUBGROUP_CAPABILITIES.contains(&capability) {
                let operation = 1_u32 << (capability - SUBGROUP_CAPABILITIES.start());
                self.need_limit(Limit::SubgroupOperations, operation);
                self.need_limit(Limit::SubgroupStages, entry.stage.flag());
                self.need_if(extended, Feature::ShaderSubgroupExtendedTypes);
            }
        }
        module.extensions.iter().for_each(|name| self.spirv_extension(name));
        if let Some(size) = entry.workgroup_size {
            let threads = size.iter().fold(1_u64, |all, &side| all.saturating_mul(side.into()));
            match entry.stage {
                ShaderStage::Task => self.need_limit(Limit::TaskInvocations, threads),
                ShaderStage::Mesh => self.need_limit(Limit::MeshInvocations, threads),
                _ => {
                    self.need_limit(Limit::WorkgroupInvocations, threads);
                    self.need_limit(Limit::WorkgroupBytes, entry.workgroup_bytes);
                    self.need_limit(Limit::WorkgroupWidth, size[0]);
                    self.need_limit(Limit::WorkgroupHeight, size[1]);
                    self.need_limit(Limit::WorkgroupDepth, size[2]);
                }
            }
        }
        let push = entry.push.clone().map(Type::Record);
        let blocks = entry.bindings.iter().filter_map(|binding| binding.contents.as_ref());
        let packed = blocks.chain(&push).any(|ty| standard_alignment(ty, STD430).is_none());
        self.need_if(packed, Feature::ScalarBlockLayout);
        entry.bindings.iter().for_each(|binding| self.binding(entry.stage, binding, &code));
    }

    fn binding(&mut self, stage: ShaderStage, binding: &Binding, code: &Code) {
        use DescriptorKind as Kind;
        if let (Kind::Uniform, Some(ty)) = (binding.kind, &binding.contents) {
            let [loose, tight] = [STD140, STD430].map(|it| standard_alignment(ty, it).is_some());
            self.need_if(tight && !loose, Feature::UniformBufferStandardLayout);
        }
        let stores = match stage {
            ShaderStage::Fragment => Some(Feature::FragmentStoresAndAtomics),
            _ if stage <= ShaderStage::Geometry => Some(Feature::VertexPipelineStoresAndAtomics),
            _ => None,
        };
        // Vulkan asks for the feature unless the variable is decorated read-only.
        if let (Kind::Buffer | Kind::StorageImage | Kind::StorageTexelBuffer, Some(stores)) =
            (binding.kind, stores)
        {
            let writable = code.writable.contains(&(binding.set, binding.binding));
            self.need_if(binding.writes || writable, stores);
        }
        // Compilers leave out the capabilities that would announce how an array is indexed.
        if binding.count != crate::Count::One {
            self.optional_features.extend(match binding.kind {
                Kind::Uniform => [
                    Feature::ShaderUniformBufferArrayDynamicIndexing,
                    Feature::ShaderUniformBufferArrayNonUniformIndexing,
                ],
                Kind::Buffer => [
                    Feature::ShaderStorageBufferArrayDynamicIndexing,
                    Feature::ShaderStorageBufferArrayNonUniformIndexing,
                ],
                Kind::StorageImage => [
                    Feature::ShaderStorageImageArrayDynamicIndexing,
                    Feature::ShaderStorageImageArrayNonUniformIndexing,
                ],
                _ => [
                    Feature::ShaderSampledImageArrayDynamicIndexing,
                    Feature::ShaderSampledImageArrayNonUniformIndexing,
                ],
            });
        }
    }

    /// Adds what a sampler needs, and returns what it needs of the formats that it filters.
    fn sampler(&mut self, sampler: &Sampler) -> FormatFeatures {
        let reduces = sampler.reduction != Reduction::Average;
        self.need_if(reduces, Feature::SamplerFilterMinmax);
        self.need_if(sampler.anisotropy > 1, Feature::SamplerAnisotropy);
        self.need_limit(Limit::SamplerAnisotropy, sampler.anisotropy);
        self.need_limit(Limit::SamplerLodBias, sampler.lod_bias.to_f64().abs().ceil() as u64);
        let linear = [sampler.filter, sampler.mip_filter].contains(&Filter::Linear);
        match (linear && sampler.compare.is_none(), reduces) {
            (false, _) => FormatFeatures::empty(),
            (true, false) => FormatFeatures::SAMPLED_IMAGE_FILTER_LINEAR,
            (true, true) => FormatFeatures::SAMPLED_IMAGE_FILTER_MINMAX,
        }
    }

    /// `pairs` remembers which samplers meet which images, for each module.
    pub(super) fn descriptors(
        &mut self,
        graph: &Graph,
        bound: &PassPipeline,
        pairs: &[OnceCell<FxHashSet<[Place; 2]>>],
    ) {
        use DescriptorKind as Kind;
        let modules = &graph[bound.pipeline].modules;
        let bindings = || modules.iter().flat_map(|&module| &graph[module].entry.bindings);
        // Which element of an array of samplers is used, only the device sees.
        let mut separate = FxHashMap::<Place, FormatFeatures>::default();
        for descriptor in bound.descriptors.iter().filter(|descriptor| descriptor.view.is_none()) {
            let features =
                descriptor.sampler.map(|id| self.sampler(&graph[id])).unwrap_or_default();
            *separate.entry((descriptor.set, descriptor.binding)).or_insert(features) &= features;
        }
        separate.retain(|_, features| !features.is_empty());
        let mut filtered = FxHashMap::<Place, FormatFeatures>::default();
        for &id in modules.iter().filter(|_| !separate.is_empty()) {
            for [image, sampler] in pairs[id.index()].get_or_init(|| sampling::pairs(&graph[id])) {
                *filtered.entry(*image).or_default() |=
                    separate.get(sampler).copied().unwrap_or_default();
            }
        }
        for descriptor in &bound.descriptors {
            let Some(view) = descriptor.view else { continue };
            let named =
                |it: &&Binding| (it.set, it.binding) == (descriptor.set, descriptor.binding);
            let mut features =
                descriptor.sampler.map(|id| self.sampler(&graph[id])).unwrap_or_default();
            features |=
                filtered.get(&(descriptor.set, descriptor.binding)).copied().unwrap_or_default();
            for binding in bindings().filter(named) {
                features |= texel_features(binding);
                let limit = match binding.kind {
                    Kind::Uniform => Limit::UniformOffsetAlignment,
                    Kind::Buffer => Limit::StorageOffsetAlignment,
                    _ => Limit::TexelOffsetAlignment,
                };
                if let Region::Bytes(bytes) = view.slice.region {
                    self.need_limit(limit, bytes.start & bytes.start.wrapping_neg());
                }
            }
            if let Some(format) = view.format {
                self.need_format(format, features);
            }
        }
    }
}

/// What a shader's use of an image or a texel buffer needs of its format.
fn texel_features(binding: &Binding) -> FormatFeatures {
    let Some(texels) = binding.texels else { return FormatFeatures::empty() };
    let image = binding.kind == DescriptorKind::StorageImage;
    let untyped = image && texels.format.is_none();
    [
        (texels.compared, FormatFeatures::SAMPLED_IMAGE_DEPTH_COMPARISON),
        (binding.atomics && image, FormatFeatures::STORAGE_IMAGE_ATOMIC),
        (binding.atomics && !image, FormatFeatures::STORAGE_TEXEL_BUFFER_ATOMIC),
        (untyped && binding.reads, FormatFeatures::STORAGE_READ_WITHOUT_FORMAT),
        (untyped && binding.writes, FormatFeatures::STORAGE_WRITE_WITHOUT_FORMAT),
    ]
    .into_iter()
    .filter_map(|(applies, feature)| applies.then_some(feature))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_of_words_is_std140_only_if_it_is_padded() {
        let element = std::sync::Arc::new(Type::Scalar(crate::Scalar::U32));
        let fits = [4, 16].map(|stride| {
            let array = Type::Array { element: element.clone(), count: Some(2), stride };
            [STD140, STD430].map(|layout| standard_alignment(&array, layout).is_some())
        });
        assert_eq!(fits, [[false, true], [true, true]]);
    }
}
