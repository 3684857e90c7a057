//! Where device memory comes from.

use std::any::Any;
use std::ptr::NonNull;

use ash::vk;

use crate::error::{BoxError, Call};
use crate::quota::Quota;

/// Who reads and writes an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryLocation {
    /// The device alone.
    Device,
    /// The host writes it, through a mapping.
    Upload,
    /// The host reads it, through a mapping.
    Readback,
}

/// The one resource that an allocation is dedicated to.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Dedicated {
    Image(vk::Image),
    Buffer(vk::Buffer),
}

/// A request for memory. Size and alignment are already rounded to `bufferImageGranularity`
/// and `nonCoherentAtomSize` where those matter.
#[derive(Clone, Copy, Debug)]
pub struct MemoryRequest<'a> {
    /// What it is for.
    pub name: &'a str,
    /// Size, alignment and the memory types that will do.
    pub requirements: vk::MemoryRequirements,
    /// Who reads and writes it.
    pub location: MemoryLocation,
    /// Whether it holds only buffers.
    pub linear: bool,
    /// Set if the device requires a dedicated allocation.
    pub dedicated: Option<Dedicated>,
    /// Whether it needs `VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT`.
    pub device_address: bool,
}

/// A range of device memory.
#[derive(Debug)]
pub struct Allocation {
    /// The memory object.
    pub memory: vk::DeviceMemory,
    /// Where the range starts in it.
    pub offset: u64,
    /// The range's first byte. Uploads and readbacks must be mapped.
    pub mapped: Option<NonNull<u8>>,
    /// Whether the memory is host-coherent. If not, the runtime flushes and invalidates it.
    pub coherent: bool,
    /// Whatever the allocator needs to free it.
    pub token: Box<dyn Any + Send + Sync>,
}

// SAFETY: a mapping belongs to no thread.
unsafe impl Send for Allocation {}
// SAFETY: a shared reference gives only the pointer's value.
unsafe impl Sync for Allocation {}

/// The source of the runtime's device memory. It is called when an instance is made or
/// configured and when objects retire, never while a frame is recorded.
///
/// # Safety
/// An allocation must meet its request, belong to the device that the allocator was given
/// with, overlap no other, and stay valid and mapped until it is freed.
pub unsafe trait Allocator: Send + Sync {
    /// Allocates memory.
    ///
    /// # Safety
    /// The request's requirements and dedicated resource come from the allocator's device.
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<Allocation, BoxError>;

    /// Frees memory.
    ///
    /// # Safety
    /// This allocator made `allocation`, and the device no longer uses it.
    unsafe fn free(&self, allocation: Allocation);
}

/// An allocator that calls `vkAllocateMemory` for each request. An instance makes few: its
/// heaps, and one for each copy of a long-lived resource. It refuses more than the device's
/// `maxMemoryAllocationCount`, but can't count those that others make.
pub struct DirectAllocator {
    device: ash::Device,
    allocations: Quota,
    properties: vk::PhysicalDeviceMemoryProperties,
}

impl DirectAllocator {
    /// An allocator for `device`.
    ///
    /// # Safety
    /// `device` was made from `physical` of `instance`, and outlives the allocator.
    pub unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
    ) -> Self {
        // SAFETY: the caller vouches for the handles.
        let (properties, limits) = unsafe {
            let limits = instance.get_physical_device_properties(physical).limits;
            (instance.get_physical_device_memory_properties(physical), limits)
        };
        let most = limits.max_memory_allocation_count;
        let allocations = Quota::new("allocations", "maxMemoryAllocationCount", most);
        Self { device: device.clone(), allocations, properties }
    }

    /// The memory types that will do, best first.
    fn candidates(&self, request: &MemoryRequest<'_>) -> Vec<(u32, vk::MemoryPropertyFlags)> {
        use vk::MemoryPropertyFlags as Flags;
        let (required, preferred) = match request.location {
            MemoryLocation::Device => (Flags::empty(), Flags::DEVICE_LOCAL),
            MemoryLocation::Upload => (Flags::HOST_VISIBLE, Flags::DEVICE_LOCAL),
            MemoryLocation::Readback => (Flags::HOST_VISIBLE, Flags::HOST_CACHED),
        };
        let special = Flags::PROTECTED | Flags::LAZILY_ALLOCATED | Flags::DEVICE_COHERENT_AMD;
        let types = self.properties.memory_types_as_slice().iter().map(|ty| ty.property_flags);
        let mut candidates: Vec<_> = (0..)
            .zip(types)
            .filter(|(index, _)| request.requirements.memory_type_bits & (1 << index) != 0)
            .filter(|(_, flags)| flags.contains(required) && !flags.intersects(special))
            .collect();
        candidates.sort_by_key(|(_, flags)| !flags.contains(preferred));
        candidates
    }

    /// # Safety
    /// As for [`Allocator::allocate`]; `index` is one of the request's candidates.
    unsafe fn allocate_as(
        &self,
        request: &MemoryRequest<'_>,
        index: u32,
    ) -> Result<(vk::DeviceMemory, Option<NonNull<u8>>), crate::Error> {
        let size = request.requirements.size;
        let heap = self.properties.memory_types[index as usize].heap_index;
        if size > self.properties.memory_heaps[heap as usize].size {
            return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY).of("vkAllocateMemory");
        }
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default();
        match request.dedicated {
            Some(Dedicated::Image(image)) => dedicated.image = image,
            Some(Dedicated::Buffer(buffer)) => dedicated.buffer = buffer,
            None => {}
        }
        let mut flags = vk::MemoryAllocateFlagsInfo::default();
        if request.device_address {
            flags.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
        }
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(size)
            .memory_type_index(index)
            .push_next(&mut dedicated)
            .push_next(&mut flags);
        // SAFETY: the request is this device's, and the type is host-visible if it is mapped.
        unsafe {
            let memory = self.device.allocate_memory(&info, None).of("vkAllocateMemory")?;
            if request.location == MemoryLocation::Device {
                return Ok((memory, None));
            }
            let mapped = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default());
            let mapped = mapped.inspect_err(|_| self.device.free_memory(memory, None));
            Ok((memory, NonNull::new(mapped.of("vkMapMemory")?.cast())))
        }
    }
}

// SAFETY: each allocation is a whole memory object of a type that the request allows.
unsafe impl Allocator for DirectAllocator {
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<Allocation, BoxError> {
        let share = self.allocations.take()?;
        let mut failure: BoxError = "no memory type suits it".into();
        for (index, flags) in self.candidates(request) {
            // SAFETY: the caller's promise is passed on, and the index is a candidate.
            match unsafe { self.allocate_as(request, index) } {
                Ok((memory, mapped)) => {
                    let coherent = flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT);
                    return Ok(Allocation {
                        memory,
                        offset: 0,
                        mapped,
                        coherent,
                        token: Box::new(share),
                    });
                }
                Err(error) => failure = error.into(),
            }
        }
        Err(failure)
    }

    unsafe fn free(&self, allocation: Allocation) {
        // SAFETY: the caller says that it is ours and idle.
        unsafe { self.device.free_memory(allocation.memory, None) };
    }
}

// SAFETY: gpu-allocator meets the requirements, and keeps host-visible memory mapped. Its
// `buffer_device_address` setting must match the device's feature, as its own manual says.
#[cfg(feature = "gpu-allocator")]
unsafe impl Allocator for std::sync::Mutex<gpu_allocator::vulkan::Allocator> {
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<Allocation, BoxError> {
        use gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};
        let inner = crate::lock(self).allocate(&AllocationCreateDesc {
            name: request.name,
            requirements: request.requirements,
            location: match request.location {
                MemoryLocation::Device => gpu_allocator::MemoryLocation::GpuOnly,
                MemoryLocation::Upload => gpu_allocator::MemoryLocation::CpuToGpu,
                MemoryLocation::Readback => gpu_allocator::MemoryLocation::GpuToCpu,
            },
            linear: request.linear,
            allocation_scheme: match request.dedicated {
                Some(Dedicated::Image(image)) => AllocationScheme::DedicatedImage(image),
                Some(Dedicated::Buffer(buffer)) => AllocationScheme::DedicatedBuffer(buffer),
                None => AllocationScheme::GpuAllocatorManaged,
            },
        })?;
        Ok(Allocation {
            // SAFETY: the handle is only bound to, inside the allocation's range.
            memory: unsafe { inner.memory() },
            offset: inner.offset(),
            mapped: inner.mapped_ptr().map(NonNull::cast),
            coherent: inner.memory_properties().contains(vk::MemoryPropertyFlags::HOST_COHERENT),
            token: Box::new(inner),
        })
    }

    unsafe fn free(&self, allocation: Allocation) {
        if let Ok(inner) = allocation.token.downcast() {
            // It fails only for an allocation that isn't its own.
            let freed = crate::lock(self).free(*inner);
            debug_assert!(freed.is_ok(), "{freed:?}");
        }
    }
}
