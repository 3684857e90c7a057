//! What the commands of a pass refer to.

use crate::{
    Attachment, Dispatch, DrawCall, ExprId, Layout, LoadOp, Pass, Raster, Slice, StoreOp, Transfer,
    View, Work,
};

/// A slice that a command names.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub part: u32,
    pub slice: Slice,
    /// The layout that the command takes it to be in, if it is an image.
    pub layout: Layout,
    /// Whether the command is sure to write it.
    pub written: bool,
}

impl Raster {
    /// Its colour, depth and stencil attachments.
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.colors.iter().chain(&self.depth).chain(&self.stencil)
    }
}

impl Pass {
    /// The expressions that count something, and so must be whole: groups, vertices, texels.
    pub(crate) fn counts(&self) -> Vec<ExprId> {
        let mut found = Vec::new();
        match &self.work {
            Work::Compute(compute) => {
                if let Dispatch::Groups(groups) = compute.dispatch {
                    found.extend(groups);
                }
            }
            Work::Raster(raster) => {
                found.extend(raster.extent);
                for draw in &raster.draws {
                    match draw.call {
                        DrawCall::Direct { count, instances } => found.extend([count, instances]),
                        DrawCall::Groups(groups) => found.extend(groups),
                        DrawCall::Indirect { .. } => {}
                    }
                }
            }
            Work::Transfer(_) => {}
        }
        found
    }

    /// Every expression that it reads.
    pub(crate) fn exprs(&self) -> Vec<ExprId> {
        let mut found = self.counts();
        found.extend(self.condition);
        found.extend(self.pipelines().iter().flat_map(|it| &it.push).map(|push| push.value));
        match &self.work {
            Work::Compute(_) => {}
            Work::Raster(raster) => {
                for attachment in raster.attachments() {
                    if let LoadOp::Clear(value) = attachment.load {
                        found.extend(value);
                    }
                }
            }
            Work::Transfer(operations) => {
                for operation in operations {
                    match *operation {
                        Transfer::Clear { value, .. } => found.extend(value),
                        Transfer::Fill { value, .. } => found.push(value),
                        Transfer::Copy { .. } | Transfer::Blit { .. } => {}
                    }
                }
            }
        }
        found
    }

    /// Every view in its descriptors and attachments, and whether it is sure to be written.
    pub(crate) fn views(&self) -> Vec<(View, bool)> {
        let descriptors = self.pipelines().iter().flat_map(|it| &it.descriptors);
        let mut found: Vec<_> = descriptors.filter_map(|it| Some((it.view?, false))).collect();
        if let Work::Raster(raster) = &self.work {
            for attachment in raster.attachments() {
                let written = attachment.load != LoadOp::Load || attachment.store != StoreOp::None;
                found.push((attachment.view, written));
                found.extend(attachment.resolve.map(|view| (view, true)));
            }
        }
        found
    }

    /// The buffers that its dispatch or draws read by fixed function.
    pub(crate) fn fixed_function_buffers(&self) -> Vec<Slice> {
        let mut found = Vec::new();
        match &self.work {
            Work::Compute(compute) => {
                if let Dispatch::Indirect(slice) = compute.dispatch {
                    found.push(slice);
                }
            }
            Work::Raster(raster) => {
                found.extend(raster.vertices.iter().chain(&raster.indices));
                for draw in &raster.draws {
                    if let DrawCall::Indirect { commands, count, .. } = draw.call {
                        found.push(commands);
                        found.extend(count);
                    }
                }
            }
            Work::Transfer(_) => {}
        }
        found
    }

    /// Every slice that its commands name.
    pub(crate) fn operands(&self) -> Vec<Operand> {
        let mut found = Vec::new();
        let mut add = |part, slice, layout, written| {
            found.push(Operand { part, slice, layout, written });
        };
        for (view, written) in self.views() {
            add(0, view.slice, view.layout, written);
        }
        for slice in self.fixed_function_buffers() {
            add(0, slice, Layout::General, false);
        }
        if let Work::Transfer(operations) = &self.work {
            for (part, operation) in (0..).zip(operations) {
                match *operation {
                    Transfer::Clear { image: to, .. } | Transfer::Fill { buffer: to, .. } => {
                        add(part, to, Layout::TransferDst, true);
                    }
                    Transfer::Copy { from, to } | Transfer::Blit { from, to, .. } => {
                        add(part, from, Layout::TransferSrc, false);
                        add(part, to, Layout::TransferDst, true);
                    }
                }
            }
        }
        found
    }
}
