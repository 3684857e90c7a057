//! The expression table, evaluated, and the sizes that follow from it.

use std::ops::RangeInclusive;

use super::{MAX_RESOURCE_BYTES, Size, SizeError};
use crate::{
    Config, Expr, ExprId, Graph, HostExtentId, Image, MAX_SIDE, Number, Resource, ResourceKind,
    Variable, Variant, ViewType,
};

/// The value of each expression, with per-frame inputs at their defaults.
pub(crate) struct Values<'a> {
    graph: &'a Graph,
    pub numbers: Vec<Number>,
    /// For each expression, a host extent that it reads and that was not given.
    missing: Vec<Option<HostExtentId>>,
}

impl Variable {
    /// The expression whose value it has unless the host sets it for a frame.
    pub(crate) fn default_expr(self, graph: &Graph) -> Option<ExprId> {
        match self {
            Self::Active(id, axis) | Self::PreviousActive(id, axis) => {
                Some(graph[id].allocated[usize::from(axis)])
            }
            Self::Rect(id, axis @ 2..) => Some(graph[id].within[usize::from(axis - 2)]),
            _ => None,
        }
    }
}

impl<'a> Values<'a> {
    pub fn new(graph: &'a Graph, config: &Config) -> Self {
        let mut numbers: Vec<Number> = Vec::with_capacity(graph.exprs.len());
        let mut missing: Vec<Option<HostExtentId>> = Vec::with_capacity(graph.exprs.len());
        for &expr in &graph.exprs {
            numbers.push(expr.evaluate(&numbers, |variable| match variable {
                Variable::Param(id) => config.param(id),
                Variable::HostExtent(id, axis) => {
                    config.extent(id).map_or(Number::ONE, |size| size[usize::from(axis)].into())
                }
                _ => variable.default_expr(graph).map_or(Number::ZERO, |id| numbers[id.index()]),
            }));
            missing.push(match expr {
                Expr::Variable(Variable::HostExtent(id, _)) => {
                    config.extent(id).is_none().then_some(id)
                }
                Expr::Variable(other) => {
                    other.default_expr(graph).and_then(|id| missing[id.index()])
                }
                _ => expr.operands().find_map(|id| missing[id.index()]),
            });
        }
        Self { graph, numbers, missing }
    }

    pub fn get(&self, id: ExprId) -> Result<Number, SizeError> {
        match self.missing[id.index()] {
            Some(extent) => Err(SizeError::MissingExtent(self.graph[extent].name.clone())),
            None => Ok(self.numbers[id.index()]),
        }
    }

    pub fn whole(
        &self,
        id: ExprId,
        range: RangeInclusive<u64>,
        what: impl FnOnce() -> String,
    ) -> Result<u64, SizeError> {
        let value = self.get(id)?;
        value.to_integer().filter(|whole| range.contains(whole)).ok_or_else(|| {
            let (min, max) = range.into_inner();
            SizeError::OutOfRange { what: what(), value: value.into(), min, max }
        })
    }

    /// The size of each resource that `variant` touches, by id.
    pub fn sizes(&self, variant: &Variant) -> Result<Vec<Option<Size>>, SizeError> {
        let mut sizes = vec![None; self.graph.resources.len()];
        for need in &variant.resources {
            sizes[need.resource.index()] = self.size(&self.graph[need.resource])?;
        }
        Ok(sizes)
    }

    pub fn size(&self, resource: &Resource) -> Result<Option<Size>, SizeError> {
        let name = &resource.name;
        let size = match &resource.kind {
            ResourceKind::Image(image) => self.image_size(name, image)?,
            ResourceKind::Buffer(buffer) => {
                let what = || format!("the number of elements of `{name}`");
                let count = self.whole(buffer.count, 1..=MAX_RESOURCE_BYTES, what)?;
                Size::Buffer { bytes: count.saturating_mul(buffer.stride.into()) }
            }
            ResourceKind::AccelerationStructure => return Ok(None),
        };
        if size.estimate(resource) > MAX_RESOURCE_BYTES {
            return Err(SizeError::Overflow(name.clone()));
        }
        Ok(Some(size))
    }

    fn image_size(&self, name: &str, image: &Image) -> Result<Size, SizeError> {
        let [width, height, depth] = image.extent.map(|id| self.get(id));
        let sides = [width?, height?, depth?];
        let size = || match sides {
            [width, height, depth] if depth == Number::ONE => format!("{width}x{height}"),
            [width, height, depth] => format!("{width}x{height}x{depth}"),
        };
        let whole = sides.map(|side| side.to_integer().filter(|it| (1..=MAX_SIDE).contains(it)));
        let [Some(width), Some(height), Some(depth)] = whole else {
            return Err(SizeError::ImageSize { image: name.to_owned(), size: size() });
        };
        if matches!(image.view_type, ViewType::Cube | ViewType::CubeArray) && width != height {
            return Err(SizeError::CubeNotSquare { image: name.to_owned(), size: size() });
        }
        let what = || format!("the number of mip levels of `{name}`");
        let mips = self.whole(image.mips, 1..=u32::MAX.into(), what)?;
        let most = width.max(height).max(depth).ilog2() + 1;
        if mips > most.into() {
            return Err(SizeError::TooManyMips {
                image: name.to_owned(),
                size: size(),
                mips,
                most,
            });
        }
        Ok(Size::Image { extent: [width, height, depth], mips: mips as u32 })
    }
}
