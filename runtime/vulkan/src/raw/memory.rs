//! An allocation that is freed by `Drop`.

use std::mem::ManuallyDrop;

use ash::vk;
use rgraph_plan::Feature;

use crate::error::Call;
use crate::{Allocation, Dedicated, Device, Error, MemoryLocation, MemoryRequest};

/// What a resource, or a heap of them, asks of its memory.
#[derive(Clone, Copy)]
pub(crate) struct MemoryNeeds {
    pub requirements: vk::MemoryRequirements,
    pub dedicated: Option<Dedicated>,
    pub linear: bool,
}

pub(crate) struct Memory {
    allocation: ManuallyDrop<Allocation>,
    size: u64,
    device: Device,
}

impl Memory {
    /// # Safety
    /// `needs` comes from resources of `device`.
    pub unsafe fn new(
        device: &Device,
        name: &str,
        needs: MemoryNeeds,
        location: MemoryLocation,
    ) -> Result<Self, Error> {
        let MemoryNeeds { mut requirements, dedicated, linear } = needs;
        let mapped = location != MemoryLocation::Device;
        // A dedicated allocation has exactly its resource's size, and no neighbours.
        if dedicated.is_none() {
            let limits = device.limits();
            let atom = if mapped { limits.non_coherent_atom_size } else { 1 };
            let page = if linear { 1 } else { limits.buffer_image_granularity };
            requirements.alignment = requirements.alignment.max(atom).max(page);
            requirements.size = requirements.size.next_multiple_of(atom.max(page));
        }
        let size = requirements.size;
        let most = device.0.properties.v11.max_memory_allocation_size;
        Error::within(size, most, "maxMemoryAllocationSize", || format!("the size of `{name}`"))?;
        let device_address = device.has(Feature::BufferDeviceAddress);
        let request =
            MemoryRequest { name, requirements, location, linear, dedicated, device_address };
        let failed = |source| Error::Memory { name: name.to_owned(), size, source };
        // SAFETY: the caller says that the request is this device's.
        let allocation = unsafe { device.0.allocator.allocate(&request) }.map_err(failed)?;
        let memory =
            Self { allocation: ManuallyDrop::new(allocation), size, device: device.clone() };
        if mapped && memory.allocation.mapped.is_none() {
            return Err(failed("the allocator didn't map it".into()));
        }
        Ok(memory)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The memory object, and where this allocation starts in it.
    pub fn place(&self) -> (vk::DeviceMemory, u64) {
        (self.allocation.memory, self.allocation.offset)
    }

    pub fn mapped(&self) -> Option<std::ptr::NonNull<u8>> {
        self.allocation.mapped
    }

    /// Its range, if that needs flushing and invalidating.
    fn incoherent(&self) -> Option<[vk::MappedMemoryRange<'static>; 1]> {
        let (memory, offset) = self.place();
        // Only a dedicated allocation can end inside an atom, and it ends with its memory.
        let whole_atoms = self.size.is_multiple_of(self.device.limits().non_coherent_atom_size);
        let size = if whole_atoms { self.size } else { vk::WHOLE_SIZE };
        (self.mapped().is_some() && !self.allocation.coherent)
            .then(|| [vk::MappedMemoryRange::default().memory(memory).offset(offset).size(size)])
    }

    pub fn flush(&self) -> Result<(), Error> {
        let Some(range) = self.incoherent() else { return Ok(()) };
        // SAFETY: the range is mapped, and `new` aligned it to whole atoms.
        unsafe { self.device.raw().flush_mapped_memory_ranges(&range) }
            .of("vkFlushMappedMemoryRanges")
    }

    pub fn invalidate(&self) -> Result<(), Error> {
        let Some(range) = self.incoherent() else { return Ok(()) };
        // SAFETY: the range is mapped, and `new` aligned it to whole atoms.
        unsafe { self.device.raw().invalidate_mapped_memory_ranges(&range) }
            .of("vkInvalidateMappedMemoryRanges")
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the allocation is taken once, and whoever let the device use it promised to wait.
        unsafe { self.device.0.allocator.free(ManuallyDrop::take(&mut self.allocation)) };
    }
}
