//! Images and buffers with their memory.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;
use rgraph_plan::{Aspects, Feature, Format, FormatFeatures, Missing, Usage, ViewType};

use super::{Memory, MemoryNeeds, Owned, convert};
use crate::error::Call;
use crate::{Dedicated, Device, Error, MemoryLocation};

/// All that an image is created from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageShape {
    /// Its format.
    pub format: Format,
    /// Width, height and depth.
    pub extent: [u32; 3],
    /// The number of mip levels.
    pub mips: u32,
    /// The number of layers; six for each cube.
    pub layers: u32,
    /// Samples for each texel.
    pub samples: u32,
    /// The type of a view of all of it.
    pub view_type: ViewType,
    /// What is done with it.
    pub usage: Usage,
    /// The formats of its views, besides its own.
    pub view_formats: Vec<Format>,
}

/// Whether two formats are of one compatibility class, or `view` has a texel for each block.
fn can_be_viewed_as(own: Format, view: Format) -> bool {
    let class = |format: Format| {
        let is_numeric = |word: &&str| word.ends_with("NORM") || word.ends_with("FLOAT");
        format.name().split('_').filter(move |word| !is_numeric(word) && *word != "SRGB")
    };
    let colours = (own.aspects() | view.aspects()) == Aspects::COLOR;
    own == view
        || colours
            && own.bytes() == view.bytes()
            && (!view.is_compressed() || class(own).eq(class(view)))
}

impl ImageShape {
    /// A 2D image with one mip level, and no usage yet.
    pub fn new(format: Format, [width, height]: [u32; 2]) -> Self {
        Self {
            format,
            extent: [width, height, 1],
            mips: 1,
            layers: 1,
            samples: 1,
            view_type: ViewType::D2,
            usage: Usage::empty(),
            view_formats: Vec::new(),
        }
    }

    /// All its subresources.
    pub fn range(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(convert::aspects(self.format.aspects()))
            .level_count(self.mips)
            .layer_count(self.layers)
    }

    /// The flags that it is created with.
    pub fn flags(&self) -> vk::ImageCreateFlags {
        use vk::ImageCreateFlags as Vk;
        let mut flags = Vk::empty();
        if matches!(self.view_type, ViewType::Cube | ViewType::CubeArray) {
            flags |= Vk::CUBE_COMPATIBLE;
        }
        if !self.view_formats.is_empty() {
            flags |= Vk::MUTABLE_FORMAT | Vk::EXTENDED_USAGE;
        }
        if self.format.is_compressed() && self.view_formats.iter().any(|it| !it.is_compressed()) {
            flags |= Vk::BLOCK_TEXEL_VIEW_COMPATIBLE;
        }
        flags
    }

    fn image_type(&self) -> vk::ImageType {
        match self.view_type {
            ViewType::D1 | ViewType::D1Array => vk::ImageType::TYPE_1D,
            ViewType::D3 => vk::ImageType::TYPE_3D,
            _ => vk::ImageType::TYPE_2D,
        }
    }

    /// What Vulkan forbids on every device.
    fn fault(&self) -> Option<&'static str> {
        let [width, height, depth] = self.extent;
        let cube = self.flags().contains(vk::ImageCreateFlags::CUBE_COMPATIBLE);
        let layers_fit = match self.view_type {
            ViewType::D1 | ViewType::D2 | ViewType::D3 => self.layers == 1,
            ViewType::Cube => self.layers == 6,
            ViewType::CubeArray => self.layers.is_multiple_of(6),
            ViewType::D1Array | ViewType::D2Array => true,
        };
        let flat = match self.image_type() {
            vk::ImageType::TYPE_1D => height == 1 && depth == 1,
            vk::ImageType::TYPE_2D => depth == 1,
            _ => true,
        };
        let alike = |&view: &Format| can_be_viewed_as(self.format, view);
        Some(match () {
            () if self.format == Format::SWAPCHAIN => "has no format",
            () if [width, height, depth, self.mips, self.layers].contains(&0) => "is empty",
            () if self.mips > width.max(height).max(depth).ilog2() + 1 => {
                "has more mips than its size allows"
            }
            () if !layers_fit || !flat => "has more layers or dimensions than its type allows",
            () if cube && width != height => "is a cube with faces that aren't square",
            () if !self.samples.is_power_of_two() => "has a sample count that is no power of two",
            () if self.samples > 1 && self.mips > 1 => "is multisampled and has mips",
            () if convert::image_usage(self.usage).is_empty() => "has no use",
            () if !self.view_formats.iter().all(alike) => {
                "is viewed in a format of another size or kind"
            }
            () => return None,
        })
    }

    /// Refuses a shape that `device` can't make.
    fn check(&self, device: &Device, name: &str) -> Result<(), Error> {
        let refused = |problem| Error::Shape { name: name.to_owned(), problem };
        if let Some(problem) = self.fault() {
            return Err(refused(problem));
        }
        let formats = self.view_formats.iter().chain([&self.format]);
        let offered = formats.map(|&format| device.capabilities().format(format)).collect();
        let lacking = FormatFeatures::for_usage(self.usage) - offered;
        if !lacking.is_empty() {
            return Err(Error::Unsupported(vec![Missing::Format(self.format, lacking)]));
        }
        let multisampled_storage = Feature::ShaderStorageImageMultisample;
        if self.samples > 1
            && self.usage.contains(Usage::STORAGE)
            && !device.has(multisampled_storage)
        {
            return Err(Error::Unsupported(vec![Missing::Feature(multisampled_storage)]));
        }
        // SAFETY: the handles are the device's own, and the usage isn't empty.
        let offered = unsafe {
            device.0.instance.get_physical_device_image_format_properties(
                device.0.physical,
                convert::format(self.format),
                self.image_type(),
                vk::ImageTiling::OPTIMAL,
                convert::image_usage(self.usage),
                self.flags(),
            )
        };
        if matches!(offered, Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)) {
            return Err(refused(
                "has a format, type and usage that the device doesn't offer together",
            ));
        }
        let offered = offered.of("vkGetPhysicalDeviceImageFormatProperties")?;
        if offered.sample_counts.as_raw() & self.samples == 0 {
            return Err(refused(
                "has a sample count that the device doesn't offer for its format and usage",
            ));
        }
        let most = offered.max_extent;
        for (what, value, most, limit) in [
            ("width", self.extent[0], most.width, "maxImageDimension"),
            ("height", self.extent[1], most.height, "maxImageDimension"),
            ("depth", self.extent[2], most.depth, "maxImageDimension"),
            ("mip count", self.mips, offered.max_mip_levels, "maxMipLevels"),
            ("layer count", self.layers, offered.max_array_layers, "maxArrayLayers"),
        ] {
            Error::within(value, most, limit, || format!("the {what} of `{name}`"))?;
        }
        if self.usage.intersects(Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT) {
            let (limits, what) = (device.limits(), || format!("a side of `{name}`"));
            let [width, height, _] = self.extent;
            Error::within(width, limits.max_framebuffer_width, "maxFramebufferWidth", what)?;
            Error::within(height, limits.max_framebuffer_height, "maxFramebufferHeight", what)?;
        }
        let aspect = self.format.aspects();
        let bytes = convert::packed_bytes(self.format, aspect, self.extent, self.layers);
        let bytes = bytes.saturating_mul(self.samples.into());
        Error::within(bytes, offered.max_resource_size, "maxResourceSize", || {
            format!("the size of `{name}`")
        })
    }
}

/// An image, and a share in the memory that it is bound to.
pub struct Image {
    handle: Owned<vk::Image>,
    memory: Option<Arc<Memory>>,
}

impl Image {
    /// An image in device memory of its own, in the undefined layout.
    pub fn new(device: &Device, name: &str, shape: &ImageShape) -> Result<Self, Error> {
        let mut image = Self::unbound(device, name, shape)?;
        // SAFETY: the memory is made to the image's own needs.
        unsafe {
            image.bind(Memory::new(device, name, image.needs(), MemoryLocation::Device)?.into(), 0)
        }?;
        Ok(image)
    }

    /// Its handle.
    pub fn raw(&self) -> vk::Image {
        *self.handle
    }

    /// The bytes of the allocation that it lies in.
    pub fn memory_bytes(&self) -> u64 {
        self.memory.as_ref().map_or(0, |memory| memory.size())
    }

    pub(crate) fn unbound(device: &Device, name: &str, shape: &ImageShape) -> Result<Self, Error> {
        shape.check(device, name)?;
        let formats = shape.view_formats.iter().chain([&shape.format]);
        let formats: Vec<_> = formats.map(|&format| convert::format(format)).collect();
        let mut list = vk::ImageFormatListCreateInfo::default().view_formats(&formats);
        let info = vk::ImageCreateInfo::default()
            .flags(shape.flags())
            .image_type(shape.image_type())
            .format(convert::format(shape.format))
            .extent(convert::extent(shape.extent))
            .mip_levels(shape.mips)
            .array_layers(shape.layers)
            .samples(vk::SampleCountFlags::from_raw(shape.samples))
            .usage(convert::image_usage(shape.usage))
            .push_next(&mut list);
        // SAFETY: `check` has held the shape against Vulkan's rules and the device's limits.
        let handle = unsafe { Owned::new(device, device.raw().create_image(&info, None)) }?;
        device.name(&handle, name);
        Ok(Self { handle, memory: None })
    }

    pub(crate) fn needs(&self) -> MemoryNeeds {
        let info = vk::ImageMemoryRequirementsInfo2::default().image(self.raw());
        // SAFETY: the image is alive.
        needs(Dedicated::Image(self.raw()), |out| unsafe {
            self.handle.device().raw().get_image_memory_requirements2(&info, out);
        })
    }

    /// # Safety
    /// The image is unbound, and `memory` from `offset` on meets its needs.
    pub(crate) unsafe fn bind(&mut self, memory: Arc<Memory>, offset: u64) -> Result<(), Error> {
        let (raw, start) = self.memory.insert(memory).place();
        // SAFETY: the caller's promise is Vulkan's condition.
        unsafe { self.handle.device().raw().bind_image_memory(self.raw(), raw, start + offset) }
            .of("vkBindImageMemory")
    }
}

fn needs(resource: Dedicated, query: impl FnOnce(&mut vk::MemoryRequirements2<'_>)) -> MemoryNeeds {
    let mut dedicated = vk::MemoryDedicatedRequirements::default();
    let mut out = vk::MemoryRequirements2::default().push_next(&mut dedicated);
    query(&mut out);
    MemoryNeeds {
        requirements: out.memory_requirements,
        dedicated: (dedicated.requires_dedicated_allocation != 0).then_some(resource),
        linear: matches!(resource, Dedicated::Buffer(_)),
    }
}

/// All that a buffer is created from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferShape {
    /// Its bytes. The buffer is padded to whole 32-bit words.
    pub size: u64,
    /// What is done with it. It has an address only if the device offers them.
    pub usage: Usage,
    /// Who reads and writes it.
    pub location: MemoryLocation,
}

impl BufferShape {
    /// The usage flags that it has on `device`.
    pub fn flags(&self, device: &Device) -> vk::BufferUsageFlags {
        let mut usage = self.usage;
        if !device.has(Feature::BufferDeviceAddress) {
            usage.remove(Usage::DEVICE_ADDRESS);
        }
        if !device.has(Feature::AccelerationStructure) {
            usage.remove(Usage::BUILD_INPUT);
        }
        convert::buffer_usage(usage)
    }
}

/// A buffer, and a share in the memory that it is bound to.
pub struct Buffer {
    handle: Owned<vk::Buffer>,
    memory: Option<Arc<Memory>>,
    size: u64,
}

impl Buffer {
    /// A buffer in memory of its own. If the host can reach it, it holds zeros.
    pub fn new(device: &Device, name: &str, shape: &BufferShape) -> Result<Self, Error> {
        let mut buffer = Self::unbound(device, name, shape)?;
        // SAFETY: the memory is made to the buffer's own needs.
        unsafe {
            buffer.bind(Memory::new(device, name, buffer.needs(), shape.location)?.into(), 0)
        }?;
        if shape.location != MemoryLocation::Device {
            let bytes = buffer.mapped();
            // SAFETY: the mapping covers these bytes, and nothing else has seen it.
            unsafe { bytes.cast::<u8>().write_bytes(0, bytes.len()) };
            buffer.flush()?;
        }
        Ok(buffer)
    }

    /// Its handle.
    pub fn raw(&self) -> vk::Buffer {
        *self.handle
    }

    /// The bytes of the allocation that it lies in.
    pub fn memory_bytes(&self) -> u64 {
        self.memory.as_ref().map_or(0, |memory| memory.size())
    }

    /// Its bytes if they are mapped, and none if not.
    pub fn mapped(&self) -> NonNull<[u8]> {
        match self.memory.as_ref().and_then(|memory| memory.mapped()) {
            Some(start) => NonNull::slice_from_raw_parts(start, self.size as usize),
            None => NonNull::slice_from_raw_parts(NonNull::dangling(), 0),
        }
    }

    /// Makes the host's writes available to the device.
    pub fn flush(&self) -> Result<(), Error> {
        self.memory.as_ref().map_or(Ok(()), |memory| memory.flush())
    }

    /// Makes the device's finished writes visible to the host.
    pub fn invalidate(&self) -> Result<(), Error> {
        self.memory.as_ref().map_or(Ok(()), |memory| memory.invalidate())
    }

    pub(crate) fn unbound(device: &Device, name: &str, shape: &BufferShape) -> Result<Self, Error> {
        if shape.size == 0 {
            return Err(Error::Shape { name: name.to_owned(), problem: "is empty" });
        }
        let most = device.0.properties.v13.max_buffer_size & !3;
        Error::within(shape.size, most, "maxBufferSize", || format!("the size of `{name}`"))?;
        let info = vk::BufferCreateInfo::default()
            .size(shape.size.next_multiple_of(4))
            .usage(shape.flags(device) | vk::BufferUsageFlags::TRANSFER_DST);
        // SAFETY: size and usage are not empty, and lie within what the device offers.
        let handle = unsafe { Owned::new(device, device.raw().create_buffer(&info, None)) }?;
        device.name(&handle, name);
        Ok(Self { handle, memory: None, size: shape.size })
    }

    pub(crate) fn needs(&self) -> MemoryNeeds {
        /// So that a mapping can be read as any record.
        const HOST_ALIGNMENT: u64 = 16;
        let info = vk::BufferMemoryRequirementsInfo2::default().buffer(self.raw());
        // SAFETY: the buffer is alive.
        let mut needs = needs(Dedicated::Buffer(self.raw()), |out| unsafe {
            self.handle.device().raw().get_buffer_memory_requirements2(&info, out);
        });
        needs.requirements.alignment = needs.requirements.alignment.max(HOST_ALIGNMENT);
        needs
    }

    /// # Safety
    /// The buffer is unbound, and `memory` from `offset` on meets its needs.
    pub(crate) unsafe fn bind(&mut self, memory: Arc<Memory>, offset: u64) -> Result<(), Error> {
        let (raw, start) = self.memory.insert(memory).place();
        // SAFETY: the caller's promise is Vulkan's condition.
        unsafe { self.handle.device().raw().bind_buffer_memory(self.raw(), raw, start + offset) }
            .of("vkBindBufferMemory")
    }
}
