//! The structural check that makes a [`Graph`] from any producer safe to index and walk.

mod pass;
mod pipeline;
mod variant;

use crate::{
    Access, Aspects, Boundary, Expr, ExprId, Format, Graph, Interval, Layout, Ownership, Record,
    Region, Resource, ResourceKind, Scope, Side, Slice, Stages, Type, Usage, Variable, View,
    ViewType,
};

/// A graph that breaks a rule of the plan's types.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {fault}")]
#[non_exhaustive]
pub struct InvalidPlan {
    /// The table entry that is wrong.
    pub place: String,
    /// What is wrong with it.
    pub fault: &'static str,
}

type Check = Result<(), &'static str>;

/// The most array layers of an image.
const MAX_LAYERS: u32 = 1 << 16;

fn require(holds: bool, fault: &'static str) -> Check {
    if holds { Ok(()) } else { Err(fault) }
}

fn each<T>(
    kind: &str,
    items: &[T],
    name: impl Fn(&T) -> &str,
    mut check: impl FnMut(usize, &T) -> Check,
) -> Result<(), InvalidPlan> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(index, item).map_err(|fault| match name(item) {
            "" => InvalidPlan { place: format!("{kind} {index}"), fault },
            name => InvalidPlan { place: format!("{kind} `{}`", name.escape_debug()), fault },
        })
    })
}

impl Graph {
    /// Checks that every id, index and range is in bounds and of the right kind, and that the
    /// uses of each pass cover what its commands name. It doesn't look for hazards.
    ///
    /// No method of a graph that passes will panic.
    pub fn validate(&self) -> Result<(), InvalidPlan> {
        // Each table is checked before any that refers to it.
        each(
            "option",
            &self.options,
            |it| &it.name,
            |_, option| {
                require((option.default as usize) < option.values.len(), "its default is no choice")
            },
        )?;
        each(
            "param",
            &self.params,
            |it| &it.name,
            |_, param| require(param.accepts(param.default), "its default is out of range"),
        )?;
        each("extent", &self.dynamic_extents, |it| &it.name, |_, it| self.has(it.allocated))?;
        each("rect", &self.rects, |it| &it.name, |_, it| self.has(it.within))?;
        each("record", &self.records, |it| &it.name, |_, it| record(it))?;
        let mut per_frame = Vec::with_capacity(self.exprs.len());
        each("expression", &self.exprs, |_| "", |_, &expr| self.expr(expr, &mut per_frame))?;
        each(
            "extent",
            &self.dynamic_extents,
            |it| &it.name,
            |_, it| fixed(&per_frame, it.allocated),
        )?;
        each("resource", &self.resources, |it| &it.name, |_, it| self.resource(it, &per_frame))?;
        each("sampler", &self.samplers, |it| &it.name, |_, it| pipeline::sampler(it))?;
        each("shader", &self.modules, |it| &it.file, |_, it| pipeline::module(it))?;
        each("set", &self.set_layouts, |it| &it.name, |_, it| pipeline::set_layout(it))?;
        each("layout", &self.layouts, |it| &it.name, |_, it| pipeline::layout(self, it))?;
        each("pipeline", &self.pipelines, |_| "", |_, it| pipeline::pipeline(self, it))?;
        each("pass", &self.passes, |it| &it.name, |_, it| pass::check(self, it))?;
        let mut variants = variant::Checker::new(self, &per_frame);
        each("variant", &self.variants, |_| "", |index, it| variants.check(index, it))?;
        require(!self.variants.is_empty(), "it has no variant")
            .map_err(|fault| InvalidPlan { place: "the graph".to_owned(), fault })
    }

    fn has(&self, ids: impl IntoIterator<Item = ExprId>) -> Check {
        require(ids.into_iter().all(|id| id.index() < self.exprs.len()), "no such expression")
    }

    /// `per_frame` says for each earlier expression whether it changes from frame to frame.
    fn expr(&self, expr: Expr, per_frame: &mut Vec<bool>) -> Check {
        let earlier = |id: ExprId| id.index() < per_frame.len();
        require(expr.operands().all(earlier), "it reads a later expression")?;
        let Expr::Variable(variable) = expr else {
            per_frame.push(expr.operands().any(|id| per_frame[id.index()]));
            return Ok(());
        };
        let exists = match variable {
            Variable::Param(id) => id.index() < self.params.len(),
            Variable::HostExtent(id, axis) => id.index() < self.host_extents.len() && axis < 2,
            Variable::Active(id, axis) | Variable::PreviousActive(id, axis) => {
                id.index() < self.dynamic_extents.len() && axis < 3
            }
            Variable::Rect(id, axis) => id.index() < self.rects.len() && axis < 4,
            Variable::Flag(id) => id.index() < self.flags.len(),
            Variable::Valid(id) => self.resources.get(id.index()).is_some_and(|it| {
                matches!(it.ownership, Ownership::History { .. } | Ownership::Persistent { .. })
            }),
            Variable::Frame => true,
        };
        require(exists, "no such variable")?;
        require(variable.default_expr(self).is_none_or(earlier), "its default comes later")?;
        per_frame.push(variable.is_per_frame());
        Ok(())
    }

    fn resource(&self, resource: &Resource, per_frame: &[bool]) -> Check {
        require(Usage::all().contains(resource.usage), "unknown usage flags")?;
        let imported = matches!(resource.ownership, Ownership::Import { .. });
        match &resource.kind {
            ResourceKind::Image(image) => {
                self.has(image.active)?;
                fixed(per_frame, image.extent.into_iter().chain([image.mips]))?;
                let lasts = !imported && resource.ownership != Ownership::Transient;
                require(!lasts || image.format != Format::SWAPCHAIN, "a swapchain is imported")?;
                require((1..=MAX_LAYERS).contains(&image.layers), "its layers are out of range")?;
                require(is_sample_count(image.samples), "no such sample count")?;
                require(suits(image.view_type, image.layers.into()), "its layers don't suit it")?;
            }
            ResourceKind::Buffer(buffer) => {
                fixed(per_frame, [buffer.count])?;
                require(buffer.stride > 0, "its stride is 0")?;
                ty(&buffer.element)?;
            }
            ResourceKind::AccelerationStructure => require(imported, "it must be an import")?,
        }
        match resource.ownership {
            Ownership::History { group, rest } => {
                require(group.index() < self.history_groups.len(), "no such history group")?;
                boundary(resource, rest)
            }
            Ownership::Persistent { rest } => boundary(resource, rest),
            Ownership::Upload | Ownership::Readback => {
                require(resource.buffer().is_some(), "only buffers are uploaded or read back")
            }
            _ => Ok(()),
        }
    }

    /// Checks a slice, and gives its resource.
    fn slice(&self, slice: Slice) -> Result<&Resource, &'static str> {
        let resource = self.resources.get(slice.resource.index()).ok_or("no such resource")?;
        let history = matches!(resource.ownership, Ownership::History { .. });
        require(history || slice.side == Side::Current, "only a history has a previous side")?;
        let within = |it: Interval, count: u64| {
            it.start < it.end.min(count) && (it.end <= count || it.end == Interval::REST)
        };
        let fits = match (&resource.kind, slice.region) {
            (ResourceKind::Image(image), Region::Image { aspects, mips, layers }) => {
                !aspects.is_empty()
                    && image.format.aspects().contains(aspects)
                    && within(mips, u32::MAX.into())
                    && within(layers, image.layers.into())
            }
            (ResourceKind::Buffer(_), Region::Bytes(bytes)) => within(bytes, Interval::REST),
            (ResourceKind::AccelerationStructure, Region::Bytes(bytes)) => bytes == Interval::ALL,
            _ => false,
        };
        require(fits, "a slice is empty or no part of its resource")?;
        Ok(resource)
    }

    /// Checks a view, and gives its resource.
    fn view(&self, view: View) -> Result<&Resource, &'static str> {
        let resource = self.slice(view.slice)?;
        let fits = match resource.image() {
            Some(image) => {
                view.view_type.is_some()
                    && view.layout != Layout::Undefined
                    && view.format.is_some_and(|it| {
                        it == image.format
                            || it != Format::SWAPCHAIN
                                && (it.aspects() | image.format.aspects()) == Aspects::COLOR
                    })
            }
            None => {
                view.view_type.is_none()
                    && view.layout == Layout::General
                    && view.format != Some(Format::SWAPCHAIN)
            }
        };
        require(fits, "a view's type, format or layout doesn't suit its resource")?;
        Ok(resource)
    }
}

fn fixed(per_frame: &[bool], ids: impl IntoIterator<Item = ExprId>) -> Check {
    ids.into_iter().try_for_each(|id| {
        let varies = per_frame.get(id.index()).ok_or("no such expression")?;
        require(!varies, "its size changes from frame to frame")
    })
}

fn is_sample_count(samples: u32) -> bool {
    samples.is_power_of_two() && samples <= 64
}

fn suits(view_type: ViewType, layers: u64) -> bool {
    match view_type {
        ViewType::D1 | ViewType::D2 | ViewType::D3 => layers == 1,
        ViewType::D1Array | ViewType::D2Array => true,
        ViewType::Cube => layers == 6,
        ViewType::CubeArray => layers.is_multiple_of(6),
    }
}

fn scope(scope: Scope) -> Check {
    let known = Stages::all().contains(scope.stages) && Access::all().contains(scope.access);
    require(known, "unknown stage or access flags")
}

fn boundary(resource: &Resource, rest: Boundary) -> Check {
    require(resource.image().is_some() || rest.layout == Layout::General, "it has no layouts")?;
    scope(rest.scope)
}

fn record(record: &Record) -> Check {
    record.fields.iter().try_for_each(|field| {
        require(field.offset <= record.size, "a field lies outside its record")?;
        ty(&field.ty)
    })
}

fn ty(checked: &Type) -> Check {
    let components = |count: u32| require((1..=4).contains(&count), "no such vector or matrix");
    match checked {
        Type::Scalar(_) => Ok(()),
        Type::Vector(_, count) => components(*count),
        Type::Matrix { columns, rows, .. } => components(*columns).and(components(*rows)),
        Type::Array { element, .. } => ty(element),
        Type::Record(inner) => record(inner),
    }
}
