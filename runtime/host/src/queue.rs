//! Command buffers, submission, and objects that wait for the device before they are destroyed.

use std::collections::VecDeque;
use std::ops::Deref;

use ash::vk;
use rgraph_runtime::Device;
use rgraph_runtime::raw::{Call, Owned};

use crate::{Error, Gpu, Result, lock};

rgraph_runtime::opaque_debug!(Commands);

/// A command buffer with a pool and a fence of its own, so that any thread may record it.
struct Recorder {
    buffer: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    /// Counts up with each use of any recorder.
    ticket: u64,
}

/// One call of [`Gpu::submit`]. Later ones compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Submission(u64);

/// What a submission waits for at some stages, and what it signals at its end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Semaphores {
    pub wait: Option<(vk::Semaphore, vk::PipelineStageFlags2)>,
    pub signal: Option<vk::Semaphore>,
}

pub(crate) struct Queue {
    /// Each with the next ticket at the time it was dropped.
    garbage: VecDeque<(u64, Box<dyn Send>)>,
    /// The recorders of each submission; the first one's fence is the one that signals.
    pending: VecDeque<(Submission, Vec<Recorder>)>,
    idle: Vec<Recorder>,
    /// The tickets that are being recorded or executed, in rising order.
    live: Vec<u64>,
    next_ticket: u64,
    last: Submission,
    raw: vk::Queue,
    family: u32,
    device: Device,
}

impl Queue {
    pub fn new(device: &Device, raw: vk::Queue, family: u32) -> Self {
        let (garbage, pending, idle, live, last) = Default::default();
        Self {
            garbage,
            pending,
            idle,
            live,
            next_ticket: 0,
            last,
            raw,
            family,
            device: device.clone(),
        }
    }

    fn new_recorder(&self) -> Result<Recorder> {
        let (device, raw) = (&self.device, self.device.raw());
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(self.family);
        // SAFETY: the family is the queue's, and the pool is new and ours alone.
        unsafe {
            let pool = Owned::new(device, raw.create_command_pool(&info, None))?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            let buffer = raw.allocate_command_buffers(&info).of("vkAllocateCommandBuffers")?[0];
            let fence = Owned::new(device, raw.create_fence(&Default::default(), None))?;
            Ok(Recorder { buffer, pool, fence, ticket: 0 })
        }
    }

    fn oldest_has_finished(&self) -> bool {
        let Some((_, recorders)) = self.pending.front() else { return false };
        // SAFETY: the fence is alive.
        unsafe { self.device.raw().get_fence_status(*recorders[0].fence) == Ok(true) }
    }

    fn begin(&mut self) -> Result<Recorder> {
        // Whatever has finished by now is taken back, so that a stream of uploads holds little.
        while self.oldest_has_finished() {
            self.wait(self.pending[0].0)?;
        }
        let mut recorder = self.idle.pop().map_or_else(|| self.new_recorder(), Ok)?;
        let (raw, once) = (self.device.raw(), vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: an idle recorder is in no pending submission.
        unsafe {
            raw.reset_fences(&[*recorder.fence]).of("vkResetFences")?;
            raw.reset_command_pool(*recorder.pool, Default::default()).of("vkResetCommandPool")?;
            raw.begin_command_buffer(
                recorder.buffer,
                &vk::CommandBufferBeginInfo::default().flags(once),
            )
            .of("vkBeginCommandBuffer")?;
        }
        recorder.ticket = self.next_ticket;
        self.live.push(self.next_ticket);
        self.next_ticket += 1;
        Ok(recorder)
    }

    fn release(&mut self, recorder: Recorder) {
        self.live.retain(|&ticket| ticket != recorder.ticket);
        self.idle.push(recorder);
        self.collect();
    }

    fn collect(&mut self) {
        let oldest = self.live.first().copied().unwrap_or(u64::MAX);
        while self.garbage.pop_front_if(|(ticket, _)| *ticket <= oldest).is_some() {}
    }

    fn wait(&mut self, submission: Submission) -> Result<()> {
        while let Some((_, recorders)) = self.pending.front().filter(|(it, _)| *it <= submission) {
            // SAFETY: the fence has been submitted.
            unsafe { self.device.raw().wait_for_fences(&[*recorders[0].fence], true, u64::MAX) }
                .of("vkWaitForFences")?;
            for recorder in
                self.pending.pop_front().into_iter().flat_map(|(_, recorders)| recorders)
            {
                self.release(recorder);
            }
        }
        Ok(())
    }

    /// Returns once the device uses nothing any more, whether it has finished or is lost.
    fn settle(&self) {
        use vk::Result as R;
        // SAFETY: the queue is the device's, and `self` is locked or being dropped.
        let wait = || unsafe { self.device.raw().queue_wait_idle(self.raw) };
        while let Err(R::ERROR_OUT_OF_HOST_MEMORY | R::ERROR_OUT_OF_DEVICE_MEMORY) = wait() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if self.wait(self.last).is_err() {
            self.settle();
        }
    }
}

/// A primary command buffer that is recording. Dropping it discards its commands.
pub struct Commands {
    recorder: Option<Recorder>,
    gpu: Gpu,
}

impl Commands {
    /// Its handle.
    pub fn raw(&self) -> vk::CommandBuffer {
        self.recorder.as_ref().map(|recorder| recorder.buffer).unwrap_or_default()
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        if let Some(recorder) = self.recorder.take() {
            lock(&self.gpu.0.queue).release(recorder);
        }
    }
}

impl Gpu {
    /// Begins a command buffer.
    pub fn commands(&self) -> Result<Commands> {
        Ok(Commands { recorder: Some(lock(&self.0.queue).begin()?), gpu: self.clone() })
    }

    /// Ends command buffers and submits them, in order.
    ///
    /// # Safety
    /// What they hold is valid, and what it names stays alive until they have finished. This
    /// crate's own objects see to that themselves.
    pub unsafe fn submit(
        &self,
        commands: impl IntoIterator<Item = Commands>,
    ) -> Result<Submission> {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.submit_with(commands, Semaphores::default()) }
    }

    /// # Safety
    /// As for [`submit`](Self::submit). The one semaphore will be signalled, the other is not,
    /// and both stay alive.
    pub(crate) unsafe fn submit_with(
        &self,
        commands: impl IntoIterator<Item = Commands>,
        Semaphores { wait, signal }: Semaphores,
    ) -> Result<Submission> {
        let mut commands: Vec<Commands> = commands.into_iter().collect();
        if commands.iter().any(|it| !it.gpu.device().is(self.device())) {
            return Err(Error::OtherDevice);
        }
        let (raw, mut queue) = (self.device().raw(), lock(&self.0.queue));
        let Some(fence) = commands.first().and_then(|it| it.recorder.as_ref()).map(|it| *it.fence)
        else {
            return Ok(queue.last);
        };
        let buffers = commands
            .iter()
            .map(|it| vk::CommandBufferSubmitInfo::default().command_buffer(it.raw()));
        let buffers: Vec<_> = buffers.collect();
        let [wait, signal] = [wait, signal.map(|it| (it, vk::PipelineStageFlags2::ALL_COMMANDS))]
            .map(|it| {
                it.map(|(semaphore, stages)| {
                    vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stages)
                })
            });
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal.as_slice());
        // SAFETY: the caller vouches for the commands; the lock guards the queue.
        unsafe {
            buffers
                .iter()
                .try_for_each(|it| raw.end_command_buffer(it.command_buffer))
                .of("vkEndCommandBuffer")?;
            raw.queue_submit2(queue.raw, &[info], fence).of("vkQueueSubmit2")?;
        }
        let submission = Submission(queue.last.0 + 1);
        queue.last = submission;
        queue.pending.push_back((
            submission,
            commands.iter_mut().filter_map(|it| it.recorder.take()).collect(),
        ));
        Ok(submission)
    }

    /// Runs `work` while nothing else uses the queue.
    pub(crate) fn with_queue<T>(&self, work: impl FnOnce(vk::Queue) -> T) -> T {
        work(lock(&self.0.queue).raw)
    }

    /// For when a wait has failed, and what the device may still use is about to be destroyed.
    pub(crate) fn settle(&self) {
        lock(&self.0.queue).settle();
    }

    /// Waits for a submission and all before it.
    pub fn wait(&self, submission: Submission) -> Result<()> {
        lock(&self.0.queue).wait(submission)
    }

    /// Waits for everything that has been submitted.
    pub fn wait_idle(&self) -> Result<()> {
        self.wait(Submission(u64::MAX))
    }
}

/// A value that is dropped only once all commands that were begun while it lived have finished.
/// It must not hold a [`Gpu`].
pub(crate) struct Deferred<T: Send + 'static> {
    value: Option<T>,
    pub gpu: Gpu,
}

impl<T: Send + 'static> Deferred<T> {
    pub fn new(gpu: &Gpu, value: T) -> Self {
        Self { value: Some(value), gpu: gpu.clone() }
    }
}

impl<T: Send + 'static> Deref for Deferred<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("only `drop` takes it")
    }
}

impl<T: Send + 'static> Drop for Deferred<T> {
    fn drop(&mut self) {
        let mut queue = lock(&self.gpu.0.queue);
        let ticket = queue.next_ticket;
        queue.garbage.push_back((ticket, Box::new(self.value.take())));
        queue.collect();
    }
}
