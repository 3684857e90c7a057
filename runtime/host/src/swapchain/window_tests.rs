//! A swapchain on an X server of the test's own, under validation. What the driver would not say by
//! itself is put in its mouth.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ffi::{CStr, CString, c_char, c_void};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;
use std::sync::Arc;

use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle,
    XcbWindowHandle,
};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, WindowClass};
use x11rb::xcb_ffi::XCBConnection;

use super::*;
use crate::GpuSettings;

const SIZE: [u32; 2] = [64, 48];
const OUT_OF_DATE: vk::Result = vk::Result::ERROR_OUT_OF_DATE_KHR;
const SUBOPTIMAL: vk::Result = vk::Result::SUBOPTIMAL_KHR;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct XWindow {
    id: u32,
    x: XCBConnection,
    _server: Server,
}

impl XWindow {
    fn open() -> Self {
        let options = "-displayfd 1 -screen 0 200x200x24 -nolisten tcp -terminate".split(' ');
        let started = Command::new("Xvfb").args(options).stdout(Stdio::piped()).spawn();
        let (mut server, mut number) = (Server(started.expect("Xvfb is installed")), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let display = CString::new(format!(":{}", number.trim().parse::<u32>().unwrap())).unwrap();
        let (x, _) = XCBConnection::connect(Some(&display)).unwrap();
        let (id, root) = (x.generate_id().unwrap(), x.setup().roots[0].root);
        let ([width, height], class) = (SIZE.map(|it| it as u16), WindowClass::INPUT_OUTPUT);
        x.create_window(0, id, root, 0, 0, width, height, 0, class, 0, &Default::default())
            .unwrap();
        x.map_window(id).unwrap().check().unwrap();
        Self { id, x, _server: server }
    }

    fn resize(&self, [width, height]: [u32; 2]) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.x.configure_window(self.id, &size).unwrap().check().unwrap();
    }
}

impl HasDisplayHandle for XWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let handle = XcbDisplayHandle::new(NonNull::new(self.x.get_raw_xcb_connection()), 0);
        // SAFETY: the connection lives as long as `self`.
        Ok(unsafe { DisplayHandle::borrow_raw(handle.into()) })
    }
}

impl HasWindowHandle for XWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let handle = XcbWindowHandle::new(self.id.try_into().unwrap());
        // SAFETY: so does the window.
        Ok(unsafe { WindowHandle::borrow_raw(handle.into()) })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Create,
    Acquire,
    Present,
}

thread_local! {
    static DRIVER: RefCell<Option<ash::khr::swapchain::DeviceFn>> = const { RefCell::new(None) };
    /// The results to come, in order.
    static SCRIPT: RefCell<VecDeque<(Step, vk::Result)>> = const { RefCell::new(VecDeque::new()) };
    static CHAINS: Cell<u32> = const { Cell::new(0) };
}

fn driver() -> ash::khr::swapchain::DeviceFn {
    DRIVER.with_borrow(|it| it.clone().unwrap())
}

/// As Vulkan has it, a suboptimal call does its work, and so does a present that is out of date.
fn answer(step: Step, call: impl FnOnce() -> vk::Result) -> vk::Result {
    let planted = SCRIPT.with_borrow_mut(|script| script.pop_front_if(|it| it.0 == step));
    let Some((_, result)) = planted else { return call() };
    if result == SUBOPTIMAL || (step, result) == (Step::Present, OUT_OF_DATE) {
        _ = call();
    }
    result
}

unsafe extern "system" fn create(
    device: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    chain: *mut vk::SwapchainKHR,
) -> vk::Result {
    answer(Step::Create, || {
        CHAINS.set(CHAINS.get() + 1);
        // SAFETY: the arguments are passed on.
        unsafe { (driver().create_swapchain_khr)(device, info, allocator, chain) }
    })
}

unsafe extern "system" fn acquire(
    device: vk::Device,
    chain: vk::SwapchainKHR,
    _: u64,
    semaphore: vk::Semaphore,
    fence: vk::Fence,
    index: *mut u32,
) -> vk::Result {
    // SAFETY: the arguments are passed on, but for the timeout, which a busy machine could reach.
    answer(Step::Acquire, || unsafe {
        (driver().acquire_next_image_khr)(device, chain, 60_000_000_000, semaphore, fence, index)
    })
}

unsafe extern "system" fn present(
    queue: vk::Queue,
    info: *const vk::PresentInfoKHR<'_>,
) -> vk::Result {
    // SAFETY: the arguments are passed on.
    answer(Step::Present, || unsafe { (driver().queue_present_khr)(queue, info) })
}

unsafe extern "system" fn function(_: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: ash gives a C string, and casts each function back to the type that its name has.
    unsafe {
        std::mem::transmute(match CStr::from_ptr(name).to_bytes() {
            b"vkCreateSwapchainKHR" => create as *const c_void,
            b"vkAcquireNextImageKHR" => acquire as _,
            b"vkQueuePresentKHR" => present as _,
            b"vkDestroySwapchainKHR" => driver().destroy_swapchain_khr as _,
            b"vkGetSwapchainImagesKHR" => driver().get_swapchain_images_khr as _,
            _ => std::ptr::null(),
        })
    }
}

/// Submits the least frame that there is.
fn draw(swapchain: &Swapchain) {
    let (gpu, screen) = (&swapchain.gpu, swapchain.screen.as_ref().unwrap());
    let (commands, stages) = (gpu.commands().unwrap(), vk::PipelineStageFlags2::ALL_COMMANDS);
    let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    // SAFETY: the chain is alive.
    let images =
        unsafe { swapchain.functions.get_swapchain_images(swapchain.chain.as_ref().unwrap().raw) };
    let barriers = [vk::ImageMemoryBarrier2::default()
        .image(images.unwrap()[screen.index as usize])
        .src_stage_mask(stages)
        .dst_stage_mask(stages)
        .new_layout(vk::ImageLayout::PRESENT_SRC_KHR)
        .subresource_range(range.level_count(1).layer_count(1))];
    let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
    // SAFETY: the image is acquired, and the swapchain waits for the submission.
    let submission = unsafe {
        gpu.device().raw().cmd_pipeline_barrier2(commands.raw(), &info);
        gpu.submit_with([commands], screen.semaphores(stages))
    };
    screen.submission.set(submission.unwrap()).unwrap();
}

/// Runs a frame whose caller takes the window to have its first size, and gives the image's.
fn frame(swapchain: &mut Swapchain) -> Result<Option<[u32; 2]>> {
    let Some(extent) = swapchain.acquire(SIZE)?.map(|it| it.shape().extent) else {
        return Ok(None);
    };
    draw(swapchain);
    swapchain.present().map(|()| Some(extent))
}

/// Runs eight frames. It gives the number of those that were not shown, and of new chains.
fn play(swapchain: &mut Swapchain, script: &[(Step, vk::Result)]) -> (usize, u32) {
    SCRIPT.set(script.iter().copied().collect());
    CHAINS.set(0);
    let lost = (0..8).filter(|_| !matches!(frame(swapchain), Ok(Some(_)))).count();
    assert_eq!(SCRIPT.take(), []);
    swapchain.gpu.check_validation().unwrap();
    (lost, CHAINS.get())
}

#[test]
fn it_recovers_from_all_that_a_driver_may_say() {
    use Step::{Acquire, Create, Present};
    let window = Arc::new(XWindow::open());
    let settings = GpuSettings { validate: true, ..Default::default() };
    let (gpu, mut swapchain) = Gpu::for_window(&settings, window.clone()).unwrap();
    DRIVER.set(Some(swapchain.functions.fp().clone()));
    // SAFETY: nothing but `vkGetDeviceProcAddr` is called through it.
    let planted = unsafe {
        let load = |name: &CStr| match name.to_bytes() {
            b"vkGetDeviceProcAddr" => function as *const c_void,
            _ => std::ptr::null(),
        };
        ash::Instance::load_with(load, vk::Instance::null())
    };
    swapchain.functions = ash::khr::swapchain::Device::new(&planted, gpu.device().raw());

    for (script, expected) in [
        (&[][..], (0, 1)),
        (&[(Acquire, OUT_OF_DATE)], (0, 1)),
        (&[(Acquire, OUT_OF_DATE); 3], (1, 3)),
        (&[(Present, OUT_OF_DATE)], (0, 1)),
        (&[(Present, OUT_OF_DATE), (Create, OUT_OF_DATE)], (1, 1)),
        (&[(Acquire, SUBOPTIMAL)], (0, 1)),
        (&[(Present, SUBOPTIMAL); 7], (0, 1)),
        (&[(Acquire, vk::Result::TIMEOUT)], (1, 0)),
        (&[(Present, vk::Result::ERROR_OUT_OF_HOST_MEMORY)], (1, 1)),
    ] {
        assert_eq!(play(&mut swapchain, script), expected, "{script:?}");
    }

    // An image that no frame was submitted for is given again, or goes with its chain.
    let index = swapchain.acquire(SIZE).unwrap().unwrap().index;
    assert!(swapchain.acquire([0, 0]).unwrap().is_none());
    assert_eq!(swapchain.acquire(SIZE).unwrap().unwrap().index, index);
    swapchain.set_format(swapchain.formats().unwrap()[1]).unwrap();
    assert_eq!(play(&mut swapchain, &[]), (0, 1));

    // Each chain is suboptimal from its first image on, and the caller never hears of a resize.
    for size in [[80, 50], [90, 30], [20, 70]] {
        window.resize(size);
        SCRIPT.set([(Present, SUBOPTIMAL); 2].into());
        frame(&mut swapchain).unwrap();
        assert_eq!(frame(&mut swapchain).unwrap(), Some(size));
    }

    swapchain.acquire(SIZE).unwrap();
    drop(swapchain);
    gpu.close().unwrap();
}
