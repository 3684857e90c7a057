//! Numbers the subresources or bytes of a resource, so that a region is a few ranges.

use std::ops::Range;

use crate::{Aspects, Expr, ExprId, Graph, Interval, MAX_MIPS, Region, Resource, ResourceKind};

/// Images count by aspect, then mip level, then layer.
#[derive(Clone, Copy)]
pub(crate) enum Addresses {
    Image { aspects: Aspects, mips: u64, layers: u64 },
    Bytes(u64),
}

impl Graph {
    /// The value of an expression that is a whole constant.
    pub(crate) fn constant(&self, id: ExprId) -> Option<u64> {
        match self[id] {
            Expr::Const(value) => value.to_integer(),
            _ => None,
        }
    }
}

impl Addresses {
    /// A count that is not `known` is taken to be the largest possible.
    pub fn new(resource: &Resource, known: impl Fn(ExprId) -> Option<u64>) -> Self {
        match &resource.kind {
            ResourceKind::Image(image) => Self::Image {
                aspects: image.format.aspects(),
                mips: known(image.mips).unwrap_or(u64::MAX).clamp(1, MAX_MIPS.into()),
                layers: image.layers.into(),
            },
            ResourceKind::Buffer(buffer) => {
                let count = known(buffer.count).unwrap_or(u64::MAX);
                Self::Bytes(count.max(1).saturating_mul(buffer.stride.into()))
            }
            ResourceKind::AccelerationStructure => Self::Bytes(Interval::REST),
        }
    }

    /// One past the last address.
    pub fn end(self) -> u64 {
        match self {
            Self::Image { aspects, mips, layers } => {
                u64::from(aspects.bits().count_ones()) * mips * layers
            }
            Self::Bytes(end) => end,
        }
    }

    /// All of the resource.
    pub fn whole(self) -> Region {
        match self {
            Self::Image { aspects, layers, .. } => {
                Region::Image { aspects, mips: Interval::ALL, layers: Interval::new(0, layers) }
            }
            Self::Bytes(_) => Region::Bytes(Interval::ALL),
        }
    }

    /// The addresses of as much of `region` as exists.
    pub fn of(self, region: Region) -> impl Iterator<Item = Range<u64>> {
        // For each plane in `planes`, `rows` ranges like `first`, each `pitch` after the last.
        let (planes, plane_size, first, rows, pitch) = match (self, region) {
            (
                Self::Image { aspects: all, mips: levels, layers: pitch },
                Region::Image { aspects, mips, layers },
            ) => {
                let planes = match aspects {
                    _ if aspects == all => 0..u64::from(all.bits().count_ones()),
                    Aspects::STENCIL => 1..2,
                    _ => 0..1,
                };
                let rows = mips.end.min(levels).saturating_sub(mips.start);
                let base = mips.start * pitch;
                let (first, rows) = if layers.start == 0 && layers.end >= pitch {
                    (base..base + rows * pitch, 1)
                } else {
                    (base + layers.start..base + layers.end.min(pitch), rows)
                };
                (planes, levels * pitch, first, rows, pitch)
            }
            (Self::Bytes(end), Region::Bytes(it)) => (0..1, 0, it.start..it.end.min(end), 1, 0),
            _ => (0..0, 0, 0..0, 0, 0),
        };
        planes
            .flat_map(move |plane| (0..rows).map(move |row| plane * plane_size + row * pitch))
            .map(move |shift| first.start + shift..first.end + shift)
            .filter(|range| !range.is_empty())
    }

    /// A region that begins where `range` does and lies within it.
    pub fn region(self, range: Range<u64>) -> Region {
        let Self::Image { aspects, mips, layers } = self else {
            return Region::Bytes(Interval::new(range.start, range.end));
        };
        let (row, layer) = (range.start / layers, range.start % layers);
        let (plane, mip) = (row / mips, row % mips);
        let length = range.end - range.start;
        let rows = if layer == 0 { (length / layers).clamp(1, mips - mip) } else { 1 };
        let end = if mip + rows == MAX_MIPS.into() { Interval::REST } else { mip + rows };
        Region::Image {
            aspects: aspects.iter().nth(plane as usize).unwrap_or(aspects),
            mips: Interval::new(mip, end),
            layers: Interval::new(layer, layers.min(layer + length)),
        }
    }
}
