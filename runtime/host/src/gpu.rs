//! Picks a physical device, and makes a logical one.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use ash::vk;
use rgraph_runtime::gpu_allocator::AllocationSizes;
use rgraph_runtime::gpu_allocator::vulkan::{Allocator as Blocks, AllocatorCreateDesc};
use rgraph_runtime::plan::{Capabilities, Feature, Missing, Requirements};
use rgraph_runtime::raw::Call;
use rgraph_runtime::{
    Allocation, Allocator, BoxError, Device, DeviceFeatures, DeviceInfo, MemoryRequest,
};

use crate::instance::Instance;
use crate::queue::Queue;
use crate::surface::{self, Surface};
use crate::{Error, Result, Swapchain, Window};

rgraph_runtime::opaque_debug!(Gpu);

/// The environment variable that picks a device, by its number or by part of its name.
pub const DEVICE_VARIABLE: &str = "RGRAPH_DEVICE";

pub(crate) const SWAPCHAIN_EXTENSION: &str = "VK_KHR_swapchain";

/// The bytes that are allocated at a time and then shared out. Anything larger gets its own.
const BLOCK_BYTES: u64 = 32 << 20;

/// What a device is made for.
#[derive(Clone, Debug, Default)]
pub struct GpuSettings {
    /// What it must have.
    pub required: Requirements,
    /// Features and extensions to enable if it has them.
    pub optional: Requirements,
    /// Whether to turn on the validation layer, with synchronization validation.
    pub validate: bool,
}

/// A Vulkan device with one queue. Clones are cheap, and share it.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub queue: Mutex<Queue>,
    device: Device,
    owner: Arc<Owner>,
    chosen: Candidate,
    enabled: DeviceFeatures,
}

/// The runtime holds this as its allocator, so the device outlives all that is made from it.
struct Owner {
    blocks: Mutex<Blocks>,
    logical: Logical,
    labels: bool,
    /// The bytes that are allocated, and the most that may be.
    held: AtomicU64,
    limit: AtomicU64,
}

/// The token of an allocation: its bytes, and the inner allocator's token.
type Counted = (u64, Box<dyn Any + Send + Sync>);

struct Logical {
    raw: ash::Device,
    instance: Arc<Instance>,
}

impl Drop for Logical {
    fn drop(&mut self) {
        // SAFETY: every object of the device holds its owner, so none is left.
        unsafe { self.raw.destroy_device(None) };
    }
}

// SAFETY: it passes each call on to an allocator of the same device.
unsafe impl Allocator for Owner {
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<Allocation, BoxError> {
        let (size, limit) = (request.requirements.size, self.limit.load(Relaxed));
        let with_it = |held: u64| held.checked_add(size).filter(|&total| total <= limit);
        (self.held.fetch_update(Relaxed, Relaxed, with_it))
            .map_err(|held| format!("{held} bytes are in use, and the limit is {limit}"))?;
        // SAFETY: the caller's promise is passed on.
        let allocation = unsafe { self.blocks.allocate(request) }
            .inspect_err(|_| _ = self.held.fetch_sub(size, Relaxed))?;
        let token: Counted = (size, allocation.token);
        Ok(Allocation { token: Box::new(token), ..allocation })
    }

    unsafe fn free(&self, allocation: Allocation) {
        let (size, token) = *allocation.token.downcast::<Counted>().expect("`allocate` made it");
        self.held.fetch_sub(size, Relaxed);
        // SAFETY: the caller's promise is passed on.
        unsafe { self.blocks.free(Allocation { token, ..allocation }) }
    }
}

struct Candidate {
    physical: vk::PhysicalDevice,
    name: String,
    driver: String,
    ty: vk::PhysicalDeviceType,
    family: Option<u32>,
    /// Whether the family had to reach a window.
    presents: bool,
    capabilities: Capabilities,
}

impl Candidate {
    /// # Safety
    /// `physical` belongs to `instance`, which was made for Vulkan 1.3, and so does `surface`.
    unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        surface: Option<&Surface>,
    ) -> Result<Self> {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        // SAFETY: the caller vouches for the handles, and Vulkan 1.3 has driver properties.
        let (capabilities, properties, families) = unsafe {
            let capabilities = rgraph_runtime::capabilities(instance, physical)?;
            if capabilities.version >= Capabilities::MIN_VERSION {
                instance.get_physical_device_properties2(
                    physical,
                    &mut vk::PhysicalDeviceProperties2::default().push_next(&mut driver),
                );
            }
            (
                capabilities,
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_queue_family_properties(physical),
            )
        };
        let universal = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let [name, driver, version] = [
            properties.device_name_as_c_str(),
            driver.driver_name_as_c_str(),
            driver.driver_info_as_c_str(),
        ]
        .map(|text| text.unwrap_or_default().to_string_lossy().into_owned());
        let mut family = None;
        for (at, _) in (0..).zip(&families).filter(|(_, it)| it.queue_flags.contains(universal)) {
            // SAFETY: the family is the device's, and the caller vouches for the rest.
            if surface.map_or(Ok(true), |it| unsafe { it.is_reached_by(physical, at) })? {
                family = Some(at);
                break;
            }
        }
        Ok(Self {
            physical,
            name,
            driver: format!("{driver} {version}"),
            ty: properties.device_type,
            family,
            presents: surface.is_some(),
            capabilities,
        })
    }

    /// What it lacks, in words.
    fn lacks(&self, required: &Requirements) -> Vec<String> {
        let missing = required.missing(&self.capabilities);
        let window = if self.presents { " that reaches the window" } else { "" };
        let queue =
            self.family.is_none().then(|| format!("a queue for both graphics and compute{window}"));
        missing.iter().map(Missing::to_string).chain(queue).collect()
    }
}

fn choose(
    instance: &Instance,
    required: &Requirements,
    surface: Option<&Surface>,
) -> Result<Candidate> {
    use vk::PhysicalDeviceType as Type;
    // SAFETY: the instance is alive.
    let devices = unsafe { instance.raw.enumerate_physical_devices() }
        .map_err(|it| Error::NoDriver(it.to_string()))?;
    // SAFETY: they are this instance's.
    let candidates = devices
        .into_iter()
        .map(|physical| unsafe { Candidate::new(&instance.raw, physical, surface) });
    let mut candidates = candidates.collect::<Result<Vec<_>>>()?;
    if candidates.is_empty() {
        return Err(Error::NoDriver("no driver offers a device".into()));
    }
    if let Some(wanted) = std::env::var_os(DEVICE_VARIABLE).filter(|it| !it.is_empty()) {
        let wanted = wanted.to_string_lossy().into_owned();
        let numbered = wanted.parse().ok().filter(|&at: &usize| at < candidates.len());
        let named = || {
            candidates.iter().position(|it| it.name.to_lowercase().contains(&wanted.to_lowercase()))
        };
        let Some(at) = numbered.or_else(named) else {
            let devices = candidates
                .iter()
                .enumerate()
                .map(|(at, it)| format!("{at} is {}", it.name))
                .collect();
            return Err(Error::NoSuchDevice { wanted, devices });
        };
        candidates = vec![candidates.swap_remove(at)];
    }
    let ranking =
        [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU, Type::OTHER, Type::CPU];
    candidates.sort_by_key(|it| ranking.iter().take_while(|&&ty| ty != it.ty).count());
    match candidates.iter().position(|it| it.lacks(required).is_empty()) {
        Some(at) => Ok(candidates.swap_remove(at)),
        None => Err(Error::NoSuitableDevice(
            candidates
                .iter()
                .map(|it| format!("{} lacks {}", it.name, it.lacks(required).join("; ")))
                .collect(),
        )),
    }
}

impl Gpu {
    /// Opens the best device that has what is required: a real GPU before a software one, unless
    /// [`DEVICE_VARIABLE`] names another.
    pub fn new(settings: &GpuSettings) -> Result<Self> {
        Self::open(settings, Arc::new(Instance::new(settings.validate, &[])?), None)
    }

    /// The same, among the devices that can draw to `window`, with its swapchain.
    pub fn for_window(
        settings: &GpuSettings,
        window: Arc<dyn Window>,
    ) -> Result<(Self, Swapchain)> {
        let instance = Arc::new(Instance::new(settings.validate, &surface::extensions(&*window)?)?);
        // SAFETY: the instance has just been given those extensions.
        let surface = unsafe { Surface::new(&instance, window) }?;
        let gpu = Self::open(settings, instance, Some(&surface))?;
        let swapchain = Swapchain::new(&gpu, surface);
        Ok((gpu, swapchain))
    }

    fn open(
        settings: &GpuSettings,
        instance: Arc<Instance>,
        surface: Option<&Surface>,
    ) -> Result<Self> {
        let mut wanted = settings.required.clone();
        wanted.extensions.extend(surface.map(|_| SWAPCHAIN_EXTENSION));
        wanted.need(Feature::Synchronization2);
        wanted.need(Feature::DynamicRendering);
        let chosen = choose(&instance, &wanted, surface)?;
        let (offered, optional) = (&chosen.capabilities, &settings.optional);
        optional.features.intersection(&offered.features).for_each(|&feature| wanted.need(feature));
        wanted.optional_features.extend(&optional.optional_features);
        wanted
            .extensions
            .extend(optional.extensions.iter().filter(|&&name| offered.extensions.contains(name)));
        let enabled = DeviceFeatures::new(&wanted, offered);
        let family = chosen.family.expect("a device with no such queue is not chosen");
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        // SAFETY: the physical device offers the family, the features and the extensions.
        let raw = enabled.with_create_info(|info| unsafe {
            instance.raw.create_device(chosen.physical, &info.queue_create_infos(&queues), None)
        });
        let raw = raw.map_err(|result| {
            Error::NoSuitableDevice(vec![format!("{} could not be opened: {result}", chosen.name)])
        })?;
        let logical = Logical { raw, instance };
        let blocks = Blocks::new(&AllocatorCreateDesc {
            instance: logical.instance.raw.clone(),
            device: logical.raw.clone(),
            physical_device: chosen.physical,
            debug_settings: Default::default(),
            buffer_device_address: enabled.features.contains(&Feature::BufferDeviceAddress),
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        });
        let blocks = blocks
            .map_err(|_| vk::Result::ERROR_INITIALIZATION_FAILED)
            .of("making an allocator")?;
        // SAFETY: the physical device is the instance's, and has Vulkan 1.3.
        let labels = unsafe { logical.instance.wants_labels(chosen.physical) };
        let (held, limit) = (AtomicU64::new(0), AtomicU64::new(u64::MAX));
        let owner = Arc::new(Owner { blocks: Mutex::new(blocks), logical, labels, held, limit });
        // SAFETY: the info describes the device that was just made, which its allocator keeps alive.
        let (device, queue) = unsafe {
            (
                Device::new(owner.info(&chosen, &enabled))?,
                owner.logical.raw.get_device_queue(family, 0),
            )
        };
        let queue = Mutex::new(Queue::new(&device, queue, family));
        Ok(Self(Arc::new(Shared { queue, device, owner, chosen, enabled })))
    }

    /// The device, for the runtime.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// What [`device`](Self::device) was made from, to borrow it again with another allocator
    /// or a pipeline cache.
    pub fn device_info(&self) -> DeviceInfo<'_> {
        self.0.owner.info(&self.0.chosen, &self.0.enabled)
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.0.chosen.name
    }

    /// The driver's name and version.
    pub fn driver(&self) -> &str {
        &self.0.chosen.driver
    }

    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.0.chosen.ty == vk::PhysicalDeviceType::CPU
    }

    /// What it offers, with the features and extensions that were enabled.
    pub fn capabilities(&self) -> &Capabilities {
        self.device().capabilities()
    }

    /// The bytes of all its images and buffers.
    pub fn memory_bytes(&self) -> u64 {
        self.0.owner.held.load(Relaxed)
    }

    /// Makes each later allocation fail that would bring [`memory_bytes`](Self::memory_bytes)
    /// past `limit`.
    pub fn set_memory_limit(&self, limit: Option<u64>) {
        self.0.owner.limit.store(limit.unwrap_or(u64::MAX), Relaxed);
    }

    /// Fails with the validation layer's warnings and errors since the last call, if any.
    pub fn check_validation(&self) -> Result<()> {
        self.0.owner.logical.instance.messages.check()
    }

    /// Drops this handle and then checks validation. If nothing else holds the device, that
    /// includes what the layer says of objects that were never destroyed.
    pub fn close(self) -> Result<()> {
        let messages = self.0.owner.logical.instance.messages.clone();
        drop(self);
        messages.check()
    }
}

impl Owner {
    fn info<'a>(
        self: &'a Arc<Self>,
        chosen: &Candidate,
        enabled: &'a DeviceFeatures,
    ) -> DeviceInfo<'a> {
        DeviceInfo {
            instance: &self.logical.instance.raw,
            physical: chosen.physical,
            device: &self.logical.raw,
            queue_family: chosen.family.unwrap_or_default(),
            enabled,
            debug_labels: self.labels,
            pipeline_cache: vk::PipelineCache::null(),
            allocator: self.clone(),
        }
    }
}
