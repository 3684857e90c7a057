//! Records a prepared frame: a walk over arrays, with no allocation and no lock.

use std::ops::Range;

use ash::vk;

use super::{HostPass, HostPasses};
use crate::setup::Setup;
use crate::setup::command::{Call, Command};
use crate::{Descriptor, FrameId, Instance, Name, Result, kind};

/// A frame that is ready to record, from any number of threads. Dropping it drops the frame,
/// with no effect on contents, layouts or counters.
pub struct Prepared<'a> {
    instance: &'a mut Instance,
}

impl<'a> Prepared<'a> {
    pub(super) fn new(instance: &'a mut Instance) -> Self {
        Self { instance }
    }

    /// The passes that run in this frame, in order.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        let setup = &*self.instance.setup;
        let running = setup.passes.iter().zip(&setup.runs).filter(|(_, runs)| **runs);
        running.map(|(slot, _)| setup.graph()[slot.pass].name.as_str())
    }

    /// All the descriptors of a host set that name graph resources, as they are in this frame.
    /// Before it records, the host rewrites those whose version differs from the one in its set.
    pub fn host_bindings<'n>(
        &self,
        set: impl Into<Name<'n, kind::Set>>,
    ) -> Result<impl Iterator<Item = Descriptor>> {
        let setup = &*self.instance.setup;
        let writes = setup.host_set(set.into().as_str())?.into_iter().flat_map(|set| &set.writes);
        Ok(writes.filter_map(|write| write.resolve(&setup.resources, &setup.views)))
    }

    /// Records the whole frame.
    ///
    /// # Safety
    /// `commands` is a primary command buffer of the device's queue family, recording outside a
    /// render pass, and used by no other thread. It is submitted once at most, and only if this
    /// succeeds and [`submitted`](Self::submitted) is called next. What the callbacks record is
    /// valid, and touches the graph's resources only as their passes declare.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        host: &mut (impl HostPasses + ?Sized),
    ) -> Result<()> {
        // SAFETY: the caller's promise is passed on, and one chunk is all of them.
        unsafe { self.record_chunk(commands, 0, 1, host) }
    }

    /// Records chunk `index` of `count`, which have about as many passes each.
    ///
    /// # Safety
    /// As for [`record`](Self::record). If one chunk is submitted, all are, in order.
    ///
    /// # Panics
    /// If `index` is not below `count`.
    pub unsafe fn record_chunk(
        &self,
        commands: vk::CommandBuffer,
        index: usize,
        count: usize,
        host: &mut (impl HostPasses + ?Sized),
    ) -> Result<()> {
        assert!(index < count, "there is no chunk {index} among {count}");
        let setup = &*self.instance.setup;
        let device = setup.device().raw();
        let queries = setup.queries.get(self.instance.slot()).map(|pool| **pool);
        let boundary =
            |chunk: usize| (chunk as u128 * setup.passes.len() as u128 / count as u128) as usize;
        let mut recorder =
            Recorder { setup, device, commands, queries, pipeline: vk::Pipeline::null() };
        // SAFETY: the caller vouches for the command buffer and for the order of chunks.
        unsafe {
            if index == 0 {
                recorder.prologue();
            }
            recorder.passes(boundary(index)..boundary(index + 1), host)?;
            if index + 1 == count {
                setup.barriers.record(device, commands, setup.starts.len() - 1);
            }
        }
        Ok(())
    }

    /// Reports that the frame has been submitted. Its histories change sides only if the host
    /// then [commits](Instance::commit_all) it.
    ///
    /// # Safety
    /// All of the frame was recorded and submitted, to the same queue as the instance's earlier
    /// frames and after them. It finds imports in their `from` states, and the graph's resources
    /// as earlier frames left them. The instance isn't dropped until the frame has finished.
    pub unsafe fn submitted(self) -> FrameId {
        self.instance.submit()
    }
}

/// Each method needs `commands` to be recording, after all that precedes it in the frame.
struct Recorder<'a> {
    setup: &'a Setup,
    device: &'a ash::Device,
    commands: vk::CommandBuffer,
    queries: Option<vk::QueryPool>,
    /// The pipeline that is known to be bound.
    pipeline: vk::Pipeline,
}

impl Recorder<'_> {
    unsafe fn prologue(&self) {
        let Self { setup, device, commands, .. } = *self;
        // SAFETY: nothing of the frame is recorded yet, and the pool's last frame has retired.
        unsafe {
            if let Some(pool) = self.queries {
                device.cmd_reset_query_pool(commands, pool, 0, 2 * setup.passes.len() as u32);
            }
            for touched in &setup.touched {
                let lasting = &setup.lasting[touched.lasting];
                if lasting.role.carries_over() {
                    lasting.bring_to_rest(device, commands, &setup.graph()[touched.resource]);
                }
            }
        }
    }

    unsafe fn passes(
        &mut self,
        passes: Range<usize>,
        host: &mut (impl HostPasses + ?Sized),
    ) -> Result<()> {
        let setup = self.setup;
        let marked = self.queries.is_some() || setup.device().0.debug.is_some();
        let slots = setup.passes[passes.clone()].iter().zip(&setup.runs[passes.clone()]);
        // SAFETY: the frame is prepared, so each array names live objects in the verified order.
        unsafe {
            for (position, (slot, &runs)) in passes.zip(slots) {
                if !runs {
                    slot.steps.clone().for_each(|step| self.barriers(step));
                } else if marked {
                    self.marked_pass(position, host)?;
                } else {
                    for step in slot.steps.clone() {
                        self.barriers(step);
                        self.work(position, step, host)?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    unsafe fn timestamp(&self, query: usize) {
        if let Some(pool) = self.queries {
            // SAFETY: the prologue has reset the query, and each is written once.
            unsafe {
                self.device.cmd_write_timestamp2(
                    self.commands,
                    vk::PipelineStageFlags2::ALL_COMMANDS,
                    pool,
                    query as u32,
                )
            };
        }
    }

    #[inline]
    unsafe fn barriers(&self, step: usize) {
        // SAFETY: the frame is prepared, so its images are alive.
        unsafe { self.setup.barriers.record(self.device, self.commands, step) }
    }

    /// A pass with its label and its timestamps.
    #[inline(never)]
    unsafe fn marked_pass(
        &mut self,
        position: usize,
        host: &mut (impl HostPasses + ?Sized),
    ) -> Result<()> {
        let (slot, debug) = (&self.setup.passes[position], &self.setup.device().0.debug);
        // SAFETY: the steps are recorded in order, and the label is closed.
        unsafe {
            if let Some(debug) = debug {
                let label = vk::DebugUtilsLabelEXT::default().label_name(&slot.label);
                debug.cmd_begin_debug_utils_label(self.commands, &label);
            }
            let outcome = slot.steps.clone().try_for_each(|step| {
                self.barriers(step);
                if step == slot.steps.start {
                    self.timestamp(2 * position);
                }
                self.work(position, step, host)
            });
            self.timestamp(2 * position + 1);
            if let Some(debug) = debug {
                debug.cmd_end_debug_utils_label(self.commands);
            }
            outcome
        }
    }

    /// The commands of one step of the pass at `position`.
    #[inline(always)]
    unsafe fn work(
        &mut self,
        position: usize,
        step: usize,
        host: &mut (impl HostPasses + ?Sized),
    ) -> Result<()> {
        let Self { setup, device, commands, .. } = *self;
        let mut rest = setup.commands[setup.starts[step]..setup.starts[step + 1]].iter();
        // SAFETY: the frame is prepared, so each command names live objects.
        unsafe {
            // The commonest step is worth a path with no loop in it.
            if let [Command::Bind(id), Command::Call(Call::Dispatch([x, y, z]))] = *rest.as_slice()
            {
                setup.pipelines.bind(device, commands, id, &setup.sets.current, &mut self.pipeline);
                device.cmd_dispatch(commands, x, y, z);
                return Ok(());
            }
            while let Some(command) = rest.next() {
                match *command {
                    Command::Bind(id) => setup.pipelines.bind(
                        device,
                        commands,
                        id,
                        &setup.sets.current,
                        &mut self.pipeline,
                    ),
                    Command::Call(ref call) => {
                        call.record(setup.device(), commands, &setup.attachments)
                    }
                    Command::Host(area) => return self.host(position, area, rest.as_slice(), host),
                }
            }
        }
        Ok(())
    }

    /// The host's callback, which is the last work of its pass, and the calls that close the pass.
    unsafe fn host(
        &mut self,
        position: usize,
        area: Option<vk::Rect2D>,
        closing: &[Command],
        host: &mut (impl HostPasses + ?Sized),
    ) -> Result<()> {
        let Self { setup, commands, .. } = *self;
        self.pipeline = vk::Pipeline::null();
        // SAFETY: the pass's barriers and its rendering have begun. After a failure it is still
        // closed, so that the buffer can be ended.
        unsafe {
            let outcome = host.record(&mut HostPass::new(setup, position, commands, area));
            for command in closing {
                let Command::Call(call) = command else {
                    unreachable!("only calls follow the host's work")
                };
                call.record(setup.device(), commands, &setup.attachments);
            }
            outcome
        }
    }
}
