//! Commands with every argument worked out, so that recording is one call for each.

use ash::vk;

use crate::Device;

const FROM: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const TO: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

/// What the vertices of a draw come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Geometry {
    Plain,
    Indexed,
    Mesh,
}

#[derive(Clone, Copy)]
pub(crate) enum Command {
    /// The pipeline with this id, with its sets and push constants.
    Bind(usize),
    /// The host's callback, with the viewport of a raster pass.
    Host(Option<vk::Rect2D>),
    Call(Call),
}

#[derive(Clone, Copy)]
pub(crate) enum Call {
    /// What a transfer of no bytes comes to.
    Nothing,
    Dispatch([u32; 3]),
    DispatchIndirect(vk::Buffer, u64),
    /// Its attachments start at `first`: the colours, then depth and stencil, which may be null.
    BeginRendering {
        extent: vk::Extent2D,
        layers: u32,
        first: usize,
        colors: usize,
        area: vk::Rect2D,
    },
    EndRendering,
    Vertices(u32, vk::Buffer, u64),
    Indices(vk::Buffer, u64, vk::IndexType),
    /// Vertices or indices and instances, or mesh workgroups.
    Draw(Geometry, [u32; 3]),
    DrawIndirect {
        geometry: Geometry,
        buffer: vk::Buffer,
        offset: u64,
        most: u32,
        stride: u32,
        count: Option<(vk::Buffer, u64)>,
    },
    Clear(vk::Image, vk::ImageSubresourceRange, vk::ClearValue),
    Fill(vk::DescriptorBufferInfo, u32),
    CopyBuffer(vk::Buffer, vk::Buffer, vk::BufferCopy),
    CopyImage(vk::Image, vk::Image, vk::ImageCopy),
    CopyToImage(vk::Buffer, vk::Image, vk::BufferImageCopy),
    CopyToBuffer(vk::Image, vk::Buffer, vk::BufferImageCopy),
    Blit {
        images: [vk::Image; 2],
        levels: [vk::ImageSubresourceLayers; 2],
        extents: [[u32; 3]; 2],
        filter: vk::Filter,
    },
}

impl Call {
    /// # Safety
    /// `commands` is recording, and holds all that comes before this call in its pass. The
    /// objects that the call and `attachments` name are alive.
    #[inline(never)]
    pub unsafe fn record(
        &self,
        owner: &Device,
        commands: vk::CommandBuffer,
        attachments: &[vk::RenderingAttachmentInfo<'static>],
    ) {
        use crate::raw::corners;
        use Geometry::{Indexed, Mesh, Plain};
        let device = owner.raw();
        let mesh =
            || owner.0.mesh.as_ref().expect("a variant with mesh shaders requires the feature");
        // SAFETY: the caller vouches for the state, and lowering has checked sizes and limits.
        unsafe {
            match *self {
                Self::Nothing => {}
                Self::Dispatch([x, y, z]) => device.cmd_dispatch(commands, x, y, z),
                Self::DispatchIndirect(buffer, offset) => {
                    device.cmd_dispatch_indirect(commands, buffer, offset)
                }
                Self::BeginRendering { extent, layers, first, colors, area } => {
                    let (colors, rest) = attachments[first..].split_at(colors);
                    let mut info = vk::RenderingInfo::default()
                        .render_area(extent.into())
                        .layer_count(layers)
                        .color_attachments(colors);
                    if rest[0].image_view != vk::ImageView::null() {
                        info = info.depth_attachment(&rest[0]);
                    }
                    if rest[1].image_view != vk::ImageView::null() {
                        info = info.stencil_attachment(&rest[1]);
                    }
                    device.cmd_begin_rendering(commands, &info);
                    let viewport = vk::Viewport {
                        x: area.offset.x as f32,
                        y: area.offset.y as f32,
                        width: area.extent.width as f32,
                        height: area.extent.height as f32,
                        min_depth: 0.0,
                        max_depth: 1.0,
                    };
                    device.cmd_set_viewport(commands, 0, &[viewport]);
                    device.cmd_set_scissor(commands, 0, &[area]);
                }
                Self::EndRendering => device.cmd_end_rendering(commands),
                Self::Vertices(binding, buffer, offset) => {
                    device.cmd_bind_vertex_buffers(commands, binding, &[buffer], &[offset])
                }
                Self::Indices(buffer, offset, ty) => {
                    device.cmd_bind_index_buffer(commands, buffer, offset, ty)
                }
                Self::Draw(Plain, [count, instances, _]) => {
                    device.cmd_draw(commands, count, instances, 0, 0)
                }
                Self::Draw(Indexed, [count, instances, _]) => {
                    device.cmd_draw_indexed(commands, count, instances, 0, 0, 0)
                }
                Self::Draw(Mesh, [x, y, z]) => mesh().cmd_draw_mesh_tasks(commands, x, y, z),
                Self::DrawIndirect { geometry, buffer, offset, most, stride, count: None } => {
                    match geometry {
                        Plain => device.cmd_draw_indirect(commands, buffer, offset, most, stride),
                        Indexed => {
                            device.cmd_draw_indexed_indirect(commands, buffer, offset, most, stride)
                        }
                        Mesh => mesh()
                            .cmd_draw_mesh_tasks_indirect(commands, buffer, offset, most, stride),
                    }
                }
                Self::DrawIndirect {
                    geometry,
                    buffer,
                    offset,
                    most,
                    stride,
                    count: Some((counter, at)),
                } => match geometry {
                    Plain => device.cmd_draw_indirect_count(
                        commands, buffer, offset, counter, at, most, stride,
                    ),
                    Indexed => device.cmd_draw_indexed_indirect_count(
                        commands, buffer, offset, counter, at, most, stride,
                    ),
                    Mesh => mesh().cmd_draw_mesh_tasks_indirect_count(
                        commands, buffer, offset, counter, at, most, stride,
                    ),
                },
                Self::Clear(image, range, value) => {
                    crate::raw::clear(device, commands, image, range, value)
                }
                Self::Fill(span, word) => {
                    device.cmd_fill_buffer(commands, span.buffer, span.offset, span.range, word)
                }
                Self::CopyBuffer(from, to, region) => {
                    device.cmd_copy_buffer(commands, from, to, &[region])
                }
                Self::CopyImage(from, to, region) => {
                    device.cmd_copy_image(commands, from, FROM, to, TO, &[region])
                }
                Self::CopyToImage(from, to, region) => {
                    device.cmd_copy_buffer_to_image(commands, from, to, TO, &[region])
                }
                Self::CopyToBuffer(from, to, region) => {
                    device.cmd_copy_image_to_buffer(commands, from, FROM, to, &[region])
                }
                Self::Blit { images: [from, to], levels, extents, filter } => {
                    let region = vk::ImageBlit {
                        src_subresource: levels[0],
                        src_offsets: corners(extents[0]),
                        dst_subresource: levels[1],
                        dst_offsets: corners(extents[1]),
                    };
                    device.cmd_blit_image(commands, from, FROM, to, TO, &[region], filter);
                }
            }
        }
    }
}
