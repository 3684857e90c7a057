//! Passes: gathers a pass's statements, then makes of them the work that its kind does.

mod access;
mod attachments;
mod discards;
mod pipeline;
mod state;
mod transfer;
mod work;

use rgraph_plan::{BinaryOp, Work};

use super::{Expander, misplaced};
use crate::diagnostic::{Outcome, Problem};
use crate::ir::{self, Target, Term, VertexRecord};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, Block, Keyword, PassItem, PassKind};
use attachments::Attached;
use pipeline::PipelineDraft;
use work::Amount;

/// A pass whose statements are being read.
struct Draft<'a> {
    kind: PassKind,
    pass: ir::Pass<'a>,
    condition: Term,
    afters: Vec<super::asserts::PassName>,
    setup: ir::Setup<'a>,
    pipelines: Vec<PipelineDraft<'a>>,
    /// Each dispatch or draw, with the number of pipelines above it.
    amounts: Vec<(Amount, usize, Span)>,
    attachments: Vec<Attached>,
    area: Option<(super::value::Value, Span)>,
    vertices: Vec<(Target, VertexRecord)>,
    indices: Option<(Target, Span)>,
    operations: Vec<rgraph_plan::Transfer>,
}

impl Draft<'_> {
    /// Refuses a statement unless this is one of the kinds of pass that have it.
    fn allow(&self, kinds: &[PassKind], statement: &str, span: Span) -> Outcome<()> {
        if kinds.contains(&self.kind) {
            return Ok(());
        }
        let homes: Vec<_> = kinds.iter().map(|kind| kind.word()).collect();
        let message = format!("a {} pass cannot have {statement}", self.kind.word());
        Err(misplaced(message, span, format!("move it to a {} pass", homes.join(" or "))))
    }
}

const SHADED: &[PassKind] = &[PassKind::Compute, PassKind::Raster];

impl<'a> Expander<'a, '_> {
    pub(super) fn pass(&mut self, syntax: &'a ast::Pass, span: Span) -> Outcome<()> {
        let name_span = syntax.label.name.span;
        if self.frame.passes.len() >= limits::PASSES {
            return Err(self.unrolled_too_far("passes", limits::PASSES as u64, name_span));
        }
        // A pass with a faulty name still writes what it writes.
        let name = self.declare_pass_name(&syntax.label).unwrap_or_else(|problem| {
            self.complain(problem);
            self.qualified(&syntax.label.name.text)
        });
        let plan = rgraph_plan::Pass {
            name,
            doc: self.unit.sources.doc(span),
            condition: None,
            uses: Vec::new(),
            work: Work::Transfer(Vec::new()),
        };
        let pass = ir::Pass {
            plan,
            use_spans: Vec::new(),
            span: name_span,
            calls: self.activation().calls.clone(),
            keep: false,
            after: Vec::new(),
            accesses: Vec::new(),
            pipelines: Vec::new(),
            threads: None,
            sound: true,
        };
        let mut draft = Draft {
            kind: syntax.kind,
            pass,
            condition: self.activation().condition.unwrap_or(Term::ONE),
            afters: Vec::new(),
            setup: ir::Setup::default(),
            pipelines: Vec::new(),
            amounts: Vec::new(),
            attachments: Vec::new(),
            area: None,
            vertices: Vec::new(),
            indices: None,
            operations: Vec::new(),
        };
        self.pass_body(&mut draft, &syntax.body);
        let work = match draft.kind {
            PassKind::Compute => self.compute(&mut draft).map(Work::Compute),
            PassKind::Raster => self.raster(&mut draft).map(Work::Raster),
            PassKind::Transfer => {
                // Where an `if` leaves it nothing to do, there is nothing to keep.
                draft.pass.keep &= !draft.operations.is_empty();
                Ok(Work::Transfer(std::mem::take(&mut draft.operations)))
            }
        };
        let (mut pass, index) = (draft.pass, self.frame.passes.len());
        pass.plan.condition =
            (draft.condition != Term::ONE).then(|| self.tables.exprs.id(draft.condition));
        let outcome = work.map(|work| pass.plan.work = work);
        pass.sound &= outcome.is_ok();
        self.frame.gaps.extend(ir::gaps_around(index).into_iter().filter(|_| !pass.sound));
        self.names.define(&pass.plan.name, index as u32..index as u32 + 1);
        self.names.afters.extend(draft.afters.into_iter().map(|name| (index, name)));
        self.frame.passes.push(pass);
        outcome
    }

    fn pass_body(&mut self, draft: &mut Draft<'a>, body: &'a Block<PassItem>) {
        let sound = self.walk(body, &mut |this, item, span| {
            let outcome = this.pass_item(draft, item, span);
            if let (Err(_), PassItem::Attachment(_) | PassItem::Transfer(_)) = (&outcome, item) {
                this.excuse(span);
            }
            outcome
        });
        draft.pass.sound &= sound;
    }

    fn pass_item(&mut self, draft: &mut Draft<'a>, item: &'a PassItem, span: Span) -> Outcome<()> {
        match item {
            PassItem::Access(kind, list) => {
                let faults: Vec<_> = list
                    .iter()
                    .filter_map(|accessed| self.access(draft, *kind, accessed).err())
                    .take(limits::REPEATS + 1)
                    .collect();
                if !faults.is_empty() && !self.mips.must_start_over() {
                    faults.into_iter().for_each(|problem| self.complain(problem));
                    return Err(Problem::FOLLOW_ON);
                }
            }
            PassItem::Attachment(attachment) => {
                draft.allow(&[PassKind::Raster], "attachments", span)?;
                self.attachment(draft, attachment, span)?;
            }
            PassItem::Transfer(operation) => {
                draft.allow(&[PassKind::Transfer], "clears, fills, copies or blits", span)?;
                self.transfer(draft, operation, span)?;
            }
            PassItem::Keep => draft.pass.keep = true,
            PassItem::When(condition) => {
                let condition = self.truth(condition)?;
                draft.condition =
                    self.tables.exprs.binary(BinaryOp::And, draft.condition, condition);
            }
            PassItem::After(names) => {
                for name in names {
                    draft.afters.push(self.pass_name(name)?);
                }
            }
            PassItem::Area(area) => {
                draft.allow(&[PassKind::Raster], "an `area`", span)?;
                if let Some((_, first)) = draft.area.replace((self.eval(area)?, area.span)) {
                    return Err(Problem::duplicate("`area`", area.span, first));
                }
            }
            PassItem::UseList(name) => {
                let list = self.list(name).inspect_err(|_| self.lose_write())?;
                self.pass_body(draft, &list.body);
            }
            PassItem::Shader(entry) => {
                draft.allow(&[PassKind::Compute], "a `shader` statement", span)?;
                if let Some(first) = draft.pipelines.first() {
                    return Err(Problem::duplicate("`shader`", span, first.pipeline.span));
                }
                draft.pipelines.push(PipelineDraft::compute(entry, span));
            }
            PassItem::Setup(setup) => {
                draft.allow(SHADED, "shader settings", span)?;
                self.setup(&mut draft.setup, setup)?;
            }
            PassItem::Pipeline(label, body) => {
                draft.allow(&[PassKind::Raster], "a `pipeline`", span)?;
                self.pipeline(draft, label.as_deref(), body, span)?;
            }
            PassItem::Dispatch(amount) => {
                draft.allow(&[PassKind::Compute], "a `dispatch`", span)?;
                self.amount(draft, amount, span)?;
            }
            PassItem::Draw(amount) => {
                draft.allow(&[PassKind::Raster], "a `draw`", span)?;
                self.amount(draft, amount, span)?;
            }
        }
        Ok(())
    }

    fn lose_write(&mut self) {
        self.frame.lost_writes += 1;
    }
}
