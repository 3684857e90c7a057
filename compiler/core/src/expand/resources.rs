//! Declarations of images, buffers and acceleration structures.

use std::mem::discriminant;

use rgraph_plan::*;

use super::value::{Size, Value};
use super::words::meaning;
use super::{Expander, format_use, misplaced, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem, listed};
use crate::ir::abi::Element;
use crate::ir::{Declared, Target, Term, intern};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, Expr, Keyword, Name, Property, Shape};

/// Each state, and whether a colour image, a depth or stencil image, and a buffer can be in it.
const STATES: &[(&str, (State, [bool; 3]))] = &[
    ("undefined", (State::Undefined, [true, true, true])),
    ("general", (State::General, [true, true, true])),
    ("sampled", (State::Sampled, [true, true, true])),
    ("attachment", (State::Attachment, [true, true, false])),
    ("depth_read", (State::DepthRead, [false, true, false])),
    ("indirect", (State::Indirect, [false, false, true])),
    ("vertex", (State::Vertex, [false, false, true])),
    ("transfer_src", (State::TransferSrc, [true, true, true])),
    ("transfer_dst", (State::TransferDst, [true, true, true])),
    ("present", (State::Present, [true, false, false])),
];

/// Stands in for a resting state until all variants are known.
const UNSETTLED: Boundary = Boundary { layout: Layout::General, scope: Scope::NONE };

impl<'a> Expander<'a, '_> {
    pub(super) fn resource(&mut self, syntax: &'a ast::Resource, span: Span) -> Outcome<()> {
        self.count_declaration(span)?;
        let key = self.key(&syntax.label)?;
        let value = match self.declaration_of(&key) {
            Some(_) => Err(Problem::FOLLOW_ON),
            None => self.build_resource(&key, syntax, span).map(Value::Resource),
        };
        self.declare_key(key, syntax.label.name.span, value)
    }

    fn build_resource(
        &mut self,
        key: &str,
        syntax: &'a ast::Resource,
        span: Span,
    ) -> Outcome<Target> {
        check_properties(syntax)?;
        let name = self.plan_name(key);
        let (kind, whole, element) = match &syntax.shape {
            Shape::Image { format, extent } => self.image(&name, syntax, format, extent)?,
            Shape::Buffer(ty) => self.buffer(ty)?,
            Shape::AccelerationStructure => {
                (ResourceKind::AccelerationStructure, Region::Bytes(Interval::ALL), None)
            }
        };
        let (doc, ownership) = (self.unit.sources.doc(span), Ownership::Transient);
        let mut resource = Resource {
            name,
            doc,
            ownership,
            kind,
            usage: Usage::empty(),
            initial: [Number::ZERO; 4],
        };
        resource.ownership = self.ownership(syntax, &resource)?;
        let image = resource.image().map(|image| (image.view_type, image.format));
        for (property, span) in &syntax.properties {
            if let Property::Initial(values) = property {
                let values = match (image, &element) {
                    (Some((_, format)), _) => {
                        self.clear_value(values, format, format.aspects(), *span)?
                    }
                    (None, element) => [
                        self.fill_value(values, element.as_ref(), *span)?,
                        0.into(),
                        0.into(),
                        0.into(),
                    ],
                };
                for (initial, value) in resource.initial.iter_mut().zip(values) {
                    *initial = self.known(value, *span)?;
                }
            }
        }
        let id = ResourceId(intern(&mut self.tables.resources, resource));
        if let Some(first) =
            self.frame.resources.insert(id, Declared { span, whole, element, owner: None })
        {
            return Err(Problem::duplicate(
                format!("the name `{}`", self.tables[id].name),
                span,
                first.span,
            ));
        }
        for (property, _) in &syntax.properties {
            if let Property::Owner(owner) = property {
                let owner = self.pass_name(owner)?;
                self.names.owners.push((id, owner));
            }
        }
        Ok(Target {
            slice: Slice { resource: id, side: Side::Current, region: whole },
            view_type: image.map(|image| image.0),
            format: image.map(|image| image.1),
            each_mip: false,
        })
    }

    /// `term` as it sizes memory: with dynamic extents in full, and nothing else that changes
    /// each frame.
    fn fixed(&mut self, term: Term, span: Span) -> Outcome<Term> {
        let term = self.allocated(term);
        if self.tables.exprs.facts(term).per_frame {
            let problem = Problem::new(
                Code::TypeMismatch,
                "a size cannot change each frame",
                span,
                "it depends on `frame`, a flag or a rectangle",
            );
            return Err(problem.help("size it by constants, params and extents; a `dynamic extent` may shrink each frame"));
        }
        Ok(term)
    }

    pub(super) fn fixed_size(&mut self, size: Size, span: Span) -> Outcome<Size> {
        let size = self.map_size(size, Self::allocated);
        self.sides(size).into_iter().try_for_each(|side| self.fixed(side, span).map(drop))?;
        Ok(size)
    }

    fn buffer(
        &mut self,
        ty: &'a ast::TypeName,
    ) -> Outcome<(ResourceKind, Region, Option<Element>)> {
        let (element, count) = match ty.dimensions.split_last() {
            None => (self.element(ty)?, Term::ONE),
            Some((None, _)) => {
                return Err(misplaced(
                    "a buffer needs a count",
                    ty.span,
                    "write it like `u32[1024]`; for a count that the host gives, declare a `param`",
                ));
            }
            Some((Some(count), inner)) => {
                let (element, term) = (self.array_of(ty, inner)?, self.number(count)?);
                let term = self.fixed(term, count.span)?;
                (element, self.count(term, 1, count.span)?)
            }
        };
        let stride = element.stride();
        let end = count
            .constant()
            .and_then(Number::to_integer::<u64>)
            .map_or(Interval::REST, |count| count * u64::from(stride));
        let buffer =
            Buffer { element: element.ty.clone(), stride, count: self.tables.exprs.id(count) };
        Ok((ResourceKind::Buffer(buffer), Region::Bytes(Interval::new(0, end)), Some(element)))
    }

    fn image(
        &mut self,
        name: &str,
        syntax: &'a ast::Resource,
        format: &'a Expr,
        extent: &'a Expr,
    ) -> Outcome<(ResourceKind, Region, Option<Element>)> {
        // A one-frame image may follow an import's format, so that it can be resolved into it.
        let follows = syntax.ownership == ast::Ownership::Transient
            && format.word().is_none_or(|word| self.is_declared(word));
        let (format_span, format) = (format.span, self.format(format)?);
        if format == Format::SWAPCHAIN && syntax.ownership != ast::Ownership::Import && !follows {
            return Err(format_use(
                "only an import can have the swapchain's format",
                format_span,
                "write `import image`, or name a format; a one-frame image may say `format(IMPORT)`",
            ));
        }
        if format.is_compressed()
            && matches!(syntax.ownership, ast::Ownership::History | ast::Ownership::Persistent)
        {
            return Err(format_use(
                format!("an image of `{format}` cannot be cleared for its first frame"),
                format_span,
                "make it an `import`",
            ));
        }
        let active = self.extent(extent)?;
        let allocated = self.fixed_size(active, extent.span)?;
        self.check_side_limit(allocated, extent.span)?;
        let [width, height, depth] = self.sides(allocated);
        let (mut mips, mut layers, mut samples, mut cube) = (Term::ONE, None, 1, None);
        for (property, span) in &syntax.properties {
            match property {
                Property::Mips(count) => mips = self.declared_mips(count.as_ref(), allocated)?,
                Property::Layers(count) => {
                    layers = Some(self.bounded(
                        count,
                        "the number of layers",
                        1,
                        limits::ARRAY_LENGTH,
                    )?)
                }
                Property::Samples(count) => {
                    samples = self.bounded(count, "the number of samples", 1, 64)?;
                    if !samples.is_power_of_two() {
                        return Err(out_of_range(
                            format!("an image cannot have {samples} samples"),
                            *span,
                            "write 1, 2, 4, 8, 16, 32 or 64",
                        ));
                    }
                }
                Property::Cube => cube = Some(*span),
                _ => {}
            }
        }
        let at = syntax.label.name.span;
        let view_type = match (cube, layers) {
            (None, None | Some(1)) if depth != Term::ONE => ViewType::D3,
            _ if depth != Term::ONE => {
                return Err(out_of_range(
                    "a 3D image has no layers and no faces",
                    extent.span,
                    "give it a 2D extent",
                ));
            }
            (Some(span), _)
                if width != height
                    && (width.constant().is_some() && height.constant().is_some()
                        || allocated.rank == 1) =>
            {
                let problem = Problem::new(
                    Code::ExtentMismatch,
                    "the faces of a cube must be square",
                    extent.span,
                    "this is not square",
                );
                return Err(problem
                    .label(span, "it is a cube")
                    .help("give it an extent such as `256x256`"));
            }
            (Some(_), None | Some(6)) => ViewType::Cube,
            (Some(_), Some(count)) if count.is_multiple_of(6) => ViewType::CubeArray,
            (Some(span), Some(count)) => {
                return Err(out_of_range(
                    format!("cubes cannot have {count} layers"),
                    span,
                    "give six layers for each cube",
                ));
            }
            (None, None) if allocated.rank == 1 => ViewType::D1,
            (None, Some(_)) if allocated.rank == 1 => ViewType::D1Array,
            (None, None) => ViewType::D2,
            (None, Some(_)) => ViewType::D2Array,
        };
        if samples > 1
            && (mips != Term::ONE || !matches!(view_type, ViewType::D2 | ViewType::D2Array))
        {
            return Err(out_of_range(
                "a multisampled image is 2D and has one mip level",
                at,
                "resolve it into another image, and give that the mips or faces",
            ));
        }
        if samples > 1 && format.is_compressed()
            || view_type == ViewType::D3 && format.aspects() != Aspects::COLOR
        {
            return Err(format_use(
                format!("no such image can have the format `{format}`"),
                format_span,
                "choose an uncompressed colour format",
            ));
        }
        let layers = layers.unwrap_or(if cube.is_some() { 6 } else { 1 });
        let settled = match mips {
            Term::Const(_) => mips,
            Term::Symbolic(_) => {
                self.mips.settle(mips, &format!("mips({name})"), &self.tables.exprs)
            }
        };
        let whole = Region::Image {
            aspects: format.aspects(),
            mips: Interval::new(
                0,
                settled.constant().and_then(Number::to_integer).unwrap_or(Interval::REST),
            ),
            layers: Interval::new(0, layers.into()),
        };
        let image = Image {
            format,
            extent: allocated.axes,
            active: active.axes,
            mips: self.tables.exprs.id(mips),
            layers,
            samples,
            view_type,
        };
        Ok((ResourceKind::Image(image), whole, None))
    }

    fn declared_mips(&mut self, count: Option<&'a Expr>, size: Size) -> Outcome<Term> {
        let full = self.full_mip_count(size);
        let Some(count) = count else { return Ok(full) };
        let term = self.number(count)?;
        let term = self.fixed(term, count.span)?;
        let (facts, most) =
            (self.tables.exprs.facts(term), self.tables.exprs.facts(full).bounds.high);
        if facts.bounds.low > most || facts.bounds.high < Number::ONE || !facts.whole {
            let given = term.constant().map_or("so many".to_owned(), |count| count.to_string());
            return Err(out_of_range(
                format!("an image of this extent cannot have {given} mips"),
                count.span,
                format!("write 1 to {most}, or `all`"),
            ));
        }
        Ok(self.tables.exprs.binary(BinaryOp::Max, term, 1))
    }

    fn ownership(&mut self, syntax: &ast::Resource, resource: &Resource) -> Outcome<Ownership> {
        let (mut from, mut to, mut group) = (State::General, State::General, None);
        for (property, _) in &syntax.properties {
            match property {
                Property::From(name) => from = state(name, resource, |_| true)?,
                Property::To(name) => {
                    let is_import = syntax.ownership == ast::Ownership::Import;
                    to = state(name, resource, |state| {
                        state != State::Undefined && (is_import || state != State::Present)
                    })?;
                }
                Property::Group(name) => group = Some(self.qualified(&name.text)),
                _ => {}
            }
        }
        Ok(match syntax.ownership {
            ast::Ownership::Transient => Ownership::Transient,
            ast::Ownership::Import => Ownership::Import { from, to },
            ast::Ownership::Export => Ownership::Export { to },
            ast::Ownership::History => {
                let name = group.unwrap_or_else(|| resource.name.clone());
                let group = GroupId(intern(
                    &mut self.tables.history_groups,
                    Input { name, doc: String::new() },
                ));
                Ownership::History { group, rest: UNSETTLED }
            }
            ast::Ownership::Persistent => Ownership::Persistent { rest: UNSETTLED },
            ast::Ownership::Upload => Ownership::Upload,
            ast::Ownership::Readback => Ownership::Readback,
        })
    }
}

fn state(name: &Name, resource: &Resource, allowed: impl Fn(State) -> bool) -> Outcome<State> {
    let column = match resource.aspects() {
        Aspects::COLOR => 0,
        aspects if aspects.is_empty() => 2,
        _ => 1,
    };
    let is_structure = resource.kind == ResourceKind::AccelerationStructure;
    let fits = |(state, kinds): (State, [bool; 3])| {
        kinds[column]
            && allowed(state)
            && (!is_structure || matches!(state, State::Undefined | State::General))
    };
    let chosen = meaning("state", &name.text, name.span, STATES)?;
    if !fits(chosen) {
        let help =
            format!("write {}", listed(STATES.iter().filter(|row| fits(row.1)).map(|row| row.0)));
        return Err(format_use(
            format!("`{}` cannot be handed over as `{}`", resource.name, name.text),
            name.span,
            help,
        ));
    }
    Ok(chosen.0)
}

/// Refuses properties that stand twice, or on a resource that they mean nothing for.
fn check_properties(syntax: &ast::Resource) -> Outcome<()> {
    use ast::Ownership::*;
    let (is_image, at) = (matches!(syntax.shape, Shape::Image { .. }), syntax.label.name.span);
    match (syntax.ownership, &syntax.shape) {
        (kind @ (Upload | Readback), Shape::Image { .. }) => {
            let message = format!("only a buffer can be `{}`", kind.word());
            return Err(misplaced(
                message,
                at,
                "declare a buffer, and `copy` between it and the image",
            ));
        }
        (kind, Shape::AccelerationStructure) if kind != Import => {
            return Err(misplaced(
                "an acceleration structure belongs to the host",
                at,
                "write `import acceleration_structure`",
            ));
        }
        _ => {}
    }
    for (index, (property, span)) in syntax.properties.iter().enumerate() {
        let is_same =
            |(earlier, _): &&(Property, Span)| discriminant(earlier) == discriminant(property);
        if let Some((_, first)) = syntax.properties[..index].iter().find(is_same) {
            return Err(Problem::duplicate("this property", *span, *first));
        }
        let (allowed, whose) = match property {
            Property::Mips(_) | Property::Layers(_) | Property::Samples(_) | Property::Cube => {
                (is_image, "an image")
            }
            Property::Initial(_) => (
                matches!(syntax.ownership, History | Persistent),
                "a `history` or `persistent` resource",
            ),
            Property::Group(_) => (syntax.ownership == History, "a `history`"),
            Property::From(_) => (syntax.ownership == Import, "an `import`"),
            Property::To(_) => {
                (matches!(syntax.ownership, Import | Export), "an `import` or an `export`")
            }
            Property::Owner(_) => (true, ""),
        };
        if !allowed {
            return Err(misplaced(
                format!("only {whose} has this property"),
                *span,
                format!("remove it, or declare {whose}"),
            ));
        }
    }
    Ok(())
}
