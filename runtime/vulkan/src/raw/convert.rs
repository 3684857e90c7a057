//! A plan's values as Vulkan's.

use ash::vk;
use rgraph_plan::{
    Access, Aspects, DescriptorKind, Format, Layout, Number, Numeric, Scope, ShaderStage, Stages,
    State, Usage, ViewType,
};

/// Every access at every stage.
pub const ANYTHING: Scope =
    Scope::new(Stages::ALL_COMMANDS, Access::MEMORY_READ.union(Access::MEMORY_WRITE));

/// The aspect that stands for a whole image in a view or a file: its depth, if it also has stencil.
pub fn main_aspect(format: Format) -> Aspects {
    if format.aspects().contains(Aspects::DEPTH) { Aspects::DEPTH } else { format.aspects() }
}

/// The `VkFormat` of a format.
pub fn format(format: Format) -> vk::Format {
    vk::Format::from_raw(format.raw())
}

/// The `VkImageAspectFlags` of aspects.
pub fn aspects(aspects: Aspects) -> vk::ImageAspectFlags {
    vk::ImageAspectFlags::from_raw(aspects.bits().into())
}

/// The `VkImageLayout` of a layout, in an image with these aspects. The combined depth-stencil
/// layouts also serve for one aspect alone.
pub fn layout(layout: Layout, aspects: Aspects) -> vk::ImageLayout {
    use vk::ImageLayout as Vk;
    match layout {
        Layout::Undefined => Vk::UNDEFINED,
        Layout::General => Vk::GENERAL,
        Layout::Attachment if aspects == Aspects::COLOR => Vk::COLOR_ATTACHMENT_OPTIMAL,
        Layout::Attachment => Vk::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        Layout::ShaderRead => Vk::SHADER_READ_ONLY_OPTIMAL,
        Layout::DepthRead => Vk::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
        Layout::TransferSrc => Vk::TRANSFER_SRC_OPTIMAL,
        Layout::TransferDst => Vk::TRANSFER_DST_OPTIMAL,
        Layout::Present => Vk::PRESENT_SRC_KHR,
    }
}

/// The `VkPipelineStageFlags2` of stages.
pub fn stages(stages: Stages) -> vk::PipelineStageFlags2 {
    vk::PipelineStageFlags2::from_raw(stages.bits())
}

/// A global barrier from `src` to `dst`.
pub fn memory_barrier(src: Scope, dst: Scope) -> vk::MemoryBarrier2<'static> {
    vk::MemoryBarrier2::default()
        .src_stage_mask(stages(src.stages))
        .src_access_mask(vk::AccessFlags2::from_raw(src.access.bits()))
        .dst_stage_mask(stages(dst.stages))
        .dst_access_mask(vk::AccessFlags2::from_raw(dst.access.bits()))
}

/// A barrier that takes part of an image from one scope and layout to another.
pub fn image_barrier(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    (src, old): (Scope, Layout),
    (dst, new): (Scope, Layout),
) -> vk::ImageMemoryBarrier2<'static> {
    let aspects = Aspects::from_bits_truncate(range.aspect_mask.as_raw() as u8);
    let mut masks = memory_barrier(src, dst);
    // It holds nothing up, but older validation layers need a stage to chain to the semaphore
    // that presenting waits for.
    if new == Layout::Present {
        masks.dst_stage_mask |= vk::PipelineStageFlags2::BOTTOM_OF_PIPE;
    }
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(masks.src_stage_mask)
        .src_access_mask(masks.src_access_mask)
        .dst_stage_mask(masks.dst_stage_mask)
        .dst_access_mask(masks.dst_access_mask)
        .old_layout(layout(old, aspects))
        .new_layout(layout(new, aspects))
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(range)
}

/// The `VkImageUsageFlags` of a usage.
pub fn image_usage(usage: Usage) -> vk::ImageUsageFlags {
    use vk::ImageUsageFlags as Vk;
    [
        (Usage::TRANSFER_SRC, Vk::TRANSFER_SRC),
        (Usage::TRANSFER_DST, Vk::TRANSFER_DST),
        (Usage::SAMPLED, Vk::SAMPLED),
        (Usage::STORAGE, Vk::STORAGE),
        (Usage::COLOR_ATTACHMENT, Vk::COLOR_ATTACHMENT),
        (Usage::DEPTH_STENCIL_ATTACHMENT, Vk::DEPTH_STENCIL_ATTACHMENT),
    ]
    .into_iter()
    .filter(|row| usage.contains(row.0))
    .fold(Vk::empty(), |all, row| all | row.1)
}

/// The `VkBufferUsageFlags` of a usage.
pub(crate) fn buffer_usage(usage: Usage) -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Vk;
    [
        (Usage::TRANSFER_SRC, Vk::TRANSFER_SRC),
        (Usage::TRANSFER_DST, Vk::TRANSFER_DST),
        (Usage::STORAGE, Vk::STORAGE_BUFFER),
        (Usage::UNIFORM, Vk::UNIFORM_BUFFER),
        (Usage::INDEX, Vk::INDEX_BUFFER),
        (Usage::VERTEX, Vk::VERTEX_BUFFER),
        (Usage::INDIRECT, Vk::INDIRECT_BUFFER),
        (Usage::UNIFORM_TEXEL, Vk::UNIFORM_TEXEL_BUFFER),
        (Usage::STORAGE_TEXEL, Vk::STORAGE_TEXEL_BUFFER),
        (Usage::DEVICE_ADDRESS, Vk::SHADER_DEVICE_ADDRESS),
        (
            Usage::BUILD_INPUT,
            Vk::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR | Vk::SHADER_DEVICE_ADDRESS,
        ),
    ]
    .into_iter()
    .filter(|row| usage.contains(row.0))
    .fold(Vk::empty(), |all, row| all | row.1)
}

/// The `VkDescriptorType` of a kind of descriptor.
pub fn descriptor_type(kind: DescriptorKind) -> vk::DescriptorType {
    use vk::DescriptorType as Vk;
    match kind {
        DescriptorKind::Image => Vk::SAMPLED_IMAGE,
        DescriptorKind::StorageImage => Vk::STORAGE_IMAGE,
        DescriptorKind::Sampler => Vk::SAMPLER,
        DescriptorKind::CombinedImage => Vk::COMBINED_IMAGE_SAMPLER,
        DescriptorKind::Uniform => Vk::UNIFORM_BUFFER,
        DescriptorKind::Buffer => Vk::STORAGE_BUFFER,
        DescriptorKind::TexelBuffer => Vk::UNIFORM_TEXEL_BUFFER,
        DescriptorKind::StorageTexelBuffer => Vk::STORAGE_TEXEL_BUFFER,
        DescriptorKind::InputAttachment => Vk::INPUT_ATTACHMENT,
        DescriptorKind::AccelerationStructure => Vk::ACCELERATION_STRUCTURE_KHR,
    }
}

pub(crate) fn view_type(view_type: ViewType) -> vk::ImageViewType {
    match view_type {
        ViewType::D1 => vk::ImageViewType::TYPE_1D,
        ViewType::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
        ViewType::D2 => vk::ImageViewType::TYPE_2D,
        ViewType::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
        ViewType::D3 => vk::ImageViewType::TYPE_3D,
        ViewType::Cube => vk::ImageViewType::CUBE,
        ViewType::CubeArray => vk::ImageViewType::CUBE_ARRAY,
    }
}

/// The flags of a layout's stages, where none stands for all.
pub(crate) fn shader_stages(stages: &[ShaderStage]) -> vk::ShaderStageFlags {
    let flags = stages.iter().map(|stage| stage.flag()).reduce(|all, flag| all | flag);
    flags.map_or(vk::ShaderStageFlags::ALL, vk::ShaderStageFlags::from_raw)
}

/// A number rounded down, and wrapped to 64 bits.
pub(crate) fn wrapping(value: Number) -> u64 {
    let whole = value.floor();
    whole.to_integer::<i128>().unwrap_or_else(|| whole.to_f64() as i128) as u64
}

/// The value that clears `aspects` of an image of `format`: its channels, or one for each aspect.
pub(crate) fn clear_value(
    format: Format,
    aspects: Aspects,
    channels: [Number; 4],
) -> vk::ClearValue {
    if aspects != Aspects::COLOR {
        // `max` also takes the place of a NaN, which `clamp` would keep.
        let depth = (channels[0].to_f64() as f32).max(0.0);
        let depth_stencil = vk::ClearDepthStencilValue {
            depth: depth.min(1.0),
            stencil: wrapping(channels[usize::from(aspects.contains(Aspects::DEPTH))]) as u32,
        };
        return vk::ClearValue { depth_stencil };
    }
    let color = match format.numeric() {
        Numeric::Float => vk::ClearColorValue { float32: channels.map(|it| it.to_f64() as f32) },
        Numeric::Uint | Numeric::Sint => {
            vk::ClearColorValue { uint32: channels.map(|it| wrapping(it) as u32) }
        }
    };
    vk::ClearValue { color }
}

/// The `VkExtent3D` of a size.
pub fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

/// The corners of a blit that covers a size.
pub fn corners(extent: [u32; 3]) -> [vk::Offset3D; 2] {
    let [x, y, z] = extent.map(|side| side as i32);
    [vk::Offset3D::default(), vk::Offset3D { x, y, z }]
}

/// One mip level of a range, counted from its first.
pub fn level(range: vk::ImageSubresourceRange, level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask: range.aspect_mask,
        mip_level: range.base_mip_level + level,
        base_array_layer: range.base_array_layer,
        layer_count: range.layer_count,
    }
}

/// The bytes that one aspect of `layers` pictures of this size takes, tightly packed.
pub fn packed_bytes(format: Format, aspect: Aspects, extent: [u32; 3], layers: u32) -> u64 {
    let [block_width, block_height] = format.block();
    let blocks =
        [extent[0].div_ceil(block_width), extent[1].div_ceil(block_height), extent[2], layers];
    blocks
        .into_iter()
        .fold(format.aspect_bytes(aspect).into(), |all: u64, n| all.saturating_mul(n.into()))
}

/// What can be done with an image of these aspects, or with a buffer, in `state`.
pub fn usage_in(state: State, aspects: Aspects) -> Usage {
    let shaders = if aspects.is_empty() { Usage::STORAGE | Usage::UNIFORM } else { Usage::SAMPLED };
    match state {
        State::General if aspects.is_empty() => {
            shaders | Usage::VERTEX | Usage::INDEX | Usage::INDIRECT
        }
        State::General | State::Sampled => shaders,
        State::Attachment if aspects == Aspects::COLOR => Usage::COLOR_ATTACHMENT,
        State::Attachment => Usage::DEPTH_STENCIL_ATTACHMENT,
        State::DepthRead => Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED,
        State::Indirect => Usage::INDIRECT,
        State::Vertex => Usage::VERTEX | Usage::INDEX,
        State::TransferDst => Usage::TRANSFER_DST,
        State::Undefined | State::TransferSrc | State::Present => Usage::empty(),
    }
}
