//! Pipelines: their stages, layouts, definitions and push values.

use rgraph_plan::ShaderStage;
use rgraph_spirv::Constant;

use super::Draft;
use super::attachments::Framebuffer;
use super::state::Setting;
use crate::diagnostic::{Code, Outcome, Problem};
use crate::expand::value::Value;
use crate::expand::{Expander, misplaced};
use crate::ir::abi::type_text;
use crate::ir::{self, Graphics, PathStep, PushMember, Stage, VertexRecord};
use crate::source::Span;
use crate::syntax::ast::{
    self, Block, Expr, ExprKind, Keyword, Label, Name, PipelineItem, Selector,
};

/// A pipeline before the attachments that give its state its defaults are known.
pub struct PipelineDraft<'a> {
    pub pipeline: ir::Pipeline<'a>,
    settings: Vec<(Setting, Span)>,
    pub inputs: Vec<VertexRecord>,
}

impl<'a> PipelineDraft<'a> {
    fn new(name: String, span: Span) -> Self {
        let pipeline = ir::Pipeline {
            name,
            span,
            stages: Vec::new(),
            setup: ir::Setup::default(),
            graphics: None,
            sound: true,
        };
        Self { pipeline, settings: Vec::new(), inputs: Vec::new() }
    }

    pub fn compute(entry: &'a ast::Entry, span: Span) -> Self {
        let mut draft = Self::new(String::new(), span);
        draft.pipeline.stages.push(Stage { stage: ShaderStage::Compute, syntax: entry, span });
        draft
    }

    pub fn has(&self, stage: ShaderStage) -> bool {
        self.pipeline.stages.iter().any(|known| known.stage == stage)
    }

    /// The pipeline with what its pass gives all its pipelines. Its own statements win.
    pub fn inherit(mut self, pass: &ir::Setup<'a>) -> ir::Pipeline<'a> {
        let own = &mut self.pipeline.setup;
        if own.layout.is_none() {
            (own.layout, own.named) = (pass.layout.clone(), pass.named.clone());
        }
        for (own, shared) in
            [(&mut own.defines, &pass.defines), (&mut own.constants, &pass.constants)]
        {
            let new: Vec<_> = shared
                .iter()
                .filter(|(name, _)| own.iter().all(|(own, _)| own.text != name.text))
                .copied()
                .collect();
            own.extend(new);
        }
        let new: Vec<_> = pass
            .push
            .iter()
            .filter(|member| own.push.iter().all(|own| own.path != member.path))
            .cloned()
            .collect();
        own.push.splice(0..0, new);
        self.pipeline
    }

    fn check_stages(&self) -> Outcome<()> {
        use ShaderStage::*;
        let classic = [Vertex, TessellationControl, TessellationEvaluation, Geometry];
        let (message, help) = match () {
            () if !self.has(Vertex) && !self.has(Mesh) => (
                "this pipeline has no `vertex` or `mesh` stage",
                "add one, as in `vertex \"scene.wgsl\" entry main`",
            ),
            () if (self.has(Mesh) || self.has(Task))
                && classic.iter().any(|&stage| self.has(stage)) =>
            {
                (
                    "`task` and `mesh` take the place of vertex, tessellation and geometry stages",
                    "keep one kind or the other",
                )
            }
            () if self.has(TessellationControl) != self.has(TessellationEvaluation) => {
                ("tessellation has two stages", "give both `tess_control` and `tess_eval`")
            }
            () => return Ok(()),
        };
        Err(Problem::new(Code::StageInterface, message, self.pipeline.span, "in this pipeline")
            .help(help))
    }
}

impl<'a> Expander<'a, '_> {
    pub(super) fn pipeline(
        &mut self,
        draft: &mut Draft<'a>,
        label: Option<&'a Label>,
        body: &'a Block<PipelineItem>,
        span: Span,
    ) -> Outcome<()> {
        let keyword = Span { end: span.start + "pipeline".len() as u32, ..span };
        let span = label.map_or(keyword, |label| keyword.to(label.name.span));
        let name = label.map_or(Ok(String::new()), |label| self.key(label))?;
        self.steps += draft.pipelines.len() as u64;
        if let Some(first) =
            draft.pipelines.iter().find(|other| !name.is_empty() && other.pipeline.name == name)
        {
            return Err(Problem::duplicate(
                format!("the pipeline `{name}`"),
                span,
                first.pipeline.span,
            ));
        }
        let mut built = PipelineDraft::new(name, span);
        let sound =
            self.walk(body, &mut |this, item, span| this.pipeline_item(&mut built, item, span));
        built.pipeline.stages.sort_by_key(|stage| stage.stage);
        let outcome = if sound { built.check_stages() } else { Err(Problem::FOLLOW_ON) };
        built.pipeline.sound = outcome.is_ok();
        draft.pipelines.push(built);
        outcome
    }

    fn pipeline_item(
        &mut self,
        draft: &mut PipelineDraft<'a>,
        item: &'a PipelineItem,
        span: Span,
    ) -> Outcome<()> {
        match item {
            PipelineItem::Stage(stage, syntax) => {
                if let Some(first) =
                    draft.pipeline.stages.iter().find(|known| known.stage == *stage)
                {
                    return Err(Problem::duplicate(
                        format!("the `{}` stage", stage.word()),
                        span,
                        first.span,
                    ));
                }
                draft.pipeline.stages.push(Stage { stage: *stage, syntax, span });
            }
            PipelineItem::Setup(setup) => self.setup(&mut draft.pipeline.setup, setup)?,
            PipelineItem::Input { ty, per_instance } => {
                draft.inputs.push(VertexRecord {
                    element: self.element(ty)?,
                    per_instance: *per_instance,
                    span,
                });
            }
            PipelineItem::State(keyword, words) => {
                draft.settings.extend(
                    self.settings(keyword, words)?.into_iter().map(|setting| (setting, span)),
                );
            }
        }
        Ok(())
    }

    pub(super) fn setup(
        &mut self,
        setup: &mut ir::Setup<'a>,
        syntax: &'a ast::Setup,
    ) -> Outcome<()> {
        match syntax {
            ast::Setup::Layout(name) => {
                let layout = self.layout(name)?;
                setup.named = self.named_bindings(&layout);
                if let Some((_, first)) = setup.layout.replace((layout, name.span)) {
                    return Err(Problem::duplicate("`layout`", name.span, first));
                }
            }
            ast::Setup::Define(name, value) => self.definition(&mut setup.defines, name, value)?,
            ast::Setup::Constant(name, value) => {
                self.definition(&mut setup.constants, name, value)?
            }
            ast::Setup::Push(members) => {
                let raised = self.report.raised();
                for (path, value) in members {
                    if let Err(problem) = self.push_member(&mut setup.push, path, value) {
                        if self.mips.must_start_over() {
                            return Err(problem);
                        }
                        self.complain(problem);
                    }
                }
                if self.report.raised() > raised {
                    return Err(Problem::FOLLOW_ON);
                }
            }
        }
        Ok(())
    }

    fn definition(
        &mut self,
        list: &mut Vec<(&'a Name, Constant)>,
        name: &'a Name,
        expr: &'a Expr,
    ) -> Outcome<()> {
        self.steps += list.len() as u64;
        if let Some((first, _)) = list.iter().find(|(known, _)| known.text == name.text) {
            return Err(Problem::duplicate(format!("`{}`", name.text), name.span, first.span));
        }
        let later = |problem: Problem| problem.help("give a run-time value through `push { … }`");
        let value = match self.eval(expr)? {
            Value::Bool(term) => {
                Constant::Bool(self.known(term, expr.span).map_err(later)?.is_true())
            }
            Value::Number(term) => Constant::Number(self.known(term, expr.span).map_err(later)?),
            Value::Choice(_, index) => Constant::Number(index.into()),
            other => return Err(other.mismatch("a number, a truth value or an option", expr.span)),
        };
        list.push((name, value));
        Ok(())
    }

    fn push_member(
        &mut self,
        list: &mut Vec<PushMember<'a>>,
        member: &'a Expr,
        expr: &'a Expr,
    ) -> Outcome<()> {
        let (path, span) = (self.member_path(member)?, member.span.to(expr.span));
        self.steps += list.len() as u64;
        if let Some(first) = list.iter().find(|known| known.path == path) {
            return Err(Problem::duplicate("this member", span, first.span));
        }
        let value = self.eval(expr)?;
        let values = self.scalars_of(&value, expr.span)?;
        list.push(PushMember { path, values, is_extent: matches!(value, Value::Extent(_)), span });
        Ok(())
    }

    fn member_path(&mut self, expr: &'a Expr) -> Outcome<Vec<PathStep<'a>>> {
        let fault = || {
            misplaced(
                "expected a member of the push block",
                expr.span,
                "write it like `size`, `light.color` or `weights[2]`",
            )
        };
        let ExprKind::Select(base, selector) = &expr.kind else {
            return expr.word().map(|name| vec![PathStep::Field(name)]).ok_or_else(fault);
        };
        let mut path = self.member_path(base)?;
        path.push(match &**selector {
            Selector::Member(name) => PathStep::Field(&name.text),
            Selector::Index(index) => {
                PathStep::Element(self.bounded(index, "an index", 0, u32::MAX)?)
            }
            Selector::Method(..) => return Err(fault()),
        });
        Ok(path)
    }

    /// A graphics pipeline's state, now that the pass's attachments and buffers are known.
    pub(super) fn graphics(
        &mut self,
        draft: &PipelineDraft<'a>,
        pass: &Draft<'a>,
        framebuffer: &Framebuffer,
    ) -> Outcome<Graphics> {
        let state = super::state::graphics_state(draft, &draft.settings, framebuffer)?;
        let buffers = || pass.vertices.iter().map(|(_, record)| record);
        let mut inputs = draft.inputs.clone();
        if inputs.is_empty() && !draft.has(ShaderStage::Mesh) {
            inputs.extend(buffers().cloned());
        }
        let is_raw =
            |record: &VertexRecord| matches!(record.element.ty, rgraph_plan::Type::Scalar(_));
        for (input, buffer) in
            draft.inputs.iter().zip(buffers()).filter(|(_, buffer)| !is_raw(buffer))
        {
            let (wanted, held) = (&input.element, &buffer.element);
            if wanted.stride() != held.stride()
                || !crate::ir::compare::same_layout(&wanted.ty, &held.ty)
            {
                let message = format!(
                    "this pipeline takes vertices of `{}`, but the buffer holds `{}`",
                    type_text(&wanted.ty),
                    type_text(&held.ty)
                );
                return Err(Problem::new(
                    Code::AbiRecord,
                    message,
                    draft.pipeline.span,
                    "in this pipeline",
                )
                .label(input.span, "this input")
                .label(buffer.span, "gets this buffer")
                .help(
                    "list `vertices` in the order of the `input` statements, with the same records",
                ));
            }
        }
        Ok(Graphics {
            state,
            inputs,
            color_spans: framebuffer.colors.iter().map(|color| color.span).collect(),
        })
    }

    /// Refuses a draw by the runtime that would leave a vertex binding without a buffer.
    pub(super) fn expect_vertex_buffers(
        draft: &PipelineDraft<'a>,
        pass: &Draft<'a>,
    ) -> Outcome<()> {
        draft.inputs.get(pass.vertices.len()).map_or(Ok(()), |input| {
            Err(Problem::new(
                Code::Unbound,
                "this vertex input has no buffer",
                input.span,
                "nothing feeds it",
            )
            .label(pass.pass.span, format!("this pass has {} `vertices`", pass.vertices.len()))
            .help("add `vertices BUFFER` to the pass, one for each `input`"))
        })
    }
}
