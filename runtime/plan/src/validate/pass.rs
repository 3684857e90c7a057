//! Passes: their commands, and that their uses cover them.

use super::{Check, record, require, scope};
use crate::address::Addresses;
use crate::walk::Operand;
use crate::{
    Aspects, Attachment, Descriptor, DescriptorKind, Dispatch, DrawCall, Graph, Layout, Pass,
    PassPipeline, Raster, Region, ResourceKind, Slice, Transfer, Use, Work,
};

pub(super) fn check(graph: &Graph, pass: &Pass) -> Check {
    graph.has(pass.exprs())?;
    for used in &pass.uses {
        require(used.part < pass.parts(), "a use belongs to no operation")?;
        graph.view(used.view)?;
        scope(used.scope)?;
    }
    for (view, _) in pass.views() {
        graph.view(view)?;
    }
    for slice in pass.fixed_function_buffers() {
        buffer(graph, slice)?;
    }
    for pipeline in pass.pipelines() {
        pass_pipeline(graph, pipeline, matches!(pass.work, Work::Raster(_)))?;
    }
    match &pass.work {
        Work::Compute(compute) => {
            let runs = compute.pipeline.is_some() || compute.dispatch == Dispatch::Host;
            require(runs, "it dispatches no shader")?;
        }
        Work::Raster(work) => raster(graph, work)?,
        Work::Transfer(operations) => operations.iter().try_for_each(|&it| transfer(graph, it))?,
    }
    cover(graph, pass)
}

fn buffer(graph: &Graph, slice: Slice) -> Check {
    require(graph.slice(slice)?.buffer().is_some(), "a command needs a buffer")
}

fn image(graph: &Graph, slice: Slice) -> Check {
    require(graph.slice(slice)?.image().is_some(), "a command needs an image")
}

fn pass_pipeline(graph: &Graph, bound: &PassPipeline, draws: bool) -> Check {
    let pipeline = graph.pipelines.get(bound.pipeline.index()).ok_or("no such pipeline")?;
    require(pipeline.graphics.is_some() == draws, "a pipeline is of the wrong kind")?;
    let layout = &graph[pipeline.layout];
    if let Some(push) = &bound.push_record {
        record(push)?;
    }
    for value in &bound.push {
        let end = value.offset.saturating_add(value.scalar.size());
        require(end <= layout.push_size, "a push value lies outside its block")?;
    }
    let place = |it: &Descriptor| (it.set, it.binding, it.element);
    let mut places: Vec<_> = bound.descriptors.iter().map(place).collect();
    places.sort_unstable();
    require(places.is_sorted_by(|a, b| a < b), "a descriptor is written twice")?;
    for descriptor in &bound.descriptors {
        let set = layout.sets.get(descriptor.set as usize).ok_or("no such descriptor set")?;
        let bindings = &graph[*set].bindings;
        let index = bindings.binary_search_by_key(&descriptor.binding, |it| it.binding);
        let binding = &bindings[index.map_err(|_| "no such binding")?];
        let exists = binding.count.is_none_or(|count| descriptor.element < count);
        require(exists, "a descriptor lies past the end of its array")?;
        descriptor_kind(graph, descriptor, binding.kind, graph[*set].host)?;
    }
    for needed in pipeline.modules.iter().flat_map(|&id| &graph[id].entry.bindings) {
        let given = places.binary_search(&(needed.set, needed.binding, 0)).is_ok();
        let host = graph[layout.sets[needed.set as usize]].host;
        require(given || host, "a shader's binding has no descriptor")?;
    }
    Ok(())
}

fn descriptor_kind(graph: &Graph, it: &Descriptor, kind: DescriptorKind, host: bool) -> Check {
    use {DescriptorKind as D, ResourceKind as R};
    require(it.sampler.is_none_or(|id| id.index() < graph.samplers.len()), "no such sampler")?;
    let viewed = it.view.map(|view| (&graph[view.slice.resource].kind, view.format.is_some()));
    let fits = match (kind, viewed) {
        (D::Sampler, None) => it.sampler.is_some(),
        (D::CombinedImage, Some((R::Image(_), _))) => it.sampler.is_some() || host,
        (D::Image | D::StorageImage | D::InputAttachment, Some((R::Image(_), _)))
        | (D::Uniform | D::Buffer, Some((R::Buffer(_), _)))
        | (D::TexelBuffer | D::StorageTexelBuffer, Some((R::Buffer(_), true)))
        | (D::AccelerationStructure, Some((R::AccelerationStructure, _))) => true,
        _ => false,
    };
    require(fits, "a descriptor is not of its binding's kind")
}

fn raster(graph: &Graph, raster: &Raster) -> Check {
    require(raster.area.is_none_or(|id| id.index() < graph.rects.len()), "no such rect")?;
    require(raster.layers >= 1, "it renders no layer")?;
    let attachment = |it: &Attachment, aspect| {
        [it.view].iter().chain(&it.resolve).try_for_each(|view| {
            let fits = matches!(view.slice.region, Region::Image { aspects, layers, .. }
                if aspects.contains(aspect) && layers.end - layers.start >= raster.layers.into());
            require(fits, "an attachment lacks its aspect or layers")
        })
    };
    raster.colors.iter().try_for_each(|it| attachment(it, Aspects::COLOR))?;
    raster.depth.iter().try_for_each(|it| attachment(it, Aspects::DEPTH))?;
    raster.stencil.iter().try_for_each(|it| attachment(it, Aspects::STENCIL))?;
    for state in raster.pipelines.iter().filter_map(|it| graph[it.pipeline].graphics.as_ref()) {
        require(state.targets.len() == raster.colors.len(), "a pipeline has other attachments")?;
    }
    if let Some(indices) = raster.indices {
        let stride = graph[indices.resource].buffer().map(|buffer| buffer.stride);
        require(matches!(stride, Some(2 | 4)), "indices are u16 or u32")?;
    }
    raster.draws.iter().try_for_each(|draw| {
        require((draw.pipeline as usize) < raster.pipelines.len(), "a draw has no pipeline")?;
        require(!matches!(draw.call, DrawCall::Indirect { stride: 0, .. }), "a draw's stride is 0")
    })
}

fn transfer(graph: &Graph, operation: Transfer) -> Check {
    match operation {
        Transfer::Clear { image: slice, .. } => image(graph, slice),
        Transfer::Fill { buffer: slice, .. } => buffer(graph, slice),
        Transfer::Blit { from, to, .. } => image(graph, from).and(image(graph, to)),
        Transfer::Copy { from, to } => {
            [from, to].into_iter().try_for_each(|it| image(graph, it).or(buffer(graph, it)))
        }
    }
}

/// The verifier sees only uses, so a command must touch nothing else.
fn cover(graph: &Graph, pass: &Pass) -> Check {
    let operands = pass.operands();
    if operands.is_empty() {
        return Ok(());
    }
    let key = |it: &Use| (it.part, it.view.slice.resource, it.view.slice.side);
    let mut uses: Vec<&Use> = pass.uses.iter().collect();
    uses.sort_by_key(|it| key(it));
    for Operand { part, slice, layout, written } in operands {
        let wanted = (part, slice.resource, slice.side);
        let resource = &graph[slice.resource];
        let layout = if resource.image().is_some() { layout } else { Layout::General };
        let addresses = Addresses::new(resource, |id| graph.constant(id));
        let mut covered: Vec<_> = uses[uses.partition_point(|it| key(it) < wanted)..]
            .iter()
            .take_while(|it| key(it) == wanted)
            .filter(|it| it.view.layout == layout && (!written || it.scope.is_write()))
            .flat_map(|it| addresses.of(it.view.slice.region))
            .collect();
        covered.sort_unstable_by_key(|range| range.start);
        for needed in addresses.of(slice.region) {
            let reached = covered.iter().fold(needed.start, |reached, range| {
                if range.start <= reached { reached.max(range.end) } else { reached }
            });
            require(reached >= needed.end, "a command touches what no use declares")?;
        }
    }
    Ok(())
}
