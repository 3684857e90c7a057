//! The pipelines and descriptor sets of a workload, made once in plain ash.

use std::ffi::CString;

use rgraph_plan::Module;
use rgraph_runtime::{ash, vk};

use super::{FORMAT, GROUP_SIDE, Workload};

pub const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

#[derive(Clone, Copy)]
pub struct Dispatch {
    pub pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    groups: [u32; 2],
}

impl Dispatch {
    /// Binds the pipeline unless it is `bound`, binds the set, and dispatches.
    ///
    /// # Safety
    /// `commands` is recording, after the pass's barriers, and its [`Dispatches`] are alive.
    #[inline]
    pub unsafe fn record(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        bound: vk::Pipeline,
    ) {
        let compute = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: the caller vouches for the state, and the set was made for the layout.
        unsafe {
            if bound != self.pipeline {
                device.cmd_bind_pipeline(commands, compute, self.pipeline);
            }
            device.cmd_bind_descriptor_sets(commands, compute, self.layout, 0, &[self.set], &[]);
            device.cmd_dispatch(commands, self.groups[0], self.groups[1], 1);
        }
    }
}

struct Shader {
    reads: usize,
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

/// Binding 0 is written, and the rest are sampled.
fn binding_kind(binding: u32) -> (vk::DescriptorType, vk::ImageLayout) {
    match binding {
        0 => (vk::DescriptorType::STORAGE_IMAGE, vk::ImageLayout::GENERAL),
        _ => (vk::DescriptorType::SAMPLED_IMAGE, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL),
    }
}

impl Shader {
    fn new(device: &ash::Device, module: &Module) -> Self {
        let reads = module.entry.bindings.len() - 1;
        let bindings = Vec::from_iter((0..=reads as u32).map(|binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(binding_kind(binding).0)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        }));
        let code = rgraph_tests::gpu::words(&module.spirv);
        let entry = CString::new(module.entry.name.as_str()).unwrap();
        // SAFETY: the SPIR-V is the compiler's, and has these bindings.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [device.create_descriptor_set_layout(&info, None).unwrap()];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            let layout = device.create_pipeline_layout(&info, None).unwrap();
            let info = vk::ShaderModuleCreateInfo::default().code(&code);
            let module = device.create_shader_module(&info, None).unwrap();
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(&entry);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let pipelines =
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            device.destroy_shader_module(module, None);
            Self { reads, set_layout: sets[0], layout, pipeline: pipelines.unwrap()[0] }
        }
    }
}

pub struct Dispatches {
    /// One for each pass.
    pub all: Vec<Dispatch>,
    shaders: Vec<Shader>,
    views: Vec<vk::ImageView>,
    pool: vk::DescriptorPool,
    device: ash::Device,
}

impl Dispatches {
    /// # Safety
    /// `images` are the passes' own, on `device`. Both outlive this, and this its last use.
    pub unsafe fn new(device: &ash::Device, workload: &Workload, images: &[vk::Image]) -> Self {
        let shaders =
            Vec::from_iter(workload.graph.modules.iter().map(|it| Shader::new(device, it)));
        let count = images.len() as u32;
        let sizes = [(0, count), (1, 3 * count)].map(|(binding, descriptor_count)| {
            vk::DescriptorPoolSize { ty: binding_kind(binding).0, descriptor_count }
        });
        // SAFETY: the caller vouches for the images, and the pool has room for every set.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None).unwrap();
            let views = Vec::from_iter(images.iter().map(|&image| {
                let info = vk::ImageViewCreateInfo::default()
                    .image(image)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(FORMAT.1)
                    .subresource_range(WHOLE_IMAGE);
                device.create_image_view(&info, None).unwrap()
            }));
            let all = Vec::from_iter(workload.passes.iter().enumerate().map(|(at, pass)| {
                let shader = shaders.iter().find(|it| it.reads == pass.reads.len()).unwrap();
                let info = vk::DescriptorSetAllocateInfo::default()
                    .descriptor_pool(pool)
                    .set_layouts(std::slice::from_ref(&shader.set_layout));
                let set = device.allocate_descriptor_sets(&info).unwrap()[0];
                for (binding, &image) in (0..).zip([at].iter().chain(&pass.reads)) {
                    let (ty, layout) = binding_kind(binding);
                    let info = [vk::DescriptorImageInfo::default()
                        .image_view(views[image])
                        .image_layout(layout)];
                    let write = vk::WriteDescriptorSet::default()
                        .dst_set(set)
                        .dst_binding(binding)
                        .descriptor_type(ty)
                        .image_info(&info);
                    device.update_descriptor_sets(&[write], &[]);
                }
                let groups = pass.size.map(|side| side.div_ceil(GROUP_SIDE));
                Dispatch { pipeline: shader.pipeline, layout: shader.layout, set, groups }
            }));
            Self { all, shaders, views, pool, device: device.clone() }
        }
    }
}

impl Drop for Dispatches {
    fn drop(&mut self) {
        // SAFETY: whoever made this promised that nothing uses them any more.
        unsafe {
            self.device.destroy_descriptor_pool(self.pool, None);
            self.views.iter().for_each(|&view| self.device.destroy_image_view(view, None));
            for shader in &self.shaders {
                self.device.destroy_pipeline(shader.pipeline, None);
                self.device.destroy_pipeline_layout(shader.layout, None);
                self.device.destroy_descriptor_set_layout(shader.set_layout, None);
            }
        }
    }
}
