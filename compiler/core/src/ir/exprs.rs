//! The expression table. Expressions are simplified and stored once, so two values are the
//! same for every input if their ids are equal.

use rgraph_plan::{BinaryOp, Expr, ExprId, MAX_SIDE, Number, UnaryOp, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bounds, Table};

/// A value. Constants stay out of the table until a plan needs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Const(Number),
    Symbolic(ExprId),
}

impl Term {
    pub const ONE: Self = Self::Const(Number::ONE);

    pub fn constant(self) -> Option<Number> {
        match self {
            Self::Const(value) => Some(value),
            Self::Symbolic(_) => None,
        }
    }
}

impl<T: Into<Number>> From<T> for Term {
    fn from(value: T) -> Self {
        Self::Const(value.into())
    }
}

/// What holds for an expression whatever the host supplies.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub bounds: Bounds,
    pub whole: bool,
    /// Whether it depends on something that changes each frame, other than a param.
    pub per_frame: bool,
    pub depth: u32,
}

#[derive(Debug, Default)]
pub struct Exprs {
    table: Table<Expr>,
    facts: Vec<Facts>,
    /// What each operation has come to. Every variant asks for much the same.
    results: FxHashMap<(BinaryOp, Term, Term), Term>,
}

impl Exprs {
    pub fn iter(&self) -> impl Iterator<Item = &Expr> {
        self.table.iter()
    }

    pub fn get(&self, id: ExprId) -> Expr {
        self.table[id.index()]
    }

    pub fn term(&self, id: ExprId) -> Term {
        match self.get(id) {
            Expr::Const(value) => Term::Const(value),
            _ => Term::Symbolic(id),
        }
    }

    #[inline]
    pub fn facts(&self, term: Term) -> Facts {
        match term {
            Term::Symbolic(id) => self.facts[id.index()],
            Term::Const(value) => Facts {
                bounds: Bounds::new(value, value),
                whole: value.to_integer::<i128>().is_some(),
                per_frame: false,
                depth: 0,
            },
        }
    }

    fn insert(&mut self, expr: Expr, facts: impl FnOnce(&Self) -> Facts) -> ExprId {
        let (index, is_new) = self.table.insert_full(expr);
        if is_new {
            self.facts.push(facts(self));
        }
        ExprId(index as u32)
    }

    pub fn id(&mut self, term: impl Into<Term>) -> ExprId {
        match term.into() {
            Term::Symbolic(id) => id,
            term @ Term::Const(value) => self.insert(Expr::Const(value), |this| this.facts(term)),
        }
    }

    pub fn variable(&mut self, variable: Variable, bounds: Bounds, whole: bool) -> Term {
        let per_frame = variable.is_per_frame();
        let facts = Facts { bounds, whole, per_frame, depth: 0 };
        Term::Symbolic(self.insert(Expr::Variable(variable), |_| facts))
    }

    pub fn unary(&mut self, op: UnaryOp, a: Term) -> Term {
        let id = match a {
            Term::Const(value) => return Term::Const(op.apply(value)),
            Term::Symbolic(id) => id,
        };
        let facts = self.facts(a);
        match (op, self.get(id)) {
            (UnaryOp::Floor | UnaryOp::Ceil, _) if facts.whole => return a,
            (UnaryOp::Not, Expr::Unary(UnaryOp::Not, inner)) => return Term::Symbolic(inner),
            (UnaryOp::NextPowerOfTwo, Expr::Unary(UnaryOp::NextPowerOfTwo, _)) => return a,
            (UnaryOp::Floor | UnaryOp::Ceil, _) => {
                if let Some(once) = self.rounded_once(op, a) {
                    return once;
                }
            }
            _ => {}
        }
        let facts =
            Facts { bounds: facts.bounds.unary(op), whole: true, depth: facts.depth + 1, ..facts };
        Term::Symbolic(self.insert(Expr::Unary(op, id), |_| facts))
    }

    /// Rounding the same way before and after a division by a whole number is rounding once. So
    /// half of a half is a quarter, and mip 1 of a half-size image is mip 2 of a full-size one.
    fn rounded_once(&mut self, op: UnaryOp, quotient: Term) -> Option<Term> {
        let (Term::Symbolic(dividend), share) = self.factor(quotient) else { return None };
        (Number::ONE / share).to_integer::<u16>().filter(|&divisor| divisor > 1)?;
        let (dividend, least) = match self.get(dividend) {
            Expr::Binary(BinaryOp::Max, rest, least) => (rest, Some(self.term(least).constant()?)),
            _ => (dividend, None),
        };
        let exact = match self.get(dividend) {
            Expr::Unary(inner, exact) if inner == op => Term::Symbolic(exact),
            _ => return None,
        };
        // Past this the fractions would grow, for no side that an image can have.
        if self.factor(exact).1 * share * MAX_SIDE.into() < Number::ONE {
            return None;
        }
        let exact = self.binary(BinaryOp::Mul, exact, share);
        let once = self.unary(op, exact);
        Some(least.map_or(once, |least| self.binary(BinaryOp::Max, once, op.apply(least * share))))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Term, b: impl Into<Term>) -> Term {
        /// Bounds the memory of `results`.
        const REMEMBERED: usize = 4096;
        let b = b.into();
        if let (Term::Const(a), Term::Const(b)) = (a, b) {
            return Term::Const(op.apply(a, b));
        }
        if let Some(&known) = self.results.get(&(op, a, b)) {
            return known;
        }
        let result = self.simplified(op, a, b);
        if self.results.len() < REMEMBERED {
            self.results.insert((op, a, b), result);
        }
        result
    }

    /// One operand at least is symbolic.
    fn simplified(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        use BinaryOp::*;
        let (a, b) = match (a, b) {
            (a, Term::Const(b)) if op == Div => return self.binary(Mul, a, Number::ONE / b),
            (a, Term::Const(b)) if op == Sub => return self.binary(Add, a, -b),
            (a, b) if matches!(op, Sub | Div | Less) => (a, b),
            // The rest commute: a constant goes last, and else the later operand.
            (a @ Term::Const(_), b) => (b, a),
            (Term::Symbolic(a), Term::Symbolic(b)) => {
                (Term::Symbolic(a.min(b)), Term::Symbolic(a.max(b)))
            }
            ordered => ordered,
        };
        let (left, right) = (self.facts(a), self.facts(b));
        match (op, b.constant()) {
            (Add | Or, Some(zero)) if zero == Number::ZERO => return a,
            (Mul | And, Some(one)) if one == Number::ONE => return a,
            (Min | Max | And | Or, _) if a == b => return a,
            (Equal, _) if a == b => return Term::ONE,
            (Sub | Less, _) if a == b => return Term::from(0),
            // So that `n > 0` and `n == 0` are seen to be each other's opposite.
            (Less, _) if a == right.bounds.low.into() => {
                let is_least = self.binary(Equal, b, a);
                return self.unary(UnaryOp::Not, is_least);
            }
            (Less, Some(next))
                if left.whole
                    && next == left.bounds.low + Number::ONE
                    && left.bounds.low.ceil() == left.bounds.low =>
            {
                return self.binary(Equal, a, left.bounds.low);
            }
            (Min, _) if left.bounds.high <= right.bounds.low => return a,
            (Min, _) if right.bounds.high <= left.bounds.low => return b,
            (Max, _) if left.bounds.low >= right.bounds.high => return a,
            (Max, _) if right.bounds.low >= left.bounds.high => return b,
            (Add | Mul | Min | Max, Some(outer)) => {
                if let Term::Symbolic(id) = a
                    && let Expr::Binary(inner_op, rest, inner) = self.get(id)
                    && let Some(inner) = self.term(inner).constant().filter(|_| inner_op == op)
                {
                    return self.binary(op, Term::Symbolic(rest), op.apply(inner, outer));
                }
            }
            _ => {}
        }
        let facts = Facts {
            bounds: left.bounds.binary(op, right.bounds),
            whole: matches!(op, Equal | Less) || op != Div && left.whole && right.whole,
            per_frame: left.per_frame || right.per_frame,
            depth: left.depth.max(right.depth) + 1,
        };
        if let Some(value) = facts.bounds.only() {
            return Term::Const(value);
        }
        let expr = Expr::Binary(op, self.id(a), self.id(b));
        Term::Symbolic(self.insert(expr, |_| facts))
    }

    /// `term` as something times a constant.
    pub fn factor(&self, term: Term) -> (Term, Number) {
        match term {
            Term::Const(value) => (Term::ONE, value),
            Term::Symbolic(id) => match self.get(id) {
                Expr::Binary(BinaryOp::Mul, unit, times) => match self.term(times) {
                    Term::Const(times) => (Term::Symbolic(unit), times),
                    Term::Symbolic(_) => (term, Number::ONE),
                },
                _ => (term, Number::ONE),
            },
        }
    }

    /// `a / b`, rounded as `rounding` says.
    pub fn quotient(&mut self, rounding: UnaryOp, a: Term, b: impl Into<Term>) -> Term {
        let exact = self.binary(BinaryOp::Div, a, b);
        self.unary(rounding, exact)
    }

    /// `term` with each variable that `replace` has a value for replaced. Only variables that
    /// change each frame are offered.
    pub fn substitute(
        &mut self,
        term: Term,
        replace: &mut dyn FnMut(&mut Self, Variable) -> Option<Term>,
    ) -> Term {
        let root = match term {
            Term::Symbolic(id) if self.facts(term).per_frame => id,
            _ => return term,
        };
        let parts = self.parts([root], |id| !self.facts[id.index()].per_frame);
        let mut results: Vec<Term> = Vec::with_capacity(parts.len());
        for &id in &parts {
            let of = |id: ExprId| results[parts.partition_point(|&part| part < id)];
            results.push(match self.get(id) {
                Expr::Variable(variable) if self.facts[id.index()].per_frame => {
                    replace(self, variable).unwrap_or(Term::Symbolic(id))
                }
                Expr::Unary(op, a) if self.facts[id.index()].per_frame => self.unary(op, of(a)),
                Expr::Binary(op, a, b) if self.facts[id.index()].per_frame => {
                    self.binary(op, of(a), of(b))
                }
                _ => self.term(id),
            });
        }
        results[results.len() - 1]
    }

    /// `roots` and all that they are made of, operands first. It doesn't look inside an
    /// expression for which `is_leaf` holds.
    pub fn parts(
        &self,
        roots: impl IntoIterator<Item = ExprId>,
        is_leaf: impl Fn(ExprId) -> bool,
    ) -> Vec<ExprId> {
        let (mut seen, mut parts) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                parts.push(id);
                pending.extend(self.get(id).operands().filter(|_| !is_leaf(id)));
            }
        }
        parts.sort_unstable();
        parts
    }

    /// The variables that `roots` depend on.
    pub fn variables(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<Variable> {
        let variable = |id| match self.get(id) {
            Expr::Variable(variable) => Some(variable),
            _ => None,
        };
        self.parts(roots, |_| false).into_iter().filter_map(variable).collect()
    }

    /// The bounds of the last of `parts`, as [`Exprs::parts`] gives them, if those of some
    /// expressions are as `given` says.
    pub fn bounds_given(
        &self,
        parts: &[ExprId],
        given: impl Fn(ExprId) -> Option<Bounds>,
    ) -> Bounds {
        let mut all: Vec<Bounds> = Vec::with_capacity(parts.len());
        for &id in parts {
            let of = |id: ExprId| all[parts.partition_point(|&part| part < id)];
            all.push(given(id).unwrap_or_else(|| match self.get(id) {
                Expr::Const(_) | Expr::Variable(_) => self.facts[id.index()].bounds,
                Expr::Unary(op, a) => of(a).unary(op),
                Expr::Binary(op, a, b) => of(a).binary(op, of(b)),
            }));
        }
        all[all.len() - 1]
    }
}
