//! Moves bytes to and from the device. Each transfer is a submission of its own, between two
//! full barriers, so it is ordered against every frame.

use ash::vk;
use rgraph_runtime::plan::{Access, Layout, Scope, Size, Stages, Usage};
use rgraph_runtime::raw::{self, ANYTHING, BufferShape, ImageShape};
use rgraph_runtime::{BufferRef, MemoryLocation};

use crate::queue::Deferred;
use crate::{Commands, Error, Gpu, Result, Submission};

const HOST_READ: Scope = Scope::new(Stages::HOST, Access::HOST_READ);

/// A command buffer that is recording outside a render pass.
#[derive(Clone, Copy)]
pub(crate) struct Recording<'a> {
    pub device: &'a ash::Device,
    pub commands: vk::CommandBuffer,
}

impl Recording<'_> {
    fn barrier(self, dst: Scope) {
        let barriers = [raw::memory_barrier(ANYTHING, dst)];
        // SAFETY: the command buffer is recording, and the barrier names no object.
        unsafe {
            self.device.cmd_pipeline_barrier2(
                self.commands,
                &vk::DependencyInfo::default().memory_barriers(&barriers),
            )
        };
    }

    /// # Safety
    /// `range` of `image` is in the layout `old`, and has the usage for `new`.
    pub unsafe fn transition(
        self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
        old: vk::ImageLayout,
        new: vk::ImageLayout,
    ) {
        let any = (ANYTHING, Layout::General);
        let barriers = [raw::image_barrier(image, range, any, any).old_layout(old).new_layout(new)];
        // SAFETY: the command buffer is recording, and the caller vouches for the rest.
        unsafe {
            self.device.cmd_pipeline_barrier2(
                self.commands,
                &vk::DependencyInfo::default().image_memory_barriers(&barriers),
            )
        };
    }
}

/// An image, all of which is in one layout.
#[derive(Clone, Copy)]
pub(crate) struct Picture<'a> {
    pub image: vk::Image,
    pub shape: &'a ImageShape,
    pub layout: vk::ImageLayout,
}

/// The region of one mip level, and its bytes: its depth alone, if it also has stencil.
fn region(shape: &ImageShape, mip: u32, usage: Usage) -> Result<(vk::BufferImageCopy, u64)> {
    let problem = match () {
        () if mip >= shape.mips => format!("the image has no mip level {mip}"),
        () if shape.samples > 1 => {
            "a multisampled image can't be copied to or from a buffer".into()
        }
        () if !shape.usage.contains(usage) => {
            format!("the device can't copy images of {}", shape.format)
        }
        () => {
            let aspect = raw::main_aspect(shape.format);
            let extent = Size::mip_extent(shape.extent, mip);
            let level = raw::level(shape.range().aspect_mask(raw::aspects(aspect)), mip);
            let region = vk::BufferImageCopy::default()
                .image_subresource(level)
                .image_extent(raw::extent(extent));
            return Ok((region, raw::packed_bytes(shape.format, aspect, extent, shape.layers)));
        }
    };
    Err(Error::Transfer(problem))
}

/// The region of a mip level that `bytes` fill exactly.
fn filled_region(
    gpu: &Gpu,
    shape: &ImageShape,
    mip: u32,
    bytes: &[u8],
) -> Result<vk::BufferImageCopy> {
    let (region, size) = region(shape, mip, Usage::TRANSFER_DST)?;
    if bytes.len() as u64 != size {
        let problem = format!("mip level {mip} takes {size} bytes, not {}", bytes.len());
        return Err(Error::Transfer(problem));
    }
    // Vulkan forbids any other depth, and only floats can hold one.
    let mut depths = bytes.as_chunks().0.iter().map(|&it| f32::from_ne_bytes(it));
    if shape.format.name().starts_with("D32_SFLOAT")
        && !gpu.capabilities().extensions.contains("VK_EXT_depth_range_unrestricted")
        && let Some(depth) = depths.find(|it| !(0.0..=1.0).contains(it))
    {
        return Err(Error::Transfer(format!("a depth is {depth}, but must lie from 0 to 1")));
    }
    Ok(region)
}

/// Refuses bytes that reach past the end of a buffer of size `room`.
fn check_room(room: u64, offset: u64, bytes: &[u8]) -> Result<()> {
    let size = bytes.len() as u64;
    if offset.checked_add(size).is_some_and(|end| end <= room) {
        return Ok(());
    }
    Err(Error::Transfer(format!("{size} bytes at offset {offset} don't fit a buffer of {room}")))
}

impl Picture<'_> {
    /// Runs `work` with all of the image in `layout`.
    ///
    /// # Safety
    /// The image is as described, and has the usage for `layout`.
    unsafe fn visit(&self, recording: Recording<'_>, layout: vk::ImageLayout, work: impl FnOnce()) {
        // SAFETY: the caller's promise covers the first, and the first the second.
        unsafe {
            recording.transition(self.image, self.shape.range(), self.layout, layout);
            work();
            recording.transition(self.image, self.shape.range(), layout, self.layout);
        }
    }
}

impl Gpu {
    /// Records `work` between two full barriers, and submits it.
    ///
    /// # Safety
    /// As for [`Gpu::submit`].
    pub(crate) unsafe fn transfer(
        &self,
        work: impl FnOnce(Recording<'_>) -> Result<()>,
    ) -> Result<Submission> {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.transfer_after(self.commands()?, work) }
    }

    /// The same, after what `commands` holds.
    ///
    /// # Safety
    /// As for [`Gpu::submit`], and `commands` is outside a render pass.
    unsafe fn transfer_after(
        &self,
        commands: Commands,
        work: impl FnOnce(Recording<'_>) -> Result<()>,
    ) -> Result<Submission> {
        let recording = Recording { device: self.device().raw(), commands: commands.raw() };
        recording.barrier(ANYTHING);
        work(recording)?;
        recording.barrier(ANYTHING | HOST_READ);
        // SAFETY: the caller's promise is passed on.
        unsafe { self.submit([commands]) }
    }

    /// # Safety
    /// As for [`Gpu::submit`], of `commands` and of what `copy` adds to read the staging buffer.
    unsafe fn send(
        &self,
        commands: Commands,
        bytes: &[u8],
        copy: impl FnOnce(Recording<'_>, vk::Buffer),
    ) -> Result<Submission> {
        let shape = BufferShape {
            size: bytes.len() as u64,
            usage: Usage::TRANSFER_SRC,
            location: MemoryLocation::Upload,
        };
        let staging = Deferred::new(self, raw::Buffer::new(self.device(), "staging", &shape)?);
        // SAFETY: the buffer is new, so nothing else touches its mapping.
        unsafe { staging.mapped().as_mut() }.copy_from_slice(bytes);
        staging.flush()?;
        // SAFETY: the caller's promise is passed on.
        unsafe {
            self.transfer_after(commands, |recording| {
                copy(recording, staging.raw());
                Ok(())
            })
        }
    }

    /// # Safety
    /// As for [`Gpu::submit`], of what `copy` records to fill the staging buffer.
    unsafe fn fetch(
        &self,
        size: u64,
        copy: impl FnOnce(Recording<'_>, vk::Buffer),
    ) -> Result<Vec<u8>> {
        let shape =
            BufferShape { size, usage: Usage::TRANSFER_DST, location: MemoryLocation::Readback };
        let staging = Deferred::new(self, raw::Buffer::new(self.device(), "staging", &shape)?);
        // SAFETY: the caller's promise is passed on.
        self.wait(unsafe {
            self.transfer(|recording| {
                copy(recording, staging.raw());
                Ok(())
            })
        }?)?;
        staging.invalidate()?;
        // SAFETY: the copy has finished, and nothing else touches the mapping.
        Ok(unsafe { staging.mapped().as_ref() }.to_vec())
    }

    /// # Safety
    /// `target` is a transfer's destination, and lives until the submission has finished. What
    /// `commands` holds goes first, and is as [`Gpu::submit`] needs it.
    pub(crate) unsafe fn write_bytes(
        &self,
        commands: Commands,
        target: BufferRef,
        offset: u64,
        bytes: &[u8],
    ) -> Result<Submission> {
        let size = bytes.len() as u64;
        check_room(target.size, offset, bytes)?;
        if bytes.is_empty() {
            // SAFETY: the caller vouches for the commands.
            return unsafe { self.submit([commands]) };
        }
        let region = vk::BufferCopy { src_offset: 0, dst_offset: target.offset + offset, size };
        // SAFETY: the region lies in both buffers, and the caller vouches for the target.
        unsafe {
            self.send(commands, bytes, |it, staging| {
                it.device.cmd_copy_buffer(it.commands, staging, target.buffer, &[region])
            })
        }
    }

    /// # Safety
    /// `source` is alive, and a transfer's source.
    pub(crate) unsafe fn read_bytes(&self, source: BufferRef) -> Result<Vec<u8>> {
        let region = vk::BufferCopy { src_offset: source.offset, dst_offset: 0, size: source.size };
        // SAFETY: the region lies in both buffers, and the caller vouches for the source.
        unsafe {
            self.fetch(source.size, |it, staging| {
                it.device.cmd_copy_buffer(it.commands, source.buffer, staging, &[region])
            })
        }
    }

    /// # Safety
    /// `picture` is as described, and lives until the submission has finished. What `commands`
    /// holds goes first, and is as [`Gpu::submit`] needs it.
    pub(crate) unsafe fn write_level(
        &self,
        commands: Commands,
        picture: Picture<'_>,
        mip: u32,
        bytes: &[u8],
    ) -> Result<Submission> {
        const TO: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        let region = filled_region(self, picture.shape, mip, bytes)?;
        // SAFETY: the region and the usage have been checked, and the caller vouches for the image.
        unsafe {
            self.send(commands, bytes, |it, staging| {
                picture.visit(it, TO, || {
                    it.device.cmd_copy_buffer_to_image(
                        it.commands,
                        staging,
                        picture.image,
                        TO,
                        &[region],
                    )
                })
            })
        }
    }

    /// # Safety
    /// `picture` is alive and as described.
    pub(crate) unsafe fn read_level(&self, picture: Picture<'_>, mip: u32) -> Result<Vec<u8>> {
        const FROM: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        let (region, size) = region(picture.shape, mip, Usage::TRANSFER_SRC)?;
        // SAFETY: the region and the usage have been checked, and the caller vouches for the image.
        unsafe {
            self.fetch(size, |it, staging| {
                picture.visit(it, FROM, || {
                    it.device.cmd_copy_image_to_buffer(
                        it.commands,
                        picture.image,
                        FROM,
                        staging,
                        &[region],
                    )
                })
            })
        }
    }
}
