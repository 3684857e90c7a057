//! Dispatches and draws.

use rgraph_plan::*;

use super::Draft;
use super::pipeline::PipelineDraft;
use crate::diagnostic::{Code, Outcome, Problem};
use crate::expand::value::Value;
use crate::expand::{Expander, misplaced, out_of_range};
use crate::ir::abi::type_text;
use crate::ir::{Named, Target, Term};
use crate::source::Span;
use crate::syntax::ast::{self, AccessKind, PassKind};

/// The size of a dispatch or a draw.
#[derive(Clone, Copy)]
pub enum Amount {
    Host,
    Groups([ExprId; 3]),
    Threads([ExprId; 3]),
    Vertices { count: ExprId, instances: ExprId },
    Indirect { commands: Target, count: Option<Target> },
}

impl<'a> Expander<'a, '_> {
    pub(super) fn amount(
        &mut self,
        draft: &mut Draft<'a>,
        syntax: &'a ast::Amount,
        span: Span,
    ) -> Outcome<()> {
        let is_compute = draft.kind == PassKind::Compute;
        if let Some(&(_, _, first)) = draft.amounts.first().filter(|_| is_compute) {
            return Err(Problem::duplicate("`dispatch`", span, first)
                .help("give each dispatch a pass of its own, so that it gets its barriers"));
        }
        let amount = match syntax {
            ast::Amount::Host => Amount::Host,
            ast::Amount::Groups(counts) if (1..=3).contains(&counts.len()) => {
                Amount::Groups(self.counts(counts)?)
            }
            ast::Amount::Groups(_) => {
                return Err(misplaced(
                    "`groups` takes one to three numbers",
                    span,
                    "write `groups(x, y, z)`",
                ));
            }
            ast::Amount::Count(count) => Amount::Threads(self.counts(std::slice::from_ref(count))?),
            ast::Amount::Indirect { count: Some(count), .. } if is_compute => {
                return Err(misplaced(
                    "an indirect dispatch takes no `count`",
                    count.span,
                    "remove it",
                ));
            }
            ast::Amount::Indirect { commands, count } => Amount::Indirect {
                commands: self.fixed_read(draft, AccessKind::Indirect, commands)?,
                count: count
                    .as_ref()
                    .map(|count| self.fixed_read(draft, AccessKind::Indirect, count))
                    .transpose()?,
            },
            ast::Amount::Direct { size: Some(size), .. } if is_compute => {
                let size = self.extent(size).map_err(|problem| match self.number(size) {
                    Ok(_) => problem.help("for a number of threads, write `dispatch count N`"),
                    Err(_) if matches!(self.eval(size), Ok(Value::Tuple(_))) => problem.help(
                        "write `dispatch groups(x, y, z)` for workgroups, or `dispatch extent(x, y, z)` for threads",
                    ),
                    Err(_) => problem,
                })?;
                Amount::Threads(size.axes)
            }
            ast::Amount::Direct { size, instances } => Amount::Vertices {
                count: self.count_or(size.as_ref(), 3)?,
                instances: self.count_or(instances.as_ref(), 1)?,
            },
        };
        draft.amounts.push((amount, draft.pipelines.len(), span));
        Ok(())
    }

    fn count_or(&mut self, expr: Option<&'a ast::Expr>, default: u32) -> Outcome<ExprId> {
        let mut term = Term::from(default);
        if let Some(expr) = expr {
            term = self.number(expr)?;
            term = self.count(term, 0, expr.span)?;
        }
        Ok(self.tables.exprs.id(term))
    }

    fn counts(&mut self, counts: &'a [ast::Expr]) -> Outcome<[ExprId; 3]> {
        Ok([
            self.count_or(counts.first(), 1)?,
            self.count_or(counts.get(1), 1)?,
            self.count_or(counts.get(2), 1)?,
        ])
    }

    /// Refuses a buffer that cannot hold one indirect command or count of `bytes` bytes.
    fn expect_room(&mut self, buffer: Target, bytes: u32, span: Span) -> Outcome<()> {
        let held = self.byte_size(buffer);
        if self.tables.exprs.binary(BinaryOp::Less, held, bytes) != Term::ONE {
            return Ok(());
        }
        let message = format!(
            "{} is smaller than the {bytes} bytes that this reads",
            self.tables.describe(buffer.slice)
        );
        Err(self.with_declaration(
            out_of_range(message, span, format!("make it at least `u32[{}]`", bytes / 4)),
            buffer,
        ))
    }

    pub(super) fn compute(&mut self, draft: &mut Draft<'a>) -> Outcome<Compute> {
        let host = Compute { pipeline: None, dispatch: Dispatch::Host };
        let Some(shader) = draft.pipelines.pop() else {
            return self.without_shader(draft).map(|()| host);
        };
        let span = shader.pipeline.span;
        draft.pass.pipelines.push(shader.inherit(&draft.setup));
        let dispatch = match draft.amounts.first() {
            None if !draft.pass.sound => return Err(Problem::FOLLOW_ON),
            None => {
                return Err(misplaced(
                    "this shader is never dispatched",
                    span,
                    "add `dispatch EXTENT`, `dispatch count N`, or `dispatch host`",
                ));
            }
            Some(&(Amount::Groups(groups), ..)) => Dispatch::Groups(groups),
            Some(&(Amount::Threads(threads), ..)) => {
                draft.pass.threads = Some(threads.map(|id| self.tables.exprs.term(id)));
                Dispatch::Groups(threads)
            }
            Some(&(Amount::Indirect { commands, .. }, _, span)) => {
                self.expect_room(commands, 12, span).map(|()| Dispatch::Indirect(commands.slice))?
            }
            Some(_) => Dispatch::Host,
        };
        Ok(Compute { dispatch, ..host })
    }

    /// A pass whose pipelines are all the host's. Its `layout` says which sets they use.
    fn without_shader(&mut self, draft: &mut Draft<'a>) -> Outcome<()> {
        for named in draft.setup.named.iter() {
            let (target, sampler) = named
                .contents
                .clone()
                .map_err(|problem| problem.label(draft.pass.span, "this pass uses the set"))?;
            if let Some(target) = target {
                self.complain_of_elements(draft, named, target);
            }
            let is_listed = |target: Target| {
                draft.pass.accesses.iter().any(|access| {
                    access.target.is_some_and(|own| own.slice.resource == target.slice.resource)
                })
            };
            let is_attached = |target: Target| {
                draft.pass.plan.uses.iter().any(|used| {
                    used.view.slice.resource == target.slice.resource && used.effect.writes()
                })
            };
            if target.is_some_and(|target| !is_listed(target) && !is_attached(target)) {
                draft.pass.accesses.push(named.access(
                    target,
                    sampler,
                    Effect::Read,
                    draft.pass.span,
                ));
            }
        }
        Ok(())
    }

    /// With no shader between them, a buffer is held against its binding's own type.
    fn complain_of_elements(&mut self, draft: &Draft<'a>, named: &Named, target: Target) {
        let (set, number) = named.slot;
        let pinned = draft
            .setup
            .layout
            .as_ref()
            .and_then(|(layout, _)| layout.set(set)?.0.binding(number)?.element.as_ref());
        let held = self.frame.resources[&target.slice.resource].element.as_ref();
        let Some((held, pinned)) = held.zip(pinned).filter(|_| target.format.is_none()) else {
            return;
        };
        if !crate::ir::compare::can_hold(held, pinned) {
            let [held, pinned] = [held, pinned].map(|element| type_text(&element.ty));
            let name = self.tables.describe(target.slice);
            let message = format!("this binding takes `{pinned}`, but {name} holds `{held}`");
            let problem =
                Problem::new(Code::AbiRecord, message, named.span, "their layouts differ")
                    .label(draft.pass.span, "this pass uses the set")
                    .help("give the binding and the buffer the same type");
            self.complain(self.with_declaration(problem, target));
        }
    }

    pub(super) fn raster(&mut self, draft: &mut Draft<'a>) -> Outcome<Raster> {
        let framebuffer = self.framebuffer(draft);
        let drafts = std::mem::take(&mut draft.pipelines);
        let raster = self.render_target(draft, &framebuffer).and_then(|mut raster| {
            if drafts.is_empty() {
                self.without_shader(draft)?;
            } else if draft.pass.sound {
                self.draws(draft, &drafts, &mut raster)?;
            }
            raster.host |= drafts.is_empty();
            Ok(raster)
        });
        let attachments_are_sound = draft.pass.sound;
        for mut pipeline in drafts {
            if attachments_are_sound {
                match self.graphics(&pipeline, draft, &framebuffer) {
                    Ok(graphics) => pipeline.pipeline.graphics = Some(graphics),
                    Err(problem) => self.complain(problem),
                }
            }
            draft.pass.pipelines.push(pipeline.inherit(&draft.setup));
        }
        let draws = raster.as_ref().map_or(&[][..], |raster| &raster.draws);
        for problem in super::discards::check(&framebuffer, draws, &draft.pass.pipelines) {
            self.complain(problem);
        }
        raster
    }

    /// Each draw takes the pipelines since the draw before it, or else the last one again.
    fn draws(
        &mut self,
        draft: &Draft<'a>,
        pipelines: &[PipelineDraft<'a>],
        raster: &mut Raster,
    ) -> Outcome<()> {
        let (mut drawn, mut host) = (0, None);
        for &(amount, above, span) in &draft.amounts {
            let end = if above == 0 { pipelines.len() } else { above };
            let first = drawn.min(end - 1);
            for (index, pipeline) in (first..).zip(&pipelines[first..end]) {
                match (amount, host) {
                    (Amount::Host, _) => host = Some(span),
                    (_, Some(host)) => {
                        return Err(misplaced(
                            "the host's draws come last in a pass",
                            span,
                            "move this above `draw host`, or into another pass",
                        )
                        .label(host, "this is before it"));
                    }
                    (_, None) => {
                        let call = self.draw_call(draft, pipeline, amount, span)?;
                        raster.draws.push(Draw { pipeline: index as u32, call });
                    }
                }
            }
            drawn = drawn.max(end);
        }
        raster.host = host.is_some();
        match pipelines.get(drawn).filter(|_| !raster.host) {
            Some(idle) => Err(misplaced(
                "this pipeline draws nothing",
                idle.pipeline.span,
                "add `draw fullscreen`, `draw N`, `draw indirect …` or `draw host` after it",
            )),
            None => Ok(()),
        }
    }

    fn draw_call(
        &mut self,
        draft: &Draft<'a>,
        pipeline: &PipelineDraft<'a>,
        amount: Amount,
        span: Span,
    ) -> Outcome<DrawCall> {
        Self::expect_vertex_buffers(pipeline, draft)?;
        let is_mesh = pipeline.has(ShaderStage::Mesh);
        let (commands, count) = match amount {
            Amount::Groups(groups) if is_mesh => return Ok(DrawCall::Groups(groups)),
            Amount::Vertices { count, instances } if !is_mesh => {
                let inputs =
                    draft.vertices.iter().enumerate().filter_map(|(index, (buffer, record))| {
                        let input = pipeline
                            .inputs
                            .get(index)
                            .or(pipeline.inputs.is_empty().then_some(record))?;
                        let drawn = if input.per_instance {
                            instances
                        } else {
                            draft.indices.is_none().then_some(count)?
                        };
                        Some((*buffer, input.element.stride(), drawn, record.span))
                    });
                let indices =
                    draft.indices.map(|(buffer, at)| (buffer, self.stride(buffer), count, at));
                for (buffer, stride, drawn, at) in indices.into_iter().chain(inputs) {
                    let bytes = self.byte_size(buffer);
                    let held = self.tables.exprs.binary(BinaryOp::Div, bytes, stride);
                    if self.tables.exprs.binary(BinaryOp::Less, held, self.tables.exprs.term(drawn))
                        == Term::ONE
                    {
                        let message = format!(
                            "this draws more than {} holds",
                            self.tables.describe(buffer.slice)
                        );
                        return Err(out_of_range(message, span, "draw `count(BUFFER)` at most")
                            .label(at, "this buffer"));
                    }
                }
                return Ok(DrawCall::Direct { count, instances });
            }
            Amount::Indirect { commands, count } => (commands, count),
            _ => {
                return Err(Problem::new(Code::StageInterface, "this draw does not fit its pipeline", pipeline.pipeline.span, "this pipeline")
                    .label(span, "is drawn here")
                    .help("a `mesh` stage takes `draw groups(x, y, z)`, and a `vertex` stage a number of vertices"));
            }
        };
        let (command, what) = match () {
            () if is_mesh => (12, "a mesh"),
            () if draft.indices.is_some() => (20, "an indexed"),
            () => (16, "a"),
        };
        let is_scalars = self.tables[commands.slice.resource]
            .buffer()
            .is_some_and(|buffer| matches!(buffer.element, Type::Scalar(_)));
        let stride = if is_scalars { command } else { self.stride(commands) };
        if stride < command || !stride.is_multiple_of(4) {
            let problem = Problem::new(
                Code::AbiRecord,
                format!(
                    "{what} draw command has {command} bytes, but this buffer's stride is {stride}"
                ),
                span,
                "drawn here",
            );
            return Err(self
                .with_declaration(problem, commands)
                .label(pipeline.pipeline.span, "with this pipeline")
                .help(format!("give each element {} words", command / 4)));
        }
        self.expect_room(commands, command, span)?;
        count.map_or(Ok(()), |count| self.expect_room(count, 4, span))?;
        Ok(DrawCall::Indirect {
            commands: commands.slice,
            stride,
            count: count.map(|count| count.slice),
        })
    }
}
