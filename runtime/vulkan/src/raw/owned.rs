//! Vulkan handles that are destroyed by `Drop`.

use std::sync::atomic::Ordering::Relaxed;

use ash::prelude::VkResult;
use ash::vk;

use crate::error::Call;
use crate::quota::Share;
use crate::{Device, Error};

/// A kind of Vulkan object that a device makes and destroys.
pub trait Object: vk::Handle + Copy {
    /// The function that makes one, for errors.
    const CREATE: &'static str;

    /// Destroys it.
    ///
    /// # Safety
    /// `device` made it, and nothing uses it any longer.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($ty:ident $destroy:ident,)*) => {$(
        impl Object for vk::$ty {
            const CREATE: &'static str = concat!("vkCreate", stringify!($ty));

            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise is Vulkan's condition.
                unsafe { device.$destroy(self, None) };
            }
        }
    )*};
}

objects! {
    Buffer destroy_buffer,
    BufferView destroy_buffer_view,
    CommandPool destroy_command_pool,
    DescriptorPool destroy_descriptor_pool,
    DescriptorSetLayout destroy_descriptor_set_layout,
    Fence destroy_fence,
    Image destroy_image,
    ImageView destroy_image_view,
    Pipeline destroy_pipeline,
    PipelineCache destroy_pipeline_cache,
    PipelineLayout destroy_pipeline_layout,
    QueryPool destroy_query_pool,
    Sampler destroy_sampler,
    Semaphore destroy_semaphore,
    ShaderModule destroy_shader_module,
}

/// A handle that is destroyed when this is dropped. Whoever records it into a command buffer
/// keeps it until that has finished.
pub struct Owned<T: Object> {
    handle: T,
    device: Device,
    /// If the device limits the number of its kind.
    pub(crate) share: Option<Share>,
}

impl<T: Object> Owned<T> {
    /// Takes what a creation function returned.
    ///
    /// # Safety
    /// `device` has just made the handle, and nothing else will destroy it.
    pub unsafe fn new(device: &Device, created: VkResult<T>) -> Result<Self, Error> {
        let handle = created.of(T::CREATE)?;
        device.0.objects.fetch_add(1, Relaxed);
        Ok(Self { handle, device: device.clone(), share: None })
    }

    /// The device that made it.
    pub fn device(&self) -> &Device {
        &self.device
    }
}

impl<T: Object> std::ops::Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and whoever let the device use it promised to wait.
        unsafe { self.handle.destroy(self.device.raw()) };
        self.device.0.objects.fetch_sub(1, Relaxed);
    }
}
