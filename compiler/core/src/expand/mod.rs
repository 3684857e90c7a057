//! Syntax tree to [`Frame`], once for each variant: resolves names, evaluates expressions,
//! takes branches, unrolls loops and inlines calls.

mod asserts;
mod builtins;
mod calls;
mod eval;
mod fills;
mod globals;
mod inputs;
mod mips;
mod pass;
mod records;
mod resources;
mod scope;
mod select;
mod sets;
mod value;
mod words;

use rgraph_plan::{ExprId, Number};

use crate::diagnostic::{Code, Outcome, Problem, Report};
use crate::ir::{Choice, Frame, Tables};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, Block, GraphItem, StatementKind};
use crate::unit::Unit;
use asserts::PassNames;
pub use builtins::FUNCTIONS;
pub use calls::PARAMETER_KINDS;
use globals::Globals;
use mips::MipCounts;
pub use records::usual_types;
use scope::Activation;
pub use scope::words;
use value::Value;

/// Expands the variants of one graph into shared tables.
pub struct Expander<'a, 'r> {
    pub tables: Tables,
    pub report: &'r mut Report,
    unit: &'a Unit,
    globals: Globals<'a>,
    mips: MipCounts,
    /// The statements that declare the graph's options, each with its index unless it failed.
    option_spans: Vec<(Span, Option<usize>)>,
    options: Vec<u32>,
    frame: Frame<'a>,
    names: PassNames,
    /// The graph, then the calls inside one another.
    activations: Vec<Activation<'a>>,
    /// Blocks being walked inside one another.
    nesting: usize,
    /// Expressions being evaluated inside one another, through the constants that they name.
    evaluating: u32,
    /// The loops being unrolled.
    loops: Vec<Span>,
    /// Resources, samplers and calls of this variant so far.
    declarations: u64,
    /// Statements and operators of this variant so far.
    steps: u64,
}

/// One expanded variant.
pub struct Expansion<'a> {
    pub frame: Frame<'a>,
    pub choice: Choice,
    /// Variants that differ from it in mip counts, found on the way. Each is a prefix.
    pub siblings: Vec<Choice>,
    pub steps: u64,
    /// For each `owner`, whether it names a pass here; if not, what to say should it never do.
    pub owners: Vec<(Span, Outcome<()>)>,
}

/// A kind of statement that a block holds.
trait Item {
    /// Notes the passes that it would have declared, had its loop run.
    fn declare_absent(&self, _: &mut Expander<'_, '_>) {}

    /// The value that it declares.
    fn declares(&self) -> Option<&ast::Name> {
        None
    }
}

impl Item for ast::PassItem {}
impl Item for ast::PipelineItem {}

impl Item for GraphItem {
    fn declares(&self) -> Option<&ast::Name> {
        match self {
            Self::Resource(resource) => Some(&resource.label.name),
            Self::Param(param) => Some(&param.name),
            Self::Extent { label, .. } => Some(&label.name),
            Self::Flag(name)
            | Self::Const(name, _)
            | Self::Rect(name, _)
            | Self::Sampler(name, _) => Some(name),
            _ => None,
        }
    }

    fn declare_absent(&self, expander: &mut Expander<'_, '_>) {
        if let Self::Pass(ast::Pass { label, .. }) | Self::Call { label, .. } = self {
            let family = expander.qualified(&label.name.text);
            expander.names.declare_family(family);
        }
    }
}

type Visit<'v, 'a, 'r, T> = &'v mut dyn FnMut(&mut Expander<'a, 'r>, &'a T, Span) -> Outcome<()>;

impl<'a, 'r> Expander<'a, 'r> {
    /// Resolves the unit's file-level declarations, and reports their faults.
    pub fn new(unit: &'a Unit, report: &'r mut Report) -> Self {
        let mut expander = Self {
            tables: Tables::default(),
            report,
            unit,
            globals: Globals::default(),
            mips: MipCounts::default(),
            option_spans: Vec::new(),
            options: Vec::new(),
            frame: Frame::default(),
            names: PassNames::default(),
            activations: vec![Activation::default()],
            nesting: 0,
            evaluating: 0,
            loops: Vec::new(),
            declarations: 0,
            steps: 0,
        };
        expander.resolve_globals();
        expander
    }

    /// Expands the variant that `wanted` begins, taking the first of the mip counts that it
    /// leaves open.
    pub fn variant(&mut self, graph: &'a ast::Graph, wanted: &Choice) -> Expansion<'a> {
        self.options.clone_from(&wanted.options);
        self.steps = 0;
        loop {
            // One variant is about as large as the one before it.
            self.frame = Frame::default();
            self.frame.resources.reserve(self.declarations as usize);
            self.frame.passes.reserve(self.names.len());
            self.declarations = 0;
            self.names.clear();
            self.activations.truncate(1);
            self.activation_mut().restart(graph.name.span);
            self.mips.begin(&wanted.mip_counts);
            self.graph_body(&graph.body);
            if !self.mips.must_start_over() {
                break;
            }
        }
        let owners = self.resolve_pass_names();
        let (mip_counts, siblings) = self.mips.finish();
        let choice = |mip_counts| Choice { options: wanted.options.clone(), mip_counts };
        Expansion {
            frame: std::mem::take(&mut self.frame),
            choice: choice(mip_counts),
            siblings: siblings.into_iter().map(choice).collect(),
            steps: self.steps,
            owners,
        }
    }

    /// What a mip count is called in messages.
    pub fn mip_count_name(&self, count: ExprId) -> &str {
        self.mips.name(count)
    }

    fn graph_body(&mut self, body: &'a Block<GraphItem>) {
        self.walk(body, &mut |this, item, span| match item {
            GraphItem::Pass(pass) => this.pass(pass, span),
            GraphItem::Resource(resource) => this.resource(resource, span),
            GraphItem::Option { name, .. } => this.option(name, span),
            GraphItem::Flag(name) => this.flag(name, span),
            GraphItem::Param(param) => this.param(param, span),
            GraphItem::Const(name, value) => {
                let value = this.eval(value);
                this.declare(name, value)
            }
            GraphItem::Extent { label, dynamic, value } => {
                this.extent_statement(label, *dynamic, value.as_ref(), span)
            }
            GraphItem::Rect(name, within) => this.rect(name, within, span),
            GraphItem::Sampler(name, words) => this.sampler_statement(name, words),
            GraphItem::Call { label, subgraph, arguments, condition } => this
                .call(label, subgraph, arguments, condition.as_deref(), span)
                .inspect_err(|_| this.doubt(span)),
            GraphItem::Assert(claim) => this.assertion(claim, span),
            GraphItem::Uses(list) => this.declare_list(list),
            GraphItem::UseSection(name) => this.section(name).map(|body| this.graph_body(body)),
        });
    }

    fn should_stop(&self) -> bool {
        self.report.should_stop() || self.mips.must_start_over()
    }

    fn step(&mut self, span: Span) -> Outcome<()> {
        self.steps += 1;
        if self.steps > limits::STEPS {
            return Err(self.unrolled_too_far("statements and operators", limits::STEPS, span));
        }
        Ok(())
    }

    /// Counts a resource, a sampler or a call, which costs far more than other statements.
    fn count_declaration(&mut self, span: Span) -> Outcome<()> {
        self.declarations += 1;
        if self.declarations > limits::DECLARATIONS {
            return Err(self.unrolled_too_far(
                "resources, samplers and calls",
                limits::DECLARATIONS,
                span,
            ));
        }
        Ok(())
    }

    fn unrolled_too_far(&self, what: &str, most: u64, span: Span) -> Problem {
        let what = format!("{what} after unrolling");
        let problem =
            Problem::limit(&what, most, span, "shorten the loops, or do more in each pass");
        self.loops.iter().fold(problem, |problem, &head| problem.label(head, "in this loop"))
    }

    /// Visits the items of a block that this variant has. Returns whether all were understood.
    fn walk<T: Item>(&mut self, block: &'a Block<T>, visit: Visit<'_, 'a, 'r, T>) -> bool {
        let mut sound = true;
        self.nesting += 1;
        for statement in block {
            if self.nesting > 2 * limits::NESTING {
                let what = "blocks, calls and lists inside one another";
                let help = "look for a subgraph or a list that uses itself without end";
                self.complain(Problem::limit(what, 2 * limits::NESTING, statement.span, help));
            }
            if self.should_stop() {
                sound = false;
                break;
            }
            let span = statement.span;
            let outcome = self.step(span).and_then(|()| match &statement.kind {
                StatementKind::Item(item) => visit(self, item, span).map(|()| true),
                StatementKind::If(branches) => self.branch(branches, visit),
                StatementKind::For(name, range, body) => self.unroll(name, range, body, visit),
                StatementKind::Broken => Err(Problem::FOLLOW_ON),
            });
            match outcome {
                Ok(understood) => sound &= understood,
                Err(_) if self.mips.must_start_over() => sound = false,
                Err(problem) => {
                    if !matches!(statement.kind, StatementKind::Item(_)) {
                        self.doubt(span);
                    }
                    self.complain(problem);
                    sound = false;
                }
            }
        }
        self.nesting -= 1;
        sound
    }

    /// Reports a problem, with the calls that led to it.
    fn complain(&mut self, problem: Problem) {
        let problem = problem.within_calls(&self.activation().calls);
        self.report.add(problem);
    }

    fn branch<T: Item>(
        &mut self,
        branches: &'a [(Option<ast::Expr>, Block<T>)],
        visit: Visit<'_, 'a, 'r, T>,
    ) -> Outcome<bool> {
        if self.loops.is_empty() {
            let items =
                branches.iter().flat_map(|(_, body)| body).filter_map(|statement| match &statement
                    .kind
                {
                    StatementKind::Item(item) => item.declares(),
                    _ => None,
                });
            self.activation_mut().conditional.extend(items);
        }
        for (condition, body) in branches {
            let taken = condition.as_ref().map_or(Ok(true), |condition| {
                let truth = self.truth(condition)?;
                let known = self.known(truth, condition.span).map_err(|problem| {
                    problem.help("`if` takes options and constants; to decide each frame, put `when …` in the pass or after the call")
                })?;
                Ok(known.is_true())
            })?;
            if taken {
                return Ok(self.walk(body, visit));
            }
        }
        Ok(true)
    }

    fn unroll<T: Item>(
        &mut self,
        name: &'a ast::Name,
        range: &'a ast::Expr,
        body: &'a Block<T>,
        visit: Visit<'_, 'a, 'r, T>,
    ) -> Outcome<bool> {
        let (start, end) = match self.eval(range)? {
            Value::Range(bounds) => self.whole_range(&bounds, range.span)?,
            other => return Err(other.mismatch("a range such as `0..4`", range.span)),
        };
        if end.saturating_sub(start) > limits::STEPS as i64 {
            return Err(self.unrolled_too_far(
                "statements and operators",
                limits::STEPS,
                range.span,
            ));
        }
        if start >= end {
            self.declare_absent(body);
        }
        self.loops.push(name.span.to(range.span));
        let (mut sound, raised) = (Ok(true), self.report.raised());
        for index in start..end {
            // Further turns would only raise the same errors again.
            if self.report.raised() - raised > limits::DIAGNOSTICS {
                sound = sound.and(Err(Problem::FOLLOW_ON));
            }
            if self.should_stop() || sound.is_err() {
                break;
            }
            self.enter_turn(index);
            sound = (self.step(range.span))
                .and_then(|()| self.declare(name, Ok(Value::Number(Number::from(index).into()))))
                .and_then(|()| Ok(self.walk(body, visit) & sound?));
            self.leave_turn();
        }
        self.loops.pop();
        sound
    }

    fn declare_absent<T: Item>(&mut self, block: &'a Block<T>) {
        for statement in block {
            self.steps += 1;
            match &statement.kind {
                StatementKind::Item(item) => item.declare_absent(self),
                StatementKind::If(branches) => {
                    branches.iter().for_each(|(_, body)| self.declare_absent(body));
                }
                StatementKind::For(_, _, body) => self.declare_absent(body),
                StatementKind::Broken => self.doubt(statement.span),
            }
        }
    }
}

/// A statement that the grammar allows, in a place or a form that has no meaning.
fn misplaced(message: impl Into<String>, span: Span, help: impl Into<String>) -> Problem {
    Problem::new(Code::Syntax, message, span, "here").help(help)
}

fn out_of_range(message: impl Into<String>, span: Span, help: impl Into<String>) -> Problem {
    Problem::new(Code::Range, message, span, "out of range").help(help)
}

fn format_use(message: impl Into<String>, span: Span, help: impl Into<String>) -> Problem {
    Problem::new(Code::FormatUse, message, span, "no device allows this").help(help)
}
