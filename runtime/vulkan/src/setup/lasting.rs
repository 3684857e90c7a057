//! Resources that outlive a frame, and are handed from one setup to the next.

use std::sync::Arc;

use ash::vk;
use rgraph_plan::{
    Access, Boundary, Graph, Interval, Layout, Number, Ownership, Region, Resource, ResourceId,
    Scope, Side, Size, Slice, Stages, View,
};

use super::resources::{Shape, Stored, Target};
use crate::raw::{self, ANYTHING};
use crate::{Device, Error};

/// How long a resource lasts, in terms that mean the same after a reload.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Role {
    Export(Boundary),
    History { group: String },
    Persistent,
    Upload,
    Readback,
}

impl Role {
    pub fn of(graph: &Graph, resource: &Resource) -> Option<Self> {
        Some(match resource.ownership {
            Ownership::Transient | Ownership::Import { .. } => return None,
            Ownership::Export { .. } => Self::Export(resource.exit()?),
            Ownership::History { group, .. } => Self::History { group: graph[group].name.clone() },
            Ownership::Persistent { .. } => Self::Persistent,
            Ownership::Upload => Self::Upload,
            Ownership::Readback => Self::Readback,
        })
    }

    /// Whether a frame reads what earlier ones left in it.
    pub fn carries_over(&self) -> bool {
        matches!(self, Self::History { .. } | Self::Persistent)
    }

    pub fn group(&self) -> Option<&str> {
        match self {
            Self::History { group } => Some(group),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Lasting {
    pub name: String,
    pub role: Role,
    pub shape: Shape,
    pub copies: Arc<[Stored]>,
    /// Copies with another usage, which hold its contents until a frame has moved them over.
    pub forerunners: Option<Arc<[Stored]>>,
    /// Which copy is a history's current side.
    current: usize,
    /// How the last submitted frame left it; `None` until it has been given its first contents.
    pub state: Option<Boundary>,
    /// Whether it, or its previous side, holds what a frame wrote.
    pub valid: bool,
    /// Whether the last submitted frame wrote a history, which hasn't been committed yet.
    pub written: bool,
    /// Whether the frame that has begun resets it.
    pub resets: bool,
}

const COPYING: Scope = Scope::new(Stages::COPY, Access::TRANSFER_READ);
const FILLING: Scope = Scope::new(Stages::ALL_TRANSFER, Access::TRANSFER_WRITE);

impl Lasting {
    pub fn new(
        device: &Device,
        name: &str,
        role: Role,
        shape: Shape,
        frames_in_flight: usize,
    ) -> Result<Self, Error> {
        let count = match role {
            Role::Export(_) | Role::Persistent => 1,
            Role::History { .. } => 2,
            Role::Upload | Role::Readback => frames_in_flight,
        };
        let copies =
            (0..count).map(|_| Stored::allocate(device, name, &shape)).collect::<Result<_, _>>()?;
        let name = name.to_owned();
        Ok(Self {
            name,
            role,
            shape,
            copies,
            forerunners: None,
            current: 0,
            state: None,
            valid: false,
            written: false,
            resets: false,
        })
    }

    /// Takes over from `old`, whose contents fit this one's copies.
    pub fn succeeding(self, old: &Self) -> Self {
        let forerunners = old.state.map(|_| old.holders().clone());
        Self { shape: self.shape, copies: self.copies, forerunners, ..old.clone() }
    }

    fn holders(&self) -> &Arc<[Stored]> {
        self.forerunners.as_ref().unwrap_or(&self.copies)
    }

    /// The copy that holds the last submitted, or for a history committed, contents.
    pub fn latest(&self) -> &Stored {
        &self.holders()[self.place(Side::Previous, 0)]
    }

    /// The copy that a frame in `slot` uses for one side.
    pub fn copy(&self, side: Side, slot: usize) -> &Stored {
        &self.copies[self.place(side, slot)]
    }

    fn place(&self, side: Side, slot: usize) -> usize {
        match self.role {
            Role::History { .. } => self.current ^ side as usize,
            Role::Upload | Role::Readback => slot,
            Role::Export(_) | Role::Persistent => 0,
        }
    }

    pub fn reset(&mut self) {
        (self.state, self.valid, self.written) = (None, false, false);
        self.forerunners = None;
    }

    pub fn commit(&mut self) {
        if std::mem::take(&mut self.written) {
            self.current ^= 1;
            self.valid = true;
        }
    }

    pub fn memory_bytes(&self) -> u64 {
        self.copies.iter().map(Stored::memory_bytes).sum()
    }

    /// Records what brings a history or a persistent resource to the state in which a frame
    /// expects it: its first contents, or a hand-over from a graph that left or used it otherwise.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for `device`, which made the copies.
    pub unsafe fn bring_to_rest(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        resource: &Resource,
    ) {
        let state = self.state.filter(|_| !self.resets);
        let is_there = |rest| state == Some(rest) && self.forerunners.is_none();
        let Some(rest) = resource.entry().filter(|&rest| !is_there(rest)) else { return };
        let barrier = |copy: &Stored, src: (Scope, Layout), dst: (Scope, Layout)| {
            let memory = [raw::memory_barrier(src.0, dst.0)];
            let image = match &self.shape {
                Shape::Image(shape) => {
                    Some(raw::image_barrier(copy.target.image, shape.range(), src, dst))
                }
                _ => None,
            };
            let info = vk::DependencyInfo::default()
                .memory_barriers(&memory)
                .image_memory_barriers(image.as_slice());
            // SAFETY: the caller vouches for the command buffer, and `src` is the copy's layout.
            unsafe { device.cmd_pipeline_barrier2(commands, &info) };
        };
        for (copy, holder) in self.copies.iter().zip(self.holders().iter()) {
            if let (Some(left), None) = (state, &self.forerunners) {
                barrier(copy, (ANYTHING, left.layout), (ANYTHING, rest.layout));
                continue;
            }
            barrier(copy, (ANYTHING, Layout::Undefined), (FILLING, Layout::TransferDst));
            if let Some(left) = state {
                barrier(holder, (ANYTHING, left.layout), (COPYING, Layout::TransferSrc));
                // SAFETY: as above; both have transfer usage, and are now in the layouts for it.
                unsafe { copy_whole(device, commands, &self.shape, holder.target, copy.target) };
            } else {
                // SAFETY: as above.
                unsafe { fill_whole(device, commands, &self.shape, resource.initial, copy.target) };
            }
            barrier(copy, (FILLING, Layout::TransferDst), (ANYTHING, rest.layout));
        }
    }
}

/// # Safety
/// `commands` is recording, and `to` has this shape and is ready to be a transfer's destination.
unsafe fn fill_whole(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    shape: &Shape,
    initial: [Number; 4],
    to: Target,
) {
    // SAFETY: the caller's promise is Vulkan's condition.
    unsafe {
        if let Shape::Image(shape) = shape {
            let value = raw::clear_value(shape.format, shape.format.aspects(), initial);
            raw::clear(device, commands, to.image, shape.range(), value);
        } else {
            let word = raw::wrapping(initial[0]) as u32;
            device.cmd_fill_buffer(commands, to.buffer, 0, vk::WHOLE_SIZE, word);
        }
    }
}

/// # Safety
/// As for [`fill_whole`], and `from` is of the same size and ready to be a transfer's source.
unsafe fn copy_whole(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    shape: &Shape,
    from: Target,
    to: Target,
) {
    use vk::ImageLayout as Vk;
    match shape {
        Shape::Image(shape) => {
            for mip in 0..shape.mips {
                let level = raw::level(shape.range(), mip);
                let region = vk::ImageCopy::default()
                    .src_subresource(level)
                    .dst_subresource(level)
                    .extent(raw::extent(Size::mip_extent(shape.extent, mip)));
                let (source, target) = (Vk::TRANSFER_SRC_OPTIMAL, Vk::TRANSFER_DST_OPTIMAL);
                // SAFETY: the caller vouches for the images, and both have this level.
                unsafe {
                    device.cmd_copy_image(commands, from.image, source, to.image, target, &[region])
                };
            }
        }
        Shape::Buffer(shape) => {
            let region = vk::BufferCopy::default().size(shape.size);
            // SAFETY: the caller vouches for the buffers, and both have these bytes.
            unsafe { device.cmd_copy_buffer(commands, from.buffer, to.buffer, &[region]) };
        }
        Shape::AccelerationStructure => {}
    }
}

/// The view through which the host sees all of a long-lived image between frames: its depth,
/// if it also has stencil.
pub(crate) fn resting_view(graph: &Graph, id: ResourceId) -> Option<View> {
    let (image, layout) = (graph[id].image()?, graph[id].exit()?.layout);
    let aspects = raw::main_aspect(image.format);
    let region = Region::Image { aspects, mips: Interval::ALL, layers: Interval::ALL };
    let slice = Slice { resource: id, side: Side::Current, region };
    Some(View { slice, view_type: Some(image.view_type), format: Some(image.format), layout })
}
