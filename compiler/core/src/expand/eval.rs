//! Evaluates expressions, and demands a kind of value of them.

use std::rc::Rc;

use rgraph_plan::{BinaryOp, Extent, MAX_SIDE, Number, SamplerId, UnaryOp};

use super::value::{Range, Size, Value};
use super::{Expander, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem, listed};
use crate::ir::{Target, Term};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Keyword, Operator};

impl<'a> Expander<'a, '_> {
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Outcome<Value> {
        self.step(expr.span)?;
        if self.evaluating >= limits::EVALUATION_DEPTH {
            let (what, help) =
                ("operators waiting for one another", "move each constant above those that use it");
            return Err(Problem::limit(what, limits::EVALUATION_DEPTH, expr.span, help));
        }
        self.evaluating += 1;
        let value = self.value_of(expr);
        self.evaluating -= 1;
        value
    }

    fn value_of(&mut self, expr: &'a Expr) -> Outcome<Value> {
        let value = match &expr.kind {
            ExprKind::Number(number) => return Ok(Value::Number(Term::Const(*number))),
            ExprKind::Name(name) => {
                return match name.as_str() {
                    "true" | "false" | "frame" if !self.is_declared(name) => {
                        Ok(self.predefined(name))
                    }
                    _ => self.look_up(name, expr.span),
                };
            }
            ExprKind::Size(sides) => {
                if sides.contains(&Number::ZERO) {
                    return Err(out_of_range(
                        "an extent has a side of 0",
                        expr.span,
                        "write 1 or more",
                    ));
                }
                let sides: Vec<_> = sides.iter().map(|&side| Term::Const(side)).collect();
                Value::Extent(self.size(&sides))
            }
            ExprKind::Call(name, arguments) => self.builtin(name, arguments, expr.span)?,
            ExprKind::Tuple(members) => {
                let mut terms = Vec::new();
                for member in members {
                    terms.extend(self.scalars(member)?);
                    if terms.len() > limits::PUSH_BYTES as usize {
                        return Err(Problem::limit(
                            "numbers in a list",
                            limits::PUSH_BYTES,
                            expr.span,
                            "use a buffer",
                        ));
                    }
                }
                Value::Tuple(terms.into())
            }
            ExprKind::Negate(operand) => {
                let operand = self.number(operand)?;
                Value::Number(self.tables.exprs.binary(BinaryOp::Mul, operand, -1))
            }
            ExprKind::Not(operand) => {
                let operand = self.truth(operand)?;
                Value::Bool(self.tables.exprs.unary(UnaryOp::Not, operand))
            }
            ExprKind::Binary(operator, operands) => {
                self.operation(*operator, operands, expr.span)?
            }
            ExprKind::Select(base, selector) => self.select_expr(expr, base, selector)?,
        };
        let depth = |term| self.tables.exprs.facts(term).depth;
        let depth = match &value {
            Value::Number(term) | Value::Bool(term) => depth(*term),
            Value::Extent(size) => self.sides(*size).map(depth).into_iter().fold(0, u32::max),
            _ => 0,
        };
        if depth > limits::EXPRESSION_DEPTH {
            let help = "derive it from the host's values in fewer steps";
            return Err(Problem::limit(
                "operations on a run-time value",
                limits::EXPRESSION_DEPTH,
                expr.span,
                help,
            ));
        }
        Ok(value)
    }

    fn operation(
        &mut self,
        operator: Operator,
        operands: &'a [Expr; 2],
        span: Span,
    ) -> Outcome<Value> {
        let [left, right] = operands;
        let arithmetic = match operator {
            Operator::Add => BinaryOp::Add,
            Operator::Sub => BinaryOp::Sub,
            Operator::Mul => BinaryOp::Mul,
            Operator::Div | Operator::Remainder => BinaryOp::Div,
            Operator::Range | Operator::RangeInclusive => {
                let (start, end) = (self.number(left)?, self.number(right)?);
                let inclusive = operator == Operator::RangeInclusive;
                return Ok(Value::Range(Rc::new(Range { start, end, inclusive })));
            }
            Operator::And | Operator::Or => {
                let (op, decisive) = match operator {
                    Operator::And => (BinaryOp::And, false),
                    _ => (BinaryOp::Or, true),
                };
                // The right side may name what only variants that get past the left declare.
                let first = self.truth(left)?;
                let second = if first == decisive.into() { first } else { self.truth(right)? };
                return Ok(Value::Bool(self.tables.exprs.binary(op, first, second)));
            }
            _ => return self.comparison(operator, left, right).map(Value::Bool),
        };
        let (a, b) = (self.eval(left)?, self.eval(right)?);
        if arithmetic == BinaryOp::Div && b == Value::Number(0.into()) {
            return Err(out_of_range("division by zero", span, "divide by something else"));
        }
        let (a, b) = ((a, left.span), (b, right.span));
        if operator != Operator::Remainder {
            return self.combine(arithmetic, a, b);
        }
        let (Value::Number(dividend), Value::Number(divisor)) = (&a.0, &b.0) else {
            let (other, span) = if matches!(a.0, Value::Number(_)) { b } else { a };
            return Err(other.mismatch("a number", span));
        };
        let exprs = &mut self.tables.exprs;
        let times = exprs.quotient(UnaryOp::Floor, *dividend, *divisor);
        let taken = exprs.binary(BinaryOp::Mul, times, *divisor);
        Ok(Value::Number(exprs.binary(BinaryOp::Sub, *dividend, taken)))
    }

    /// `op` on two numbers, or on each axis where either is an extent.
    pub(super) fn combine(
        &mut self,
        op: BinaryOp,
        a: (Value, Span),
        b: (Value, Span),
    ) -> Outcome<Value> {
        if let (Value::Number(a), Value::Number(b)) = (&a.0, &b.0) {
            return Ok(Value::Number(self.tables.exprs.binary(op, *a, *b)));
        }
        let spread = |(value, span): (Value, Span)| match value {
            Value::Number(term) => Ok(([term; 3], 0)),
            Value::Extent(size) => Ok((self.sides(size), size.rank)),
            other => Err(other.mismatch("a number or an extent", span)),
        };
        let ((a, a_rank), (b, b_rank)) = (spread(a)?, spread(b)?);
        let sides: Vec<_> = (0..a_rank.max(b_rank))
            .map(|axis| self.tables.exprs.binary(op, a[axis], b[axis]))
            .collect();
        Ok(Value::Extent(self.size(&sides)))
    }

    fn comparison(&mut self, operator: Operator, left: &'a Expr, right: &'a Expr) -> Outcome<Term> {
        let (op, swapped, negated) = match operator {
            Operator::Equal => (BinaryOp::Equal, false, false),
            Operator::NotEqual => (BinaryOp::Equal, false, true),
            Operator::Less => (BinaryOp::Less, false, false),
            Operator::Greater => (BinaryOp::Less, true, false),
            Operator::LessEqual => (BinaryOp::Less, true, true),
            _ => (BinaryOp::Less, false, true),
        };
        // In `direct == visibility` the option gives the bare word its meaning too.
        let is_choice = |expr: &Expr| {
            matches!(expr.word().and_then(|word| self.local(word)), Some(Value::Choice(..)))
        };
        let (a, b) = if is_choice(right) && !is_choice(left) {
            let b = self.eval(right)?;
            (self.eval_like(left, &b)?, b)
        } else {
            let a = self.eval(left)?;
            let b = self.eval_like(right, &a)?;
            (a, b)
        };
        let (a, b) = match (&a, &b) {
            (Value::Number(a), Value::Number(b)) => (*a, *b),
            (Value::Bool(a), Value::Bool(b)) if op == BinaryOp::Equal => (*a, *b),
            (Value::Extent(a), Value::Extent(b)) if op == BinaryOp::Equal => {
                // Extents are symbolic: they are equal only if they are so for every input.
                (Term::from(self.at_least_one(*a) == self.at_least_one(*b)), Term::ONE)
            }
            (Value::Choice(..), Value::Choice(..)) | (Value::Format(_), Value::Format(_))
                if op == BinaryOp::Equal =>
            {
                (Term::from(a == b), Term::ONE)
            }
            _ if a.kind() == b.kind() => {
                return Err(a.mismatch("a number", left.span).help(format!(
                    "`{}` does not compare these; it takes numbers",
                    operator.word()
                )));
            }
            _ => {
                return Err(b
                    .mismatch(a.kind(), right.span)
                    .label(left.span, "compared with this"));
            }
        };
        let (a, b) = if swapped { (b, a) } else { (a, b) };
        let result = self.tables.exprs.binary(op, a, b);
        Ok(if negated { self.tables.exprs.unary(UnaryOp::Not, result) } else { result })
    }

    /// Evaluates what is compared with `other`, which may give a bare word its meaning.
    fn eval_like(&mut self, expr: &'a Expr, other: &Value) -> Outcome<Value> {
        match (other, expr.word()) {
            (&Value::Choice(option, _), Some(word)) => {
                let values = &self.tables.options[option.index()].values;
                match (values.iter().position(|value| value == word), self.local(word)) {
                    (Some(index), _) => Ok(Value::Choice(option, index as u32)),
                    (None, Some(value)) => Ok(value.clone()),
                    (None, None) => {
                        let (known, help) = (
                            values.iter().map(String::as_str),
                            format!("write {}", listed(values)),
                        );
                        Err(Problem::unknown("choice", word, expr.span, known, &help))
                    }
                }
            }
            (Value::Format(_), _) => self.format(expr).map(Value::Format),
            _ => self.eval(expr),
        }
    }

    pub(super) fn size(&mut self, sides: &[Term]) -> Size {
        let side =
            |axis: usize| self.tables.exprs.id(sides.get(axis).copied().unwrap_or(Term::ONE));
        Size { axes: [0, 1, 2].map(side), rank: sides.len() }
    }

    pub(super) fn sides(&self, size: Size) -> [Term; 3] {
        size.axes.map(|id| self.tables.exprs.term(id))
    }

    pub(super) fn map_size(
        &mut self,
        size: Size,
        mut each: impl FnMut(&mut Self, Term) -> Term,
    ) -> Size {
        let mut axes = size.axes;
        for axis in &mut axes[..size.rank] {
            let side = self.tables.exprs.term(*axis);
            let changed = each(self, side);
            if changed != side {
                *axis = self.tables.exprs.id(changed);
            }
        }
        Size { axes, ..size }
    }

    pub(super) fn at_least_one(&mut self, size: Size) -> Extent {
        self.map_size(size, |this, side| this.tables.exprs.binary(BinaryOp::Max, side, 1)).axes
    }

    /// An extent that is fit for use: whole, and at least 1 on each axis.
    pub(super) fn extent(&mut self, expr: &'a Expr) -> Outcome<Size> {
        match self.eval(expr)? {
            Value::Extent(size) => self.usable(size, expr.span),
            other => Err(other.mismatch("an extent", expr.span)),
        }
    }

    pub(super) fn usable(&mut self, size: Size, span: Span) -> Outcome<Size> {
        if self.sides(size).iter().any(|&side| !self.tables.exprs.facts(side).whole) {
            let text = self.unit.sources.text(span);
            let problem = Problem::new(
                Code::TypeMismatch,
                "this extent may not be whole",
                span,
                "say how it is rounded",
            )
            .help(format!("write `ceil({text:.60})` or `floor({text:.60})`"));
            return Err(problem.fix("Round up", span, format!("ceil({text})")).fix(
                "Round down",
                span,
                format!("floor({text})"),
            ));
        }
        Ok(Size { axes: self.at_least_one(size), ..size })
    }

    /// Refuses an extent that is too large for an image whatever the host supplies.
    pub(super) fn check_side_limit(&self, size: Size, span: Span) -> Outcome<()> {
        match self
            .sides(size)
            .map(|side| self.tables.exprs.facts(side).bounds.low)
            .into_iter()
            .max()
        {
            Some(side) if side > MAX_SIDE.into() => Err(out_of_range(
                format!("a side of {side} is more than the limit of {MAX_SIDE}"),
                span,
                "use a smaller image, layers, or a buffer",
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn number(&mut self, expr: &'a Expr) -> Outcome<Term> {
        match self.eval(expr)? {
            Value::Number(term) => Ok(term),
            other => Err(other.mismatch("a number", expr.span)),
        }
    }

    pub(super) fn truth(&mut self, expr: &'a Expr) -> Outcome<Term> {
        match self.eval(expr)? {
            Value::Bool(term) => Ok(term),
            other => Err(other.mismatch("a truth value", expr.span)),
        }
    }

    /// The numbers that a value gives to a shader, in order.
    pub(super) fn scalars(&mut self, expr: &'a Expr) -> Outcome<Vec<Term>> {
        let value = self.eval(expr)?;
        self.scalars_of(&value, expr.span)
    }

    pub(super) fn scalars_of(&mut self, value: &Value, span: Span) -> Outcome<Vec<Term>> {
        Ok(match value {
            Value::Number(term) | Value::Bool(term) => vec![*term],
            Value::Choice(_, index) => vec![Term::from(*index)],
            Value::Extent(size) => self.sides(*size)[..size.rank].to_vec(),
            Value::Tuple(terms) => terms.to_vec(),
            Value::Rect(rect) => (0..4).map(|field| self.rect_field(*rect, field)).collect(),
            other => return Err(other.mismatch("a number, an extent, a rectangle or a list", span)),
        })
    }

    /// The value of a term that the plan's structure depends on.
    pub(super) fn known(&mut self, term: Term, span: Span) -> Outcome<Number> {
        match term {
            Term::Const(value) => Ok(value),
            Term::Symbolic(id) if self.mips.demand_within(id, &self.tables.exprs) => {
                Err(Problem::FOLLOW_ON)
            }
            Term::Symbolic(_) => Err(Problem::new(
                Code::TypeMismatch,
                "this must be known when the graph is compiled",
                span,
                "it depends on what the host supplies",
            )
            .help("use constants, options, loop indices and `mips()` here")),
        }
    }

    pub(super) fn constant(&mut self, expr: &'a Expr) -> Outcome<Number> {
        let term = self.number(expr)?;
        self.known(term, expr.span)
    }

    pub(super) fn whole(&mut self, term: Term, span: Span) -> Outcome<i64> {
        let value = self.known(term, span)?;
        value.to_integer().ok_or_else(|| {
            out_of_range(
                format!("expected a whole number, found {value}"),
                span,
                "round it with `floor` or `ceil`",
            )
        })
    }

    pub(super) fn integer(&mut self, expr: &'a Expr) -> Outcome<i64> {
        let term = self.number(expr)?;
        self.whole(term, expr.span)
    }

    /// A whole constant in `least..=most`, which messages call `what`.
    pub(super) fn bounded(
        &mut self,
        expr: &'a Expr,
        what: &str,
        least: u32,
        most: u32,
    ) -> Outcome<u32> {
        let value = self.integer(expr)?;
        u32::try_from(value).ok().filter(|value| (least..=most).contains(value)).ok_or_else(|| {
            out_of_range(
                format!("{what} cannot be {value}"),
                expr.span,
                format!("write {least} to {most}"),
            )
        })
    }

    /// The first number of a range, and the one after its last.
    pub(super) fn whole_range(&mut self, range: &Range, span: Span) -> Outcome<(i64, i64)> {
        let (start, end) = (self.whole(range.start, span)?, self.whole(range.end, span)?);
        Ok((start, end.saturating_add(range.inclusive.into())))
    }

    /// A run-time count: rounded up, and at least `least`.
    pub(super) fn count(&mut self, term: Term, least: u32, span: Span) -> Outcome<Term> {
        if let Some(value) = term.constant()
            && (value.ceil() < least.into() || value.ceil().to_integer::<u32>().is_none())
        {
            let help = format!("write {least} to {}", u32::MAX);
            return Err(out_of_range(format!("a count cannot be {value}"), span, help));
        }
        let whole = self.tables.exprs.unary(UnaryOp::Ceil, term);
        Ok(self.tables.exprs.binary(BinaryOp::Max, whole, least))
    }

    pub(super) fn target(&mut self, expr: &'a Expr) -> Outcome<Target> {
        match self.eval(expr)? {
            Value::Resource(target) => Ok(target),
            Value::Sampler(_) => Err(Problem::new(
                Code::AccessMismatch,
                "expected an image or a buffer, found a sampler",
                expr.span,
                "this is a sampler",
            )
            .help("give it to a pass with `sampler NAME`, or `sample IMAGE with NAME`")),
            other => Err(other.mismatch("an image or a buffer", expr.span)),
        }
    }

    pub(super) fn sampler(&mut self, name: &str, span: Span) -> Outcome<SamplerId> {
        match self.look_up(name, span)? {
            Value::Sampler(id) => Ok(id),
            other => Err(other.mismatch("a sampler", span)),
        }
    }
}
