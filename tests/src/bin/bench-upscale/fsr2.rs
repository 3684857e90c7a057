//! AMD's FSR 2.2, through its own Vulkan backend.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::sync::{Mutex, OnceLock, PoisonError};

use fsr::{DispatchDescription, InitializationFlagBits as Flags, ResourceStates};
use glam::{Vec2, vec2};
use rgraph_host::{Gpu, Texture};
use rgraph_plan::Feature;
use rgraph_runtime::{ash, raw, vk};
use rgraph_temporal::LinearDepth;

use crate::Result;
use crate::contender::{Contender, Job};
use crate::footage::Space;

/// What its shaders use wherever the device has it.
pub const FEATURES: [Feature; 8] = [
    Feature::ShaderFloat16,
    Feature::ShaderInt16,
    Feature::StorageBuffer16BitAccess,
    Feature::UniformAndStorageBuffer16BitAccess,
    Feature::ShaderSubgroupExtendedTypes,
    Feature::ShaderStorageImageExtendedFormats,
    Feature::ShaderStorageImageReadWithoutFormat,
    Feature::ShaderStorageImageWriteWithoutFormat,
];

const FRAME_MS: f32 = 1000.0 / 60.0;

/// The length of the jitter cycle that it asks for.
pub fn jitter_phases(input: [u32; 2], output: [u32; 2]) -> u32 {
    // SAFETY: it is arithmetic.
    unsafe { fsr_sys::GetJitterPhaseCount(input[0] as i32, output[0] as i32) as u32 }
}

/// The mip bias that its manual asks for.
pub fn mip_bias(input: [u32; 2], output: [u32; 2]) -> f32 {
    (input[0] as f32 / output[0] as f32).log2() - 1.0
}

/// One of its conventions, broken on purpose.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Flip {
    JitterX,
    JitterY,
    MotionX,
    MotionY,
    MotionScale,
    DepthDirection,
}

impl Flip {
    pub const ALL: [Self; 6] = [
        Self::JitterX,
        Self::JitterY,
        Self::MotionX,
        Self::MotionY,
        Self::MotionScale,
        Self::DepthDirection,
    ];
}

/// One way to run it.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// Linear colour gets its HDR path.
    pub space: Space,
    pub auto_exposure: bool,
    pub sharpness: Option<f32>,
    pub flip: Option<Flip>,
}

impl Setup {
    /// Its cheapest.
    pub fn plain(space: Space) -> Self {
        Self { space, auto_exposure: false, sharpness: None, flip: None }
    }
}

/// The functions behind those that FSR is given. A process has one device for it.
struct Driver {
    entry: ash::Entry,
    instance: ash::Instance,
    device: ash::DeviceFnV1_0,
}

static DRIVER: OnceLock<Driver> = OnceLock::new();

/// All of FSR's contexts pass their constants through one global, so two threads that record at
/// once would get each other's jitter.
static RECORDING: Mutex<()> = Mutex::new(());

thread_local! {
    /// The bytes that FSR has allocated on this thread.
    static ALLOCATED: Cell<u64> = const { Cell::new(0) };
    /// Whether the memory that FSR looks for next is for a buffer, all of which it maps.
    static MAPS_NEXT: Cell<bool> = const { Cell::new(false) };
}

fn driver() -> &'static Driver {
    DRIVER.get().expect("it is set before FSR is called")
}

/// FSR refuses device memory that the host can see, and some devices have no other. There, the
/// first type hides that from its images.
unsafe extern "system" fn memory_properties(
    physical: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceMemoryProperties,
) {
    use vk::MemoryPropertyFlags as Memory;
    // SAFETY: FSR passes the device that it was given.
    let mut properties =
        unsafe { driver().instance.get_physical_device_memory_properties(physical) };
    let is_private = |it: &vk::MemoryType| {
        it.property_flags & (Memory::DEVICE_LOCAL | Memory::HOST_VISIBLE) == Memory::DEVICE_LOCAL
    };
    let hides = !properties.memory_types_as_slice().iter().any(is_private);
    if hides && !MAPS_NEXT.get() {
        properties.memory_types[0].property_flags = Memory::DEVICE_LOCAL;
    }
    // SAFETY: FSR passes a place for the answer.
    unsafe { out.write(properties) };
}

unsafe extern "system" fn buffer_needs(
    device: vk::Device,
    buffer: vk::Buffer,
    out: *mut vk::MemoryRequirements,
) {
    MAPS_NEXT.set(true);
    // SAFETY: FSR's arguments are passed on.
    unsafe { (driver().device.get_buffer_memory_requirements)(device, buffer, out) }
}

unsafe extern "system" fn image_needs(
    device: vk::Device,
    image: vk::Image,
    out: *mut vk::MemoryRequirements,
) {
    MAPS_NEXT.set(false);
    // SAFETY: FSR's arguments are passed on.
    unsafe { (driver().device.get_image_memory_requirements)(device, image, out) }
}

unsafe extern "system" fn allocate(
    device: vk::Device,
    info: *const vk::MemoryAllocateInfo<'_>,
    callbacks: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::DeviceMemory,
) -> vk::Result {
    // SAFETY: FSR's arguments are valid, and are passed on.
    unsafe {
        ALLOCATED.set(ALLOCATED.get() + (*info).allocation_size);
        (driver().device.allocate_memory)(device, info, callbacks, out)
    }
}

/// Our stand-in for the Vulkan function of this name.
///
/// # Safety
/// `name` is a C string.
unsafe fn stand_in(name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller vouches for it.
    let function = match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"vkGetPhysicalDeviceMemoryProperties" => memory_properties as *const (),
        b"vkGetBufferMemoryRequirements" => buffer_needs as *const (),
        b"vkGetImageMemoryRequirements" => image_needs as *const (),
        b"vkAllocateMemory" => allocate as *const (),
        _ => return None,
    };
    // SAFETY: each has the signature of the function that it is named as.
    unsafe { std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(function) }
}

unsafe extern "system" fn instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: FSR's arguments are valid, and are passed on.
    unsafe { stand_in(name).or_else(|| driver().entry.get_instance_proc_addr(instance, name)) }
}

unsafe extern "system" fn device_function(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: FSR's arguments are valid, and are passed on.
    unsafe { stand_in(name).or_else(|| driver().instance.get_device_proc_addr(device, name)) }
}

pub struct Fsr2 {
    context: fsr::Context,
    setup: Setup,
    memory_bytes: u64,
    _gpu: Gpu,
}

impl Fsr2 {
    /// For jobs like this one. Every call of a process must have the same `gpu`.
    pub fn new(gpu: &Gpu, job: Job<'_>, setup: Setup) -> Result<Self> {
        let info = gpu.device_info();
        // SAFETY: it is the system's Vulkan loader, which the host crate has loaded already.
        let entry = unsafe { ash::Entry::load() }?;
        let (instance, device) = (info.instance.clone(), info.device.fp_v1_0().clone());
        let known = DRIVER.get_or_init(|| Driver { entry, instance, device });
        assert_eq!(known.instance.handle(), info.instance.handle(), "FSR has another device");
        let mut flags = Flags::empty();
        flags.set(Flags::ENABLE_HIGH_DYNAMIC_RANGE, setup.space != Space::Display);
        flags.set(Flags::ENABLE_AUTO_EXPOSURE, setup.auto_exposure);
        flags.set(Flags::ENABLE_DEPTH_INVERTED, setup.flip == Some(Flip::DepthDirection));
        let ([width, height, _], before) = (job.target.shape().extent, ALLOCATED.get());
        // SAFETY: the handles are those of `gpu`, which is kept alive. The interface is filled in
        // again, over zeroed scratch memory, to give it our stand-ins.
        let context = unsafe {
            let mut interface = fsr::vk::get_interface(&known.entry, info.instance, info.physical)?;
            let (scratch, bytes) = (interface.scratch_buffer.ptr(), interface.scratch_buffer.len());
            scratch.write_bytes(0, bytes);
            fsr_sys::vk::GetInterfaceVK(
                &mut interface.interface,
                scratch.cast(),
                bytes,
                vk::Handle::as_raw(info.instance.handle()),
                vk::Handle::as_raw(info.physical),
                instance_function as *const _,
                device_function as *const _,
            );
            fsr::Context::new(fsr::ContextDescription {
                interface,
                flags,
                max_render_size: job.shot.extent,
                display_size: [width, height],
                device: &fsr::vk::get_device(info.device.clone()),
                message_callback: None,
            })
        }
        .map_err(|error| format!("FSR 2 could not start: {error:?}"))?;
        Ok(Self { context, setup, memory_bytes: ALLOCATED.get() - before, _gpu: gpu.clone() })
    }

    fn resource(&mut self, texture: &Texture, state: ResourceStates) -> fsr::Resource {
        let (shape, image, view) = (texture.shape(), texture.raw(), texture.view());
        let (format, size) = (raw::format(shape.format), [shape.extent[0], shape.extent[1]]);
        // SAFETY: it only describes the texture.
        unsafe {
            fsr::vk::get_texture_resource(&mut self.context, image, view, format, size, state, "")
        }
    }
}

impl Contender for Fsr2 {
    fn frame(
        &mut self,
        commands: vk::CommandBuffer,
        Job { shot, color, geometry, mask, target }: Job<'_>,
        finish: Box<dyn FnOnce() -> Result<()> + '_>,
    ) -> Result<()> {
        let Setup { sharpness, flip, .. } = self.setup;
        let signs = |flips: [Flip; 2]| {
            Vec2::from(flips.map(|it| if flip == Some(it) { -1.0 } else { 1.0 }))
        };
        // It wants previous minus current, in input pixels.
        let mut motion_scale = -signs([Flip::MotionX, Flip::MotionY]);
        if flip != Some(Flip::MotionScale) {
            motion_scale *= vec2(shot.input[0] as f32, shot.input[1] as f32);
        }
        let [near, far] = [0.0, 1.0].map(|it| LinearDepth::of(shot.projection).at_device_depth(it));
        let mut read = |texture| self.resource(texture, ResourceStates::COMPUTE_READ);
        let [color, depth, motion] = [color, &geometry.depth, &geometry.motion].map(&mut read);
        let reactive = mask.map(read);
        let target = self.resource(target, ResourceStates::UNORDERED_ACCESS);
        let description = DispatchDescription {
            reactive,
            enable_sharpening: sharpness.is_some(),
            sharpness: sharpness.unwrap_or(0.0),
            ..DispatchDescription::new(
                commands.into(),
                color,
                depth,
                motion,
                target,
                FRAME_MS,
                shot.input,
            )
            .camera(near, far, 2.0 * shot.projection.y_axis.y.abs().recip().atan())
            .motion_vector_scale(motion_scale.to_array())
            .jitter_offset((shot.jitter * signs([Flip::JitterX, Flip::JitterY])).to_array())
            .reset(shot.reset)
        };
        let turn = RECORDING.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: a job's textures stand in these states, and `finish` waits for the frame.
        unsafe { self.context.dispatch(description) }
            .map_err(|error| format!("FSR 2 refused a frame: {error:?}"))?;
        drop(turn);
        finish()
    }

    fn memory_bytes(&self) -> u64 {
        self.memory_bytes
    }
}

impl Drop for Fsr2 {
    fn drop(&mut self) {
        // SAFETY: each of its frames has been waited for.
        let _ = unsafe { self.context.destroy() };
    }
}
