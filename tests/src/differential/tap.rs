//! Plants faults below the runtime, where its verifier can't refuse them: in the function table
//! of the device that it borrows.

use std::cell::{Cell, RefCell};

use rgraph_host::Gpu;
use rgraph_runtime::{Device, DeviceInfo, ash, vk};

/// What to leave out of a frame. An image's layout still changes, but nothing waits for that and
/// it waits for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The memory or image barrier with this number.
    Barrier(usize),
    /// All of the `vkCmdPipelineBarrier2` with this number.
    Batch(usize),
    /// Every barrier that changes no layout.
    AllButTransitions,
    /// Every barrier.
    All,
    /// The direct dispatch with this number, which shows even where commands run in order.
    Dispatch(usize),
}

/// How many commands a frame has.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Counts {
    pub barriers: usize,
    pub batches: usize,
    pub dispatches: usize,
}

#[derive(Default)]
struct State {
    fault: Option<Fault>,
    seen: Counts,
}

thread_local! {
    static REAL: Cell<Option<(vk::PFN_vkCmdPipelineBarrier2, vk::PFN_vkCmdDispatch)>> = const { Cell::new(None) };
    static STATE: RefCell<State> = RefCell::default();
}

/// Runs `record`, which records one frame on this thread's [`device`], with a fault in it.
pub fn tapped<T>(fault: Option<Fault>, record: impl FnOnce() -> T) -> (T, Counts) {
    STATE.set(State { fault, seen: Counts::default() });
    (record(), STATE.take().seen)
}

/// # Safety
/// `first` points to `count` items, unless that is 0.
unsafe fn copied<T: Copy>(first: *const T, count: u32) -> Vec<T> {
    // SAFETY: the caller vouches for the array.
    (0..count as usize).map(|at| unsafe { *first.add(at) }).collect()
}

unsafe extern "system" fn barrier(
    commands: vk::CommandBuffer,
    info: *const vk::DependencyInfo<'_>,
) {
    // SAFETY: the caller passes a valid `VkDependencyInfo`.
    let (info, mut memory, mut images) = unsafe {
        let info = *info;
        let memory = copied(info.p_memory_barriers, info.memory_barrier_count);
        (info, memory, copied(info.p_image_memory_barriers, info.image_memory_barrier_count))
    };
    STATE.with_borrow_mut(|State { fault, seen }| {
        let mut removes = |transition: bool| {
            seen.barriers += 1;
            fault.is_some_and(|fault| match fault {
                Fault::Barrier(number) => number + 1 == seen.barriers,
                Fault::Batch(number) => number == seen.batches,
                Fault::AllButTransitions => !transition,
                Fault::All => true,
                Fault::Dispatch(_) => false,
            })
        };
        memory.retain(|_| !removes(false));
        for image in images.iter_mut().filter(|it| removes(it.old_layout != it.new_layout)) {
            (image.src_stage_mask, image.src_access_mask) = Default::default();
            (image.dst_stage_mask, image.dst_access_mask) = Default::default();
        }
        seen.batches += 1;
    });
    let (real, _) = REAL.get().expect("the device was tapped on this thread");
    // SAFETY: it is the caller's own call, with fewer dependencies and the same layouts.
    unsafe { real(commands, &info.memory_barriers(&memory).image_memory_barriers(&images)) }
}

unsafe extern "system" fn dispatch(commands: vk::CommandBuffer, x: u32, y: u32, z: u32) {
    let removed = STATE.with_borrow_mut(|State { fault, seen }| {
        seen.dispatches += 1;
        *fault == Some(Fault::Dispatch(seen.dispatches - 1))
    });
    let (_, real) = REAL.get().expect("the device was tapped on this thread");
    if !removed {
        // SAFETY: it is the caller's own call.
        unsafe { real(commands, x, y, z) }
    }
}

/// `gpu`'s device, with its barriers and dispatches going through [`tapped`].
///
/// # Safety
/// It records on this thread alone, until this is called again. `pipeline_cache` is `gpu`'s, and
/// outlives it.
pub unsafe fn device(gpu: &Gpu, pipeline_cache: vk::PipelineCache) -> Device {
    let real = gpu.device().raw();
    let (mut v1_0, mut v1_3) = (real.fp_v1_0().clone(), real.fp_v1_3().clone());
    REAL.set(Some((v1_3.cmd_pipeline_barrier2, v1_0.cmd_dispatch)));
    (v1_3.cmd_pipeline_barrier2, v1_0.cmd_dispatch) = (barrier, dispatch);
    let (v1_1, v1_2) = (real.fp_v1_1().clone(), real.fp_v1_2().clone());
    let device = &ash::Device::from_parts_1_3(real.handle(), v1_0, v1_1, v1_2, v1_3);
    // SAFETY: it is `gpu`'s own device, which its allocator keeps alive.
    unsafe { Device::new(DeviceInfo { device, pipeline_cache, ..gpu.device_info() }) }.unwrap()
}
