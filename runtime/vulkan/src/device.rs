//! The borrowed device, and what it can do.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ash::vk;
use rgraph_plan::{Capabilities, Feature, Format, FormatFeatures, Limit};

use crate::error::Call;
use crate::quota::Quota;
use crate::{Allocator, DeviceFeatures, Error, c_string, features, raw};

/// An engine's Vulkan objects, to be borrowed by [`Device::new`].
pub struct DeviceInfo<'a> {
    /// An instance made for Vulkan 1.3 or later.
    pub instance: &'a ash::Instance,
    /// The physical device.
    pub physical: vk::PhysicalDevice,
    /// The logical device.
    pub device: &'a ash::Device,
    /// The family of the one queue that frames are submitted to. It has graphics and compute.
    pub queue_family: u32,
    /// Features and extensions that the device was created with. The runtime uses no others.
    pub enabled: &'a DeviceFeatures,
    /// Whether to label passes and name objects. The instance must have `VK_EXT_debug_utils`.
    pub debug_labels: bool,
    /// The cache that pipelines are built with, or a null handle. Threads use it side by side, so
    /// it is not `EXTERNALLY_SYNCHRONIZED`.
    pub pipeline_cache: vk::PipelineCache,
    /// Where memory comes from. If `enabled` has `bufferDeviceAddress`, gpu-allocator must have
    /// been made with its `buffer_device_address`.
    pub allocator: Arc<dyn Allocator>,
}

impl<'a> DeviceInfo<'a> {
    /// A device with no debug labels and no pipeline cache.
    pub fn new(
        instance: &'a ash::Instance,
        physical: vk::PhysicalDevice,
        device: &'a ash::Device,
        queue_family: u32,
        enabled: &'a DeviceFeatures,
        allocator: Arc<dyn Allocator>,
    ) -> Self {
        let (debug_labels, pipeline_cache) = Default::default();
        Self {
            instance,
            physical,
            device,
            queue_family,
            enabled,
            debug_labels,
            pipeline_cache,
            allocator,
        }
    }
}

/// A borrowed Vulkan device. Clones are cheap, and share it.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub raw: ash::Device,
    pub capabilities: Capabilities,
    pub properties: Properties,
    pub timestamp_bits: u32,
    pub debug: Option<ash::ext::debug_utils::Device>,
    pub mesh: Option<ash::ext::mesh_shader::Device>,
    pub pipeline_cache: vk::PipelineCache,
    pub allocator: Arc<dyn Allocator>,
    pub objects: AtomicUsize,
    pub samplers: Quota,
}

/// The property structures that the runtime reads.
#[derive(Default)]
pub(crate) struct Properties {
    pub limits: vk::PhysicalDeviceLimits,
    pub v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Properties<'static>,
    pub mesh: vk::PhysicalDeviceMeshShaderPropertiesEXT<'static>,
    pub acceleration: vk::PhysicalDeviceAccelerationStructurePropertiesKHR<'static>,
}

impl Properties {
    /// # Safety
    /// `physical` belongs to `instance`, supports Vulkan 1.3 and offers `features`.
    unsafe fn of(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        features: &BTreeSet<Feature>,
    ) -> Self {
        let mut all = Self::default();
        let mut head = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut all.v11)
            .push_next(&mut all.v12)
            .push_next(&mut all.v13);
        if features.contains(&Feature::MeshShader) {
            head = head.push_next(&mut all.mesh);
        }
        if features.contains(&Feature::AccelerationStructure) {
            head = head.push_next(&mut all.acceleration);
        }
        // SAFETY: the caller vouches for the handles, and the device knows each chained structure.
        unsafe { instance.get_physical_device_properties2(physical, &mut head) };
        all.limits = head.properties.limits;
        all
    }

    fn limit(&self, limit: Limit) -> u64 {
        let limits = &self.limits;
        u64::from(match limit {
            Limit::UniformOffsetAlignment => return limits.min_uniform_buffer_offset_alignment,
            Limit::StorageOffsetAlignment => return limits.min_storage_buffer_offset_alignment,
            Limit::TexelOffsetAlignment => return limits.min_texel_buffer_offset_alignment,
            Limit::PushConstantsSize => limits.max_push_constants_size,
            Limit::BoundDescriptorSets => limits.max_bound_descriptor_sets,
            Limit::StageSamplers => limits.max_per_stage_descriptor_samplers,
            Limit::StageUniformBuffers => limits.max_per_stage_descriptor_uniform_buffers,
            Limit::StageStorageBuffers => limits.max_per_stage_descriptor_storage_buffers,
            Limit::StageSampledImages => limits.max_per_stage_descriptor_sampled_images,
            Limit::StageStorageImages => limits.max_per_stage_descriptor_storage_images,
            Limit::ImageArrayLayers => limits.max_image_array_layers,
            Limit::FramebufferLayers => limits.max_framebuffer_layers,
            Limit::ColorAttachments => limits.max_color_attachments,
            Limit::VertexInputBindings => limits.max_vertex_input_bindings,
            Limit::VertexInputAttributes => limits.max_vertex_input_attributes,
            Limit::VertexInputBindingStride => limits.max_vertex_input_binding_stride,
            Limit::VertexInputAttributeOffset => limits.max_vertex_input_attribute_offset,
            Limit::TessellationPatchSize => limits.max_tessellation_patch_size,
            Limit::SamplerAnisotropy => limits.max_sampler_anisotropy as u32,
            Limit::SamplerLodBias => limits.max_sampler_lod_bias as u32,
            Limit::WorkgroupInvocations => limits.max_compute_work_group_invocations,
            Limit::WorkgroupBytes => limits.max_compute_shared_memory_size,
            Limit::WorkgroupWidth => limits.max_compute_work_group_size[0],
            Limit::WorkgroupHeight => limits.max_compute_work_group_size[1],
            Limit::WorkgroupDepth => limits.max_compute_work_group_size[2],
            Limit::TaskInvocations => self.mesh.max_task_work_group_invocations,
            Limit::MeshInvocations => self.mesh.max_mesh_work_group_invocations,
            Limit::ColorSampleCounts => limits.framebuffer_color_sample_counts.as_raw(),
            Limit::IntegerSampleCounts => self.v12.framebuffer_integer_color_sample_counts.as_raw(),
            Limit::DepthSampleCounts => limits.framebuffer_depth_sample_counts.as_raw(),
            Limit::StencilSampleCounts => limits.framebuffer_stencil_sample_counts.as_raw(),
            Limit::StorageSampleCounts => limits.storage_image_sample_counts.as_raw(),
            Limit::IndependentResolveNone => self.v12.independent_resolve_none,
            Limit::SubgroupOperations => self.v11.subgroup_supported_operations.as_raw(),
            Limit::SubgroupStages => self.v11.subgroup_supported_stages.as_raw(),
        })
    }
}

/// What a physical device offers, to hold against a graph's requirements before a device is made.
/// Of one that is older than Vulkan 1.3, only the version is read.
///
/// # Safety
/// `physical` belongs to `instance`, which was made for Vulkan 1.3 or later.
pub unsafe fn capabilities(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> Result<Capabilities, Error> {
    // SAFETY: the caller vouches for the handles; what needs Vulkan 1.3 comes after its check.
    unsafe {
        let api = instance.get_physical_device_properties(physical).api_version;
        let version = (vk::api_version_major(api), vk::api_version_minor(api));
        if version < Capabilities::MIN_VERSION {
            return Ok(Capabilities { version, ..Capabilities::default() });
        }
        let extensions = instance.enumerate_device_extension_properties(physical);
        let extensions = (extensions.of("vkEnumerateDeviceExtensionProperties")?.iter())
            .filter_map(|extension| extension.extension_name_as_c_str().ok())
            .map(|name| name.to_string_lossy().into_owned())
            .collect();
        let mut features = features::offered(instance, physical, &extensions);
        let properties = Properties::of(instance, physical, &features);
        if properties.v12.driver_id != vk::DriverId::MESA_LLVMPIPE {
            // It only serves to get round a fault of lavapipe's, and older layers don't know it.
            features.remove(&Feature::DynamicRenderingUnusedAttachments);
        }
        let limits = Limit::ALL.iter().map(|&limit| (limit, properties.limit(limit))).collect();
        let formats = Format::all().map(|format| {
            let mut offered = vk::FormatProperties3::default();
            let mut head = vk::FormatProperties2::default().push_next(&mut offered);
            instance.get_physical_device_format_properties2(
                physical,
                raw::format(format),
                &mut head,
            );
            let bits = offered.optimal_tiling_features | offered.buffer_features;
            (format, FormatFeatures::from_bits_truncate(bits.as_raw()))
        });
        Ok(Capabilities { version, features, extensions, formats: formats.collect(), limits })
    }
}

impl Device {
    /// Borrows an engine's device.
    ///
    /// # Safety
    /// All that [`DeviceInfo`] says of its fields is true. The instance, the device and the
    /// pipeline cache outlive this value and everything that is made from it.
    pub unsafe fn new(info: DeviceInfo<'_>) -> Result<Self, Error> {
        let DeviceInfo { instance, physical, device, enabled, .. } = info;
        // SAFETY: the caller vouches for the handles.
        let mut capabilities = unsafe { capabilities(instance, physical) }?;
        Error::unless_none_missing(rgraph_plan::Requirements::default().missing(&capabilities))?;
        // SAFETY: as above. ash would abort at the first call of a function that didn't load.
        unsafe {
            instance.get_device_proc_addr(device.handle(), c"vkCmdPipelineBarrier2".as_ptr())
        }
        .ok_or(Error::ApiVersion)?;
        capabilities.features.retain(|feature| enabled.features.contains(feature));
        capabilities.extensions.retain(|extension| enabled.extensions.contains(extension));
        // SAFETY: as above; the version has been checked.
        let (properties, families) = unsafe {
            let properties = Properties::of(instance, physical, &capabilities.features);
            (properties, instance.get_physical_device_queue_family_properties(physical))
        };
        let family = families.get(info.queue_family as usize);
        let mesh = capabilities.features.contains(&Feature::MeshShader);
        let samplers = properties.limits.max_sampler_allocation_count;
        Ok(Self(Arc::new(Shared {
            instance: instance.clone(),
            physical,
            raw: device.clone(),
            capabilities,
            properties,
            timestamp_bits: family.map_or(0, |family| family.timestamp_valid_bits),
            debug: info.debug_labels.then(|| ash::ext::debug_utils::Device::new(instance, device)),
            mesh: mesh.then(|| ash::ext::mesh_shader::Device::new(instance, device)),
            pipeline_cache: info.pipeline_cache,
            allocator: info.allocator,
            objects: AtomicUsize::new(0),
            samplers: Quota::new("samplers", "maxSamplerAllocationCount", samplers),
        })))
    }

    /// The ash device.
    pub fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// What the device offers. Its features and extensions are only those that were enabled.
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    /// The device's limits.
    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.0.properties.limits
    }

    /// Whether a feature is enabled.
    pub fn has(&self, feature: Feature) -> bool {
        self.0.capabilities.features.contains(&feature)
    }

    /// How many Vulkan objects have been made through it and not yet destroyed, memory aside.
    pub fn object_count(&self) -> usize {
        self.0.objects.load(Relaxed)
    }

    /// Whether the two are clones of one another.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Names an object for debuggers and validation messages.
    pub(crate) fn name<T: raw::Object>(&self, object: &raw::Owned<T>, name: &str) {
        if let Some(debug) = &self.0.debug {
            let name = c_string(name);
            let info = vk::DebugUtilsObjectNameInfoEXT::default()
                .object_handle(**object)
                .object_name(&name);
            // SAFETY: the object is alive, and no other thread has seen it yet. A name that
            // can't be set costs nothing but the name.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }
}
