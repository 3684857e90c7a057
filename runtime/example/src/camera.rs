//! A camera: the engine's render target and command buffers, and an instance of the graph.

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use rgraph_runtime as rt;

use crate::device::{Device, Result};
use crate::glue::{self, frame};
use crate::scene::{COLOR_FORMAT, Scene, View};

/// What the engine keeps for each frame in flight.
#[derive(Clone, Copy)]
struct Slot {
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    frame: Option<rt::FrameId>,
}

pub struct Camera<'a> {
    device: &'a Device,
    scene: &'a Scene<'a>,
    instance: rt::Instance,
    image: vk::Image,
    memory: Allocation,
    target: rt::ImportImage,
    pool: vk::CommandPool,
    slots: Vec<Slot>,
}

impl<'a> Camera<'a> {
    pub fn new(
        device: &'a Device,
        scene: &'a Scene<'a>,
        program: &rt::Program,
        size: [u32; 2],
    ) -> Result<Self> {
        let instance = rt::Instance::new(program, &frame::Settings::new(size), Default::default())?;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(COLOR_FORMAT)
            .extent(vk::Extent3D { width: size[0], height: size[1], depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let (raw, (memory, pool, slots)) = (&device.raw, Default::default());
        // SAFETY: the instance has already made images of this size, and each handle is new.
        unsafe {
            let image = raw.create_image(&info, None)?;
            let target = rt::ImportImage::created(image, &info);
            let mut camera = Self { device, scene, instance, image, memory, target, pool, slots };
            camera.memory = device.allocator().lock().expect("no thread has panicked").allocate(
                &AllocationCreateDesc {
                    name: "target",
                    requirements: raw.get_image_memory_requirements(image),
                    location: MemoryLocation::GpuOnly,
                    linear: false,
                    allocation_scheme: AllocationScheme::GpuAllocatorManaged,
                },
            )?;
            raw.bind_image_memory(image, camera.memory.memory(), camera.memory.offset())?;
            let info = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
                .queue_family_index(device.family);
            camera.pool = raw.create_command_pool(&info, None)?;
            let count = camera.instance.settings().frames_in_flight as u32;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(camera.pool)
                .command_buffer_count(count);
            for commands in raw.allocate_command_buffers(&info)? {
                camera.slots.push(Slot {
                    commands,
                    fence: raw.create_fence(&Default::default(), None)?,
                    frame: None,
                });
            }
            Ok(camera)
        }
    }

    /// Waits for the frame in a slot, and tells the graph that it has finished.
    fn finish(&mut self, slot: usize) -> Result<()> {
        let Slot { fence, frame, .. } = &mut self.slots[slot];
        if let Some(frame) = frame.take() {
            // SAFETY: the fence is that frame's.
            unsafe {
                self.device.raw.wait_for_fences(&[*fence], true, u64::MAX)?;
                self.device.raw.reset_fences(&[*fence])?;
                self.instance.retire(frame);
            }
        }
        Ok(())
    }

    pub fn draw(&mut self, view: View, capture: bool) -> Result<rt::FrameId> {
        let slot = self.instance.slot();
        self.finish(slot)?;
        let (raw, Slot { commands, fence, .. }) = (&self.device.raw, self.slots[slot]);
        // SAFETY: the slot is idle, and the camera waits for its frames before it is dropped.
        let frame = unsafe {
            raw.begin_command_buffer(commands, &Default::default())?;
            glue::draw(
                &mut self.instance,
                (self.target, capture),
                (self.scene, view),
                commands,
                || {
                    raw.end_command_buffer(commands)?;
                    Ok(raw.queue_submit(
                        self.device.queue,
                        &[vk::SubmitInfo::default().command_buffers(&[commands])],
                        fence,
                    )?)
                },
            )?
        };
        Ok(*self.slots[slot].frame.insert(frame))
    }

    /// The picture of a frame that was captured.
    pub fn pixels(&mut self, id: rt::FrameId) -> Result<&[u32]> {
        self.finish(self.instance.slot_of(id))?;
        Ok(self.instance.readback(id, frame::PIXELS)?)
    }
}

impl Drop for Camera<'_> {
    fn drop(&mut self) {
        let raw = &self.device.raw;
        // SAFETY: the queue is idle before anything is destroyed; a lost one uses nothing.
        unsafe {
            let _ = raw.queue_wait_idle(self.device.queue);
            self.slots.iter().for_each(|slot| raw.destroy_fence(slot.fence, None));
            raw.destroy_command_pool(self.pool, None);
            raw.destroy_image(self.image, None);
        }
        if let Ok(mut allocator) = self.device.allocator().lock() {
            let _ = allocator.free(std::mem::take(&mut self.memory));
        }
    }
}
