//! What the driver is told, seen by functions that stand in front of it.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::{Arc, Mutex, RwLock};

use rgraph_host::{Gpu, Runner};
use rgraph_runtime::vk::Handle;
use rgraph_runtime::{Device, DeviceInfo, DirectAllocator, ash, vk};
use rgraph_tests::gpu::*;

use crate::setups::SWITCHED;
use crate::{graph, nothing};

/// What a barrier waits for, and the stages that it holds back.
type Masks = (vk::PipelineStageFlags2, vk::AccessFlags2, vk::PipelineStageFlags2);

thread_local! {
    static LOOKUP: Cell<Option<vk::PFN_vkGetDeviceProcAddr>> = const { Cell::new(None) };
    static DEDICATES: Cell<bool> = const { Cell::new(true) };
    /// For each call, its memory barriers and its image barriers.
    static BARRIERS: RefCell<Vec<[Vec<Masks>; 2]>> = const { RefCell::new(Vec::new()) };
}

/// Of all threads, since pipelines are built on several.
static CALLS: Mutex<Vec<(&'static str, String)>> = Mutex::new(Vec::new());

fn note(kind: &'static str, text: impl ToString) {
    CALLS.lock().unwrap().push((kind, text.to_string()));
}

fn noted(wanted: &str) -> Vec<String> {
    CALLS.lock().unwrap().iter().filter(|it| it.0 == wanted).map(|it| it.1.clone()).collect()
}

/// Defines `look_up`, which gives functions that call the real ones and then run these blocks.
macro_rules! watched_functions {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty $after:block)*) => {
        unsafe extern "system" fn look_up(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
            type Unknown = unsafe extern "system" fn();
            // SAFETY: the arguments are those of `vkGetDeviceProcAddr`.
            let (real, name) = unsafe { (LOOKUP.get()?(device, name)?, CStr::from_ptr(name)) };
            $(if name.to_bytes() == stringify!($name).as_bytes() {
                type Function = unsafe extern "system" fn($($ty),*) -> $result;
                static REAL: RwLock<Option<Function>> = RwLock::new(None);
                unsafe extern "system" fn watched($($argument: $ty),*) -> $result {
                    // SAFETY: the arguments are passed on as they came, and point to what Vulkan says.
                    unsafe { (REAL.read().unwrap().unwrap()($($argument),*), $after).0 }
                }
                // SAFETY: both functions have the signature of the one of this name.
                return unsafe {
                    *REAL.write().unwrap() = Some(transmute::<Unknown, Function>(real));
                    Some(transmute::<Function, Unknown>(watched))
                };
            })*
            Some(real)
        }
    };
}

type Pointer = *const std::ffi::c_void;

/// # Safety
/// `out` has `VkMemoryDedicatedRequirements` next in its chain.
unsafe fn demand_dedication(out: *mut vk::MemoryRequirements2<'_>) {
    // SAFETY: the caller vouches for the chain.
    unsafe {
        (*(*out).p_next.cast::<vk::MemoryDedicatedRequirements<'_>>())
            .requires_dedicated_allocation = DEDICATES.get().into()
    };
}

watched_functions! {
    vkGetImageMemoryRequirements2(device: vk::Device, info: Pointer, out: *mut vk::MemoryRequirements2<'_>) -> () {
        demand_dedication(out);
        note("resource", "image")
    }
    vkGetBufferMemoryRequirements2(device: vk::Device, info: Pointer, out: *mut vk::MemoryRequirements2<'_>) -> () {
        demand_dedication(out);
        note("resource", "buffer")
    }
    vkAllocateMemory(device: vk::Device, info: *const vk::BaseInStructure<'_>, callbacks: Pointer, out: Pointer) -> vk::Result {
        let mut link = info;
        while (*link).s_type != vk::StructureType::MEMORY_DEDICATED_ALLOCATE_INFO {
            link = (*link).p_next;
        }
        let dedicated = *link.cast::<vk::MemoryDedicatedAllocateInfo<'_>>();
        note("memory", if !dedicated.image.is_null() { "image" } else if !dedicated.buffer.is_null() { "buffer" } else { "shared" })
    }
    vkCreateComputePipelines(device: vk::Device, cache: vk::PipelineCache, count: u32, infos: Pointer, callbacks: Pointer, out: Pointer) -> vk::Result {
        note("cache", cache.as_raw())
    }
    vkCreateGraphicsPipelines(device: vk::Device, cache: vk::PipelineCache, count: u32, infos: Pointer, callbacks: Pointer, out: Pointer) -> vk::Result {
        note("cache", cache.as_raw())
    }
    vkSetDebugUtilsObjectNameEXT(device: vk::Device, info: *const vk::DebugUtilsObjectNameInfoEXT<'_>) -> vk::Result {
        note("name", CStr::from_ptr((*info).p_object_name).to_string_lossy())
    }
    vkCmdBeginDebugUtilsLabelEXT(commands: vk::CommandBuffer, label: *const vk::DebugUtilsLabelEXT<'_>) -> () {
        note("label", CStr::from_ptr((*label).p_label_name).to_string_lossy())
    }
    vkCmdPipelineBarrier2(commands: vk::CommandBuffer, info: *const vk::DependencyInfo<'_>) -> () {
        let memory = (0..(*info).memory_barrier_count).map(|at| *(*info).p_memory_barriers.add(at as usize));
        let images = (0..(*info).image_memory_barrier_count).map(|at| *(*info).p_image_memory_barriers.add(at as usize));
        let memory = memory.map(|it| (it.src_stage_mask, it.src_access_mask, it.dst_stage_mask)).collect();
        let images = images.map(|it| (it.src_stage_mask, it.src_access_mask, it.dst_stage_mask)).collect();
        BARRIERS.with_borrow_mut(|calls| calls.push([memory, images]))
    }
    vkCmdEndDebugUtilsLabelEXT(commands: vk::CommandBuffer) -> () {
        note("label", "end")
    }
}

/// The same device, which now wants memory of its own for each resource.
fn watched_device(gpu: &Gpu, pipeline_cache: vk::PipelineCache) -> Device {
    let info = gpu.device_info();
    let mut functions = info.instance.fp_v1_0().clone();
    LOOKUP.set(Some(std::mem::replace(&mut functions.get_device_proc_addr, look_up)));
    CALLS.lock().unwrap().clear();
    let (v1_1, v1_3) = (info.instance.fp_v1_1().clone(), info.instance.fp_v1_3().clone());
    let instance = &ash::Instance::from_parts_1_3(info.instance.handle(), functions, v1_1, v1_3);
    // SAFETY: the functions are the device's own, and `gpu` outlives what the test makes.
    unsafe {
        let device = &ash::Device::load(instance.fp_v1_0(), info.device.handle());
        let allocator = Arc::new(DirectAllocator::new(instance, info.physical, device));
        Device::new(DeviceInfo {
            instance,
            device,
            allocator,
            pipeline_cache,
            debug_labels: true,
            ..info
        })
        .unwrap()
    }
}

/// Runs a frame on the watched device, and returns the passes that it ran.
fn run(gpu: &Gpu, graph: &Arc<rgraph_plan::Graph>, cache: vk::PipelineCache) -> Vec<String> {
    let program = program(&watched_device(gpu, cache), graph);
    let mut runner =
        Runner::new(gpu, &program, &config(graph, [2, 1], &[]), Default::default()).unwrap();
    frame(&mut runner, nothing);
    assert_eq!(read(&mut runner, "result"), [1005; 2]);
    runner.instance().timings().map(|pass| pass.name.to_owned()).collect()
}

/// The layer checks that each dedicated allocation has its resource's size, and holds no other.
#[test]
fn resources_that_demand_it_get_memory_of_their_own() {
    let graph = graph(&format!(
        "{SWITCHED}
        upload buffer given: u32[1]; buffer a: u32[1]; buffer b: u32[1]; buffer c: u32[1]; readback buffer answer: u32[1]
        transfer Echo {{ copy given to a; copy a to b; copy b to c; copy c to answer }}"
    ));
    with_gpu(&graph, |gpu| {
        run(gpu, &graph, vk::PipelineCache::null());
        let [mut resources, mut memory] = ["resource", "memory"].map(noted);
        resources.sort();
        memory.sort();
        assert_eq!((memory.len(), memory), (15, resources));
    });
}

#[test]
fn each_pipeline_is_built_with_the_hosts_cache() {
    let graph = graph(SWITCHED);
    with_gpu(&graph, |gpu| {
        // SAFETY: the cache is destroyed after all that was made with it.
        let cache = unsafe {
            let cache =
                gpu.device().raw().create_pipeline_cache(&Default::default(), None).unwrap();
            run(gpu, &graph, cache);
            gpu.device().raw().destroy_pipeline_cache(cache, None);
            cache
        };
        assert_eq!(noted("cache"), vec![cache.as_raw().to_string(); 3]);
    });
}

#[test]
fn passes_and_objects_bear_their_names() {
    let graph =
        graph(&format!("{SWITCHED}\nflag never\ntransfer Skipped {{ when never; fill steady 0 }}"));
    with_gpu(&graph, |gpu| {
        let passes = run(gpu, &graph, vk::PipelineCache::null());
        assert_eq!(passes.len(), 6);
        let labels: Vec<_> = passes.iter().flat_map(|name| [name, "end"]).collect();
        assert_eq!(noted("label"), labels);
        for name in ["trail", "scratch", "steady", "Clear", "kit.wgsl add"] {
            assert!(noted("name").iter().any(|it| it == name), "nothing is named {name}");
        }
    });
}

/// Neither layer sees this: both take an image barrier to cover all writes to its memory.
#[test]
fn an_aliased_write_is_available_before_the_next_holders_transition() {
    let graph = graph(
        r#"image first: R32_UINT @ output; image second: R32_UINT @ output
        export image result: R32_UINT @ output
        raster Scribble { color first clear(1, 0, 0, 0); color result clear(0, 0, 0, 0); pipeline { vertex "draw.wgsl" entry cover; mask 0 none; mask 1 none }; draw 0; keep }
        compute Add { shader "kit.wgsl" entry add; sample result as src; write second as dst; dispatch output }
        transfer Out { copy second to result }"#,
    );
    let written = vk::AccessFlags2::COLOR_ATTACHMENT_WRITE;
    with_gpu(&graph, |gpu| {
        for aliased in [true, false] {
            DEDICATES.set(!aliased);
            let program = program(&watched_device(gpu, vk::PipelineCache::null()), &graph);
            let config = config(&graph, [1, 1], &[]);
            frame(&mut Runner::new(gpu, &program, &config, Default::default()).unwrap(), nothing);
            let calls = BARRIERS.take();
            let before_add = |it: &Masks| it.2 == vk::PipelineStageFlags2::COMPUTE_SHADER;
            let at = calls.iter().position(|[_, images]| images.iter().any(before_add)).unwrap();
            let ([memory, images], [_, transitions]) = (&calls[at - 1], &calls[at]);
            let leads_on = |it: &Masks| transitions.iter().all(|next| it.2.intersects(next.0));
            let chains =
                images.is_empty() && memory.iter().any(|it| it.1.contains(written) && leads_on(it));
            assert_eq!(chains, aliased, "{calls:?}");
        }
    });
}

/// So a driver answers when the instance was made for an older Vulkan.
#[test]
fn a_device_without_the_functions_of_1_3_is_refused() {
    unsafe extern "system" fn find_none(_: vk::Device, _: *const c_char) -> vk::PFN_vkVoidFunction {
        None
    }
    with_device(Default::default(), Default::default(), |gpu| {
        let info = gpu.device_info();
        let mut v1_0 = info.instance.fp_v1_0().clone();
        v1_0.get_device_proc_addr = find_none;
        let (v1_1, v1_3) = (info.instance.fp_v1_1().clone(), info.instance.fp_v1_3().clone());
        let instance = &ash::Instance::from_parts_1_3(info.instance.handle(), v1_0, v1_1, v1_3);
        // SAFETY: the handles are `gpu`'s, and nothing is made.
        let refused = unsafe { Device::new(DeviceInfo { instance, ..info }) };
        crate::assert_refused(refused, "`apiVersion` 1.3");
    });
}

#[test]
fn samplers_past_the_devices_number_are_refused_until_others_go() {
    with_device(Default::default(), Default::default(), |gpu| {
        let make = || rgraph_runtime::raw::sampler(gpu.device(), &Default::default());
        let most = gpu.device().limits().max_sampler_allocation_count as usize;
        let mut samplers = Vec::from_iter((0..most).map(|_| make().unwrap()));
        crate::assert_refused(make(), "maxSamplerAllocationCount");
        samplers.pop();
        make().unwrap();
    });
}

#[test]
fn allocations_past_the_devices_number_are_refused_until_others_go() {
    unsafe extern "system" fn allows_two(
        _: vk::PhysicalDevice,
        out: *mut vk::PhysicalDeviceProperties,
    ) {
        // SAFETY: ash gives a pointer to a whole structure.
        unsafe { (*out).limits.max_memory_allocation_count = 2 }
    }
    let graph = graph("export buffer list: u32[1]; transfer T { fill list 0 }");
    with_gpu(&graph, |gpu| {
        let info = gpu.device_info();
        let mut v1_0 = info.instance.fp_v1_0().clone();
        v1_0.get_physical_device_properties = allows_two;
        let (v1_1, v1_3) = (info.instance.fp_v1_1().clone(), info.instance.fp_v1_3().clone());
        let instance = &ash::Instance::from_parts_1_3(info.instance.handle(), v1_0, v1_1, v1_3);
        // SAFETY: the handles are `gpu`'s, which outlives what the test makes.
        let device = unsafe {
            let allocator = Arc::new(DirectAllocator::new(instance, info.physical, info.device));
            Device::new(DeviceInfo { allocator, ..info }).unwrap()
        };
        let (program, config) = (program(&device, &graph), config(&graph, [1, 1], &[]));
        let make = || rgraph_runtime::Instance::new(&program, &config, Default::default());
        let (first, _second) = (make().unwrap(), make().unwrap());
        crate::assert_refused(make(), "maxMemoryAllocationCount");
        drop(first);
        make().unwrap();
    });
}
