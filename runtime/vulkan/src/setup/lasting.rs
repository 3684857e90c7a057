//! Resources that outlive a frame, and are handed from one setup to the next.

use std::sync::Arc;

use ash::vk;
use rgraph_plan::{
    Access, Boundary, Graph, Interval, Layout, Ownership, Region, Resource, ResourceId, Scope,
    Side, Slice, Stages, View,
};

use super::resources::{Shape, Stored};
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
    /// Which copy is a history's current side.
    current: usize,
    /// How the last submitted frame left it; `None` until it has been given its first contents.
    pub state: Option<Boundary>,
    /// Whether it, or its previous side, holds what a frame wrote.
    pub valid: bool,
    /// Whether the last submitted frame wrote a history, which hasn't been committed yet.
    pub written: bool,
}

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

            current: 0,
            state: None,
            valid: false,
            written: false,
        })
    }

    /// The copy that a frame in `slot` uses for one side.
    pub fn copy(&self, side: Side, slot: usize) -> &Stored {
        &self.copies[match self.role {
            Role::History { .. } => self.current ^ side as usize,
            Role::Upload | Role::Readback => slot,
            Role::Export(_) | Role::Persistent => 0,
        }]
    }

    pub fn reset(&mut self) {
        (self.state, self.valid, self.written) = (None, false, false);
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
    /// expects it: its first contents, or a hand-over from a graph that left it otherwise.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for `device`, which made the copies.
    pub unsafe fn bring_to_rest(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        resource: &Resource,
    ) {
        let Some(rest) = resource.entry().filter(|&rest| self.state != Some(rest)) else { return };
        for copy in self.copies.iter() {
            let barrier = |src: (Scope, Layout), dst: (Scope, Layout)| {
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
            if let Some(left) = self.state {
                barrier((ANYTHING, left.layout), (ANYTHING, rest.layout));
                continue;
            }
            barrier((ANYTHING, Layout::Undefined), (FILLING, Layout::TransferDst));
            // SAFETY: as above; the copy has transfer usage, and is now in the layout for it.
            unsafe {
                match &self.shape {
                    Shape::Image(shape) => {
                        let value = raw::clear_value(shape.format, resource.initial);
                        raw::clear(device, commands, copy.target.image, shape.range(), value);
                    }
                    _ => {
                        let word = raw::wrapping(resource.initial[0]) as u32;
                        device.cmd_fill_buffer(
                            commands,
                            copy.target.buffer,
                            0,
                            vk::WHOLE_SIZE,
                            word,
                        );
                    }
                }
            }
            barrier((FILLING, Layout::TransferDst), (ANYTHING, rest.layout));
        }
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
