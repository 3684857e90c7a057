//! The host's resources, as it lends them to a frame.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;

/// A number that nothing else in this process has had. Drivers reuse handle values, so views
/// and descriptors are remembered by this instead.
pub(crate) fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// An image of the host's.
///
/// Make one when the image is created and keep it alongside: the runtime reuses its views and
/// descriptors for as long as it is given copies of the same value. A new value never meets an
/// old view, even if the driver hands out the same handle again.
#[derive(Clone, Copy, Debug)]
pub struct ImportImage {
    pub(crate) image: vk::Image,
    pub(crate) format: vk::Format,
    pub(crate) extent: [u32; 3],
    pub(crate) base_mip: u32,
    pub(crate) base_layer: u32,
    pub(crate) counts: Option<[u32; 3]>,
    pub(crate) usage: Option<vk::ImageUsageFlags>,
    pub(crate) flags: Option<vk::ImageCreateFlags>,
    pub(crate) layout: Option<vk::ImageLayout>,
    pub(crate) stamp: u64,
}

impl ImportImage {
    /// An image with this format and this size at mip 0. Whatever else is told of it is checked
    /// against the graph; what isn't told is taken to be as the graph needs it.
    pub fn new(image: vk::Image, format: vk::Format, extent: vk::Extent3D) -> Self {
        let extent = [extent.width, extent.height, extent.depth];
        let stamp = fresh_stamp();
        Self {
            image,
            format,
            extent,
            base_mip: 0,
            base_layer: 0,
            counts: None,
            usage: None,
            flags: None,
            layout: None,
            stamp,
        }
    }

    /// An image with everything that it was created from.
    pub fn created(image: vk::Image, info: &vk::ImageCreateInfo<'_>) -> Self {
        Self::new(image, info.format, info.extent)
            .counts(info.mip_levels, info.array_layers, info.samples.as_raw())
            .usage(info.usage)
            .flags(info.flags)
    }

    /// Tells how many mips, layers and samples the image has.
    pub fn counts(self, mips: u32, layers: u32, samples: u32) -> Self {
        Self { counts: Some([mips, layers, samples]), ..self }
    }

    /// Tells the usage that it was created with.
    pub fn usage(self, usage: vk::ImageUsageFlags) -> Self {
        Self { usage: Some(usage), ..self }
    }

    /// Tells the layout that it is in when a frame starts.
    pub fn layout(self, layout: vk::ImageLayout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    /// Tells the flags that it was created with.
    pub fn flags(self, flags: vk::ImageCreateFlags) -> Self {
        Self { flags: Some(flags), ..self }
    }

    /// Lends only part of it: the graph's mip 0 and layer 0 are these.
    pub fn starting_at(self, mip: u32, layer: u32) -> Self {
        Self { base_mip: mip, base_layer: layer, stamp: fresh_stamp(), ..self }
    }
}

/// A range of one of the host's buffers. Keep it alongside the buffer, as an [`ImportImage`].
#[derive(Clone, Copy, Debug)]
pub struct ImportBuffer {
    pub(crate) buffer: vk::Buffer,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) usage: Option<vk::BufferUsageFlags>,
    pub(crate) stamp: u64,
}

impl ImportBuffer {
    /// The `size` bytes from `offset` on. The graph takes as many of them as it declares.
    pub fn new(buffer: vk::Buffer, offset: u64, size: u64) -> Self {
        Self { buffer, offset, size, usage: None, stamp: fresh_stamp() }
    }

    /// Tells the usage that the buffer was created with.
    pub fn usage(self, usage: vk::BufferUsageFlags) -> Self {
        Self { usage: Some(usage), ..self }
    }
}

/// An acceleration structure of the host's. Keep it alongside, as an [`ImportImage`].
#[derive(Clone, Copy, Debug)]
pub struct ImportAccelerationStructure {
    pub(crate) handle: vk::AccelerationStructureKHR,
    pub(crate) stamp: u64,
}

impl ImportAccelerationStructure {
    /// The structure with this handle.
    pub fn new(handle: vk::AccelerationStructureKHR) -> Self {
        Self { handle, stamp: fresh_stamp() }
    }
}
