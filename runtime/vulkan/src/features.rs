//! Turns a plan's requirements into Vulkan's feature structures, and back.

use std::collections::BTreeSet;
use std::ffi::{CString, c_char};

use ash::vk;
use rgraph_plan::{Capabilities, Feature, Requirements};

macro_rules! structures {
    (core { $($core_feature:ident $core_member:ident,)* }
     $($field:ident: $ty:ident { $($feature:ident $member:ident,)* })*) => {
        /// One of each feature structure.
        #[derive(Default)]
        struct Structures {
            core: vk::PhysicalDeviceFeatures,
            $($field: vk::$ty<'static>,)*
        }

        impl Structures {
            fn member(&mut self, feature: Feature) -> &mut vk::Bool32 {
                match feature {
                    $(Feature::$core_feature => &mut self.core.$core_member,)*
                    $($(Feature::$feature => &mut self.$field.$member,)*)*
                }
            }

            /// Chains the structures that hold a `wanted` feature.
            fn chain(&mut self, wanted: impl Fn(Feature) -> bool) -> vk::PhysicalDeviceFeatures2<'_> {
                let mut head = vk::PhysicalDeviceFeatures2::default().features(self.core);
                $(if [$(Feature::$feature),*].into_iter().any(&wanted) {
                    self.$field.p_next = std::ptr::null_mut();
                    head = head.push_next(&mut self.$field);
                })*
                head
            }
        }
    };
}

structures! {
    core {
        RobustBufferAccess robust_buffer_access,
        ImageCubeArray image_cube_array,
        IndependentBlend independent_blend,
        GeometryShader geometry_shader,
        TessellationShader tessellation_shader,
        SampleRateShading sample_rate_shading,
        MultiDrawIndirect multi_draw_indirect,
        DrawIndirectFirstInstance draw_indirect_first_instance,
        DepthClamp depth_clamp,
        DepthBiasClamp depth_bias_clamp,
        FillModeNonSolid fill_mode_non_solid,
        MultiViewport multi_viewport,
        SamplerAnisotropy sampler_anisotropy,
        TextureCompressionEtc2 texture_compression_etc2,
        TextureCompressionAstcLdr texture_compression_astc_ldr,
        TextureCompressionBc texture_compression_bc,
        VertexPipelineStoresAndAtomics vertex_pipeline_stores_and_atomics,
        FragmentStoresAndAtomics fragment_stores_and_atomics,
        ShaderTessellationAndGeometryPointSize shader_tessellation_and_geometry_point_size,
        ShaderImageGatherExtended shader_image_gather_extended,
        ShaderStorageImageExtendedFormats shader_storage_image_extended_formats,
        ShaderStorageImageMultisample shader_storage_image_multisample,
        ShaderStorageImageReadWithoutFormat shader_storage_image_read_without_format,
        ShaderStorageImageWriteWithoutFormat shader_storage_image_write_without_format,
        ShaderUniformBufferArrayDynamicIndexing shader_uniform_buffer_array_dynamic_indexing,
        ShaderSampledImageArrayDynamicIndexing shader_sampled_image_array_dynamic_indexing,
        ShaderStorageBufferArrayDynamicIndexing shader_storage_buffer_array_dynamic_indexing,
        ShaderStorageImageArrayDynamicIndexing shader_storage_image_array_dynamic_indexing,
        ShaderClipDistance shader_clip_distance,
        ShaderCullDistance shader_cull_distance,
        ShaderFloat64 shader_float64,
        ShaderInt64 shader_int64,
        ShaderInt16 shader_int16,
        ShaderResourceResidency shader_resource_residency,
        ShaderResourceMinLod shader_resource_min_lod,
    }
    v11: PhysicalDeviceVulkan11Features {
        StorageBuffer16BitAccess storage_buffer16_bit_access,
        UniformAndStorageBuffer16BitAccess uniform_and_storage_buffer16_bit_access,
        StoragePushConstant16 storage_push_constant16,
        StorageInputOutput16 storage_input_output16,
        Multiview multiview,
        VariablePointersStorageBuffer variable_pointers_storage_buffer,
        VariablePointers variable_pointers,
        ShaderDrawParameters shader_draw_parameters,
    }
    v12: PhysicalDeviceVulkan12Features {
        DrawIndirectCount draw_indirect_count,
        StorageBuffer8BitAccess storage_buffer8_bit_access,
        UniformAndStorageBuffer8BitAccess uniform_and_storage_buffer8_bit_access,
        StoragePushConstant8 storage_push_constant8,
        ShaderBufferInt64Atomics shader_buffer_int64_atomics,
        ShaderSharedInt64Atomics shader_shared_int64_atomics,
        ShaderFloat16 shader_float16,
        ShaderInt8 shader_int8,
        ShaderUniformTexelBufferArrayDynamicIndexing shader_uniform_texel_buffer_array_dynamic_indexing,
        ShaderStorageTexelBufferArrayDynamicIndexing shader_storage_texel_buffer_array_dynamic_indexing,
        ShaderUniformBufferArrayNonUniformIndexing shader_uniform_buffer_array_non_uniform_indexing,
        ShaderSampledImageArrayNonUniformIndexing shader_sampled_image_array_non_uniform_indexing,
        ShaderStorageBufferArrayNonUniformIndexing shader_storage_buffer_array_non_uniform_indexing,
        ShaderStorageImageArrayNonUniformIndexing shader_storage_image_array_non_uniform_indexing,
        ShaderUniformTexelBufferArrayNonUniformIndexing shader_uniform_texel_buffer_array_non_uniform_indexing,
        ShaderStorageTexelBufferArrayNonUniformIndexing shader_storage_texel_buffer_array_non_uniform_indexing,
        DescriptorBindingPartiallyBound descriptor_binding_partially_bound,
        RuntimeDescriptorArray runtime_descriptor_array,
        SamplerFilterMinmax sampler_filter_minmax,
        ScalarBlockLayout scalar_block_layout,
        UniformBufferStandardLayout uniform_buffer_standard_layout,
        ShaderSubgroupExtendedTypes shader_subgroup_extended_types,
        SeparateDepthStencilLayouts separate_depth_stencil_layouts,
        BufferDeviceAddress buffer_device_address,
        VulkanMemoryModel vulkan_memory_model,
        VulkanMemoryModelDeviceScope vulkan_memory_model_device_scope,
        ShaderOutputViewportIndex shader_output_viewport_index,
        ShaderOutputLayer shader_output_layer,
        SubgroupBroadcastDynamicId subgroup_broadcast_dynamic_id,
    }
    v13: PhysicalDeviceVulkan13Features {
        ShaderDemoteToHelperInvocation shader_demote_to_helper_invocation,
        ShaderTerminateInvocation shader_terminate_invocation,
        Synchronization2 synchronization2,
        ShaderZeroInitializeWorkgroupMemory shader_zero_initialize_workgroup_memory,
        DynamicRendering dynamic_rendering,
        ShaderIntegerDotProduct shader_integer_dot_product,
        Maintenance4 maintenance4,
    }
    mesh: PhysicalDeviceMeshShaderFeaturesEXT {
        TaskShader task_shader,
        MeshShader mesh_shader,
    }
    acceleration: PhysicalDeviceAccelerationStructureFeaturesKHR {
        AccelerationStructure acceleration_structure,
    }
    ray_query: PhysicalDeviceRayQueryFeaturesKHR {
        RayQuery ray_query,
    }
    ray_pipeline: PhysicalDeviceRayTracingPipelineFeaturesKHR {
        RayTracingPipeline ray_tracing_pipeline,
    }
    atomic_float: PhysicalDeviceShaderAtomicFloatFeaturesEXT {
        ShaderBufferFloat32Atomics shader_buffer_float32_atomics,
        ShaderBufferFloat32AtomicAdd shader_buffer_float32_atomic_add,
        ShaderSharedFloat32Atomics shader_shared_float32_atomics,
        ShaderSharedFloat32AtomicAdd shader_shared_float32_atomic_add,
        ShaderImageFloat32Atomics shader_image_float32_atomics,
        ShaderImageFloat32AtomicAdd shader_image_float32_atomic_add,
    }
    image_int64: PhysicalDeviceShaderImageAtomicInt64FeaturesEXT {
        ShaderImageInt64Atomics shader_image_int64_atomics,
    }
    barycentric: PhysicalDeviceFragmentShaderBarycentricFeaturesKHR {
        FragmentShaderBarycentric fragment_shader_barycentric,
    }
    interlock: PhysicalDeviceFragmentShaderInterlockFeaturesEXT {
        FragmentShaderSampleInterlock fragment_shader_sample_interlock,
        FragmentShaderPixelInterlock fragment_shader_pixel_interlock,
    }
    clock: PhysicalDeviceShaderClockFeaturesKHR {
        ShaderSubgroupClock shader_subgroup_clock,
        ShaderDeviceClock shader_device_clock,
    }
    unused_attachments: PhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT {
        DynamicRenderingUnusedAttachments dynamic_rendering_unused_attachments,
    }
    cooperative_matrix: PhysicalDeviceCooperativeMatrixFeaturesKHR {
        CooperativeMatrix cooperative_matrix,
    }
    expect_assume: PhysicalDeviceShaderExpectAssumeFeaturesKHR {
        ShaderExpectAssume shader_expect_assume,
    }
    float_controls: PhysicalDeviceShaderFloatControls2FeaturesKHR {
        ShaderFloatControls2 shader_float_controls2,
    }
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR {
        ShaderMaximalReconvergence shader_maximal_reconvergence,
    }
    quad_control: PhysicalDeviceShaderQuadControlFeaturesKHR {
        ShaderQuadControl shader_quad_control,
    }
    position_fetch: PhysicalDeviceRayTracingPositionFetchFeaturesKHR {
        RayTracingPositionFetch ray_tracing_position_fetch,
    }
    rotate: PhysicalDeviceShaderSubgroupRotateFeaturesKHR {
        ShaderSubgroupRotate shader_subgroup_rotate,
        ShaderSubgroupRotateClustered shader_subgroup_rotate_clustered,
    }
    uniform_control_flow: PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR {
        ShaderSubgroupUniformControlFlow shader_subgroup_uniform_control_flow,
    }
    workgroup_layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR {
        WorkgroupMemoryExplicitLayout workgroup_memory_explicit_layout,
        WorkgroupMemoryExplicitLayoutScalarBlockLayout workgroup_memory_explicit_layout_scalar_block_layout,
        WorkgroupMemoryExplicitLayout8BitAccess workgroup_memory_explicit_layout8_bit_access,
        WorkgroupMemoryExplicitLayout16BitAccess workgroup_memory_explicit_layout16_bit_access,
    }
}

/// The features that a Vulkan 1.3 device with these extensions offers.
///
/// # Safety
/// `physical` belongs to `instance`, and both support Vulkan 1.3.
pub(crate) unsafe fn offered(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    extensions: &BTreeSet<String>,
) -> BTreeSet<Feature> {
    let mut structures = Structures::default();
    let mut head = structures
        .chain(|feature| feature.extensions().iter().all(|name| extensions.contains(*name)));
    // SAFETY: the caller vouches for the handles, and the device knows each chained structure.
    unsafe { instance.get_physical_device_features2(physical, &mut head) };
    structures.core = head.features;
    Feature::ALL.iter().copied().filter(|&feature| *structures.member(feature) != 0).collect()
}

/// The features and extensions to create a device with: all that is required, and those of the
/// optional features that the device has.
#[derive(Clone, Debug, Default)]
pub struct DeviceFeatures {
    /// The features. An engine may add its own.
    pub features: BTreeSet<Feature>,
    /// The device extensions. An engine may add its own, and must add
    /// [`Requirements::engine_extensions`].
    pub extensions: BTreeSet<String>,
}

impl DeviceFeatures {
    /// What `requirements` needs on a device with these capabilities.
    pub fn new(requirements: &Requirements, capabilities: &Capabilities) -> Self {
        // What is asked for by hand may lack what it depends on.
        let mut all = Requirements::default();
        let optional = requirements.optional_features.intersection(&capabilities.features);
        requirements.features.iter().chain(optional).for_each(|&feature| all.need(feature));
        let extensions = all.extensions.iter().chain(&requirements.extensions);
        let (extensions, features) = (extensions.map(|&name| name.into()).collect(), all.features);
        Self { features, extensions }
    }

    /// Calls `create` with a `VkDeviceCreateInfo` that enables them and lacks only its queues.
    pub fn with_create_info<T>(&self, create: impl FnOnce(vk::DeviceCreateInfo<'_>) -> T) -> T {
        let mut structures = Structures::default();
        for &feature in &self.features {
            *structures.member(feature) = vk::TRUE;
        }
        let mut head = structures.chain(|feature| self.features.contains(&feature));
        let names: Vec<CString> =
            self.extensions.iter().map(|name| crate::c_string(name)).collect();
        let names: Vec<*const c_char> = names.iter().map(|name| name.as_ptr()).collect();
        create(vk::DeviceCreateInfo::default().enabled_extension_names(&names).push_next(&mut head))
    }
}
