//! A frame while the host gives it its inputs.

mod host_pass;
mod imports;
mod record;
mod resources;

use ash::vk;
use bytemuck::Pod;
use rgraph_plan::{Number, Ownership, Side};

use crate::instance::{check_element, misaligned};
use crate::{Error, FrameId, Instance, Name, Result, kind};
pub use host_pass::{HostPass, HostPasses, NoHostPasses};
pub use record::Prepared;
pub use resources::{BufferRef, ImageRef, PassResources};

/// A viewport and scissor, in texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl From<Rect> for vk::Rect2D {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self {
            offset: vk::Offset2D { x: x as i32, y: y as i32 },
            extent: vk::Extent2D { width, height },
        }
    }
}

/// Several inputs of a frame at once: a graph's generated `Params` and `Imports`.
pub trait Inputs {
    /// Gives each to the frame.
    fn give(&self, frame: &mut Frame<'_>) -> Result<()>;
}

impl<A: Inputs, B: Inputs> Inputs for (A, B) {
    fn give(&self, frame: &mut Frame<'_>) -> Result<()> {
        self.0.give(frame)?;
        self.1.give(frame)
    }
}

/// A frame that takes its inputs. Nothing that is set here lasts to the next frame, and what
/// only other variants use may be set to no effect.
pub struct Frame<'a> {
    instance: &'a mut Instance,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(instance: &'a mut Instance) -> Self {
        Self { instance }
    }

    /// Its instance.
    pub fn instance(&self) -> &Instance {
        self.instance
    }

    /// Sets generated `Params` or `Imports`, or a pair of them.
    pub fn set(&mut self, inputs: &(impl Inputs + ?Sized)) -> Result<()> {
        inputs.give(self)
    }

    /// Sets a param that sizes no resource. It is otherwise as the instance was configured.
    pub fn set_param(&mut self, name: &str, value: impl Into<Number>) -> Result<()> {
        let (setup, value) = (&mut *self.instance.setup, value.into());
        let id = setup.directory.params.get(name)?[0];
        let param = &setup.graph().params[id];
        param.check(value)?;
        if param.sizes_resources && value != setup.params[id] {
            return Err(Error::SizingParam(name.to_owned()));
        }
        setup.inputs.params[id] = value;
        Ok(())
    }

    /// Sets a flag. It is otherwise false.
    pub fn set_flag(&mut self, name: &str, value: bool) -> Result<()> {
        let setup = &mut *self.instance.setup;
        setup.inputs.flags[setup.directory.flags.get(name)?[0]] = value;
        Ok(())
    }

    /// Sets the active width, height and, if given, depth of a dynamic extent. It is otherwise
    /// as large as allocated.
    pub fn set_active(&mut self, name: &str, size: &[u32]) -> Result<()> {
        let setup = &mut *self.instance.setup;
        if size.len() > 3 {
            return Err(Error::not_a(name, "has three sides at most"));
        }
        for &id in setup.directory.extents.get(name)? {
            setup.inputs.active[id] = std::array::from_fn(|axis| size.get(axis).copied());
        }
        Ok(())
    }

    /// Sets a rect. It otherwise covers its extent.
    pub fn set_rect(&mut self, name: &str, rect: Rect) -> Result<()> {
        let setup = &mut *self.instance.setup;
        for &id in setup.directory.rects.get(name)? {
            setup.inputs.rects[id] = Some(rect);
        }
        Ok(())
    }

    /// This frame's copy of an upload buffer, as its elements or as bytes. Write all of it that
    /// the frame reads: it holds zeros at first, and later whatever was last put in this slot.
    pub fn upload<'n, T: Pod>(
        &mut self,
        buffer: impl Into<Name<'n, kind::Upload<T>>>,
    ) -> Result<&mut [T]> {
        let name = buffer.into().as_str();
        let (stride, bytes) = self.upload_bytes(name)?;
        check_element::<T>(name, stride)?;
        bytemuck::try_cast_slice_mut(bytes).map_err(|_| misaligned(name))
    }

    /// An upload's stride and memory.
    fn upload_bytes(&mut self, name: &str) -> Result<(u32, &mut [u8])> {
        let not_one = || Error::not_a(name, "is not an upload buffer");
        let Some(id) = self.instance.setup.directory.resource(name)? else {
            return self.instance.setup.spare.get(name).ok_or_else(not_one);
        };
        let setup = &*self.instance.setup;
        let resource = &setup.graph()[id];
        let copy = setup.lasting_of[id.index()].filter(|_| resource.ownership == Ownership::Upload);
        let copy = copy
            .and_then(|at| setup.lasting[at].copy(Side::Current, self.instance.slot()).buffer());
        let (copy, shape) = copy.zip(resource.buffer()).ok_or_else(not_one)?;
        // SAFETY: the slot's last frame has retired, and `self` stays borrowed for as long.
        Ok((shape.stride, unsafe { copy.mapped().as_mut() }))
    }

    /// Gives the push block of a pass, or of one of its pipelines. What the graph's `push { … }`
    /// fills goes over it. It is otherwise zero.
    pub fn push<'n, T: Pod>(
        &mut self,
        block: impl Into<Name<'n, kind::Push<T>>>,
        value: &T,
    ) -> Result<()> {
        let (setup, name, bytes) =
            (&mut *self.instance.setup, block.into().as_str(), bytemuck::bytes_of(value));
        if !setup.directory.push_blocks.contains(name) {
            return Err(Error::unknown("push block", name, &setup.directory.push_blocks));
        }
        setup.pipelines.set_push(name, bytes)
    }

    /// Has this frame find a history group invalid, with its initial contents. Unlike
    /// [`Instance::reset_history`], it has no effect if the frame is dropped.
    pub fn reset_history<'n>(&mut self, group: impl Into<Name<'n, kind::Group>>) -> Result<()> {
        self.instance.members(group.into().as_str())?.for_each(|lasting| lasting.resets = true);
        Ok(())
    }

    /// Gives the descriptor set for a `host set`. Passes that the runtime records need it, and
    /// [`HostPass::bind_pipeline`] binds it.
    pub fn host_set<'n>(
        &mut self,
        set: impl Into<Name<'n, kind::Set>>,
        raw: vk::DescriptorSet,
    ) -> Result<()> {
        let setup = &mut *self.instance.setup;
        if let Some(id) = setup.host_set(set.into().as_str())?.map(|set| set.id) {
            setup.sets.current[id] = raw;
        }
        Ok(())
    }

    /// What a pass uses in this frame: for the addresses and bindless views that the host
    /// pushes to a pass that the runtime records. Imported images have no views yet.
    ///
    /// # Safety
    /// The imports that have been given are alive and as described.
    pub unsafe fn resources_of(&self, pass: &str) -> Result<PassResources<'_>> {
        let setup = &*self.instance.setup;
        Ok(PassResources::new(setup, setup.directory.passes.get(pass)?[0]))
    }

    /// Checks the inputs, and works out everything that depends on them.
    ///
    /// # Safety
    /// Each import and host set is alive and as described, and stays so until the frame has been
    /// dropped or has finished on the device. The indices, indirect arguments and addresses that the
    /// frame is given, in any way, reach only what is there.
    pub unsafe fn prepare(self) -> Result<Prepared<'a>> {
        let (slot, instance) = (self.instance.slot(), self.instance);
        // SAFETY: `begin` found the slot free, and the caller vouches for the imports.
        unsafe {
            instance.setup.prepare(slot, instance.memory.committed, &instance.memory.previous)
        }?;
        Ok(Prepared::new(instance))
    }

    /// Prepares and records the frame, has the host `submit` it, and commits it with every
    /// history group. After an error, the frame has been dropped.
    ///
    /// # Safety
    /// As for [`prepare`](Self::prepare), [`Prepared::record`] and [`Prepared::submitted`].
    /// `submit` succeeds if and only if it submits `commands`.
    pub unsafe fn run<E: From<Error>>(
        self,
        commands: vk::CommandBuffer,
        mut host: impl HostPasses,
        submit: impl FnOnce() -> Result<(), E>,
    ) -> Result<FrameId, E> {
        // SAFETY: the caller's promises are passed on.
        let id = unsafe {
            let frame = Frame::new(self.instance).prepare()?;
            frame.record(commands, &mut host)?;
            submit()?;
            frame.submitted()
        };
        self.instance.commit_all();
        Ok(id)
    }
}
