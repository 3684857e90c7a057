//! The optional features of a Vulkan device that a plan can need.

macro_rules! features {
    ($($extensions:tt { $($variant:ident $name:literal,)* })*) => {
        /// A member of one of Vulkan's feature structures.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Feature {
            $($(#[doc = concat!("`", $name, "`")] $variant,)*)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            /// Its name in the Vulkan specification.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            /// The device extensions that come with it, its own first.
            pub fn extensions(self) -> &'static [&'static str] {
                match self {
                    $($(Self::$variant)|* => &$extensions,)*
                }
            }
        }
    };
}

features! {
    [] {
        RobustBufferAccess "robustBufferAccess",
        ImageCubeArray "imageCubeArray",
        IndependentBlend "independentBlend",
        GeometryShader "geometryShader",
        TessellationShader "tessellationShader",
        SampleRateShading "sampleRateShading",
        MultiDrawIndirect "multiDrawIndirect",
        DrawIndirectFirstInstance "drawIndirectFirstInstance",
        DepthClamp "depthClamp",
        DepthBiasClamp "depthBiasClamp",
        FillModeNonSolid "fillModeNonSolid",
        MultiViewport "multiViewport",
        SamplerAnisotropy "samplerAnisotropy",
        TextureCompressionEtc2 "textureCompressionETC2",
        TextureCompressionAstcLdr "textureCompressionASTC_LDR",
        TextureCompressionBc "textureCompressionBC",
        VertexPipelineStoresAndAtomics "vertexPipelineStoresAndAtomics",
        FragmentStoresAndAtomics "fragmentStoresAndAtomics",
        ShaderTessellationAndGeometryPointSize "shaderTessellationAndGeometryPointSize",
        ShaderImageGatherExtended "shaderImageGatherExtended",
        ShaderStorageImageExtendedFormats "shaderStorageImageExtendedFormats",
        ShaderStorageImageMultisample "shaderStorageImageMultisample",
        ShaderStorageImageReadWithoutFormat "shaderStorageImageReadWithoutFormat",
        ShaderStorageImageWriteWithoutFormat "shaderStorageImageWriteWithoutFormat",
        ShaderUniformBufferArrayDynamicIndexing "shaderUniformBufferArrayDynamicIndexing",
        ShaderSampledImageArrayDynamicIndexing "shaderSampledImageArrayDynamicIndexing",
        ShaderStorageBufferArrayDynamicIndexing "shaderStorageBufferArrayDynamicIndexing",
        ShaderStorageImageArrayDynamicIndexing "shaderStorageImageArrayDynamicIndexing",
        ShaderClipDistance "shaderClipDistance",
        ShaderCullDistance "shaderCullDistance",
        ShaderFloat64 "shaderFloat64",
        ShaderInt64 "shaderInt64",
        ShaderInt16 "shaderInt16",
        ShaderResourceResidency "shaderResourceResidency",
        ShaderResourceMinLod "shaderResourceMinLod",
    }
    [] {
        StorageBuffer16BitAccess "storageBuffer16BitAccess",
        UniformAndStorageBuffer16BitAccess "uniformAndStorageBuffer16BitAccess",
        StoragePushConstant16 "storagePushConstant16",
        StorageInputOutput16 "storageInputOutput16",
        Multiview "multiview",
        VariablePointersStorageBuffer "variablePointersStorageBuffer",
        VariablePointers "variablePointers",
        ShaderDrawParameters "shaderDrawParameters",
    }
    [] {
        DrawIndirectCount "drawIndirectCount",
        StorageBuffer8BitAccess "storageBuffer8BitAccess",
        UniformAndStorageBuffer8BitAccess "uniformAndStorageBuffer8BitAccess",
        StoragePushConstant8 "storagePushConstant8",
        ShaderBufferInt64Atomics "shaderBufferInt64Atomics",
        ShaderSharedInt64Atomics "shaderSharedInt64Atomics",
        ShaderFloat16 "shaderFloat16",
        ShaderInt8 "shaderInt8",
        ShaderUniformTexelBufferArrayDynamicIndexing "shaderUniformTexelBufferArrayDynamicIndexing",
        ShaderStorageTexelBufferArrayDynamicIndexing "shaderStorageTexelBufferArrayDynamicIndexing",
        ShaderUniformBufferArrayNonUniformIndexing "shaderUniformBufferArrayNonUniformIndexing",
        ShaderSampledImageArrayNonUniformIndexing "shaderSampledImageArrayNonUniformIndexing",
        ShaderStorageBufferArrayNonUniformIndexing "shaderStorageBufferArrayNonUniformIndexing",
        ShaderStorageImageArrayNonUniformIndexing "shaderStorageImageArrayNonUniformIndexing",
        ShaderUniformTexelBufferArrayNonUniformIndexing "shaderUniformTexelBufferArrayNonUniformIndexing",
        ShaderStorageTexelBufferArrayNonUniformIndexing "shaderStorageTexelBufferArrayNonUniformIndexing",
        DescriptorBindingPartiallyBound "descriptorBindingPartiallyBound",
        RuntimeDescriptorArray "runtimeDescriptorArray",
        SamplerFilterMinmax "samplerFilterMinmax",
        ScalarBlockLayout "scalarBlockLayout",
        UniformBufferStandardLayout "uniformBufferStandardLayout",
        ShaderSubgroupExtendedTypes "shaderSubgroupExtendedTypes",
        SeparateDepthStencilLayouts "separateDepthStencilLayouts",
        BufferDeviceAddress "bufferDeviceAddress",
        VulkanMemoryModel "vulkanMemoryModel",
        VulkanMemoryModelDeviceScope "vulkanMemoryModelDeviceScope",
        ShaderOutputViewportIndex "shaderOutputViewportIndex",
        ShaderOutputLayer "shaderOutputLayer",
        SubgroupBroadcastDynamicId "subgroupBroadcastDynamicId",
    }
    [] {
        ShaderDemoteToHelperInvocation "shaderDemoteToHelperInvocation",
        ShaderTerminateInvocation "shaderTerminateInvocation",
        Synchronization2 "synchronization2",
        ShaderZeroInitializeWorkgroupMemory "shaderZeroInitializeWorkgroupMemory",
        DynamicRendering "dynamicRendering",
        ShaderIntegerDotProduct "shaderIntegerDotProduct",
        Maintenance4 "maintenance4",
    }
    ["VK_EXT_mesh_shader"] {
        TaskShader "taskShader",
        MeshShader "meshShader",
    }
    ["VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations"] {
        AccelerationStructure "accelerationStructure",
    }
    ["VK_KHR_ray_query"] {
        RayQuery "rayQuery",
    }
    ["VK_KHR_ray_tracing_pipeline"] {
        RayTracingPipeline "rayTracingPipeline",
    }
    ["VK_EXT_shader_atomic_float"] {
        ShaderBufferFloat32Atomics "shaderBufferFloat32Atomics",
        ShaderBufferFloat32AtomicAdd "shaderBufferFloat32AtomicAdd",
        ShaderSharedFloat32Atomics "shaderSharedFloat32Atomics",
        ShaderSharedFloat32AtomicAdd "shaderSharedFloat32AtomicAdd",
        ShaderImageFloat32Atomics "shaderImageFloat32Atomics",
        ShaderImageFloat32AtomicAdd "shaderImageFloat32AtomicAdd",
    }
    ["VK_EXT_shader_image_atomic_int64"] {
        ShaderImageInt64Atomics "shaderImageInt64Atomics",
    }
    ["VK_KHR_fragment_shader_barycentric"] {
        FragmentShaderBarycentric "fragmentShaderBarycentric",
    }
    ["VK_EXT_fragment_shader_interlock"] {
        FragmentShaderSampleInterlock "fragmentShaderSampleInterlock",
        FragmentShaderPixelInterlock "fragmentShaderPixelInterlock",
    }
    ["VK_KHR_shader_clock"] {
        ShaderSubgroupClock "shaderSubgroupClock",
        ShaderDeviceClock "shaderDeviceClock",
    }
    ["VK_EXT_dynamic_rendering_unused_attachments"] {
        DynamicRenderingUnusedAttachments "dynamicRenderingUnusedAttachments",
    }
    ["VK_KHR_cooperative_matrix"] {
        CooperativeMatrix "cooperativeMatrix",
    }
    ["VK_KHR_shader_expect_assume"] {
        ShaderExpectAssume "shaderExpectAssume",
    }
    ["VK_KHR_shader_float_controls2"] {
        ShaderFloatControls2 "shaderFloatControls2",
    }
    ["VK_KHR_shader_maximal_reconvergence"] {
        ShaderMaximalReconvergence "shaderMaximalReconvergence",
    }
    ["VK_KHR_shader_quad_control", "VK_KHR_shader_maximal_reconvergence"] {
        ShaderQuadControl "shaderQuadControl",
    }
    ["VK_KHR_ray_tracing_position_fetch"] {
        RayTracingPositionFetch "rayTracingPositionFetch",
    }
    ["VK_KHR_shader_subgroup_rotate"] {
        ShaderSubgroupRotate "shaderSubgroupRotate",
        ShaderSubgroupRotateClustered "shaderSubgroupRotateClustered",
    }
    ["VK_KHR_shader_subgroup_uniform_control_flow"] {
        ShaderSubgroupUniformControlFlow "shaderSubgroupUniformControlFlow",
    }
    ["VK_KHR_workgroup_memory_explicit_layout"] {
        WorkgroupMemoryExplicitLayout "workgroupMemoryExplicitLayout",
        WorkgroupMemoryExplicitLayoutScalarBlockLayout "workgroupMemoryExplicitLayoutScalarBlockLayout",
        WorkgroupMemoryExplicitLayout8BitAccess "workgroupMemoryExplicitLayout8BitAccess",
        WorkgroupMemoryExplicitLayout16BitAccess "workgroupMemoryExplicitLayout16BitAccess",
    }
}
