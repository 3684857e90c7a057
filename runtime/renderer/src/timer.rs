//! Times whole frames on the GPU. Unlike the times of passes, that lets passes overlap.

use rgraph_host::Gpu;
use rgraph_runtime::raw::Owned;
use rgraph_runtime::vk;

use crate::Error;

/// The two timestamps of one frame in flight. It must outlive that frame.
pub(crate) struct FrameTimer(Owned<vk::QueryPool>);

impl FrameTimer {
    pub fn is_supported(gpu: &Gpu) -> bool {
        gpu.device().limits().timestamp_compute_and_graphics == vk::TRUE
    }

    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let device = gpu.device();
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the pool isn't empty, and nothing else owns it.
        Ok(Self(unsafe { Owned::new(device, device.raw().create_query_pool(&info, None)) }?))
    }

    /// # Safety
    /// `commands` is recording outside a render pass, the device has timestamps, and the last frame
    /// that used this timer has finished.
    pub unsafe fn start(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promises are Vulkan's conditions.
        unsafe {
            self.0.device().raw().cmd_reset_query_pool(commands, *self.0, 0, 2);
            self.stamp(commands, 0);
        }
    }

    /// # Safety
    /// `commands` is the one that it was started in, and it is stopped only once.
    pub unsafe fn stop(&self, commands: vk::CommandBuffer) {
        // SAFETY: `start` has reset the query.
        unsafe { self.stamp(commands, 1) }
    }

    /// All stages, so that neither the frame before nor the wait for a swapchain's image counts.
    unsafe fn stamp(&self, commands: vk::CommandBuffer, query: u32) {
        let (device, stages) = (self.0.device().raw(), vk::PipelineStageFlags2::ALL_COMMANDS);
        // SAFETY: the callers pass their promises on.
        unsafe { device.cmd_write_timestamp2(commands, stages, *self.0, query) }
    }

    /// The milliseconds between the two; `None` if the counter wrapped.
    ///
    /// # Safety
    /// The frame that started it has finished.
    pub unsafe fn read(&self) -> Option<f64> {
        let (device, mut ticks) = (self.0.device(), [0_u64; 2]);
        let flags = vk::QueryResultFlags::TYPE_64;
        // SAFETY: that frame reset both queries.
        unsafe { device.raw().get_query_pool_results(*self.0, 0, &mut ticks, flags) }.ok()?;
        let ticks = ticks[1].checked_sub(ticks[0])?;
        Some(ticks as f64 * f64::from(device.limits().timestamp_period) / 1e6)
    }
}
