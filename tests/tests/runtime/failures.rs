//! Each allocation and each creation of an object fails in turn.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

use rgraph_host::{Gpu, Runner};
use rgraph_runtime::{
    Allocation, Allocator, BoxError, Device, DeviceInfo, DirectAllocator, MemoryRequest, ash, vk,
};
use rgraph_tests::gpu::*;

use crate::setups::SWITCHED;
use crate::{graph, nothing};

/// How many more calls succeed before one fails; negative for all.
static FUSE: AtomicI32 = AtomicI32::new(-1);

thread_local! {
    static LIVE_ALLOCATIONS: Cell<i32> = const { Cell::new(0) };
}

fn blows() -> bool {
    FUSE.fetch_sub(1, Relaxed) == 0
}

/// It also calls all memory incoherent, so that the layer sees each flush.
struct Failing(DirectAllocator);

// SAFETY: what it doesn't refuse, it passes on.
unsafe impl Allocator for Failing {
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<Allocation, BoxError> {
        if blows() {
            return Err("planted".into());
        }
        LIVE_ALLOCATIONS.set(LIVE_ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is passed on.
        Ok(Allocation { coherent: false, ..unsafe { self.0.allocate(request) }? })
    }

    unsafe fn free(&self, allocation: Allocation) {
        LIVE_ALLOCATIONS.set(LIVE_ALLOCATIONS.get() - 1);
        // SAFETY: the caller's promise is passed on.
        unsafe { self.0.free(allocation) }
    }
}

/// Defines `intercept`, which puts a function that can fail in front of each of these.
macro_rules! failing_functions {
    ($($name:ident($($argument:ident),*);)*) => {
        /// # Safety
        /// `real` is the function of that name.
        unsafe fn intercept(name: &CStr, real: *const c_void) -> *const c_void {
            $(if name.to_bytes() == stringify!($name).as_bytes() {
                // Each argument is a handle, a pointer or a count, and goes in a register or word.
                type Function = unsafe extern "system" fn($($argument: u64),*) -> vk::Result;
                static REAL: RwLock<Option<Function>> = RwLock::new(None);
                unsafe extern "system" fn failing($($argument: u64),*) -> vk::Result {
                    // SAFETY: the arguments are passed on as they came.
                    if blows() { vk::Result::ERROR_OUT_OF_HOST_MEMORY } else { unsafe { REAL.read().unwrap().unwrap()($($argument),*) } }
                }
                // SAFETY: the caller says which function it is.
                *REAL.write().unwrap() = Some(unsafe { std::mem::transmute::<*const c_void, Function>(real) });
                return failing as *const c_void;
            })*
            real
        }
    };
}

failing_functions! {
    vkCreateComputePipelines(device, cache, count, infos, callbacks, out);
    vkCreateGraphicsPipelines(device, cache, count, infos, callbacks, out);
    vkCreateShaderModule(device, info, callbacks, out);
    vkCreatePipelineLayout(device, info, callbacks, out);
    vkCreateDescriptorSetLayout(device, info, callbacks, out);
    vkCreateDescriptorPool(device, info, callbacks, out);
    vkAllocateDescriptorSets(device, info, out);
    vkCreateQueryPool(device, info, callbacks, out);
    vkCreateImage(device, info, callbacks, out);
    vkCreateImageView(device, info, callbacks, out);
    vkCreateBuffer(device, info, callbacks, out);
    vkBindImageMemory(device, image, memory, offset);
    vkBindBufferMemory(device, buffer, memory, offset);
}

fn failing_device(gpu: &Gpu) -> Device {
    let info = gpu.device_info();
    let (instance, handle) = (info.instance, info.device.handle());
    // SAFETY: the functions are the device's own, and `gpu` outlives what the test makes.
    unsafe {
        let real = |name: &CStr| {
            instance
                .get_device_proc_addr(handle, name.as_ptr())
                .map_or(std::ptr::null(), |it| it as *const c_void)
        };
        let device = ash::Device::load_with(|name| intercept(name, real(name)), handle);
        let allocator = Arc::new(Failing(DirectAllocator::new(instance, info.physical, &device)));
        Device::new(DeviceInfo { device: &device, allocator, ..info }).unwrap()
    }
}

/// Closing the device has the layer report any object that was leaked.
#[test]
fn a_failure_leaks_nothing_and_leaves_the_instance_usable() {
    let graph = graph(&format!(
        "{SWITCHED}\nupload buffer given: u32[1]\nreadback buffer answer: u32[1]\ntransfer Echo {{ copy given to answer }}"
    ));
    with_gpu(&graph, |gpu| {
        let device = failing_device(gpu);
        let mut runner = Runner::new(
            gpu,
            &program(&device, &graph),
            &config(&graph, [2, 1], &[]),
            Default::default(),
        )
        .unwrap();
        let mut frames = 0;
        for reload in [true, false] {
            let before = LIVE_ALLOCATIONS.get();
            let failures = (0..).take_while(|&calls| {
                frame(&mut runner, nothing);
                frames += 1;
                let fresh = program(&device, &graph);
                FUSE.store(calls, Relaxed);
                let instance = runner.instance_mut();
                let result = if reload {
                    instance.reload(&fresh)
                } else {
                    instance.configure(&config(&graph, [3, 3], &[]))
                };
                assert_eq!(
                    result.is_err(),
                    FUSE.swap(-1, Relaxed) < 0,
                    "a failure is never passed over"
                );
                assert!(result.is_ok() || LIVE_ALLOCATIONS.get() == before);
                result.is_err()
            });
            assert!(failures.count() > 15);
            assert!(LIVE_ALLOCATIONS.get() > before, "a frame in flight keeps what was replaced");
            frame(&mut runner, nothing);
            frames += 1;
            runner.wait_idle().unwrap();
            assert_eq!(LIVE_ALLOCATIONS.get(), before, "and lets go of it when it retires");
            if reload {
                assert_eq!(read(&mut runner, "result"), [1000 * frames + 5; 2]);
            }
        }
        let id = frame(&mut runner, |frame| frame.upload("given").map(|given| given[0] = 4_u32));
        assert_eq!([read(&mut runner, "steady"), read(&mut runner, "age")], [[frames + 1], [2]]);
        assert_eq!(runner.instance().readback::<u32>(id, "answer").unwrap(), [4]);
        drop(runner);
        assert_eq!(LIVE_ALLOCATIONS.get(), 0);
    });
}
