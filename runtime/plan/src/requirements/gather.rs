//! Finds what resources, passes and pipeline state need.

use super::{Feature, FormatFeatures, ImportNeeds, Limit, OPTIONAL_STAGES, Requirements};
use crate::{
    Access, Aspects, Barrier, DescriptorKind, DrawCall, Expr, Filter, Format, Graph, GraphicsState,
    Image, Interval, Layout, Numeric, Ownership, Pass, Pipeline, PolygonMode, Region, Resource,
    ResourceKind, ShaderStage, Slice, Stages, Transfer, Usage, Use, Variant, ViewType, Work,
};

pub(super) fn gather(graph: &Graph, variants: &[Variant]) -> Requirements {
    let mut needs = Requirements::default();
    needs.need(Feature::DynamicRendering);
    needs.need(Feature::Synchronization2);
    let first_time = |seen: &mut [bool], index: usize| !std::mem::replace(&mut seen[index], true);
    let mut resources = vec![false; graph.resources.len()];
    let mut passes = vec![false; graph.passes.len()];
    let mut pipelines = vec![false; graph.pipelines.len()];
    let mut modules = vec![false; graph.modules.len()];
    let pairs = vec![std::cell::OnceCell::new(); graph.modules.len()];
    for variant in variants {
        for need in &variant.resources {
            let resource = &graph[need.resource];
            if let Ownership::Import { .. } = resource.ownership {
                let import = ImportNeeds { usage: resource.usage, first_stages: need.first_stages };
                needs.need_import(&resource.name, import);
            }
            if first_time(&mut resources, need.resource.index()) {
                needs.resource(resource);
            }
        }
        let barriers = variant.steps.iter().flat_map(|step| &step.barriers);
        barriers.chain(&variant.epilogue).for_each(|barrier| needs.barrier(graph, barrier));
        for step in variant.steps.iter().filter(|step| first_time(&mut passes, step.pass.index())) {
            let pass = &graph[step.pass];
            needs.pass(graph, pass);
            for bound in pass.pipelines() {
                needs.descriptors(graph, bound, &pairs);
                let pipeline = &graph[bound.pipeline];
                if first_time(&mut pipelines, bound.pipeline.index()) {
                    needs.pipeline(graph, pipeline);
                }
                for id in pipeline.modules.iter().filter(|id| first_time(&mut modules, id.index()))
                {
                    needs.module(&graph[*id]);
                }
            }
        }
    }
    needs
}

/// The format of the image that a slice is part of.
fn format_of(graph: &Graph, slice: Slice) -> Option<Format> {
    graph[slice.resource].image().map(|image| image.format)
}

/// The size of a slice of a buffer, if it is the same in every instance.
fn fixed_bytes(graph: &Graph, slice: Slice) -> Option<u64> {
    let (buffer, Region::Bytes(bytes)) = (graph[slice.resource].buffer()?, slice.region) else {
        return None;
    };
    let end = match graph[buffer.count] {
        _ if bytes.end != Interval::REST => bytes.end,
        Expr::Const(count) => count.to_integer::<u64>()?.checked_mul(buffer.stride.into())?,
        _ => return None,
    };
    end.checked_sub(bytes.start)
}

impl Requirements {
    fn resource(&mut self, resource: &Resource) {
        match &resource.kind {
            ResourceKind::Image(image) => self.image(resource, image),
            ResourceKind::AccelerationStructure => self.need(Feature::AccelerationStructure),
            ResourceKind::Buffer(_) => {
                if resource.usage.contains(Usage::DEVICE_ADDRESS) {
                    self.optional_features.insert(Feature::BufferDeviceAddress);
                }
            }
        }
    }

    fn image(&mut self, resource: &Resource, image: &Image) {
        let mut usage = resource.usage;
        if usage.contains(Usage::MUTABLE_FORMAT) {
            // Every other use is held against the format of its view.
            usage &= Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        }
        self.need_format(image.format, FormatFeatures::for_usage(usage));
        self.need_limit(Limit::ImageArrayLayers, image.layers);
        let name = image.format.name();
        self.need_if(name.starts_with("BC"), Feature::TextureCompressionBc);
        self.need_if(name.starts_with("ASTC"), Feature::TextureCompressionAstcLdr);
        self.need_if(
            name.starts_with("ETC2") || name.starts_with("EAC"),
            Feature::TextureCompressionEtc2,
        );
        if image.samples > 1 {
            let aspects = image.format.aspects();
            let color = aspects == Aspects::COLOR;
            let float = image.format.numeric() == Numeric::Float;
            let storage = resource.usage.contains(Usage::STORAGE);
            self.need_if(storage, Feature::ShaderStorageImageMultisample);
            for (applies, limit) in [
                (color && float, Limit::ColorSampleCounts),
                (color && !float, Limit::IntegerSampleCounts),
                (aspects.contains(Aspects::DEPTH), Limit::DepthSampleCounts),
                (aspects.contains(Aspects::STENCIL), Limit::StencilSampleCounts),
                (storage, Limit::StorageSampleCounts),
            ] {
                self.need_limit(limit, if applies { image.samples } else { 0 });
            }
        }
    }

    fn barrier(&mut self, graph: &Graph, barrier: &Barrier) {
        if let Region::Image { aspects, .. } = barrier.slice.region {
            let apart = aspects != graph[barrier.slice.resource].aspects();
            let transition = barrier.old_layout != barrier.new_layout;
            self.need_if(apart && transition, Feature::SeparateDepthStencilLayouts);
        }
        if barrier.old_layout == Layout::Present || barrier.new_layout == Layout::Present {
            self.extensions.insert("VK_KHR_swapchain");
        }
    }

    /// Those of a variant's own work. Barriers may name more: see [`Capabilities::nameable`](super::Capabilities::nameable).
    pub(super) fn stages(&mut self, stages: Stages) {
        for (stage, feature) in OPTIONAL_STAGES {
            self.need_if(stages.intersects(stage), feature);
        }
    }

    fn access(&mut self, graph: &Graph, used: &Use) {
        let access = used.scope.access;
        self.stages(used.scope.stages);
        self.need_if(used.view.view_type == Some(ViewType::CubeArray), Feature::ImageCubeArray);
        let traces = access.contains(Access::ACCELERATION_STRUCTURE_READ);
        let own_stages = Stages::RAY_TRACING_SHADER | Stages::ACCELERATION_STRUCTURE_BUILD;
        self.need_if(traces && !own_stages.contains(used.scope.stages), Feature::RayQuery);
        let Some(format) = used.view.format else { return };
        let storage = Access::SHADER_STORAGE_READ | Access::SHADER_STORAGE_WRITE;
        let color = Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE;
        let rows: &[(Access, FormatFeatures)] = match graph[used.view.slice.resource].image() {
            Some(_) if format.aspects() != Aspects::COLOR => {
                &[(Access::SHADER_SAMPLED_READ, FormatFeatures::SAMPLED_IMAGE)]
            }
            Some(_) => &[
                (Access::SHADER_SAMPLED_READ, FormatFeatures::SAMPLED_IMAGE),
                (storage, FormatFeatures::STORAGE_IMAGE),
                (color, FormatFeatures::COLOR_ATTACHMENT),
            ],
            // A view's format must allow all that its buffer was created for.
            None => {
                let usage = graph[used.view.slice.resource].usage;
                let mut features = FormatFeatures::empty();
                features.set(
                    FormatFeatures::UNIFORM_TEXEL_BUFFER,
                    usage.contains(Usage::UNIFORM_TEXEL),
                );
                features.set(
                    FormatFeatures::STORAGE_TEXEL_BUFFER,
                    usage.contains(Usage::STORAGE_TEXEL),
                );
                return self.need_format(format, features);
            }
        };
        let features = rows.iter().filter(|row| access.intersects(row.0)).map(|row| row.1);
        self.need_format(format, features.collect());
    }

    fn pass(&mut self, graph: &Graph, pass: &Pass) {
        pass.uses.iter().for_each(|used| self.access(graph, used));
        match &pass.work {
            Work::Compute(_) => {}
            Work::Raster(raster) => {
                self.need_limit(Limit::ColorAttachments, raster.colors.len() as u64);
                self.need_limit(Limit::FramebufferLayers, raster.layers);
                self.need_limit(Limit::VertexInputBindings, raster.vertices.len() as u64);
                if let (Some(depth), Some(stencil)) = (&raster.depth, &raster.stencil) {
                    let one_alone = depth.resolve.is_some() != stencil.resolve.is_some();
                    self.need_limit(Limit::IndependentResolveNone, one_alone);
                }
                if pass
                    .uses
                    .iter()
                    .any(|it| it.scope.access.contains(Access::INDIRECT_COMMAND_READ))
                {
                    // Only the commands themselves, and the host's calls, can tell.
                    let by_host = [Feature::MultiDrawIndirect, Feature::DrawIndirectCount];
                    self.optional_features.insert(Feature::DrawIndirectFirstInstance);
                    self.optional_features.extend(by_host.iter().filter(|_| raster.host));
                }
                for draw in &raster.draws {
                    if let DrawCall::Indirect { commands, stride, count } = draw.call {
                        let bytes = fixed_bytes(graph, commands);
                        let several = bytes.is_none_or(|bytes| bytes >= 2 * u64::from(stride));
                        self.need_if(several, Feature::MultiDrawIndirect);
                        self.need_if(count.is_some(), Feature::DrawIndirectCount);
                    }
                }
            }
            Work::Transfer(operations) => {
                for operation in operations {
                    if let Transfer::Blit { from, to, filter } = *operation
                        && let (Some(from), Some(to)) =
                            (format_of(graph, from), format_of(graph, to))
                    {
                        self.need_format(from, FormatFeatures::BLIT_SRC);
                        self.need_format(to, FormatFeatures::BLIT_DST);
                        if filter == Filter::Linear {
                            self.need_format(from, FormatFeatures::SAMPLED_IMAGE_FILTER_LINEAR);
                        }
                    }
                }
            }
        }
    }

    fn pipeline(&mut self, graph: &Graph, pipeline: &Pipeline) {
        use DescriptorKind as Kind;
        let layout = &graph[pipeline.layout];
        self.need_limit(Limit::PushConstantsSize, layout.push_size);
        self.need_limit(Limit::BoundDescriptorSets, layout.sets.len() as u64);
        let bindings = || layout.sets.iter().flat_map(|&set| &graph[set].bindings);
        if bindings().any(|binding| binding.count.is_none()) {
            self.optional_features.insert(Feature::DescriptorBindingPartiallyBound);
        }
        let traces = bindings().any(|binding| binding.kind == Kind::AccelerationStructure);
        self.need_if(traces, Feature::AccelerationStructure);
        let counted: [(Limit, &[Kind]); 5] = [
            (Limit::StageSamplers, &[Kind::Sampler, Kind::CombinedImage]),
            (Limit::StageUniformBuffers, &[Kind::Uniform]),
            (Limit::StageStorageBuffers, &[Kind::Buffer]),
            (Limit::StageSampledImages, &[Kind::Image, Kind::CombinedImage, Kind::TexelBuffer]),
            (Limit::StageStorageImages, &[Kind::StorageImage, Kind::StorageTexelBuffer]),
        ];
        for stage in pipeline.modules.iter().map(|&module| graph[module].entry.stage) {
            let sees = |stages: &[ShaderStage]| stages.is_empty() || stages.contains(&stage);
            for (limit, kinds) in counted {
                let sets = layout.sets.iter().map(|&set| &graph[set]);
                let count = (sets.filter(|set| sees(&set.stages)).flat_map(|set| &set.bindings))
                    .filter(|binding| kinds.contains(&binding.kind))
                    .map(|binding| u64::from(binding.count.unwrap_or(1)));
                self.need_limit(limit, count.sum::<u64>());
            }
        }
        if let Some(state) = &pipeline.graphics {
            self.graphics(state);
        }
    }

    fn graphics(&mut self, state: &GraphicsState) {
        self.need_if(state.polygon != PolygonMode::Fill, Feature::FillModeNonSolid);
        self.need_if(state.depth_clamp, Feature::DepthClamp);
        let clamps_bias = state.depth_bias.is_some_and(|bias| bias.clamp.is_true());
        self.need_if(clamps_bias, Feature::DepthBiasClamp);
        self.need_limit(Limit::TessellationPatchSize, state.patch_points);
        let differ = (state.targets.windows(2))
            .any(|pair| (pair[0].blend, pair[0].write_mask) != (pair[1].blend, pair[1].write_mask));
        self.need_if(differ, Feature::IndependentBlend);
        if differ {
            // The runtime needs it to keep lavapipe's blending independent.
            self.optional_features.insert(Feature::DynamicRenderingUnusedAttachments);
        }
        for target in state.targets.iter().filter(|target| target.blend.is_some()) {
            self.need_format(target.format, FormatFeatures::COLOR_ATTACHMENT_BLEND);
        }
        self.need_limit(Limit::VertexInputBindings, state.vertex_inputs.len() as u64);
        for input in &state.vertex_inputs {
            self.need_limit(Limit::VertexInputBindingStride, input.stride);
            for attribute in &input.attributes {
                self.need_format(attribute.format, FormatFeatures::VERTEX_BUFFER);
                self.need_limit(Limit::VertexInputAttributes, u64::from(attribute.location) + 1);
                self.need_limit(Limit::VertexInputAttributeOffset, attribute.offset);
            }
        }
    }
}
