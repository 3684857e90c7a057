//! Whether a reloaded graph takes every frame that the one it replaces takes.
//!
//! An interface leaves ranges and sizes open, for hosts that ask for them. One that fills buffers by
//! the sizes that it was built with must know that they are the same.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use crate::{
    BinaryOp, Expr, ExprId, Graph, Ownership, Param, Pass, Resource, ResourceKind, Variable,
    Variant,
};

/// Why a graph can't stand in for another that has its interface.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bundle's graph `{graph}` would not take all of the host's frames: {problem}")]
#[non_exhaustive]
pub struct Misfit {
    /// Its name.
    pub graph: String,
    /// The first thing that differs, in words.
    pub problem: String,
}

impl Graph {
    /// Refuses a `new` graph that has this one's [interface](Self::interface_fingerprint), but could
    /// refuse one of its frames, or give the host too little room or nothing to read. `private` names
    /// the graph's own resources that the host asks about.
    pub fn check_fit(&self, new: &Graph, private: &[&str]) -> Result<(), Misfit> {
        let misfit = |problem: String| Misfit { graph: new.name.clone(), problem };
        if let Some((_, it)) = self.params.iter().zip(&new.params).find(|(a, b)| !covers(b, a)) {
            return Err(misfit(format!("param `{}` has a narrower range", it.name)));
        }
        let hasher = std::hash::RandomState::new();
        let [known, new] = [self, new].map(|graph| Reading::new(graph, private, &hasher).facts());
        let mut changes = known.symmetric_difference(&new);
        changes.next().map_or(Ok(()), |Fact { subject, name, .. }| {
            Err(misfit(format!("{subject} `{name}` is not as it was")))
        })
    }
}

fn covers(wide: &Param, narrow: &Param) -> bool {
    let top = |param: &Param| param.max.map(|max| (max, param.max_included));
    wide.min.is_none_or(|min| narrow.min.is_some_and(|it| min <= it))
        && top(wide).is_none_or(|max| top(narrow).is_some_and(|it| it <= max))
}

/// Something that the host counts on, with a hash of its content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fact<'a> {
    subject: &'static str,
    name: &'a str,
    hash: u64,
}

struct Reading<'a, H> {
    graph: &'a Graph,
    private: &'a [&'a str],
    hasher: &'a H,
    /// For each expression, a hash that doesn't depend on the graph's numbering.
    formulas: Vec<u64>,
}

impl<'a, H: BuildHasher> Reading<'a, H> {
    fn new(graph: &'a Graph, private: &'a [&'a str], hasher: &'a H) -> Self {
        let mut formulas: Vec<u64> = Vec::with_capacity(graph.exprs.len());
        for &expr in &graph.exprs {
            formulas.push(match expr {
                Expr::Variable(Variable::Valid(resource)) => hasher.hash_one(&graph[resource].name),
                Expr::Const(_) | Expr::Variable(_) => hasher.hash_one(expr),
                Expr::Unary(op, a) => hasher.hash_one((op, formulas[a.index()])),
                Expr::Binary(op, a, b) => {
                    let mut operands = [a, b].map(|it| formulas[it.index()]);
                    if !matches!(op, BinaryOp::Sub | BinaryOp::Div | BinaryOp::Less) {
                        operands.sort_unstable();
                    }
                    hasher.hash_one((op, operands))
                }
            });
        }
        Self { graph, private, hasher, formulas }
    }

    fn formulas(&self, ids: impl IntoIterator<Item = ExprId>) -> Vec<u64> {
        ids.into_iter().map(|id| self.formulas[id.index()]).collect()
    }

    fn fact(&self, subject: &'static str, name: &'a str, content: impl Hash) -> Fact<'a> {
        Fact { subject, name, hash: self.hasher.hash_one(content) }
    }

    fn facts(&self) -> BTreeSet<Fact<'a>> {
        let Graph { dynamic_extents, rects, variants, .. } = self.graph;
        let extents = dynamic_extents.iter().map(|it| (&it.name, it.allocated));
        let extents = extents.chain(rects.iter().map(|it| (&it.name, it.within)));
        let extents = extents.map(|(name, it)| self.fact("the extent of", name, self.formulas(it)));
        extents.chain(variants.iter().flat_map(|it| self.variant(it))).collect()
    }

    /// Its facts hold under its options only.
    fn variant(&self, variant: &'a Variant) -> impl Iterator<Item = Fact<'a>> {
        let graph = self.graph;
        let resources = variant.resources.iter().filter_map(|it| self.size(&graph[it.resource]));
        let passes = variant.steps.iter().flat_map(|it| self.pass(&graph[it.pass]));
        resources
            .chain(passes)
            .map(|it| self.fact(it.subject, it.name, (it.hash, &variant.options)))
    }

    fn size(&self, Resource { name, ownership, kind, .. }: &'a Resource) -> Option<Fact<'a>> {
        use Ownership::{Export, Import, Readback, Upload};
        let seen = matches!(ownership, Import { .. } | Export { .. } | Upload | Readback);
        (seen || self.private.contains(&name.as_str())).then(|| {
            let size = match kind {
                ResourceKind::Image(it) => self.formulas(it.extent.into_iter().chain([it.mips])),
                ResourceKind::Buffer(it) => self.formulas([it.count]),
                ResourceKind::AccelerationStructure => Vec::new(),
            };
            self.fact("the size or the use of", name, size)
        })
    }

    /// What the host may bind in it, and when it fills a readback.
    fn pass(&self, pass: &'a Pass) -> impl Iterator<Item = Fact<'a>> {
        let touched = || pass.uses.iter().map(|it| &self.graph[it.view.slice.resource]);
        let hosted = pass.is_host_recorded().then(|| {
            let pipelines: Vec<_> = pass.pipelines().iter().map(|it| &it.name).collect();
            let touched: BTreeSet<_> = touched().map(|it| &it.name).collect();
            self.fact("pass", &pass.name, (pipelines, touched))
        });
        let readbacks = touched().filter(|it| it.ownership == Ownership::Readback);
        let when = |it: &'a Resource| {
            self.fact("the condition for writing", &it.name, self.formulas(pass.condition))
        };
        hosted.into_iter().chain(readbacks.map(when))
    }
}
