//! The flow of data between passes, for Graphviz.

use std::collections::BTreeSet;
use std::io::{Result, Write};

use rgraph_plan::{Graph, Variant};

use super::flow::{Node, edges};
use super::report::{pass_kind, resource_kind};

fn node_id(node: Node) -> String {
    match node {
        Node::Before(id, side) => format!("before{}_{}", id.0, side as u8),
        Node::Pass(step) => format!("pass{step}"),
        Node::After(id) => format!("after{}", id.0),
    }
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
        writeln!(out, "  {} [label={label}, style={style}];", node_id(Node::Pass(index)))?;
    }
    for (index, name) in variant.culled.iter().enumerate() {
        let label = quote([name, "culled"]);
        writeln!(out, "  culled{index} [label={label}, color=gray, fontcolor=gray];")?;
    }
    let edges = edges(graph, variant);
    for node in edges.keys().flat_map(|&(from, to)| [from, to]).collect::<BTreeSet<_>>() {
        let Some((id, name)) = node.resource(graph) else { continue };
        let label = quote([&*name].into_iter().chain(resource_kind(&graph[id])));
        writeln!(out, "  {} [label={label}, shape=ellipse];", node_id(node))?;
    }
    for ((from, to), slices) in &edges {
        let label = quote(slices.iter().map(String::as_str));
        writeln!(out, "  {} -> {} [label={label}];", node_id(*from), node_id(*to))?;
    }
    writeln!(out, "}}")
}
