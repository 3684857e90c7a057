//! Holds a pass against the sizes that only instantiation knows.

use super::{Size, SizeError, Values, blocks};
use crate::{
    Dispatch, DrawCall, Effect, Graph, Interval, Pass, PassPipeline, Region, Slice, Transfer, Work,
};

/// The size of `VkDispatchIndirectCommand`.
const DISPATCH_COMMAND_BYTES: u64 = 12;
/// The size of the count of an indirect draw.
const DRAW_COUNT_BYTES: u64 = 4;

struct Checker<'a> {
    graph: &'a Graph,
    sizes: &'a [Option<Size>],
    pass: &'a Pass,
}

pub(super) fn pass(
    graph: &Graph,
    values: &Values,
    sizes: &[Option<Size>],
    pass: &Pass,
) -> Result<(), SizeError> {
    pass.exprs().into_iter().try_for_each(|id| values.get(id).map(drop))?;
    for id in pass.counts() {
        let what = || format!("a dispatch or draw size of pass `{}`", pass.name);
        values.whole(id, 0..=u32::MAX.into(), what)?;
    }
    let checker = Checker { graph, sizes, pass };
    let used = pass.uses.iter().filter(|it| it.effect != Effect::Bound).map(|it| it.view.slice);
    for slice in used.chain(pass.operands().iter().map(|operand| operand.slice)) {
        checker.in_range(slice)?;
    }
    pass.pipelines().iter().try_for_each(|pipeline| checker.blocks_fit(pipeline))?;
    match &pass.work {
        Work::Compute(compute) => match compute.dispatch {
            Dispatch::Indirect(slice) => checker.holds(slice, DISPATCH_COMMAND_BYTES),
            _ => Ok(()),
        },
        Work::Raster(raster) => raster.draws.iter().try_for_each(|draw| match draw.call {
            DrawCall::Indirect { count: Some(count), .. } => checker.holds(count, DRAW_COUNT_BYTES),
            _ => Ok(()),
        }),
        Work::Transfer(operations) => {
            operations.iter().try_for_each(|operation| match *operation {
                Transfer::Copy { from, to } => checker.copy(from, to),
                _ => Ok(()),
            })
        }
    }
}

impl Checker<'_> {
    fn name(&self, slice: Slice) -> String {
        self.graph[slice.resource].name.clone()
    }

    fn in_range(&self, slice: Slice) -> Result<(), SizeError> {
        let (unit, interval, size) = match (self.sizes[slice.resource.index()], slice.region) {
            (Some(Size::Image { mips: count, .. }), Region::Image { mips, .. }) => {
                ("mip levels", mips, count.into())
            }
            (Some(Size::Buffer { bytes }), Region::Bytes(range)) => ("bytes", range, bytes),
            _ => return Ok(()),
        };
        if interval.start < size && (interval.end <= size || interval.end == Interval::REST) {
            return Ok(());
        }
        let (pass, resource) = (self.pass.name.clone(), self.name(slice));
        Err(SizeError::PastTheEnd { pass, resource, unit, range: interval.to_string(), size })
    }

    /// The bytes of a buffer slice, or of an image slice's first level, tightly packed.
    fn bytes(&self, slice: Slice) -> u64 {
        let size = self.sizes[slice.resource.index()];
        match (size, slice.region, self.graph[slice.resource].image()) {
            (Some(Size::Buffer { bytes }), Region::Bytes(range), _) => {
                range.end.min(bytes) - range.start
            }
            (
                Some(Size::Image { extent, .. }),
                Region::Image { aspects, mips, layers },
                Some(it),
            ) => {
                blocks(Size::mip_extent(extent, mips.start as u32), it.format.block())
                    * u64::from(it.format.aspect_bytes(aspects))
                    * (layers.end.min(it.layers.into()) - layers.start)
            }
            _ => 0,
        }
    }

    fn holds(&self, buffer: Slice, needed: u64) -> Result<(), SizeError> {
        let size = self.bytes(buffer);
        if needed <= size {
            return Ok(());
        }
        let (pass, buffer) = (self.pass.name.clone(), self.name(buffer));
        Err(SizeError::BufferTooSmall { pass, buffer, needed, size })
    }

    /// A buffer that is sized at run time must hold what its shaders take it for.
    fn blocks_fit(&self, bound: &PassPipeline) -> Result<(), SizeError> {
        let modules = &self.graph[bound.pipeline].modules;
        for descriptor in &bound.descriptors {
            let Some(view) =
                descriptor.view.filter(|it| it.slice.region == Region::Bytes(Interval::ALL))
            else {
                continue;
            };
            let needed = (modules.iter().flat_map(|&id| &self.graph[id].entry.bindings))
                .filter(|it| (it.set, it.binding) == (descriptor.set, descriptor.binding))
                .filter_map(|it| Some(it.contents.as_ref()?.size()));
            self.holds(view.slice, needed.max().unwrap_or(0).into())?;
        }
        Ok(())
    }

    /// The extent of an image slice's first level, in blocks, and its number of levels.
    fn shape(&self, slice: Slice) -> Option<([u32; 3], u64)> {
        let size = self.sizes[slice.resource.index()]?;
        let (Size::Image { extent, .. }, Region::Image { mips, .. }) =
            (size, size.clamp(slice.region)?)
        else {
            return None;
        };
        let [width, height, depth] = Size::mip_extent(extent, mips.start as u32);
        let block = self.graph[slice.resource].image()?.format.block();
        Some(([width.div_ceil(block[0]), height.div_ceil(block[1]), depth], mips.end - mips.start))
    }

    fn copy(&self, from: Slice, to: Slice) -> Result<(), SizeError> {
        match (from.region, to.region) {
            (_, Region::Bytes(_)) if self.bytes(to) < self.bytes(from) => {
                self.holds(to, self.bytes(from))
            }
            (Region::Image { .. }, Region::Bytes(_)) => Ok(()),
            (Region::Bytes(_), Region::Image { .. }) => self.holds(from, self.bytes(to)),
            (Region::Bytes(_), Region::Bytes(_)) if self.bytes(from) == self.bytes(to) => Ok(()),
            (Region::Image { .. }, Region::Image { .. }) if self.shape(from) == self.shape(to) => {
                Ok(())
            }
            _ => Err(SizeError::CopyMismatch {
                pass: self.pass.name.clone(),
                from: self.name(from),
                to: self.name(to),
            }),
        }
    }
}
