//! Samplers, shaders, layouts and pipelines.

use super::{Check, is_sample_count, record, require, ty};
use crate::{
    Aspects, Format, Graph, GraphicsState, Module, Pipeline, PipelineLayout, Sampler, SetLayout,
    ShaderStage,
};

const SPIRV_MAGIC: u32 = 0x0723_0203;
const SPIRV_HEADER_BYTES: usize = 20;
/// Far above any device's `maxPushConstantsSize`.
const MAX_PUSH_BYTES: u32 = 1 << 16;

pub(super) fn sampler(sampler: &Sampler) -> Check {
    require(sampler.anisotropy >= 1, "its anisotropy is 0")
}

pub(super) fn module(module: &Module) -> Check {
    let spirv = &module.spirv;
    let words = spirv.len() >= SPIRV_HEADER_BYTES && spirv.len().is_multiple_of(4);
    require(words && spirv.starts_with(&SPIRV_MAGIC.to_le_bytes()), "it is not SPIR-V")?;
    let entry = &module.entry;
    require(!entry.name.contains('\0'), "its entry point's name holds a NUL")?;
    require(entry.workgroup_size.is_none_or(|size| !size.contains(&0)), "its workgroup is empty")?;
    entry.push.as_deref().map_or(Ok(()), record)?;
    entry.bindings.iter().filter_map(|binding| binding.contents.as_ref()).try_for_each(ty)
}

pub(super) fn set_layout(set: &SetLayout) -> Check {
    let rising = set.bindings.is_sorted_by(|a, b| a.binding < b.binding);
    require(rising, "its bindings don't rise")?;
    set.bindings.iter().try_for_each(|binding| {
        require(set.host || binding.count.is_some(), "only a host set has an unsized array")?;
        binding.element.as_ref().map_or(Ok(()), ty)
    })
}

pub(super) fn layout(graph: &Graph, layout: &PipelineLayout) -> Check {
    require(layout.sets.iter().all(|id| id.index() < graph.set_layouts.len()), "no such set")?;
    require(layout.push_size <= MAX_PUSH_BYTES, "its push block is too large")
}

pub(super) fn pipeline(graph: &Graph, pipeline: &Pipeline) -> Check {
    let layout = graph.layouts.get(pipeline.layout.index()).ok_or("no such layout")?;
    let mut stages = Vec::new();
    for id in &pipeline.modules {
        let entry = &graph.modules.get(id.index()).ok_or("no such shader")?.entry;
        require(!stages.contains(&entry.stage), "it has a stage twice")?;
        stages.push(entry.stage);
        for binding in &entry.bindings {
            let set = layout.sets.get(binding.set as usize).ok_or("its layout lacks a set")?;
            let found =
                graph[*set].bindings.binary_search_by_key(&binding.binding, |it| it.binding);
            require(found.is_ok(), "its layout lacks a binding")?;
        }
    }
    let Some(state) = &pipeline.graphics else {
        return require(stages == [ShaderStage::Compute], "it needs one compute shader");
    };
    require(stages.iter().all(|&stage| stage <= ShaderStage::Fragment), "a stage doesn't draw")?;
    let start = stages.contains(&ShaderStage::Vertex) != stages.contains(&ShaderStage::Mesh);
    require(start, "it needs either a vertex or a mesh shader")?;
    graphics(state)
}

fn graphics(state: &GraphicsState) -> Check {
    require(is_sample_count(state.samples), "no such sample count")?;
    let has =
        |format: Option<Format>, aspect| format.is_none_or(|it| it.aspects().contains(aspect));
    let formats = has(state.depth_format, Aspects::DEPTH)
        && has(state.stencil_format, Aspects::STENCIL)
        && state.targets.iter().all(|target| has(Some(target.format), Aspects::COLOR));
    require(formats, "a format doesn't suit its attachment")?;
    require(state.targets.iter().all(|target| target.write_mask < 16), "no such write mask")
}
