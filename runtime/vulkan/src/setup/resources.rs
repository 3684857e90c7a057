//! The resources of one variant, and the Vulkan object that each stands for in this frame.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use rgraph_plan::{Interval, Region, ResourceId, Side, Slice};

use crate::import::fresh_stamp;
use crate::raw::{self, BufferShape, ImageShape};
use crate::{Device, Error};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Shape {
    Image(ImageShape),
    Buffer(BufferShape),
    AccelerationStructure,
}

impl Shape {
    /// Whether the two differ at most in what can be done with them.
    pub fn holds_the_same_as(&self, other: &Self) -> bool {
        let texels =
            |it: &ImageShape| (it.format, it.extent, it.mips, it.layers, it.samples, it.view_type);
        match (self, other) {
            (Self::Image(a), Self::Image(b)) => texels(a) == texels(b),
            (Self::Buffer(a), Self::Buffer(b)) => a.size == b.size,
            _ => false,
        }
    }
}

pub(crate) enum Object {
    Image(raw::Image),
    Buffer(raw::Buffer),
}

/// One copy of a resource that the graph owns.
pub(crate) struct Stored {
    pub object: Object,
    pub target: Target,
}

impl Stored {
    pub fn new(object: Object) -> Self {
        let target = Target { stamp: fresh_stamp(), ..Target::default() };
        let target = match &object {
            Object::Image(image) => Target { image: image.raw(), ..target },
            Object::Buffer(buffer) => Target { buffer: buffer.raw(), ..target },
        };
        Self { object, target }
    }

    /// A copy in memory of its own.
    pub fn allocate(device: &Device, name: &str, shape: &Shape) -> Result<Self, Error> {
        Ok(Self::new(match shape {
            Shape::Image(shape) => Object::Image(raw::Image::new(device, name, shape)?),
            Shape::Buffer(shape) => Object::Buffer(raw::Buffer::new(device, name, shape)?),
            Shape::AccelerationStructure => return Err(Error::only_imported(name)),
        }))
    }

    pub fn buffer(&self) -> Option<&raw::Buffer> {
        match &self.object {
            Object::Buffer(buffer) => Some(buffer),
            Object::Image(_) => None,
        }
    }

    pub fn memory_bytes(&self) -> u64 {
        match &self.object {
            Object::Image(image) => image.memory_bytes(),
            Object::Buffer(buffer) => buffer.memory_bytes(),
        }
    }
}

/// The object, and the place in it, that one side of a resource stands for. The default is an
/// import that the host hasn't given.
#[derive(Clone, Copy, Default)]
pub(crate) struct Target {
    pub image: vk::Image,
    pub base_mip: u32,
    pub base_layer: u32,
    pub buffer: vk::Buffer,
    pub offset: u64,
    pub structure: vk::AccelerationStructureKHR,
    /// Unique to the object, where its handle may not be.
    pub stamp: u64,
}

impl Target {
    pub fn is_present(&self) -> bool {
        self.stamp != 0
    }

    /// A range of the resource, as a range of the object.
    pub fn place(&self, mut range: vk::ImageSubresourceRange) -> vk::ImageSubresourceRange {
        range.base_mip_level += self.base_mip;
        range.base_array_layer += self.base_layer;
        range
    }
}

pub(crate) struct Entry {
    pub shape: Shape,
    /// None for an import.
    pub copies: Arc<[Stored]>,
    targets: [Target; 2],
}

impl Entry {
    pub fn new(shape: Shape, copies: Arc<[Stored]>) -> Self {
        let first = copies.first().map(|copy| copy.target).unwrap_or_default();
        Self { shape, copies, targets: [first; 2] }
    }

    /// Whether it can stand for another object in each frame.
    pub fn varies(&self) -> bool {
        self.copies.len() != 1
    }

    pub fn target(&self, side: Side) -> &Target {
        &self.targets[side as usize]
    }

    pub fn point(&mut self, side: Side, target: Target) {
        self.targets[side as usize] = target;
    }

    pub fn image(&self) -> Option<&ImageShape> {
        match &self.shape {
            Shape::Image(shape) => Some(shape),
            _ => None,
        }
    }

    pub fn buffer(&self) -> Option<&BufferShape> {
        match &self.shape {
            Shape::Buffer(shape) => Some(shape),
            _ => None,
        }
    }

    /// The subresources of a region, counted from the resource's first. It may be empty.
    pub fn range(&self, region: Region) -> vk::ImageSubresourceRange {
        let (Some(shape), Region::Image { aspects, mips, layers }) = (self.image(), region) else {
            return vk::ImageSubresourceRange::default();
        };
        let (mips, layers) = (clamp(mips, shape.mips.into()), clamp(layers, shape.layers.into()));
        vk::ImageSubresourceRange {
            aspect_mask: raw::aspects(aspects),
            base_mip_level: mips.start as u32,
            level_count: (mips.end - mips.start) as u32,
            base_array_layer: layers.start as u32,
            layer_count: (layers.end - layers.start) as u32,
        }
    }

    /// The bytes of a region, counted from the resource's first. There may be none.
    pub fn bytes(&self, region: Region) -> Range<u64> {
        match (self.buffer(), region) {
            (Some(shape), Region::Bytes(bytes)) => clamp(bytes, shape.size),
            _ => 0..0,
        }
    }

    pub fn is_empty(&self, region: Region) -> bool {
        let range = self.range(region);
        match self.shape {
            Shape::Image(_) => range.level_count == 0 || range.layer_count == 0,
            Shape::Buffer(_) => self.bytes(region).is_empty(),
            Shape::AccelerationStructure => false,
        }
    }
}

fn clamp(interval: Interval, length: u64) -> Range<u64> {
    let end = interval.end.min(length);
    interval.start.min(end)..end
}

/// By resource id; `None` for those that the variant doesn't touch.
pub(crate) struct Resources(pub Vec<Option<Entry>>);

const TOUCHED: &str = "the verifier has seen that the variant lists all that it touches";

impl std::ops::Index<ResourceId> for Resources {
    type Output = Entry;

    fn index(&self, id: ResourceId) -> &Entry {
        self.0[id.index()].as_ref().expect(TOUCHED)
    }
}

impl std::ops::IndexMut<ResourceId> for Resources {
    fn index_mut(&mut self, id: ResourceId) -> &mut Entry {
        self.0[id.index()].as_mut().expect(TOUCHED)
    }
}

impl Resources {
    pub fn target(&self, slice: Slice) -> &Target {
        self[slice.resource].target(slice.side)
    }

    /// The bytes that a slice of a buffer stands for in this frame.
    pub fn span(&self, slice: Slice) -> vk::DescriptorBufferInfo {
        let (target, bytes) = (self.target(slice), self[slice.resource].bytes(slice.region));
        vk::DescriptorBufferInfo {
            buffer: target.buffer,
            offset: target.offset + bytes.start,
            range: bytes.end - bytes.start,
        }
    }

    /// The subresources that a slice of an image stands for in this frame.
    pub fn subresources(&self, slice: Slice) -> (vk::Image, vk::ImageSubresourceRange) {
        let target = self.target(slice);
        (target.image, target.place(self[slice.resource].range(slice.region)))
    }
}
