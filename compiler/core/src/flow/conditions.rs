//! The ways that some `when` conditions can fall together.

use rgraph_plan::{BinaryOp, Expr, ExprId, UnaryOp, Variable};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Outcome, Problem};
use crate::ir::Tables;
use crate::limits;
use crate::source::Span;

/// Conditions as `!`, `&&` and `||` over atoms, each of which may be true or false whatever the
/// others are. A case has a bit for each atom.
#[derive(Default)]
pub struct Conditions {
    /// The conditions and their parts, operands first.
    parts: Vec<ExprId>,
    atoms: Vec<ExprId>,
}

fn is_connective(expr: Expr) -> bool {
    matches!(
        expr,
        Expr::Const(_)
            | Expr::Unary(UnaryOp::Not, _)
            | Expr::Binary(BinaryOp::And | BinaryOp::Or, ..)
    )
}

impl Conditions {
    /// `events` is how many accesses each case will visit.
    pub fn new(
        conditions: impl Iterator<Item = ExprId>,
        events: usize,
        tables: &Tables,
        span: Span,
    ) -> Outcome<Self> {
        let is_atom = |id: ExprId| !is_connective(tables.exprs.get(id));
        let parts = tables.exprs.parts(conditions, is_atom);
        let atoms: Vec<_> = parts.iter().copied().filter(|&id| is_atom(id)).collect();
        if atoms.len() > limits::CONDITIONS
            || ((events + parts.len()) as u64) << atoms.len() > 4 * limits::TRACKED_ACCESSES
        {
            let what = "conditions among the passes that touch one resource";
            return Err(Problem::limit(
                what,
                limits::CONDITIONS.min(atoms.len() - 1),
                span,
                "make some of the flags options, or join them",
            ));
        }
        Ok(Self { parts, atoms })
    }

    pub fn cases(&self) -> u32 {
        1 << self.atoms.len()
    }

    /// Which of the conditions hold in a case.
    pub fn in_case(&self, case: u32, tables: &Tables) -> impl Fn(ExprId) -> bool + use<> {
        let mut truth: FxHashMap<_, _> =
            self.atoms.iter().zip(0..).map(|(&atom, bit)| (atom, case >> bit & 1 == 1)).collect();
        for &id in &self.parts {
            let value = match tables.exprs.get(id) {
                Expr::Const(value) => value.is_true(),
                Expr::Unary(UnaryOp::Not, a) => !truth[&a],
                Expr::Binary(BinaryOp::And, a, b) => truth[&a] && truth[&b],
                Expr::Binary(BinaryOp::Or, a, b) => truth[&a] || truth[&b],
                _ => continue,
            };
            truth.insert(id, value);
        }
        move |condition| truth[&condition]
    }

    /// A case in words, to end a message with.
    pub fn describe(&self, case: u32, tables: &Tables) -> String {
        let describe = |(&atom, bit): (&ExprId, u32)| {
            let name = match tables.exprs.get(atom) {
                Expr::Variable(Variable::Flag(flag)) => {
                    format!("`{}`", tables.flags[flag.index()].name)
                }
                Expr::Variable(Variable::Valid(resource)) => {
                    format!("`valid({})`", tables[resource].name)
                }
                _ => return None,
            };
            Some(format!("{name} is {}", case >> bit & 1 == 1))
        };
        let named: Vec<_> = self.atoms.iter().zip(0..).filter_map(describe).collect();
        match (named.is_empty(), self.atoms.is_empty()) {
            (false, _) => format!(" if {}", named.join(" and ")),
            (true, false) => " in some frames".to_owned(),
            (true, true) => String::new(),
        }
    }
}
