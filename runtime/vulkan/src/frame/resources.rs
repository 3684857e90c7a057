//! The images and buffers of a pass, as the host's own commands need them.

use ash::vk;
use rgraph_plan::{Pass, Region, ResourceId, Side, View};

use crate::setup::Setup;
use crate::setup::resources::Target;
use crate::setup::views::Made;
use crate::{BufferName, Error, Name, Result, kind, raw};

/// Part of an image.
#[derive(Clone, Copy, Debug)]
pub struct ImageRef {
    /// The image.
    pub image: vk::Image,
    /// A view of the part; null if the image is only ever copied.
    pub view: vk::ImageView,
    /// The format of the view.
    pub format: vk::Format,
    /// The layout that the part is in.
    pub layout: vk::ImageLayout,
    /// The part.
    pub range: vk::ImageSubresourceRange,
    /// The allocated size of its first mip level.
    pub extent: [u32; 3],
}

impl ImageRef {
    pub(crate) fn new(setup: &Setup, view: &View, target: &Target) -> Option<Self> {
        let entry = &setup.resources[view.slice.resource];
        let (shape, range) = (entry.image()?, entry.range(view.slice.region));
        Some(Self {
            image: target.image,
            view: setup.views.find(view, target).map(Made::image).unwrap_or_default(),
            format: raw::format(
                view.format.map_or(shape.format, |it| crate::real_format(it, shape.format)),
            ),
            layout: raw::layout(view.layout, shape.format.aspects()),
            range: target.place(range),
            extent: rgraph_plan::Size::mip_extent(shape.extent, range.base_mip_level),
        })
    }
}

/// Part of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferRef {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// Where the part starts.
    pub offset: u64,
    /// Its bytes.
    pub size: u64,
    /// The address of its first byte, if some pass reaches the buffer `unbound` or builds from
    /// it, and the device has `bufferDeviceAddress` enabled.
    pub address: Option<vk::DeviceAddress>,
}

impl BufferRef {
    pub(crate) fn new(
        setup: &Setup,
        id: ResourceId,
        region: Region,
        target: &Target,
    ) -> Option<Self> {
        let (entry, device) = (&setup.resources[id], setup.device());
        let (shape, bytes) = (entry.buffer()?, entry.bytes(region));
        let offset = target.offset + bytes.start;
        // Until a frame has moved its contents, a forerunner with another usage stands in.
        let has_the_shape = entry.copies.is_empty()
            || entry.copies.iter().any(|it| it.target.stamp == target.stamp);
        let addressed = shape.flags(device).contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
        let address = (has_the_shape && addressed).then(|| {
            let info = vk::BufferDeviceAddressInfo::default().buffer(target.buffer);
            // SAFETY: the buffer is alive and bound, with this usage: ours, or vouched for.
            offset + unsafe { device.raw().get_buffer_device_address(&info) }
        });
        Some(Self { buffer: target.buffer, offset, size: bytes.end - bytes.start, address })
    }
}

/// What one pass uses in one frame. A resource that it names several times is found as it is
/// named first; [`images`](Self::images) and [`buffers`](Self::buffers) give every part.
#[derive(Clone, Copy)]
pub struct PassResources<'a> {
    pub(super) setup: &'a Setup,
    pub(super) pass: &'a Pass,
}

impl<'a> PassResources<'a> {
    pub(super) fn new(setup: &'a Setup, position: usize) -> Self {
        Self { setup, pass: &setup.graph()[setup.passes[position].pass] }
    }

    /// The name of the pass.
    pub fn name(&self) -> &'a str {
        &self.pass.name
    }

    fn parts(
        &self,
        name: &str,
        side: Side,
    ) -> impl Iterator<Item = (&'a View, &'a Target)> + use<'a> {
        let (setup, id) = (self.setup, self.setup.directory.resource(name).ok().flatten());
        let views = self.pass.uses.iter().map(|used| &used.view);
        let named =
            views.filter(move |view| Some(view.slice.resource) == id && view.slice.side == side);
        named
            .map(|view| (view, setup.resources.target(view.slice)))
            .filter(|(_, target)| target.is_present())
    }

    fn first<T>(&self, kind: &str, name: &str, mut parts: impl Iterator<Item = T>) -> Result<T> {
        parts.next().ok_or_else(|| Error::Pass {
            pass: self.pass.name.clone(),
            problem: format!("it has no {kind} `{name}`"),
        })
    }

    /// Each part of one side of an image that the pass uses.
    pub fn images(&self, name: &str, side: Side) -> impl Iterator<Item = ImageRef> + use<'a> {
        let setup = self.setup;
        self.parts(name, side).filter_map(move |(view, target)| ImageRef::new(setup, view, target))
    }

    /// Each part of one side of a buffer that the pass uses.
    pub fn buffers(&self, name: &str, side: Side) -> impl Iterator<Item = BufferRef> + use<'a> {
        let setup = self.setup;
        self.parts(name, side).filter_map(move |(view, target)| {
            BufferRef::new(setup, view.slice.resource, view.slice.region, target)
        })
    }

    /// An image that the pass uses.
    pub fn image<'n>(&self, image: impl Into<Name<'n, kind::Image>>) -> Result<ImageRef> {
        let name = image.into().as_str();
        self.first("image", name, self.images(name, Side::Current))
    }

    /// The previous side of a history image that the pass uses.
    pub fn previous_image<'n>(&self, image: impl Into<Name<'n, kind::Image>>) -> Result<ImageRef> {
        let name = image.into().as_str();
        self.first("previous image", name, self.images(name, Side::Previous))
    }

    /// A buffer that the pass uses.
    pub fn buffer<'n>(&self, buffer: impl BufferName<'n>) -> Result<BufferRef> {
        let name = buffer.text();
        self.first("buffer", name, self.buffers(name, Side::Current))
    }

    /// The previous side of a history buffer that the pass uses.
    pub fn previous_buffer<'n>(
        &self,
        buffer: impl Into<Name<'n, kind::Buffer>>,
    ) -> Result<BufferRef> {
        let name = buffer.into().as_str();
        self.first("previous buffer", name, self.buffers(name, Side::Previous))
    }

    /// The view of a texel buffer that the pass uses.
    pub fn texel_view<'n>(&self, buffer: impl BufferName<'n>) -> Result<vk::BufferView> {
        let name = buffer.text();
        let views = self.parts(name, Side::Current).filter(|(view, _)| view.view_type.is_none());
        self.first(
            "texel buffer",
            name,
            views
                .filter_map(|(view, target)| self.setup.views.find(view, target))
                .map(Made::texels),
        )
    }

    /// An acceleration structure that the pass uses.
    pub fn acceleration_structure<'n>(
        &self,
        structure: impl Into<Name<'n, kind::AccelerationStructure>>,
    ) -> Result<vk::AccelerationStructureKHR> {
        let name = structure.into().as_str();
        let handles = self.parts(name, Side::Current).map(|(_, target)| target.structure);
        self.first(
            "acceleration structure",
            name,
            handles.filter(|&handle| handle != vk::AccelerationStructureKHR::null()),
        )
    }
}
