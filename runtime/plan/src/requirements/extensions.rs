//! What each SPIR-V extension needs of a device, after the table in Vulkan's registry. Those that
//! are part of Vulkan 1.3 need nothing, and some others are covered by their capabilities.

use super::{Feature, Requirements};

/// Device extensions that have no features.
const PLAIN: &[&str] = &[
    "VK_AMD_gcn_shader",
    "VK_AMD_gpu_shader_half_float",
    "VK_AMD_gpu_shader_int16",
    "VK_AMD_shader_ballot",
    "VK_AMD_shader_explicit_vertex_parameter",
    "VK_AMD_shader_fragment_mask",
    "VK_AMD_shader_image_load_store_lod",
    "VK_AMD_shader_trinary_minmax",
    "VK_AMD_texture_gather_bias_lod",
    "VK_EXT_conservative_rasterization",
    "VK_EXT_post_depth_coverage",
    "VK_EXT_shader_stencil_export",
    "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",
    "VK_EXT_shader_viewport_index_layer",
    "VK_GOOGLE_decorate_string",
    "VK_GOOGLE_hlsl_functionality1",
    "VK_GOOGLE_user_type",
    "VK_NV_geometry_shader_passthrough",
    "VK_NV_sample_mask_override_coverage",
    "VK_NV_shader_subgroup_partitioned",
    "VK_NV_viewport_array2",
    "VK_NVX_multiview_per_view_attributes",
];

/// Device extensions with features that [`Feature`] doesn't list.
const OF_THE_ENGINE: &[&str] = &[
    "VK_AMD_shader_early_and_late_fragment_tests",
    "VK_AMDX_shader_enqueue",
    "VK_ARM_shader_core_builtins",
    "VK_ARM_tensors",
    "VK_EXT_fragment_density_map",
    "VK_EXT_opacity_micromap",
    "VK_EXT_shader_atomic_float2",
    "VK_EXT_shader_float8",
    "VK_EXT_shader_replicated_composites",
    "VK_EXT_shader_tile_image",
    "VK_HUAWEI_cluster_culling_shader",
    "VK_HUAWEI_subpass_shading",
    "VK_INTEL_shader_integer_functions2",
    "VK_KHR_compute_shader_derivatives",
    "VK_KHR_fragment_shading_rate",
    "VK_KHR_ray_tracing_maintenance1",
    "VK_KHR_shader_bfloat16",
    "VK_KHR_shader_relaxed_extended_instruction",
    "VK_NV_cluster_acceleration_structure",
    "VK_NV_compute_shader_derivatives",
    "VK_NV_cooperative_matrix",
    "VK_NV_cooperative_matrix2",
    "VK_NV_cooperative_vector",
    "VK_NV_fragment_shader_barycentric",
    "VK_NV_mesh_shader",
    "VK_NV_raw_access_chains",
    "VK_NV_ray_tracing",
    "VK_NV_ray_tracing_invocation_reorder",
    "VK_NV_ray_tracing_linear_swept_spheres",
    "VK_NV_ray_tracing_motion_blur",
    "VK_NV_shader_atomic_float16_vector",
    "VK_NV_shader_image_footprint",
    "VK_NV_shader_sm_builtins",
    "VK_NV_shading_rate_image",
    "VK_QCOM_image_processing",
    "VK_QCOM_image_processing2",
    "VK_QCOM_tile_shading",
];

/// The name of a SPIR-V extension's device extension, both without their prefixes.
fn device_name(spirv: &str) -> &str {
    match spirv {
        "ARM_core_builtins" => "ARM_shader_core_builtins",
        "EXT_float8" => "EXT_shader_float8",
        "EXT_fragment_fully_covered" => "EXT_conservative_rasterization",
        "EXT_fragment_invocation_density" => "EXT_fragment_density_map",
        "EXT_replicated_composites" => "EXT_shader_replicated_composites",
        "EXT_shader_atomic_float16_add" | "EXT_shader_atomic_float_min_max" => {
            "EXT_shader_atomic_float2"
        }
        "KHR_bfloat16" => "KHR_shader_bfloat16",
        "KHR_post_depth_coverage" => "EXT_post_depth_coverage",
        "KHR_ray_cull_mask" => "KHR_ray_tracing_maintenance1",
        "KHR_relaxed_extended_instruction" => "KHR_shader_relaxed_extended_instruction",
        "KHR_shader_ballot" => "EXT_shader_subgroup_ballot",
        "KHR_subgroup_vote" => "EXT_shader_subgroup_vote",
        "NV_linear_swept_spheres" => "NV_ray_tracing_linear_swept_spheres",
        "NV_shader_atomic_fp16_vector" => "NV_shader_atomic_float16_vector",
        "NV_shader_invocation_reorder" => "NV_ray_tracing_invocation_reorder",
        "NV_shading_rate" => "NV_shading_rate_image",
        "NV_tensor_addressing" => "NV_cooperative_matrix2",
        same => same,
    }
}

/// The feature that a SPIR-V extension needs, and those that it may need.
fn features(spirv: &str) -> Option<(Feature, &'static [Feature])> {
    use Feature as F;
    Some(match spirv {
        "KHR_cooperative_matrix" => (F::CooperativeMatrix, &[]),
        "KHR_expect_assume" => (F::ShaderExpectAssume, &[]),
        "KHR_float_controls2" => (F::ShaderFloatControls2, &[]),
        "KHR_maximal_reconvergence" => (F::ShaderMaximalReconvergence, &[]),
        "KHR_quad_control" => (F::ShaderQuadControl, &[]),
        "KHR_ray_tracing_position_fetch" => (F::RayTracingPositionFetch, &[]),
        "KHR_subgroup_rotate" => (F::ShaderSubgroupRotate, &[F::ShaderSubgroupRotateClustered]),
        "KHR_subgroup_uniform_control_flow" => (F::ShaderSubgroupUniformControlFlow, &[]),
        "KHR_workgroup_memory_explicit_layout" => (
            F::WorkgroupMemoryExplicitLayout,
            &[
                F::WorkgroupMemoryExplicitLayoutScalarBlockLayout,
                F::WorkgroupMemoryExplicitLayout8BitAccess,
                F::WorkgroupMemoryExplicitLayout16BitAccess,
            ],
        ),
        _ => return None,
    })
}

impl Requirements {
    pub(super) fn spirv_extension(&mut self, name: &str) {
        let Some(name) = name.strip_prefix("SPV_") else { return };
        if let Some((needed, optional)) = features(name) {
            self.need(needed);
            self.optional_features.extend(optional);
        }
        let is_its = |it: &&&str| it.strip_prefix("VK_") == Some(device_name(name));
        self.extensions.extend(PLAIN.iter().find(is_its));
        self.engine_extensions.extend(OF_THE_ENGINE.iter().find(is_its));
    }
}
