//! The flow of data between the passes of a variant.

use std::collections::{BTreeMap, BTreeSet};

use rgraph_plan::{Aspects, Effect, Graph, Interval, Ownership, Region, ResourceId, Side, Variant};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    /// A long-lived resource as the frame finds it.
    Before(ResourceId, Side),
    /// A pass, by its first step.
    Pass(usize),
    /// A long-lived resource as the frame leaves it.
    After(ResourceId),
}

impl Node {
    /// The resource and its name, unless it is a pass.
    pub fn resource(self, graph: &Graph) -> Option<(ResourceId, String)> {
        match self {
            Self::Pass(_) => None,
            Self::Before(id, Side::Previous) => Some((id, format!("previous({})", graph[id].name))),
            Self::Before(id, Side::Current) | Self::After(id) => Some((id, graph[id].name.clone())),
        }
    }
}

/// Whether `outer` and `inner` pass `test` on every axis, and `aspects` on their aspects.
fn compare(
    [outer, inner]: [Region; 2],
    aspects: fn(&Aspects, Aspects) -> bool,
    test: fn(Interval, Interval) -> bool,
) -> bool {
    match (outer, inner) {
        (Region::Bytes(a), Region::Bytes(b)) => test(a, b),
        (
            Region::Image { aspects: a, mips: a_mips, layers: a_layers },
            Region::Image { aspects: b, mips, layers },
        ) => aspects(&a, b) && test(a_mips, mips) && test(a_layers, layers),
        _ => false,
    }
}

pub fn overlap(a: Region, b: Region) -> bool {
    compare([a, b], Aspects::intersects, Interval::overlaps)
}

fn contains(outer: Region, inner: Region) -> bool {
    compare([outer, inner], Aspects::contains, |a, b| a.start <= b.start && b.end <= a.end)
}

/// From each writer to each reader, with the slices that pass between them.
pub fn edges(graph: &Graph, variant: &Variant) -> BTreeMap<(Node, Node), BTreeSet<String>> {
    let mut edges: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    let mut writers: BTreeMap<(ResourceId, Side), Vec<(Region, Node)>> = BTreeMap::new();
    for (index, step) in variant.steps.iter().enumerate().filter(|(_, step)| step.part == 0) {
        let (node, pass) = (Node::Pass(index), &graph[step.pass]);
        for used in pass.uses.iter().filter(|used| used.effect != Effect::Bound) {
            let slice = used.view.slice;
            let writers = writers.entry((slice.resource, slice.side)).or_default();
            // A write that keeps earlier contents passes them on, and so stands for their writers.
            if used.effect != Effect::Overwrite || pass.condition.is_some() {
                let earlier = writers.iter().filter(|&&(region, _)| overlap(region, slice.region));
                let mut sources: Vec<_> = earlier.map(|&(_, writer)| writer).collect();
                if sources.is_empty() && used.effect.reads() {
                    sources.push(Node::Before(slice.resource, slice.side));
                }
                for source in sources.into_iter().filter(|&source| source != node) {
                    edges.entry((source, node)).or_default().insert(graph.describe_slice(slice));
                }
            }
            if used.effect.writes() {
                writers.retain(|&(region, _)| !contains(slice.region, region));
                writers.push((slice.region, node));
            }
        }
    }
    for ((id, _), writers) in writers {
        if graph[id].ownership != Ownership::Transient {
            for (_, writer) in writers {
                edges.entry((writer, Node::After(id))).or_default();
            }
        }
    }
    edges
}
