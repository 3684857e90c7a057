//! The engine's instance, device and allocator.

use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use rgraph_runtime::DeviceFeatures;
use rgraph_runtime::plan::{Feature, Requirements};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Device {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub raw: ash::Device,
    pub family: u32,
    pub queue: vk::Queue,
    pub features: DeviceFeatures,
    /// `None` only while the device is being destroyed.
    allocator: Option<Arc<Mutex<Allocator>>>,
    _entry: ash::Entry,
}

impl Device {
    /// Opens the first device that lacks nothing of `needs`.
    pub fn new(needs: &Requirements) -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        // SAFETY: each handle comes from the call before, and only what is offered is enabled.
        unsafe {
            let entry = ash::Entry::load()?;
            let instance = entry.create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )?;
            let mut refusals = Vec::new();
            for physical in instance.enumerate_physical_devices()? {
                let offered = rgraph_runtime::capabilities(&instance, physical)?;
                let missing = needs.missing(&offered);
                let families = instance.get_physical_device_queue_family_properties(physical);
                let universal = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
                let family = families.iter().position(|it| it.queue_flags.contains(universal));
                let (Some(family), []) = (family.map(|at| at as u32), missing.as_slice()) else {
                    refusals.extend(missing.iter().map(ToString::to_string));
                    continue;
                };
                let features = DeviceFeatures::new(needs, &offered);
                let queues = [vk::DeviceQueueCreateInfo::default()
                    .queue_family_index(family)
                    .queue_priorities(&[1.0])];
                let raw = features.with_create_info(|info| {
                    instance.create_device(physical, &info.queue_create_infos(&queues), None)
                })?;
                let allocator = Allocator::new(&AllocatorCreateDesc {
                    instance: instance.clone(),
                    device: raw.clone(),
                    physical_device: physical,
                    debug_settings: Default::default(),
                    buffer_device_address: features
                        .features
                        .contains(&Feature::BufferDeviceAddress),
                    allocation_sizes: Default::default(),
                })?;
                let (queue, allocator) =
                    (raw.get_device_queue(family, 0), Some(Arc::new(allocator.into())));
                return Ok(Self {
                    instance,
                    physical,
                    raw,
                    family,
                    queue,
                    features,
                    allocator,
                    _entry: entry,
                });
            }
            instance.destroy_instance(None);
            Err(format!("no device will do; missing: {}", refusals.join("; ")).into())
        }
    }

    pub fn allocator(&self) -> Arc<Mutex<Allocator>> {
        self.allocator.clone().expect("the device is alive")
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.allocator = None;
        // SAFETY: all that was made from the device has been dropped before it.
        unsafe {
            self.raw.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
