//! Submits the frames of one instance, and retires them.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};

use rgraph_runtime::plan::{Ownership, State};
use rgraph_runtime::{
    Configure, Frame, FrameId, HostPasses, Instance, InstanceSettings, Prepared, Program, raw, vk,
};

use crate::queue::Semaphores;
use crate::staging::Picture;
use crate::{Commands, Error, Gpu, Result, Screen, Submission};

rgraph_runtime::opaque_debug!(Runner, HostFrame<'_>, PreparedFrame<'_>);

type InFlight = VecDeque<(FrameId, Submission)>;

/// A runner checks at each use, since its instance can be swapped for another.
fn check_device(gpu: &Gpu, program: &Program) -> Result<()> {
    let is_its = program.device().raw().handle() == gpu.device().raw().handle();
    if is_its { Ok(()) } else { Err(Error::OtherDevice) }
}

/// An instance on a [`Gpu`], with its frames in flight. Dropping it waits for them.
pub struct Runner {
    instance: Instance,
    in_flight: InFlight,
    gpu: Gpu,
}

impl Runner {
    /// Makes an instance of `program`.
    pub fn new(
        gpu: &Gpu,
        program: &Program,
        configure: &(impl Configure + ?Sized),
        settings: InstanceSettings,
    ) -> Result<Self> {
        check_device(gpu, program)?;
        Ok(Self {
            instance: Instance::new(program, configure, settings)?,
            in_flight: VecDeque::new(),
            gpu: gpu.clone(),
        })
    }

    /// Its device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Its instance.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// Its instance, to commit, reset, configure or reload.
    pub fn instance_mut(&mut self) -> &mut Instance {
        &mut self.instance
    }

    /// Starts a frame, after waiting for a slot if all are in flight.
    pub fn begin(&mut self) -> Result<HostFrame<'_>> {
        check_device(&self.gpu, self.instance.program())?;
        if let Some(oldest) = self.instance.blocking_frame() {
            self.wait(oldest)?;
        }
        let commands = self.gpu.commands()?;
        Ok(HostFrame {
            frame: self.instance.begin()?,
            sink: Sink { commands, in_flight: &mut self.in_flight, gpu: &self.gpu, screen: None },
        })
    }

    /// Waits for a frame and all before it, and retires them.
    pub fn wait(&mut self, frame: FrameId) -> Result<()> {
        while let Some(&(oldest, submission)) =
            self.in_flight.front().filter(|(it, _)| *it <= frame)
        {
            self.gpu.wait(submission)?;
            // SAFETY: the frame is this instance's, and its submission has finished.
            unsafe { self.instance.retire(oldest) };
            self.in_flight.pop_front();
        }
        Ok(())
    }

    /// Waits for every frame, and retires them.
    pub fn wait_idle(&mut self) -> Result<()> {
        self.in_flight.back().map(|&(last, _)| last).map_or(Ok(()), |last| self.wait(last))
    }

    /// Waits for every frame, and returns an export, a persistent resource or the committed side
    /// of a history: a buffer's bytes, or all layers of an image's mip 0, tightly packed.
    pub fn read<'n>(&mut self, resource: impl Into<&'n str>) -> Result<Vec<u8>> {
        self.read_mip(resource, 0)
    }

    /// The same, for any mip level of an image.
    pub fn read_mip<'n>(&mut self, resource: impl Into<&'n str>, mip: u32) -> Result<Vec<u8>> {
        let name = resource.into();
        check_device(&self.gpu, self.instance.program())?;
        self.wait_idle()?;
        // SAFETY: the instance holds the resource, gives its layout, and made it a transfer's source.
        unsafe {
            match picture(&self.instance, name)? {
                Some(picture) => self.gpu.read_level(picture, mip),
                None => self.gpu.read_bytes(self.instance.buffer(name)?),
            }
        }
    }

    /// Fills a persistent resource, as [`read`](Self::read) would return it, and makes it valid.
    /// A buffer may be given fewer bytes than it has. It waits for the device. If the bytes
    /// can't be sent, the resource stays as it was.
    pub fn write<'n>(&mut self, resource: impl Into<&'n str>, bytes: &[u8]) -> Result<()> {
        let name = resource.into();
        check_device(&self.gpu, self.instance.program())?;
        let (gpu, commands) = (&self.gpu, self.gpu.commands()?);
        // SAFETY: the submission is waited for here, and the instance holds the resource, gives
        // its layout, and made it a transfer's destination.
        let submission = unsafe {
            self.instance.initialize_with(commands.raw(), name, |instance| {
                match picture(instance, name)? {
                    Some(picture) => gpu.write_level(commands, picture, 0, bytes),
                    None => gpu.write_bytes(commands, instance.buffer(name)?, 0, bytes),
                }
            })
        }?;
        gpu.wait(submission).inspect_err(|_| gpu.settle())
    }
}

fn picture<'a>(instance: &'a Instance, name: &str) -> Result<Option<Picture<'a>>> {
    let Ok(shape) = instance.image_shape(name) else { return Ok(None) };
    let image = instance.image(name)?;
    Ok(Some(Picture { image: image.image, shape, layout: image.layout }))
}

impl Drop for Runner {
    fn drop(&mut self) {
        if self.wait_idle().is_err() {
            self.gpu.settle();
        }
    }
}

/// Where a frame goes.
struct Sink<'a> {
    commands: Commands,
    in_flight: &'a mut InFlight,
    gpu: &'a Gpu,
    /// With the stages that touch it first.
    screen: Option<(&'a Screen, vk::PipelineStageFlags2)>,
}

/// A frame that takes its inputs. Dropping it has no effect at all.
pub struct HostFrame<'a> {
    frame: Frame<'a>,
    sink: Sink<'a>,
}

impl<'a> Deref for HostFrame<'a> {
    type Target = Frame<'a>;

    fn deref(&self) -> &Frame<'a> {
        &self.frame
    }
}

impl DerefMut for HostFrame<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.frame
    }
}

impl<'a> HostFrame<'a> {
    /// Gives a swapchain's image as the import that goes `from undefined to present`. The frame
    /// waits for the image, and once it is submitted the swapchain can present it.
    pub fn present_to(&mut self, screen: &'a Screen) -> Result<()> {
        const SHOWN: Ownership = Ownership::Import { from: State::Undefined, to: State::Present };
        if !screen.is_of(self.sink.gpu) {
            return Err(Error::OtherDevice);
        }
        let instance = self.frame.instance();
        let program = instance.program().clone();
        let graph = program.graph();
        let mut needs = graph[instance.variant()].resources.iter();
        let need = (needs.find(|need| graph[need.resource].ownership == SHOWN))
            .ok_or(Error::Screen("its variant has no import `from undefined to present`"))?;
        self.frame.import_image(graph[need.resource].name.as_str(), screen.import())?;
        let stages = Some(raw::stages(need.first_stages)).filter(|it| !it.is_empty());
        self.sink.screen = Some((screen, stages.unwrap_or(vk::PipelineStageFlags2::ALL_COMMANDS)));
        Ok(())
    }

    /// Its command buffer, which is recording. What the host adds now comes before the graph's
    /// passes.
    pub fn command_buffer(&self) -> vk::CommandBuffer {
        self.sink.commands.raw()
    }

    /// Checks its inputs, for a host that has more to do before it submits.
    ///
    /// # Safety
    /// As for [`Frame::prepare`]. This crate's objects need only have been alive when the frame
    /// began.
    pub unsafe fn prepare(self) -> Result<PreparedFrame<'a>> {
        // SAFETY: the caller's promise is passed on.
        Ok(PreparedFrame { frame: unsafe { self.frame.prepare() }?, sink: self.sink })
    }

    /// Prepares, records and submits it. After an error, the frame has been dropped.
    ///
    /// # Safety
    /// As for [`prepare`](Self::prepare) and [`PreparedFrame::submit`].
    pub unsafe fn submit(self, host: &mut (impl HostPasses + ?Sized)) -> Result<FrameId> {
        // SAFETY: the caller's promises are passed on.
        unsafe { self.prepare()?.submit(host) }
    }
}

/// A frame that is ready to submit. Dropping it has no effect at all.
pub struct PreparedFrame<'a> {
    frame: Prepared<'a>,
    sink: Sink<'a>,
}

impl<'a> Deref for PreparedFrame<'a> {
    type Target = Prepared<'a>;

    fn deref(&self) -> &Prepared<'a> {
        &self.frame
    }
}

impl PreparedFrame<'_> {
    /// Records and submits it. After an error, the frame has been dropped.
    ///
    /// # Safety
    /// Imports are in their `from` states, and textures are in their own when next used. What
    /// the callbacks record is valid. The frame is the one that the runner began, with the image
    /// that [`present_to`](HostFrame::present_to) gave it, and the instance stays in its runner
    /// until the frame retires.
    pub unsafe fn submit(self, host: &mut (impl HostPasses + ?Sized)) -> Result<FrameId> {
        // SAFETY: the command buffer is recording and ours alone; the rest is passed on.
        unsafe {
            self.frame.record(self.sink.commands.raw(), host)?;
            self.submit_chunks([])
        }
    }

    /// Submits the chunks that the host has [recorded](Prepared::record_chunk).
    ///
    /// # Safety
    /// As for [`submit`](Self::submit), and `chunks` holds all of the frame, in order.
    pub unsafe fn submit_chunks(
        self,
        chunks: impl IntoIterator<Item = Commands>,
    ) -> Result<FrameId> {
        let Sink { commands, in_flight, gpu, screen } = self.sink;
        if screen.is_some_and(|(screen, _)| screen.submission.get().is_some()) {
            return Err(Error::Screen("another has been submitted for the same image"));
        }
        let semaphores = screen.map_or(Semaphores::default(), |(it, stages)| it.semaphores(stages));
        let commands = [commands].into_iter().chain(chunks);
        // SAFETY: the caller vouches for the commands, and the runner waits before it is dropped.
        // So does the swapchain, whose semaphores no other frame has taken.
        let (submission, id) =
            unsafe { (gpu.submit_with(commands, semaphores)?, self.frame.submitted()) };
        if let Some((screen, _)) = screen {
            screen.submission.get_or_init(|| submission);
        }
        in_flight.push_back((id, submission));
        Ok(id)
    }
}
