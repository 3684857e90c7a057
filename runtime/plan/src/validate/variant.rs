//! Variants: their steps, needs and barriers.

use super::{Check, fixed, require, scope};
use crate::{Access, Barrier, Graph, Layout, Need, Ownership, Scope, Slice, Source, Variant};

pub(super) struct Checker<'a> {
    graph: &'a Graph,
    per_frame: &'a [bool],
    /// For each resource, the last variant that listed it.
    listed: Vec<Option<usize>>,
    /// For each pass, the last variant that ran it.
    ran: Vec<Option<usize>>,
    current: Option<usize>,
}

impl<'a> Checker<'a> {
    pub fn new(graph: &'a Graph, per_frame: &'a [bool]) -> Self {
        let (listed, ran) = (vec![None; graph.resources.len()], vec![None; graph.passes.len()]);
        Self { graph, per_frame, listed, ran, current: None }
    }

    pub fn check(&mut self, index: usize, variant: &Variant) -> Check {
        let graph = self.graph;
        self.current = Some(index);
        let mut options = graph.options.iter().zip(&variant.options);
        let chosen = variant.options.len() == graph.options.len()
            && options.all(|(option, &value)| (value as usize) < option.values.len());
        require(chosen, "its options are not the graph's")?;
        fixed(self.per_frame, variant.mip_counts.iter().map(|&(id, _)| id))?;
        let rising = variant.resources.is_sorted_by(|a, b| a.resource < b.resource);
        require(rising, "its resources don't rise")?;
        let steps = variant.steps.len();
        variant.resources.iter().try_for_each(|need| self.need(need, steps))?;

        let mut next_part = None;
        for step in &variant.steps {
            let pass = graph.passes.get(step.pass.index()).ok_or("no such pass")?;
            step.ordering.into_iter().flatten().try_for_each(scope)?;
            let follows = next_part.map_or(step.part == 0, |next| next == (step.pass, step.part));
            require(follows && step.part < pass.parts(), "the parts of a pass are out of order")?;
            next_part = (step.part + 1 < pass.parts()).then_some((step.pass, step.part + 1));
            if step.part == 0 {
                let before = std::mem::replace(&mut self.ran[step.pass.index()], self.current);
                require(before != self.current, "a pass runs twice")?;
                pass.uses.iter().try_for_each(|used| self.is_listed(used.view.slice))?;
            }
        }
        require(next_part.is_none(), "its last pass is unfinished")?;
        let barriers = variant.steps.iter().flat_map(|step| &step.barriers);
        barriers.chain(&variant.epilogue).try_for_each(|barrier| self.barrier(barrier, steps))
    }

    fn need(&mut self, need: &Need, steps: usize) -> Check {
        *self.listed.get_mut(need.resource.index()).ok_or("no such resource")? = self.current;
        scope(Scope::new(need.first_stages, Access::empty()))?;
        let transient = self.graph[need.resource].ownership == Ownership::Transient;
        require(need.lifetime.is_some() == transient, "exactly the transients have lifetimes")?;
        need.lifetime.map_or(Ok(()), |it| {
            require(it.first <= it.last && (it.last as usize) < steps, "no such lifetime")?;
            scope(it.release)
        })
    }

    fn is_listed(&self, slice: Slice) -> Check {
        let listed = self.listed[slice.resource.index()] == self.current;
        require(listed, "it touches a resource that it doesn't list")
    }

    fn barrier(&self, barrier: &Barrier, steps: usize) -> Check {
        let resource = self.graph.slice(barrier.slice)?;
        self.is_listed(barrier.slice)?;
        let layouts = match resource.image() {
            Some(_) => barrier.new_layout != Layout::Undefined,
            None => [barrier.old_layout, barrier.new_layout] == [Layout::General; 2],
        };
        require(layouts, "a barrier's layouts don't suit its resource")?;
        let mut reasons = barrier.reason.after.into_iter().chain(barrier.reason.before);
        require(reasons.all(|step| (step as usize) < steps), "a barrier's reason is no step")?;
        scope(barrier.dst)?;
        match barrier.src {
            Source::Scope(src) => scope(src),
            Source::Memory => require(
                resource.ownership == Ownership::Transient,
                "only a transient waits for its memory",
            ),
        }
    }
}
