//! Access statements: `sample`, `read`, `write` and the rest, with their modifiers.

use std::mem::discriminant;

use rgraph_plan::*;

use super::{Draft, SHADED};
use crate::diagnostic::{Code, Outcome, Problem};
use crate::expand::value::Value;
use crate::expand::words::meaning;
use crate::expand::{Expander, format_use, misplaced, out_of_range};
use crate::ir::{self, Binding, Target, VertexRecord};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{AccessKind, Accessed, Expr, Keyword, Modifier, PassKind};

impl<'a> Expander<'a, '_> {
    pub(super) fn access(
        &mut self,
        draft: &mut Draft<'a>,
        kind: AccessKind,
        syntax: &'a Accessed,
    ) -> Outcome<()> {
        let outcome = self.build_access(draft, kind, syntax);
        if outcome.is_err()
            && matches!(kind, AccessKind::Write | AccessKind::Modify | AccessKind::Build)
        {
            self.excuse(syntax.target.span);
        }
        outcome
    }

    /// What `expr` names, which a pass means to write.
    pub(super) fn written(&mut self, expr: &'a Expr) -> Outcome<Target> {
        let target = self.target(expr).inspect_err(|problem| {
            let is_news = problem.code().is_some();
            let Some(name) = expr.root_name().filter(|name| is_news && !self.is_declared(name))
            else {
                return;
            };
            if !self.excuse_nearest(name) {
                self.lose_write();
            }
        })?;
        let help = match self.tables[target.slice.resource].ownership {
            _ if target.slice.side == Side::Previous => {
                "write the history itself; `previous()` is what the last frame wrote"
            }
            Ownership::Upload => {
                "only the host writes an upload: `copy` it into another buffer, and write that"
            }
            _ => return Ok(target),
        };
        let message = format!("{} is read-only", self.tables.describe(target.slice));
        Err(self
            .with_declaration(
                Problem::new(Code::ReadOnly, message, expr.span, "written here"),
                target,
            )
            .help(help))
    }

    /// Refuses a target that is not of the kind that `statement` takes.
    pub(in crate::expand) fn expect_kind(
        &self,
        target: Target,
        wanted: &str,
        statement: &str,
        span: Span,
    ) -> Outcome<()> {
        let (kind, help) = match self.tables[target.slice.resource].kind {
            ResourceKind::Image(_) => (
                "an image",
                "an image takes `sample`, `read`, `write`, `modify`, attachments, `clear`, `copy` and `blit`",
            ),
            ResourceKind::Buffer(_) => (
                "a buffer",
                "a buffer takes `read`, `uniform`, `write`, `modify`, `indirect`, `vertices`, `indices`, `fill` and `copy`",
            ),
            ResourceKind::AccelerationStructure => {
                ("an acceleration structure", "an acceleration structure takes `build` and `trace`")
            }
        };
        if wanted.contains(kind) {
            return Ok(());
        }
        let message = format!(
            "`{statement}` takes {wanted}, but {} is {kind}",
            self.tables.describe(target.slice)
        );
        Err(self
            .with_declaration(
                Problem::new(Code::AccessMismatch, message, span, format!("this is {kind}")),
                target,
            )
            .help(help))
    }

    /// Refuses a target of several mip levels where a view has one.
    pub(super) fn expect_one_level(&self, target: Target, what: &str, span: Span) -> Outcome<()> {
        if target.is_one_level() {
            return Ok(());
        }
        let message = format!(
            "{what} is one mip level, but {} has several",
            self.tables.describe(target.slice)
        );
        Err(self
            .with_declaration(out_of_range(message, span, "choose one, as in `.mip(0)`"), target))
    }

    /// Refuses a range of a buffer that starts at no multiple of `unit` bytes.
    pub(in crate::expand) fn expect_aligned(
        &self,
        target: Target,
        unit: u64,
        span: Span,
    ) -> Outcome<()> {
        match target.slice.region {
            Region::Bytes(bytes) if !bytes.start.is_multiple_of(unit) => {
                let message = format!(
                    "{} starts at byte {}, which is no multiple of {unit}",
                    self.tables.describe(target.slice),
                    bytes.start
                );
                let help = if unit >= 16 {
                    "start it at a multiple of 256 bytes, which every device allows".to_owned()
                } else {
                    format!("start it at a multiple of {unit} bytes")
                };
                Err(self.with_declaration(out_of_range(message, span, help), target))
            }
            _ => Ok(()),
        }
    }

    /// Adds a read of a buffer by a fixed-function stage.
    pub(super) fn fixed_read(
        &mut self,
        draft: &mut Draft<'a>,
        kind: AccessKind,
        expr: &'a Expr,
    ) -> Outcome<Target> {
        let (target, span) = (self.target(expr)?, expr.span);
        self.expect_kind(target, "a buffer", kind.word(), span)?;
        let (stages, access, alignment) = match kind {
            AccessKind::Indirect => (Stages::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ, 4),
            AccessKind::Vertices => {
                (Stages::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ, 1)
            }
            _ => (Stages::INDEX_INPUT, Access::INDEX_READ, 1),
        };
        self.expect_aligned(target, alignment, span)?;
        let view = Target { format: None, ..target }.view(Layout::General);
        draft.pass.add_use(
            Use { part: 0, view, scope: Scope::new(stages, access), effect: Effect::Read },
            span,
        );
        Ok(target)
    }

    fn geometry(&mut self, draft: &mut Draft<'a>, kind: AccessKind, expr: &'a Expr) -> Outcome<()> {
        draft.allow(&[PassKind::Raster], "vertex or index buffers", expr.span)?;
        let (target, span) = (self.fixed_read(draft, kind, expr)?, expr.span);
        let Some(element) = self.frame.resources[&target.slice.resource].element.clone() else {
            return Ok(());
        };
        if kind == AccessKind::Vertices {
            draft.vertices.push((target, VertexRecord { element, per_instance: false, span }));
        } else if !matches!(element.ty, Type::Scalar(Scalar::U16 | Scalar::U32)) {
            let problem = format_use(
                "indices are `u16` or `u32`",
                span,
                "declare the buffer as `u32[…]` or `u16[…]`",
            );
            return Err(self.with_declaration(problem, target));
        } else if let Some((_, first)) = draft.indices.replace((target, span)) {
            return Err(Problem::duplicate("`indices`", span, first));
        }
        Ok(())
    }

    fn build_access(
        &mut self,
        draft: &mut Draft<'a>,
        kind: AccessKind,
        syntax: &'a Accessed,
    ) -> Outcome<()> {
        use AccessKind::*;
        let (expr, span) = (&syntax.target, syntax.span);
        draft.allow(SHADED, "accesses beside its clears, fills, copies and blits", span)?;
        check_modifiers(kind, syntax)?;
        if draft.pass.accesses.len() >= limits::ACCESSES {
            return Err(Problem::limit(
                "accesses in one pass",
                limits::ACCESSES,
                span,
                "name ranges, or use layers",
            ));
        }
        let mut access = ir::Access {
            kind,
            effect: Effect::Read,
            target: None,
            tracked: None,
            sampler: None,
            binding: Binding::Name(expr.root_name().unwrap_or_default(), None),
            alias: None,
            stages: Stages::empty(),
            through: None,
            span,
        };
        match kind {
            Indirect => return self.fixed_read(draft, kind, expr).map(drop),
            Vertices | Indices => return self.geometry(draft, kind, expr),
            Sampler => match self.eval(expr)? {
                Value::Sampler(id) => access.sampler = Some(id),
                Value::Resource(target) => {
                    return self.expect_kind(target, "a sampler", "sampler", expr.span);
                }
                other => return Err(other.mismatch("a sampler", expr.span)),
            },
            Sample | Read | Uniform | Trace => {
                access.target = Some(self.target(expr)?.one_aspect())
            }
            Write | Modify | Build => {
                access.effect = if kind == Modify { Effect::Modify } else { Effect::Overwrite };
                access.target = Some(self.written(expr)?);
            }
        }
        if kind == Build {
            draft.allow(&[PassKind::Compute], "a `build`", span)?;
            // A build may refit what is there.
            (access.effect, access.binding) = (Effect::Partial, Binding::Unbound);
        }
        for (modifier, span) in &syntax.modifiers {
            self.modifier(draft.kind, &mut access, modifier, *span)?;
        }
        if let Some(target) = access.target {
            self.check_target(&access, target, expr.span)?;
        }
        draft.pass.accesses.push(access);
        Ok(())
    }

    fn modifier(
        &mut self,
        pass: PassKind,
        access: &mut ir::Access<'a>,
        modifier: &'a Modifier,
        span: Span,
    ) -> Outcome<()> {
        match modifier {
            Modifier::As(label) => {
                let element = match &label.indices[..] {
                    [] => None,
                    [index] => Some(self.bounded(
                        index,
                        "an element's index",
                        0,
                        limits::ARRAY_LENGTH - 1,
                    )?),
                    _ => {
                        return Err(misplaced(
                            "a binding takes one index",
                            span,
                            "count the elements in one row",
                        ));
                    }
                };
                access.binding = Binding::Name(&label.name.text, element);
                access.alias = Some(label.name.span);
            }
            Modifier::At(set, binding) => access.binding = Binding::Slot(*set, *binding),
            Modifier::Unbound => access.binding = Binding::Unbound,
            Modifier::Partial => access.effect = Effect::Partial,
            Modifier::Unordered => access.effect = Effect::Unordered,
            Modifier::With(name) => access.sampler = Some(self.sampler(&name.text, name.span)?),
            Modifier::Only(selectors) => {
                let Some(mut part) = access.target else { return Ok(()) };
                for selector in selectors {
                    part = self.select(part, selector, span)?;
                }
                access.tracked = Some(part.slice.region);
            }
            Modifier::In(names) => {
                for name in names {
                    let stage = match name.text.as_str() {
                        "build" => Stages::ACCELERATION_STRUCTURE_BUILD,
                        word => meaning("stage", word, name.span, ShaderStage::WORDS)?.stages(),
                    };
                    let outside = Stages::COMPUTE_SHADER
                        | Stages::RAY_TRACING_SHADER
                        | Stages::ACCELERATION_STRUCTURE_BUILD;
                    if outside.contains(stage) != (pass == PassKind::Compute) {
                        let message =
                            format!("a {} pass has no `{}` stage", pass.word(), name.text);
                        return Err(misplaced(
                            message,
                            name.span,
                            "`compute`, `ray_tracing` and `build` are stages of compute passes, the rest of raster passes",
                        ));
                    }
                    access.stages |= stage;
                }
            }
        }
        Ok(())
    }

    /// Refuses a resource that no descriptor for this access can hold.
    pub(in crate::expand) fn check_target(
        &self,
        access: &ir::Access<'a>,
        target: Target,
        span: Span,
    ) -> Outcome<()> {
        use AccessKind::*;
        let wanted = match access.kind {
            Sample if target.format.is_some() => "an image or a buffer",
            Sample => "an image",
            Uniform => "a buffer",
            Build | Trace => "an acceleration structure",
            _ => "an image or a buffer",
        };
        self.expect_kind(target, wanted, access.kind.word(), span)?;
        let is_build_input =
            target.view_type.is_none() && matches!(access.kind, Read | Write | Modify | Trace);
        if access.stages.contains(Stages::ACCELERATION_STRUCTURE_BUILD) && !is_build_input {
            return Err(misplaced(
                "a build reads only buffers and acceleration structures",
                access.span,
                "remove `build` from the stages",
            ));
        }
        if access.binding != Binding::Unbound
            && !access.stages.contains(Stages::ACCELERATION_STRUCTURE_BUILD)
        {
            self.expect_aligned(target, ir::abi::DESCRIPTOR_ALIGNMENT, span)?;
        }
        let Some(format) = target.format.filter(|_| target.view_type.is_some()) else {
            return Ok(());
        };
        let (message, help) = match access.sampler.map(|id| &self.tables.samplers[id.index()]) {
            _ if access.kind != Sample
                && (format.aspects() != Aspects::COLOR || format.is_compressed()) =>
            {
                (
                    format!("`{format}` cannot be a storage image"),
                    "`sample` it instead, or give it a colour format such as `R32_SFLOAT`",
                )
            }
            Some(sampler) if sampler.compare.is_some() && target.aspects() != Aspects::DEPTH => (
                format!(
                    "the sampler `{}` compares depths, but `{format}` holds none",
                    sampler.name
                ),
                "use a sampler without `compare`",
            ),
            Some(sampler)
                if [sampler.filter, sampler.mip_filter].contains(&Filter::Linear)
                    && ir::numeric_of(format, target.aspects()) != Numeric::Float =>
            {
                (
                    format!(
                        "whole numbers cannot be filtered, as `{}` would do to `{format}`",
                        sampler.name
                    ),
                    "use a `nearest` sampler",
                )
            }
            _ => return Ok(()),
        };
        Err(self.with_declaration(format_use(message, access.span, help), target))
    }
}

/// Refuses modifiers that stand twice, or on an access that they mean nothing for.
fn check_modifiers(kind: AccessKind, syntax: &Accessed) -> Outcome<()> {
    use AccessKind::*;
    let is_binding = |modifier: &Modifier| {
        matches!(modifier, Modifier::As(_) | Modifier::At(..) | Modifier::Unbound)
    };
    for (index, (modifier, span)) in syntax.modifiers.iter().enumerate() {
        let clashes = |(earlier, _): &&(Modifier, Span)| {
            discriminant(earlier) == discriminant(modifier)
                || is_binding(earlier) && is_binding(modifier)
        };
        if let Some((_, first)) = syntax.modifiers[..index].iter().find(clashes) {
            return Err(Problem::duplicate(
                if is_binding(modifier) { "the binding" } else { "this modifier" },
                *span,
                *first,
            )
            .help("keep one of them"));
        }
        let (allowed, whose) = match modifier {
            Modifier::Partial => (kind == Write, "`write`"),
            Modifier::Unordered => (kind == Modify, "`modify`"),
            Modifier::With(_) => (kind == Sample, "`sample`"),
            Modifier::Only(_) => (
                matches!(kind, Sample | Read | Uniform | Write | Modify),
                "`sample`, `read`, `uniform`, `write` and `modify`",
            ),
            _ => (!matches!(kind, Indirect | Vertices | Indices | Build), "accesses by shaders"),
        };
        if !allowed {
            return Err(misplaced(
                format!("`{}` does not take this modifier", kind.word()),
                *span,
                format!("remove it: it is for {whose}"),
            ));
        }
    }
    Ok(())
}
