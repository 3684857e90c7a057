//! A window's Vulkan surface.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};
use rgraph_runtime::raw::Call;

use crate::instance::{Instance, entry};
use crate::{Error, Result};

/// A window of any library that gives raw handles, such as winit.
pub trait Window: HasDisplayHandle + HasWindowHandle + Send + Sync {}

impl<T: HasDisplayHandle + HasWindowHandle + Send + Sync> Window for T {}

fn no_handle(error: HandleError) -> Error {
    Error::NoSurface(error.to_string())
}

/// The instance extensions that a surface of this window needs.
pub(crate) fn extensions(window: &dyn Window) -> Result<Vec<&'static CStr>> {
    let display = window.display_handle().map_err(no_handle)?.as_raw();
    let names = ash_window::enumerate_required_extensions(display)
        .map_err(|_| Error::NoSurface("Vulkan has none for this window system".into()))?;
    // SAFETY: they are ash's own constants.
    Ok(names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect())
}

pub(crate) struct Surface {
    pub raw: vk::SurfaceKHR,
    pub functions: ash::khr::surface::Instance,
    _owners: (Arc<Instance>, Arc<dyn Window>),
}

impl Surface {
    /// # Safety
    /// `instance` has the window's [`extensions`].
    pub unsafe fn new(instance: &Arc<Instance>, window: Arc<dyn Window>) -> Result<Self> {
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        // SAFETY: the caller vouches for the instance, and the surface keeps it and the window.
        let raw =
            unsafe { ash_window::create_surface(entry()?, &instance.raw, display, handle, None) }
                .map_err(|result| Error::NoSurface(result.to_string()))?;
        let functions = ash::khr::surface::Instance::new(entry()?, &instance.raw);
        Ok(Self { raw, functions, _owners: (instance.clone(), window) })
    }

    /// # Safety
    /// `physical` belongs to the surface's instance, and has this queue family.
    pub unsafe fn is_reached_by(&self, physical: vk::PhysicalDevice, family: u32) -> Result<bool> {
        // SAFETY: the caller vouches for the device and the family.
        let reached = unsafe {
            self.functions.get_physical_device_surface_support(physical, family, self.raw)
        };
        Ok(reached.of("vkGetPhysicalDeviceSurfaceSupportKHR")?)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the swapchain that owns it has destroyed its chains.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
