//! Usage flags: the union, over all variants, of what live passes and the host do with a resource.

use rgraph_plan::*;

use super::Scheduled;

fn of_access(access: Access, is_image: bool, has_format: bool) -> Usage {
    let is_texels = has_format && !is_image;
    let table = [
        (Access::TRANSFER_READ, Usage::TRANSFER_SRC),
        (Access::TRANSFER_WRITE, Usage::TRANSFER_DST),
        (Access::SHADER_SAMPLED_READ, if is_image { Usage::SAMPLED } else { Usage::UNIFORM_TEXEL }),
        (
            Access::SHADER_STORAGE_READ | Access::SHADER_STORAGE_WRITE,
            if is_texels { Usage::STORAGE_TEXEL } else { Usage::STORAGE },
        ),
        (Access::UNIFORM_READ, Usage::UNIFORM),
        (Access::INDEX_READ, Usage::INDEX),
        (Access::VERTEX_ATTRIBUTE_READ, Usage::VERTEX),
        (Access::INDIRECT_COMMAND_READ, Usage::INDIRECT),
    ];
    table.into_iter().filter(|row| access.intersects(row.0)).map(|row| row.1).collect()
}

fn attachment(resource: &Resource) -> Usage {
    if resource.aspects() == Aspects::COLOR {
        Usage::COLOR_ATTACHMENT
    } else {
        Usage::DEPTH_STENCIL_ATTACHMENT
    }
}

fn of_use(used: &Use, resource: &Resource) -> Usage {
    let mut usage =
        of_access(used.scope.access, resource.image().is_some(), used.view.format.is_some());
    // Vulkan allows the read-only depth layout to attachments alone, even for sampling.
    if matches!(used.view.layout, Layout::Attachment | Layout::DepthRead) {
        usage |= attachment(resource);
    }
    if resource.image().is_some_and(|image| Some(image.format) != used.view.format) {
        usage |= Usage::MUTABLE_FORMAT;
    }
    if resource.buffer().is_some()
        && used.scope.stages.contains(Stages::ACCELERATION_STRUCTURE_BUILD)
    {
        usage |= Usage::DEVICE_ADDRESS
            | if used.effect.writes() { Usage::STORAGE } else { Usage::BUILD_INPUT };
    }
    usage
}

/// What a resource needs in order to be in a state at all.
fn of_state(state: State, resource: &Resource) -> Usage {
    let is_image = resource.image().is_some();
    match state {
        State::Undefined | State::General | State::Present => Usage::empty(),
        State::Sampled if is_image => Usage::SAMPLED,
        State::Sampled => Usage::empty(),
        State::Attachment | State::DepthRead => attachment(resource),
        State::Indirect => Usage::INDIRECT,
        State::Vertex => Usage::VERTEX,
        State::TransferSrc => Usage::TRANSFER_SRC,
        State::TransferDst => Usage::TRANSFER_DST,
    }
}

fn of_ownership(resource: &Resource) -> Usage {
    match resource.ownership {
        // `vertex` stands for index reads too, so it doesn't say which the host's buffer is for.
        Ownership::Import { from, to } => {
            (of_state(from, resource) | of_state(to, resource)) - Usage::VERTEX
        }
        // The host reads an export by copying it, and may sample it unless the state says otherwise.
        Ownership::Export { to } => {
            let for_shaders = match (to, resource.image()) {
                (State::General, Some(_)) => Usage::SAMPLED,
                (State::General | State::Sampled, None) => Usage::STORAGE | Usage::UNIFORM,
                (State::Vertex, None) => Usage::INDEX,
                _ => Usage::empty(),
            };
            of_state(to, resource) | for_shaders | Usage::TRANSFER_SRC
        }
        // The runtime clears these for their first frame, and the host may save or restore them.
        Ownership::History { .. } | Ownership::Persistent { .. } => {
            Usage::TRANSFER_SRC | Usage::TRANSFER_DST
        }
        Ownership::Transient | Ownership::Upload | Ownership::Readback => Usage::empty(),
    }
}

pub fn derive(graph: &mut Graph, variants: &[Scheduled]) {
    for resource in &mut graph.resources {
        resource.usage = of_ownership(resource);
    }
    for used in graph.passes.iter().flat_map(|pass| &pass.uses) {
        let resource = &mut graph.resources[used.view.slice.resource.index()];
        resource.usage |= of_use(used, resource);
    }
    for id in variants.iter().flat_map(|variant| &variant.addressed) {
        let resource = &mut graph.resources[id.index()];
        resource.usage.set(Usage::DEVICE_ADDRESS, resource.buffer().is_some());
    }
}
