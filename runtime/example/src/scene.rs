//! The engine's pipelines and draws. Nothing here knows of the graph.

use ash::vk;

use crate::device::{Device, Result};

pub const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL_GRAPHICS;

/// The shader's `Triangle`: colour, centre and radius.
type Triangle = [f32; 8];

/// Where a camera looks from.
#[derive(Clone, Copy)]
pub struct View {
    /// How far to the right it stands, in half screen widths.
    pub pan: f32,
}

pub struct Scene<'a> {
    device: &'a ash::Device,
    module: vk::ShaderModule,
    layout: vk::PipelineLayout,
    opaque: vk::Pipeline,
    overlay: vk::Pipeline,
}

impl<'a> Scene<'a> {
    pub fn new(device: &'a Device) -> Result<Self> {
        let (module, layout, opaque, overlay) = Default::default();
        let mut scene = Self { device: &device.raw, module, layout, opaque, overlay };
        let code = ash::util::read_spv(&mut std::io::Cursor::new(include_bytes!(concat!(
            env!("OUT_DIR"),
            "/triangle.spv"
        ))))?;
        let push = [vk::PushConstantRange::default()
            .stage_flags(STAGES)
            .size(size_of::<Triangle>() as u32)];
        // SAFETY: the code is the engine's own, and the push range is its block's.
        unsafe {
            scene.module = device
                .raw
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            scene.layout = device.raw.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&push),
                None,
            )?;
        }
        scene.opaque = scene.pipeline(true)?;
        scene.overlay = scene.pipeline(false)?;
        Ok(scene)
    }

    fn pipeline(&self, writes_depth: bool) -> Result<vk::Pipeline> {
        let stages =
            [(vk::ShaderStageFlags::VERTEX, c"corner"), (vk::ShaderStageFlags::FRAGMENT, c"shade")]
                .map(|(stage, name)| {
                    vk::PipelineShaderStageCreateInfo::default()
                        .stage(stage)
                        .module(self.module)
                        .name(name)
                });
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_4);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(writes_depth)
            .depth_compare_op(vk::CompareOp::LESS);
        let targets = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[COLOR_FORMAT])
            .depth_attachment_format(vk::Format::D32_SFLOAT);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .layout(self.layout)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blending)
            .dynamic_state(&dynamic)
            .push_next(&mut formats);
        // SAFETY: the state is complete, and fits the shaders.
        let made = unsafe {
            self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        Ok(made.map_err(|(_, error)| error)?[0])
    }

    /// # Safety
    /// `commands` is rendering to attachments that fit the pipelines, with a viewport set.
    unsafe fn draw(&self, commands: vk::CommandBuffer, pipeline: vk::Pipeline, triangle: Triangle) {
        // SAFETY: the caller vouches for the command buffer.
        unsafe {
            self.device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            self.device.cmd_push_constants(
                commands,
                self.layout,
                STAGES,
                0,
                triangle.map(f32::to_ne_bytes).as_flattened(),
            );
            self.device.cmd_draw(commands, 3, 1, 0, 0);
        }
    }

    /// A small red triangle, near by.
    ///
    /// # Safety
    /// As for `draw`.
    pub unsafe fn draw_opaque(&self, commands: vk::CommandBuffer, view: View) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.draw(commands, self.opaque, [1.0, 0.0, 0.0, 1.0, -view.pan, 0.0, 0.25, 0.4]) }
    }

    /// A large green one, so far off that it doesn't move.
    ///
    /// # Safety
    /// As for `draw`.
    pub unsafe fn draw_overlay(&self, commands: vk::CommandBuffer, _: View) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.draw(commands, self.overlay, [0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.75, 0.9]) }
    }
}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        // SAFETY: the cameras have waited for their frames, and null handles are passed over.
        unsafe {
            self.device.destroy_pipeline(self.opaque, None);
            self.device.destroy_pipeline(self.overlay, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_shader_module(self.module, None);
        }
    }
}
