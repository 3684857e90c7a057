//! Mip counts that follow a run-time size.
//!
//! Such a count stays symbolic until a loop bound or a mip index needs it. From then on it is
//! *structural*: expansion starts over, and each variant fixes it to one of the values that
//! some size gives it, together with the counts fixed before it.

use rgraph_plan::{Expr, ExprId, HostExtentId, MAX_MIPS, MAX_SIDE, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Bounds, Exprs, Term};

type Counts = Vec<(ExprId, u32)>;

#[derive(Default)]
pub struct MipCounts {
    names: FxHashMap<ExprId, String>,
    structural: FxHashSet<ExprId>,
    /// The values that the last count can have beside those before it, whose own is 0.
    possible: FxHashMap<Counts, Vec<u32>>,
    fixed: Counts,
    siblings: Vec<Counts>,
    start_over: bool,
}

impl MipCounts {
    pub fn begin(&mut self, wanted: &[(ExprId, u32)]) {
        self.fixed = wanted.to_vec();
        self.siblings.clear();
        self.start_over = false;
    }

    pub fn must_start_over(&self) -> bool {
        self.start_over
    }

    /// This variant's counts, and the beginnings of those of the variants beside it.
    pub fn finish(&mut self) -> (Counts, Vec<Counts>) {
        (std::mem::take(&mut self.fixed), std::mem::take(&mut self.siblings))
    }

    pub fn name(&self, count: ExprId) -> &str {
        self.names.get(&count).map_or("", String::as_str)
    }

    /// The value of a mip count in this variant: a constant, if it is structural.
    pub fn settle(&mut self, count: Term, name: &str, exprs: &Exprs) -> Term {
        let Term::Symbolic(id) = count else { return count };
        self.names.entry(id).or_insert_with(|| name.to_owned());
        if !self.structural.contains(&id) {
            return count;
        }
        if let Some(&(_, value)) = self.fixed.iter().find(|(fixed, _)| *fixed == id) {
            return value.into();
        }
        let with = |value: u32| [&self.fixed[..], &[(id, value)]].concat();
        let values = (self.possible.entry(with(0))).or_insert_with(|| {
            (1..=MAX_MIPS).filter(|&value| is_possible(&with(value), exprs)).collect()
        });
        // With no possible value no size reaches this variant, and instantiation says why.
        let first = values.first().copied().unwrap_or(1);
        self.siblings.extend(values.iter().skip(1).map(|&value| with(value)));
        self.fixed.push((id, first));
        first.into()
    }

    /// Makes the mip counts inside `id` structural, if it would then be a constant.
    pub fn demand_within(&mut self, id: ExprId, exprs: &Exprs) -> bool {
        let is_count = |id: ExprId| self.names.contains_key(&id);
        let parts = exprs.parts([id], is_count);
        if parts.iter().any(|&part| !is_count(part) && matches!(exprs.get(part), Expr::Variable(_)))
        {
            return false;
        }
        let before = self.structural.len();
        self.structural.extend(parts.into_iter().filter(|part| self.names.contains_key(part)));
        self.start_over |= self.structural.len() > before;
        self.start_over
    }
}

/// Whether some sizes may give all these counts at once. In doubt, they may.
fn is_possible(counts: &[(ExprId, u32)], exprs: &Exprs) -> bool {
    let counts: Vec<_> =
        counts.iter().map(|&(id, value)| (exprs.parts([id], |_| false), value)).collect();
    let mut extents: Vec<_> =
        (exprs.variables(counts.iter().flat_map(|(parts, _)| parts.last().copied())).into_iter())
            .filter_map(|variable| match variable {
                Variable::HostExtent(extent, _) => Some(extent),
                _ => None,
            })
            .collect();
    extents.sort_unstable();
    extents.dedup();
    let allows = |(parts, value): &(Vec<ExprId>, u32)| {
        exprs.bounds_given(parts, |_| None).contains((*value).into())
    };
    counts.iter().all(allows)
        && extents.into_iter().all(|extent| has_longest_side(extent, &counts, exprs))
}

/// Searches by halving for a longest side of `extent` that the counts don't rule out.
fn has_longest_side(extent: HostExtentId, counts: &[(Vec<ExprId>, u32)], exprs: &Exprs) -> bool {
    /// Halvings after which the search gives up; an exact answer takes a few dozen.
    const PATIENCE: usize = 400;
    let mut pending = vec![(1, MAX_SIDE)];
    for _ in 0..PATIENCE {
        let Some((low, high)) = pending.pop() else { return false };
        let allowed = (0..2).any(|longest| {
            let given = |id| match exprs.get(id) {
                Expr::Variable(Variable::HostExtent(which, axis)) if which == extent => {
                    Some(Bounds::new(if axis == longest { low } else { 1 }, high))
                }
                _ => None,
            };
            counts
                .iter()
                .all(|(parts, value)| exprs.bounds_given(parts, given).contains((*value).into()))
        });
        if allowed && low == high {
            return true;
        }
        if allowed {
            let middle = low.midpoint(high);
            pending.extend([(middle + 1, high), (low, middle)]);
        }
    }
    true
}
