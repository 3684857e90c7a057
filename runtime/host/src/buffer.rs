//! Plain buffers in device memory.

use ash::vk;
use rgraph_runtime::plan::Usage;
use rgraph_runtime::raw::{self, BufferShape};
use rgraph_runtime::{BufferRef, ImportBuffer, MemoryLocation};

use crate::queue::Deferred;
use crate::{DescriptorSource, Gpu, Result};

rgraph_runtime::opaque_debug!(Buffer);

/// A buffer in device memory. Writes and reads take their turn among the frames.
pub struct Buffer {
    object: Deferred<raw::Buffer>,
    whole: BufferRef,
    pub(crate) usage: Usage,
    import: ImportBuffer,
}

impl Gpu {
    /// A buffer of zeros, with every usage.
    pub fn buffer(&self, size: u64) -> Result<Buffer> {
        self.buffer_for(size, Usage::all())
    }

    /// A buffer of zeros, for transfers and this usage. A texel view needs a format that allows all
    /// of its buffer's usage, so one that shaders can't write needs such a buffer.
    pub fn buffer_for(&self, size: u64, usage: Usage) -> Result<Buffer> {
        let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let (device, shape) =
            (self.device(), BufferShape { size, usage, location: MemoryLocation::Device });
        let object = Deferred::new(self, raw::Buffer::new(device, "host buffer", &shape)?);
        let (buffer, usage) = (object.raw(), shape.flags(device));
        // SAFETY: the buffer is bound, and has the usage for an address and for a fill.
        let address = unsafe {
            self.transfer(|it| {
                it.device.cmd_fill_buffer(it.commands, buffer, 0, vk::WHOLE_SIZE, 0);
                Ok(())
            })?;
            let addressed = usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
            addressed.then(|| {
                device.raw().get_buffer_device_address(
                    &vk::BufferDeviceAddressInfo::default().buffer(buffer),
                )
            })
        };
        Ok(Buffer {
            object,
            usage: shape.usage,
            whole: BufferRef { buffer, offset: 0, size, address },
            import: ImportBuffer::new(buffer, 0, size).usage(usage),
        })
    }

    /// A buffer that holds `bytes`.
    pub fn buffer_with(&self, bytes: &[u8]) -> Result<Buffer> {
        let buffer = self.buffer(bytes.len() as u64)?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }
}

impl Buffer {
    /// Its handle.
    pub fn raw(&self) -> vk::Buffer {
        self.whole.buffer
    }

    /// Its bytes.
    pub fn size(&self) -> u64 {
        self.whole.size
    }

    /// Its address, if the device has `bufferDeviceAddress` enabled.
    pub fn address(&self) -> Option<vk::DeviceAddress> {
        self.whole.address
    }

    /// The device memory that it takes.
    pub fn memory_bytes(&self) -> u64 {
        self.object.memory_bytes()
    }

    /// Writes bytes, after all frames so far and before the next. It doesn't wait.
    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the buffer is a transfer's destination, and its destruction is deferred.
        unsafe { self.gpu().write_bytes(self.gpu().commands()?, self.whole, offset, bytes) }
            .map(drop)
    }

    /// Waits for all frames so far, and returns its bytes.
    pub fn read(&self) -> Result<Vec<u8>> {
        // SAFETY: the buffer is alive, and a transfer's source.
        unsafe { self.object.gpu.read_bytes(self.whole) }
    }

    /// All of it, for a frame.
    pub fn import(&self) -> ImportBuffer {
        self.import
    }

    /// All of it, for a descriptor set.
    pub fn descriptor(&self) -> DescriptorSource<'_> {
        DescriptorSource::Buffer(self)
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.object.gpu
    }
}
