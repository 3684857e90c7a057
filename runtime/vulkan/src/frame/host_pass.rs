//! A pass while the host records it.

use ash::vk;
use bytemuck::Pod;

use super::PassResources;
use crate::setup::Setup;
use crate::{Error, Name, Result, kind};

/// Records the passes that a graph leaves to its host. A closure will do, and generated
/// bindings make one from their trait with a method for each pass.
pub trait HostPasses {
    /// Records one pass. An error ends the recording, and the frame is then to be dropped.
    fn record(&mut self, pass: &mut HostPass<'_>) -> Result<()>;
}

impl<F: FnMut(&mut HostPass<'_>) -> Result<()>> HostPasses for F {
    fn record(&mut self, pass: &mut HostPass<'_>) -> Result<()> {
        self(pass)
    }
}

/// For a graph that has no host-recorded pass: meeting one is an error.
#[derive(Clone, Copy, Debug)]
pub struct NoHostPasses;

impl HostPasses for NoHostPasses {
    fn record(&mut self, pass: &mut HostPass<'_>) -> Result<()> {
        Err(Error::NotGiven { kind: "host-recorded pass", name: pass.name().to_owned() })
    }
}

/// A pass whose barriers have been recorded. In a raster pass, rendering has begun, viewport and
/// scissor are set, and the graph's vertex and index buffers are bound.
///
/// It dereferences to the pass's resources.
pub struct HostPass<'a> {
    resources: PassResources<'a>,
    commands: vk::CommandBuffer,
    first_pipeline: usize,
    area: Option<vk::Rect2D>,
    bound: Option<usize>,
}

impl<'a> std::ops::Deref for HostPass<'a> {
    type Target = PassResources<'a>;

    fn deref(&self) -> &Self::Target {
        &self.resources
    }
}

impl<'a> HostPass<'a> {
    /// # Safety
    /// `commands` is recording the pass at `position` for as long as this value lives.
    pub(super) unsafe fn new(
        setup: &'a Setup,
        position: usize,
        commands: vk::CommandBuffer,
        area: Option<vk::Rect2D>,
    ) -> Self {
        let first_pipeline = setup.passes[position].first_pipeline;
        Self {
            resources: PassResources::new(setup, position),
            commands,
            first_pipeline,
            area,
            bound: None,
        }
    }

    /// The device.
    pub fn device(&self) -> &'a ash::Device {
        self.resources.setup.device().raw()
    }

    /// The command buffer to record into.
    pub fn command_buffer(&self) -> vk::CommandBuffer {
        self.commands
    }

    /// The viewport and scissor of a raster pass.
    pub fn area(&self) -> Option<vk::Rect2D> {
        self.area
    }

    /// The size of the part of an image's mip 0 that this frame uses.
    pub fn active_extent<'n>(&self, image: impl Into<Name<'n, kind::Image>>) -> Result<[u32; 3]> {
        let (setup, name) = (self.resources.setup, image.into().as_str());
        let image = setup.graph()[setup.directory.touched(name)?].image();
        Ok(setup.values.extent(image.ok_or_else(|| Error::not_a(name, "is not an image"))?.active))
    }

    /// Binds one of the pass's pipelines, `""` if it has no name, with the graph's descriptor
    /// sets, the host sets that the frame was given, and its push constants.
    pub fn bind_pipeline<'n>(
        &mut self,
        pipeline: impl Into<Name<'n, kind::Pipeline>>,
    ) -> Result<()> {
        let (setup, name, pipelines) =
            (self.resources.setup, pipeline.into().as_str(), self.resources.pass.pipelines());
        let index = pipelines.iter().position(|it| it.name == name);
        let id = self.first_pipeline
            + index.ok_or_else(|| {
                Error::unknown("pipeline", name, pipelines.iter().map(|it| &it.name))
            })?;
        // SAFETY: the command buffer is recording this pass, of a prepared frame.
        unsafe {
            setup.pipelines.bind(
                self.device(),
                self.commands,
                id,
                &setup.sets.current,
                &mut vk::Pipeline::null(),
            )
        };
        self.bound = Some(id);
        Ok(())
    }

    fn bound(&self) -> Result<usize> {
        self.bound.ok_or_else(|| Error::Pass {
            pass: self.name().to_owned(),
            problem: "none of its pipelines is bound yet".into(),
        })
    }

    /// The layout of the pipeline that was bound last.
    pub fn layout(&self) -> Result<vk::PipelineLayout> {
        Ok(self.resources.setup.pipelines.all[self.bound()?].layout)
    }

    /// Pushes a block to the pipeline that was bound last. What the graph's `push { … }` fills
    /// goes over it.
    ///
    /// `block` names that pipeline's block, or another of the same record, as the passes of a
    /// loop have.
    pub fn push<'n, T: Pod>(
        &mut self,
        block: impl Into<Name<'n, kind::Push<T>>>,
        value: &T,
    ) -> Result<()> {
        let (setup, id, bytes) = (self.resources.setup, self.bound()?, bytemuck::bytes_of(value));
        let name = block.into().as_str();
        if !setup.pipelines.shares_block(id, name) {
            let problem =
                format!("the pipeline that is bound doesn't take the push block `{name}`");
            return Err(Error::Pass { pass: self.name().to_owned(), problem });
        }
        setup.pipelines.check_push(id, name, bytes)?;
        // SAFETY: the command buffer is recording.
        unsafe {
            setup.pipelines.push_over(self.device(), self.commands, id, bytes, &setup.values)
        };
        Ok(())
    }

    /// Binds a set of the host's for the pipeline that was bound last.
    ///
    /// # Safety
    /// `set` has the layout that the pipeline has at `number`, and outlives the frame.
    pub unsafe fn bind_set(&mut self, number: u32, set: vk::DescriptorSet) -> Result<()> {
        let bound = &self.resources.setup.pipelines.all[self.bound()?];
        // SAFETY: the command buffer is recording, and the caller vouches for the set.
        unsafe {
            self.device().cmd_bind_descriptor_sets(
                self.commands,
                bound.point,
                bound.layout,
                number,
                &[set],
                &[],
            )
        };
        Ok(())
    }
}
