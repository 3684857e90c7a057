//! The flow of data between passes, for Graphviz.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Result, Write};

use rgraph_plan::{Aspects, Effect, Graph, Interval, Ownership, Region, ResourceId, Side, Variant};

use super::report::{pass_kind, resource_kind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    /// A long-lived resource as the frame finds it.
    Before(ResourceId, Side),
    /// A pass, by its first step.
    Pass(usize),
    /// A long-lived resource as the frame leaves it.
    After(ResourceId),
}

impl Node {
    fn id(self) -> String {
        match self {
            Self::Before(id, side) => format!("before{}_{}", id.0, side as u8),
            Self::Pass(step) => format!("pass{step}"),
            Self::After(id) => format!("after{}", id.0),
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

fn overlap(a: Region, b: Region) -> bool {
    compare([a, b], Aspects::intersects, Interval::overlaps)
}

fn contains(outer: Region, inner: Region) -> bool {
    compare([outer, inner], Aspects::contains, |a, b| a.start <= b.start && b.end <= a.end)
}

fn edges(graph: &Graph, variant: &Variant) -> BTreeMap<(Node, Node), BTreeSet<String>> {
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

/// Names come from bundles too, so they may hold anything.
fn quote<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let escape = |line: &str| {
        let line = line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        line.replace(char::is_control, " ")
    };
    format!("\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

pub fn write(out: &mut dyn Write, graph: &Graph, variant: &Variant) -> Result<()> {
    writeln!(out, "digraph {} {{", quote([&*graph.name]))?;
    writeln!(out, "  rankdir=LR;\n  node [shape=box];")?;
    for (index, step) in variant.steps.iter().enumerate().filter(|(_, step)| step.part == 0) {
        let pass = &graph[step.pass];
        let style = if pass.condition.is_some() { "dashed" } else { "solid" };
        let label = quote([&*pass.name, pass_kind(pass)]);
        writeln!(out, "  {} [label={label}, style={style}];", Node::Pass(index).id())?;
    }
    for (index, name) in variant.culled.iter().enumerate() {
        let label = quote([name, "culled"]);
        writeln!(out, "  culled{index} [label={label}, color=gray, fontcolor=gray];")?;
    }
    let edges = edges(graph, variant);
    for node in edges.keys().flat_map(|&(from, to)| [from, to]).collect::<BTreeSet<_>>() {
        let (id, name) = match node {
            Node::Pass(_) => continue,
            Node::Before(id, Side::Previous) => (id, format!("previous({})", graph[id].name)),
            Node::Before(id, Side::Current) | Node::After(id) => (id, graph[id].name.clone()),
        };
        let label = quote([&*name].into_iter().chain(resource_kind(&graph[id])));
        writeln!(out, "  {} [label={label}, shape=ellipse];", node.id())?;
    }
    for ((from, to), slices) in &edges {
        let label = quote(slices.iter().map(String::as_str));
        writeln!(out, "  {} -> {} [label={label}];", from.id(), to.id())?;
    }
    writeln!(out, "}}")
}
