//! Assertions, and the names of passes, which may be used before they are declared.

use std::ops::Range;
use std::rc::Rc;

use rgraph_plan::{ExprId, HostExtentId, ResourceId, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::words;
use super::value::Value;
use super::{Expander, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem};
use crate::ir::{MemoryClaim, OrderClaim, Passes, Tables, Term, gaps_around};
use crate::source::Span;
use crate::syntax::ast::{Assert, Expr, ExprKind, Label, Name, Operator};

/// A use of a pass's name, to be resolved when all are declared.
pub struct PassName {
    /// How many bytes of `full` are the calls that the use is inside.
    prefix: usize,
    full: String,
    span: Span,
}

#[derive(Default)]
pub struct PassNames {
    /// Where each pass and call is declared. A family (`Reduce` of `Reduce[1]`) has no span.
    declared: FxHashMap<String, (Option<Span>, Vec<Range<u32>>)>,
    pub doubts: FxHashSet<String>,
    pub owners: Vec<(ResourceId, PassName)>,
    pub afters: Vec<(usize, PassName)>,
    orders: Vec<(PassName, PassName, Span)>,
    /// Each with the variables of its input, the input's name, and the assertion.
    independent: Vec<(PassName, Vec<Variable>, Name, Span)>,
}

impl PassNames {
    pub fn len(&self) -> usize {
        self.declared.len()
    }

    pub fn clear(&mut self) {
        self.declared.clear();
        *self = Self { declared: std::mem::take(&mut self.declared), ..Self::default() };
    }

    pub fn declare_family(&mut self, family: String) {
        self.declared.entry(family).or_default();
    }

    /// Says which passes a declared name stands for, and adds them to its family.
    pub fn define(&mut self, name: &str, passes: Range<u32>) {
        let own = name.rfind('.').map_or(0, |dot| dot + 1);
        let family = name[own..].find('[').map(|bracket| &name[..own + bracket]);
        for name in [Some(name), family].into_iter().flatten() {
            match self.declared.get_mut(name) {
                Some((_, members)) => members.push(passes.clone()),
                None => drop(self.declared.insert(name.to_owned(), (None, vec![passes.clone()]))),
            }
        }
    }
}

fn contract(message: String, span: Span) -> Problem {
    Problem::new(Code::Contract, message, span, "asserted here")
}

impl<'a> Expander<'a, '_> {
    /// Declares a pass or a call, and gives its name in the plan.
    pub(super) fn declare_pass_name(&mut self, label: &'a Label) -> Outcome<String> {
        let (key, span) = (self.key(label)?, label.name.span);
        let name = self.qualified(&key);
        match self.names.declared.entry(name.clone()).or_default().0.replace(span) {
            Some(first) if first == span => {
                Err(Problem::duplicate(format!("the name `{name}`"), span, first)
                    .help(format!("in a loop, give it the index: `{}[i]`", label.name.text)))
            }
            Some(first) => Err(Problem::duplicate(format!("the name `{name}`"), span, first)),
            None => Ok(name),
        }
    }

    pub(super) fn pass_name(&mut self, expr: &'a Expr) -> Outcome<PassName> {
        let path = self.path(expr)?;
        Ok(PassName {
            prefix: self.activation().prefix.len(),
            full: self.qualified(&path),
            span: expr.span,
        })
    }

    fn passes(&mut self, name: PassName) -> Outcome<Passes> {
        let (prefix, own) = name.full.split_at(name.prefix);
        let Some((_, ranges)) = self.names.declared.get(&name.full) else {
            if self.activation().doubts_all
                || words(own).any(|word| self.names.doubts.contains(word))
            {
                return Err(Problem::FOLLOW_ON);
            }
            let known = self
                .names
                .declared
                .keys()
                .take(10_000)
                .filter_map(|known| known.strip_prefix(prefix));
            return Err(Problem::unknown(
                "pass",
                own,
                name.span,
                known,
                "name a pass or a call that this variant has",
            ));
        };
        let members: Rc<[u32]> = ranges.iter().cloned().flatten().collect();
        self.steps += members.len() as u64;
        self.step(name.span)?;
        Ok(Passes { name: name.full, members, span: name.span })
    }

    /// Resolves every use of a pass's name. Gives the outcome for each `owner`.
    pub(super) fn resolve_pass_names(&mut self) -> Vec<(Span, Outcome<()>)> {
        if self.report.should_stop() {
            return Vec::new();
        }
        let resolve = |this: &mut Self, name| {
            let passes =
                if this.report.should_stop() { Err(Problem::FOLLOW_ON) } else { this.passes(name) };

            this.report.take(passes)
        };
        for (pass, name) in std::mem::take(&mut self.names.afters) {
            let earlier = resolve(self, name);
            self.frame.gaps.extend(gaps_around(pass).into_iter().filter(|_| earlier.is_none()));
            self.frame.passes[pass].after.extend(earlier);
        }
        for (first, second, span) in std::mem::take(&mut self.names.orders) {
            if let (Some(first), Some(second)) = (resolve(self, first), resolve(self, second)) {
                self.frame.orders.push(OrderClaim { first, second, span });
            }
        }
        for (name, inputs, input, span) in std::mem::take(&mut self.names.independent) {
            if let Some(passes) = resolve(self, name) {
                let outcome = self.passes_independent(&passes, &inputs, &input, span);
                self.report.take(outcome);
            }
        }
        // An owner that only other variants have is no error: here, nothing may write.
        (std::mem::take(&mut self.names.owners).into_iter())
            .map(|(resource, name)| {
                let nobody =
                    Passes { name: name.full.clone(), members: Rc::default(), span: name.span };
                let (span, owner) = (name.span, self.passes(name));
                let outcome = owner.as_ref().map(drop).map_err(Problem::clone);
                self.frame.resources[&resource].owner = Some(owner.unwrap_or(nobody));
                (span, outcome)
            })
            .collect()
    }

    pub(super) fn assertion(&mut self, claim: &'a Assert, span: Span) -> Outcome<()> {
        match claim {
            Assert::Before(first, second) => {
                let order = (self.pass_name(first)?, self.pass_name(second)?, span);
                self.names.orders.push(order);
                Ok(())
            }
            Assert::Holds(condition) => self.holds(condition, span),
            Assert::Independent(subject, input) => self.independent(subject, input, span),
            Assert::Memory { amount, unit_bytes, settings } => {
                let bytes = self.constant(amount)? * (*unit_bytes).into();
                let mut claim =
                    MemoryClaim { bytes, params: Vec::new(), extents: Vec::new(), span };
                for (name, value) in settings {
                    self.memory_setting(&mut claim, name, value)?;
                }
                self.frame.budgets.push(claim);
                Ok(())
            }
        }
    }

    fn holds(&mut self, condition: &'a Expr, span: Span) -> Outcome<()> {
        let text = self.unit.sources.text(condition.span);
        let truth = self.truth(condition)?;
        let mut problem = match self.known(truth, condition.span) {
            Ok(value) if value.is_true() => return Ok(()),
            Ok(_) => contract(format!("`{text:.80}` does not hold"), span).help("change the graph, or the assertion"),
            Err(_) => contract(format!("`{text:.80}` cannot be shown to hold whatever the host supplies"), span)
                .help("narrow a param with `in a..=b`, or assert something that follows from the declarations"),
        };
        if let ExprKind::Binary(operator, sides) = &condition.kind {
            for side in sides.iter() {
                if let Some(declared) = side.root_name().and_then(|name| self.declaration_of(name))
                {
                    problem = problem.label(declared, "declared here");
                }
            }
            if *operator == Operator::Equal && matches!(self.eval(&sides[0]), Ok(Value::Extent(_)))
            {
                problem = problem.help("extents are equal only if they are so at every size and scale: derive both the same way");
            }
        }
        Err(problem)
    }

    /// The expressions that a value's size or amount comes from.
    fn sources(&self, value: &Value) -> Vec<ExprId> {
        match value {
            Value::Number(Term::Symbolic(id)) | Value::Bool(Term::Symbolic(id)) => vec![*id],
            Value::Extent(size) => size.axes.to_vec(),
            Value::Rect(rect) => self.tables.rects[rect.index()].within.to_vec(),
            Value::Resource(target) => self.resource_sources(target.slice.resource),
            _ => Vec::new(),
        }
    }

    fn resource_sources(&self, id: ResourceId) -> Vec<ExprId> {
        let mut sources = Tables::size_of(&self.tables[id]);
        sources.extend(self.tables[id].image().into_iter().flat_map(|image| image.active));
        sources
    }

    fn depends(&mut self, mut sources: Vec<ExprId>, inputs: &[Variable]) -> bool {
        for index in 0..sources.len() {
            if let Term::Symbolic(allocated) =
                self.allocated(self.tables.exprs.term(sources[index]))
            {
                sources.push(allocated);
            }
        }
        self.tables.exprs.variables(sources).iter().any(|variable| inputs.contains(variable))
    }

    fn independent(&mut self, subject: &'a Expr, input: &Name, span: Span) -> Outcome<()> {
        let value = self.look_up(&input.text, input.span)?;
        let inputs = self.tables.exprs.variables(self.sources(&value));
        if inputs.is_empty() {
            return Err(
                value.mismatch("a param, or an extent that the host gives or changes", input.span)
            );
        }
        if !subject.root_name().is_some_and(|name| self.is_declared(name)) {
            let name = self.pass_name(subject)?;
            self.names.independent.push((name, inputs, input.clone(), span));
            return Ok(());
        }
        let value = self.eval(subject)?;
        if !self.depends(self.sources(&value), &inputs) {
            return Ok(());
        }
        let text = self.unit.sources.text(subject.span);
        let declared =
            subject.root_name().and_then(|name| self.declaration_of(name)).unwrap_or(span);
        Err(contract(format!("`{text}` depends on `{}`", input.text), span)
            .label(declared, "through this declaration")
            .help(format!("size it without `{}`", input.text)))
    }

    /// A pass is independent of what sizes none of its resources.
    fn passes_independent(
        &mut self,
        passes: &Passes,
        inputs: &[Variable],
        input: &Name,
        span: Span,
    ) -> Outcome<()> {
        for &index in passes.members.iter() {
            let pass = &self.frame.passes[index as usize];
            let accessed =
                pass.accesses.iter().filter_map(|access| Some((access.target?.slice, access.span)));
            let used = pass
                .plan
                .uses
                .iter()
                .map(|used| used.view.slice)
                .zip(pass.use_spans.iter().copied());
            for (slice, at) in used.chain(accessed).collect::<Vec<_>>() {
                if self.depends(self.resource_sources(slice.resource), inputs) {
                    return Err(contract(
                        format!("`{}` depends on `{}`", passes.name, input.text),
                        span,
                    )
                    .label(at, "the size of this depends on it")
                    .help(format!("size the pass's resources without `{}`", input.text)));
                }
            }
        }
        Ok(())
    }

    fn memory_setting(
        &mut self,
        claim: &mut MemoryClaim,
        name: &Name,
        expr: &'a Expr,
    ) -> Outcome<()> {
        let subject = self.look_up(&name.text, name.span)?;
        let variable = |id: &ExprId| match self.tables.exprs.get(*id) {
            rgraph_plan::Expr::Variable(variable) => Some(variable),
            _ => None,
        };
        let host_extent = self
            .tables
            .host_extents
            .iter()
            .position(|known| known.name == self.qualified(&name.text));
        match (self.sources(&subject).first().and_then(variable), host_extent) {
            (Some(Variable::Param(id)), _) if matches!(subject, Value::Number(_)) => {
                let value = self.constant(expr)?;
                if !self.tables.params[id.index()].accepts(value) {
                    return Err(out_of_range(
                        format!("`{}` cannot be {value}", name.text),
                        expr.span,
                        "write a value in the param's range",
                    ));
                }
                claim.params.push((id, value));
            }
            (_, Some(index)) => {
                let size = self.extent(expr)?;
                self.check_side_limit(size, expr.span)?;
                let [width, height, _] = self.sides(size);
                let sides =
                    [self.whole(width, expr.span)? as u32, self.whole(height, expr.span)? as u32];
                claim.extents.push((HostExtentId(index as u32), sides));
            }
            _ => {
                return Err(subject.mismatch("a param or a host extent", name.span).help(
                    "set only those here; for some options alone, put the assertion in an `if`",
                ));
            }
        }
        Ok(())
    }
}
