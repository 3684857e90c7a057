//! The floor: a `chain` in hand-written ash, with everything made ahead and no memory shared.

use rgraph_host::{Gpu, ImageShape, Texture};
use rgraph_plan::Format;
use rgraph_runtime::{ash, vk};

use super::dispatches::{Dispatches, WHOLE_IMAGE};
use super::{Around, Contender, FORMAT, Then, Workload};

pub struct ByHand {
    dispatches: Dispatches,
    /// For each pass, the barrier before its image is written and the one before it is read.
    barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
    _textures: Vec<Texture>,
    gpu: Gpu,
}

impl ByHand {
    pub fn new(gpu: &Gpu, chain: &Workload) -> Self {
        use vk::{AccessFlags2 as Access, ImageLayout as Layout};
        let format = Format::from_name(FORMAT.0).unwrap();
        let texture = |size| gpu.texture(&ImageShape::new(format, size)).unwrap();
        let textures = Vec::from_iter(chain.passes.iter().map(|pass| texture(pass.size)));
        gpu.wait_idle().unwrap();
        let images = Vec::from_iter(textures.iter().map(Texture::raw));
        let barriers = images.iter().flat_map(|&image| {
            let common = vk::ImageMemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::COMPUTE_SHADER)
                .dst_stage_mask(vk::PipelineStageFlags2::COMPUTE_SHADER)
                .image(image)
                .subresource_range(WHOLE_IMAGE);
            let to_write =
                common.dst_access_mask(Access::SHADER_STORAGE_WRITE).new_layout(Layout::GENERAL);
            let to_read = common
                .src_access_mask(Access::SHADER_STORAGE_WRITE)
                .dst_access_mask(Access::SHADER_SAMPLED_READ)
                .old_layout(Layout::GENERAL)
                .new_layout(Layout::SHADER_READ_ONLY_OPTIMAL);
            [to_write, to_read]
        });
        // SAFETY: fields are dropped in order, and every frame is waited for.
        let dispatches = unsafe { Dispatches::new(gpu.device().raw(), chain, &images) };
        Self { dispatches, barriers: barriers.collect(), _textures: textures, gpu: gpu.clone() }
    }
}

impl Contender for ByHand {
    fn name(&self) -> &'static str {
        "hand-written ash"
    }

    fn device(&self) -> &ash::Device {
        self.gpu.device().raw()
    }

    fn frame(&mut self, around: Around<'_>, then: Then) {
        let (device, owner) = (self.device(), self.gpu.commands().unwrap());
        let commands = owner.raw();
        around(commands, &mut || {
            let mut bound = vk::Pipeline::null();
            for (at, dispatch) in self.dispatches.all.iter().enumerate() {
                let barriers = &self.barriers[(2 * at).saturating_sub(1)..=2 * at];
                let info = vk::DependencyInfo::default().image_memory_barriers(barriers);
                // SAFETY: the buffer is recording. Only the image before is not yet readable.
                unsafe {
                    device.cmd_pipeline_barrier2(commands, &info);
                    dispatch.record(device, commands, bound);
                }
                bound = dispatch.pipeline;
            }
        });
        if then == Then::SubmitAndWait {
            // SAFETY: all that the commands name is held until they have finished.
            self.gpu.wait(unsafe { self.gpu.submit([owner]) }.unwrap()).unwrap();
        }
    }
}
