//! A swapchain, whose images frames take as an import.

#[cfg(all(test, target_os = "linux"))]
mod window_tests;

use std::sync::OnceLock;

use ash::vk;
use rgraph_runtime::ImportImage;
use rgraph_runtime::plan::{Format, FormatFeatures};
use rgraph_runtime::raw::{self, Call, Owned};

use crate::queue::Semaphores;
use crate::surface::Surface;
use crate::{Error, Gpu, Result, Submission};

rgraph_runtime::opaque_debug!(Swapchain, Screen);

/// A hidden window may get no image for as long as it is hidden.
const ACQUIRE_TIMEOUT_NS: u64 = 100_000_000;

/// What is taken if the surface has it. Other formats follow in the surface's own order.
const PREFERRED: [vk::Format; 4] = [
    vk::Format::B8G8R8A8_UNORM,
    vk::Format::R8G8B8A8_UNORM,
    vk::Format::B8G8R8A8_SRGB,
    vk::Format::R8G8B8A8_SRGB,
];

/// The size and format of a swapchain's images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScreenShape {
    /// Width and height.
    pub extent: [u32; 2],
    /// What the graph's format `swapchain` stands for. Its colour space is sRGB.
    pub format: Format,
}

/// An image of a swapchain, between [`Swapchain::acquire`] and [`Swapchain::present`].
pub struct Screen {
    index: u32,
    suboptimal: bool,
    shape: ScreenShape,
    import: ImportImage,
    /// Signals once the display has let go of the image.
    acquired: Owned<vk::Semaphore>,
    drawn: vk::Semaphore,
    /// The frame that waits for `acquired`, and signals `drawn`.
    pub(crate) submission: OnceLock<Submission>,
}

impl Screen {
    /// Its size and format.
    pub fn shape(&self) -> ScreenShape {
        self.shape
    }

    pub(crate) fn import(&self) -> ImportImage {
        self.import
    }

    pub(crate) fn is_of(&self, gpu: &Gpu) -> bool {
        self.acquired.device().is(gpu.device())
    }

    pub(crate) fn semaphores(&self, first_stages: vk::PipelineStageFlags2) -> Semaphores {
        Semaphores { wait: Some((*self.acquired, first_stages)), signal: Some(self.drawn) }
    }
}

/// One `VkSwapchainKHR`.
struct Chain {
    raw: vk::SwapchainKHR,
    functions: ash::khr::swapchain::Device,
    shape: ScreenShape,
    /// Each has a semaphore of its own for presenting: nothing tells when the display has waited
    /// for one, except that its image is acquired again.
    images: Vec<(ImportImage, Owned<vk::Semaphore>)>,
}

impl Drop for Chain {
    fn drop(&mut self) {
        // SAFETY: its swapchain drains the queue first, and keeps the device and the surface.
        unsafe { self.functions.destroy_swapchain(self.raw, None) };
    }
}

/// The images of a window, from [`Gpu::for_window`]. It is made anew whenever the window's size
/// changes, or the driver calls it out of date or suboptimal. It presents at the display's rate.
pub struct Swapchain {
    screen: Option<Screen>,
    /// Semaphores for acquiring, each free once its submission has finished.
    spare: Vec<(Submission, Owned<vk::Semaphore>)>,
    chain: Option<Chain>,
    /// The window's size when the chain was made.
    made_for: [u32; 2],
    stale: bool,
    /// Whether the last image was suboptimal. Some surfaces always are, and a new chain for each
    /// frame would not help them.
    suboptimal: bool,
    wanted_format: Option<Format>,
    functions: ash::khr::swapchain::Device,
    surface: Surface,
    gpu: Gpu,
}

impl Swapchain {
    pub(crate) fn new(gpu: &Gpu, surface: Surface) -> Self {
        let host = gpu.device_info();
        Self {
            functions: ash::khr::swapchain::Device::new(host.instance, host.device),
            screen: None,
            spare: Vec::new(),
            chain: None,
            made_for: [0; 2],
            stale: false,
            suboptimal: false,
            wanted_format: None,
            surface,
            gpu: gpu.clone(),
        }
    }

    /// The formats that the window can show in the sRGB colour space, with the default first.
    pub fn formats(&self) -> Result<Vec<Format>> {
        let (surface, physical) = (&self.surface, self.gpu.device_info().physical);
        // SAFETY: the device was chosen for this surface.
        let offered =
            unsafe { surface.functions.get_physical_device_surface_formats(physical, surface.raw) };
        let mut offered = offered.of("vkGetPhysicalDeviceSurfaceFormatsKHR")?;
        offered.retain(|it| it.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
        offered.sort_by_key(|it| PREFERRED.iter().take_while(|&&best| best != it.format).count());
        let known = offered.iter().filter_map(|it| Format::from_raw(it.format.as_raw()));
        // A swapchain's images must also be ones that the device could make by itself.
        let features = |format| self.gpu.capabilities().format(format);
        Ok(known.filter(|&it| features(it).contains(FormatFeatures::COLOR_ATTACHMENT)).collect())
    }

    /// Takes another of the [`formats`](Self::formats) for later images.
    pub fn set_format(&mut self, format: Format) -> Result<()> {
        let offered = self.formats()?;
        if !offered.contains(&format) {
            let offered = offered.iter().map(|it| it.name()).collect();
            return Err(Error::SurfaceFormat { wanted: format.name(), offered });
        }
        (self.wanted_format, self.stale) = (Some(format), true);
        Ok(())
    }

    /// The image for the next frame of a window that has this size in pixels; the image's own may
    /// differ. `None` means that nothing can be shown now, as while the window is minimised.
    /// An image that no frame was submitted for is given again.
    pub fn acquire(&mut self, window: [u32; 2]) -> Result<Option<&Screen>> {
        self.present()?;
        if window.contains(&0) {
            return Ok(None);
        }
        // A window that is being dragged can outdate each new chain, so the caller gets its turn.
        for _ in 0..2 {
            if self.stale || self.chain.is_none() || self.made_for != window {
                self.rebuild(window)?;
            }
            if self.screen.is_none() {
                self.screen = self.next_image()?;
            }
            if self.screen.is_some() || !self.stale {
                break;
            }
        }
        Ok(self.screen.as_ref())
    }

    /// Shows the acquired image, if a frame has been submitted for it.
    pub fn present(&mut self) -> Result<()> {
        let Some((screen, chain)) =
            self.screen.take_if(|it| it.submission.get().is_some()).zip(self.chain.as_ref())
        else {
            return Ok(());
        };
        let (semaphores, chains, indices) = ([screen.drawn], [chain.raw], [screen.index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&semaphores)
            .swapchains(&chains)
            .image_indices(&indices);
        // SAFETY: the image is acquired, and the submitted frame signals the semaphore after it
        // has brought the image to the layout for presenting.
        let result =
            self.gpu.with_queue(|queue| unsafe { chain.functions.queue_present(queue, &info) });
        self.spare.extend(screen.submission.into_inner().map(|it| (it, screen.acquired)));
        match result {
            Ok(suboptimal) => {
                let suboptimal = suboptimal || screen.suboptimal;
                self.stale |= suboptimal
                    && (!self.suboptimal
                        || image_extent(&self.limits()?, self.made_for)
                            != Some(screen.shape.extent));
                self.suboptimal = suboptimal;
            }
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.stale = true,
            Err(_) => {
                // The image may still be acquired, and its semaphore signalled.
                self.stale = true;
                result.of("vkQueuePresentKHR")?;
            }
        }
        Ok(())
    }

    fn limits(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        let (surface, physical) = (&self.surface, self.gpu.device_info().physical);
        // SAFETY: the device was chosen for this surface.
        let limits = unsafe {
            surface.functions.get_physical_device_surface_capabilities(physical, surface.raw)
        };
        Ok(limits.of("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?)
    }

    fn semaphore(&self) -> Result<Owned<vk::Semaphore>> {
        let device = self.gpu.device();
        // SAFETY: the semaphore is new, and ours alone.
        Ok(unsafe { Owned::new(device, device.raw().create_semaphore(&Default::default(), None)) }?)
    }

    fn next_image(&mut self) -> Result<Option<Screen>> {
        let Some(chain) = &self.chain else { return Ok(None) };
        let acquired = if self.spare.len() > chain.images.len() {
            self.gpu.wait(self.spare[0].0)?;
            self.spare.remove(0).1
        } else {
            self.semaphore()?
        };
        // SAFETY: no other image is acquired, and the semaphore is unsignalled and idle.
        let result = unsafe {
            let fence = vk::Fence::null();
            chain.functions.acquire_next_image(chain.raw, ACQUIRE_TIMEOUT_NS, *acquired, fence)
        };
        let (index, suboptimal) = match result {
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(None),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.stale = true;
                return Ok(None);
            }
            // A suboptimal image is acquired all the same, so it is shown before the chain goes.
            _ => result.of("vkAcquireNextImageKHR")?,
        };
        let (import, drawn) = &chain.images[index as usize];
        let (shape, submission) = (chain.shape, OnceLock::new());
        Ok(Some(Screen {
            index,
            suboptimal,
            shape,
            import: *import,
            acquired,
            drawn: **drawn,
            submission,
        }))
    }

    /// Waits until nothing uses the chain's images or any semaphore.
    fn drain(&mut self) -> Result<()> {
        if let Some(screen) = self.screen.as_ref().filter(|it| it.submission.get().is_none()) {
            let wait = Some((*screen.acquired, vk::PipelineStageFlags2::ALL_COMMANDS));
            // SAFETY: the commands are empty, and acquiring signals the semaphore.
            unsafe {
                self.gpu.submit_with([self.gpu.commands()?], Semaphores { wait, signal: None })
            }?;
        }
        let _screen = self.screen.take();
        self.gpu.wait_idle().inspect_err(|_| self.gpu.settle())?;
        // Presenting has no fence, so only this waits for it.
        // SAFETY: the queue is the device's, and is locked.
        let idle =
            self.gpu.with_queue(|queue| unsafe { self.gpu.device().raw().queue_wait_idle(queue) });
        Ok(idle.of("vkQueueWaitIdle")?)
    }

    /// Leaves no chain if the surface has no area.
    fn rebuild(&mut self, window: [u32; 2]) -> Result<()> {
        self.drain()?;
        // It is retired even if no new one comes of it.
        let old = self.chain.take();
        (self.made_for, self.stale) = (window, false);
        let limits = self.limits()?;
        let Some(extent) = image_extent(&limits, window) else { return Ok(()) };
        let offered = self.formats()?;
        let format = (self.wanted_format.filter(|it| offered.contains(it)))
            .or(offered.first().copied())
            .ok_or_else(|| Error::NoSurface("it has no format for sRGB".into()))?;
        let info = chain_info(&limits, self.gpu.capabilities().format(format))
            .surface(self.surface.raw)
            .image_format(raw::format(format))
            .image_extent(vk::Extent2D { width: extent[0], height: extent[1] })
            .old_swapchain(old.as_ref().map(|it| it.raw).unwrap_or_default());
        let functions = self.functions.clone();
        // SAFETY: the surface offers all that `info` asks for, and its only chain is the old one.
        let raw = match unsafe { functions.create_swapchain(&info, None) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(()),
            result => result.of("vkCreateSwapchainKHR")?,
        };
        let shape = ScreenShape { extent, format };
        let mut chain = Chain { raw, functions, shape, images: Vec::new() };
        // SAFETY: the chain has just been made.
        let images = unsafe { chain.functions.get_swapchain_images(raw) };
        for image in images.of("vkGetSwapchainImagesKHR")? {
            let import = ImportImage::new(image, info.image_format, info.image_extent.into());
            let import = import.counts(1, 1, 1).usage(info.image_usage).flags(Default::default());
            chain.images.push((import, self.semaphore()?));
        }
        self.chain = Some(chain);
        Ok(())
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        if self.drain().is_err() {
            self.gpu.settle();
        }
    }
}

/// The surface's own size, or the window's where it leaves the choice; `None` if that is empty.
fn image_extent(limits: &vk::SurfaceCapabilitiesKHR, window: [u32; 2]) -> Option<[u32; 2]> {
    let [current, least, most] =
        [limits.current_extent, limits.min_image_extent, limits.max_image_extent]
            .map(|it| [it.width, it.height]);
    let chosen = [0, 1].map(|axis| window[axis].max(least[axis]).min(most[axis]));
    Some(if current == [u32::MAX; 2] { chosen } else { current }).filter(|it| !it.contains(&0))
}

/// All of a chain that follows from the surface's limits, and its format's features.
fn chain_info(
    limits: &vk::SurfaceCapabilitiesKHR,
    features: FormatFeatures,
) -> vk::SwapchainCreateInfoKHR<'static> {
    use vk::{ImageUsageFlags as Usage, SurfaceTransformFlagsKHR as Transform};
    let most = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
    let upright = limits.supported_transforms.contains(Transform::IDENTITY);
    let usage = limits.supported_usage_flags & raw::image_usage(features.image_usage());
    // The lowest bit is OPAQUE.
    let alphas = limits.supported_composite_alpha.as_raw();
    vk::SwapchainCreateInfoKHR::default()
        .min_image_count((limits.min_image_count + 1).min(most))
        .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
        .image_array_layers(1)
        .image_usage(Usage::COLOR_ATTACHMENT | (usage & Usage::TRANSFER_DST))
        .pre_transform(if upright { Transform::IDENTITY } else { limits.current_transform })
        .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alphas & alphas.wrapping_neg()))
        .present_mode(vk::PresentModeKHR::FIFO)
        // Clipping may skip the fragments of hidden pixels, and with them a pass's other writes.
        .clipped(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(current: [u32; 2], most: [u32; 2]) -> vk::SurfaceCapabilitiesKHR {
        let [current_extent, min_image_extent, max_image_extent] =
            [current, most.map(|side| side.min(1)), most]
                .map(|[width, height]| vk::Extent2D { width, height });
        vk::SurfaceCapabilitiesKHR {
            current_extent,
            min_image_extent,
            max_image_extent,
            ..Default::default()
        }
    }

    #[test]
    fn the_surface_decides_the_size_unless_it_leaves_the_choice() {
        assert_eq!(image_extent(&limits([30, 20], [30, 20]), [64, 48]), Some([30, 20]));
        assert_eq!(image_extent(&limits([u32::MAX; 2], [50, 50]), [64, 48]), Some([50, 48]));
        // A minimised window on Windows.
        assert_eq!(image_extent(&limits([0, 0], [0, 0]), [64, 48]), None);
    }

    #[test]
    fn a_chain_asks_only_for_what_the_surface_offers() {
        use vk::{CompositeAlphaFlagsKHR as Alpha, SurfaceTransformFlagsKHR as Transform};
        let narrow = vk::SurfaceCapabilitiesKHR {
            min_image_count: 2,
            max_image_count: 2,
            supported_transforms: Transform::ROTATE_90,
            current_transform: Transform::ROTATE_90,
            supported_composite_alpha: Alpha::PRE_MULTIPLIED | Alpha::INHERIT,
            supported_usage_flags: vk::ImageUsageFlags::COLOR_ATTACHMENT,
            ..Default::default()
        };
        let info = chain_info(&narrow, FormatFeatures::all());
        assert_eq!(
            (info.min_image_count, info.pre_transform, info.composite_alpha, info.image_usage),
            (2, Transform::ROTATE_90, Alpha::PRE_MULTIPLIED, narrow.supported_usage_flags)
        );
        let unbounded = vk::SurfaceCapabilitiesKHR { max_image_count: 0, ..narrow };
        assert_eq!(chain_info(&unbounded, FormatFeatures::all()).min_image_count, 3);
        let usage = narrow.supported_usage_flags | vk::ImageUsageFlags::TRANSFER_DST;
        let wide = vk::SurfaceCapabilitiesKHR { supported_usage_flags: usage, ..narrow };
        let usages = [FormatFeatures::all(), FormatFeatures::COLOR_ATTACHMENT]
            .map(|features| chain_info(&wide, features).image_usage);
        assert_eq!(usages, [usage, narrow.supported_usage_flags]);
    }
}
