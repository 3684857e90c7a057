//! Builds compute and graphics pipelines.

use std::ffi::CString;

use ash::vk;
use rgraph_plan::{
    ColorTarget, Feature, Format, GraphicsState, ModuleId, PipelineId, ShaderStage, StencilState,
};

use super::limits::check_resources;
use super::{PipelineKey, Program};
use crate::raw::{self, Owned};
use crate::{Device, Error, c_string};

type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Program {
    fn module_of(&self, id: ModuleId) -> Result<vk::ShaderModule, Error> {
        let (device, module) = (self.device(), &self.graph()[id]);
        self.cached(
            |objects| &mut objects.modules,
            id,
            || {
                let code: Vec<u32> = module
                    .spirv
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u32::from_le_bytes(word))
                    .collect();
                let info = vk::ShaderModuleCreateInfo::default().code(&code);
                // SAFETY: whoever made the program vouched for its SPIR-V.
                let handle =
                    unsafe { Owned::new(device, device.raw().create_shader_module(&info, None)) }?;
                device.name(&handle, &format!("{} {}", module.file, module.entry.name));
                Ok(handle)
            },
        )
    }

    /// One that renders to the swapchain is built for each of its formats.
    pub(super) fn pipeline_key(&self, id: PipelineId, swapchain: Format) -> PipelineKey {
        let mut targets = self.graph()[id].graphics.iter().flat_map(|state| &state.targets);
        (id, targets.any(|target| target.format == Format::SWAPCHAIN).then_some(swapchain))
    }

    /// The pipeline, built for `swapchain` if it renders to one. The caller has held the
    /// requirements of a variant that uses it against the device.
    pub(crate) fn pipeline_of(
        &self,
        id: PipelineId,
        swapchain: Format,
        pass: &str,
    ) -> Result<vk::Pipeline, Error> {
        let (device, graph) = (self.device(), self.graph());
        let pipeline = &graph[id];
        let made = self.cached(
            |objects| &mut objects.pipelines,
            self.pipeline_key(id, swapchain),
            || {
                let layout = self.layout_of(pipeline.layout)?;
                let entries = || pipeline.modules.iter().map(|&module| &graph[module].entry);
                let names: Vec<CString> = entries().map(|entry| c_string(&entry.name)).collect();
                let bindings = self.counted_bindings(pipeline.layout)?;
                let colors = pipeline.graphics.as_ref().map_or(0, |state| state.targets.len());
                let mut stages = Vec::new();
                for ((&module, entry), name) in pipeline.modules.iter().zip(entries()).zip(&names) {
                    let stage = vk::ShaderStageFlags::from_raw(entry.stage.flag());
                    check_resources(device.limits(), &bindings, stage, colors, pass)?;
                    stages.push(
                        vk::PipelineShaderStageCreateInfo::default()
                            .stage(stage)
                            .module(self.module_of(module)?)
                            .name(name),
                    );
                }
                let created = match &pipeline.graphics {
                    Some(state) => {
                        let mesh = entries().any(|entry| entry.stage == ShaderStage::Mesh);
                        self.graphics(state, &stages, layout, swapchain, mesh)
                    }
                    None => {
                        let info = vk::ComputePipelineCreateInfo::default()
                            .stage(stages[0])
                            .layout(layout);
                        // SAFETY: the compiler has held the shader against this layout.
                        unsafe {
                            device.raw().create_compute_pipelines(
                                device.0.pipeline_cache,
                                &[info],
                                None,
                            )
                        }
                    }
                };
                // SAFETY: the device has just made it.
                let handle = unsafe {
                    Owned::new(device, created.map(|all| all[0]).map_err(|(_, error)| error))
                }?;
                device.name(&handle, pass);
                Ok(handle)
            },
        );
        made.map_err(|error| match error {
            Error::Vulkan { result, .. } => Error::Pipeline { pass: pass.to_owned(), result },
            other => other,
        })
    }

    fn graphics(
        &self,
        state: &GraphicsState,
        stages: &[vk::PipelineShaderStageCreateInfo<'_>],
        layout: vk::PipelineLayout,
        swapchain: Format,
        mesh: bool,
    ) -> Created {
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for (binding, input) in (0..).zip(&state.vertex_inputs) {
            let input_rate = vk::VertexInputRate::from_raw(input.per_instance.into());
            bindings.push(vk::VertexInputBindingDescription {
                binding,
                stride: input.stride,
                input_rate,
            });
            attributes.extend(input.attributes.iter().map(|it| {
                vk::VertexInputAttributeDescription {
                    location: it.location,
                    binding,
                    format: raw::format(it.format),
                    offset: it.offset,
                }
            }));
        }
        let vertices = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::from_raw(state.topology as i32))
            .primitive_restart_enable(state.primitive_restart);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(state.patch_points);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = rasterization(state);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(state.samples))
            .alpha_to_coverage_enable(state.alpha_to_coverage);
        let depth_stencil = depth_stencil(state);
        let real = |format| raw::format(crate::real_format(format, swapchain));
        let (mut colors, mut blends): (Vec<_>, Vec<_>) =
            state.targets.iter().map(|target| (real(target.format), blend(target))).unzip();
        if colors.is_empty() && needs_an_unused_attachment(self.device()) {
            colors.push(vk::Format::UNDEFINED);
            blends.push(vk::PipelineColorBlendAttachmentState::default());
        }
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(state.depth_format.map(real).unwrap_or_default())
            .stencil_attachment_format(state.stencil_format.map(real).unwrap_or_default());
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blending)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut rendering);
        if !mesh {
            info = info.vertex_input_state(&vertices).input_assembly_state(&assembly);
        }
        if state.patch_points > 0 {
            info = info.tessellation_state(&tessellation);
        }
        let device = self.device();
        // SAFETY: the compiler has held the shaders against the layout, each other and the state.
        unsafe { device.raw().create_graphics_pipelines(device.0.pipeline_cache, &[info], None) }
    }
}

/// Once a pipeline with no colour attachment has been bound, Mesa 26's lavapipe blends and masks
/// every attachment like the first, for the rest of the command buffer.
fn needs_an_unused_attachment(device: &Device) -> bool {
    device.0.properties.v12.driver_id == vk::DriverId::MESA_LLVMPIPE
        && device.has(Feature::DynamicRenderingUnusedAttachments)
}

fn rasterization(state: &GraphicsState) -> vk::PipelineRasterizationStateCreateInfo<'static> {
    let bias = state
        .depth_bias
        .map(|bias| [bias.constant, bias.slope, bias.clamp].map(|it| it.to_f64() as f32));
    let [constant, slope, clamp] = bias.unwrap_or_default();
    vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(state.depth_clamp)
        .polygon_mode(vk::PolygonMode::from_raw(state.polygon as i32))
        .cull_mode(vk::CullModeFlags::from_raw(state.cull as u32))
        .front_face(vk::FrontFace::from_raw(state.front_face as i32))
        .depth_bias_enable(bias.is_some())
        .depth_bias_constant_factor(constant)
        .depth_bias_slope_factor(slope)
        .depth_bias_clamp(clamp)
        .line_width(1.0)
}

fn depth_stencil(state: &GraphicsState) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let face = |face: StencilState| vk::StencilOpState {
        fail_op: vk::StencilOp::from_raw(face.fail as i32),
        pass_op: vk::StencilOp::from_raw(face.pass as i32),
        depth_fail_op: vk::StencilOp::from_raw(face.depth_fail as i32),
        compare_op: vk::CompareOp::from_raw(face.compare as i32),
        compare_mask: face.compare_mask,
        write_mask: face.write_mask,
        reference: face.reference,
    };
    let [front, back] = state.stencil.map(|faces| faces.map(face)).unwrap_or_default();
    let compare = state.depth_compare.map(|op| vk::CompareOp::from_raw(op as i32));
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(compare.is_some())
        .depth_write_enable(state.depth_write)
        .depth_compare_op(compare.unwrap_or(vk::CompareOp::ALWAYS))
        .stencil_test_enable(state.stencil.is_some())
        .front(front)
        .back(back)
}

fn blend(target: &ColorTarget) -> vk::PipelineColorBlendAttachmentState {
    let state = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::from_raw(target.write_mask));
    let Some([color, alpha]) = target.blend else { return state };
    state
        .blend_enable(true)
        .src_color_blend_factor(vk::BlendFactor::from_raw(color.src as i32))
        .dst_color_blend_factor(vk::BlendFactor::from_raw(color.dst as i32))
        .color_blend_op(vk::BlendOp::from_raw(color.op as i32))
        .src_alpha_blend_factor(vk::BlendFactor::from_raw(alpha.src as i32))
        .dst_alpha_blend_factor(vk::BlendFactor::from_raw(alpha.dst as i32))
        .alpha_blend_op(vk::BlendOp::from_raw(alpha.op as i32))
}
