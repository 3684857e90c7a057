//! Gives each pass a level. Passes of one level run after one batch of barriers.

use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;
use rgraph_plan::Schedule;

use crate::flow::Flow;
use crate::ir::Tables;

/// The level of each pass: above those of all that it depends on.
pub fn levels(flow: &Flow, _tables: &Tables, how: Schedule) -> Vec<u32> {
    let dependencies = &flow.dependencies;
    // For each node, the first level that its successors may take.
    let mut next = vec![0; dependencies.graph.node_count()];
    let (mut levels, mut current) = (vec![0; dependencies.passes], 0);
    for node in dependencies.text_order().unwrap_or_default().into_iter().map(|node| node as usize)
    {
        let earliest = dependencies
            .graph
            .neighbors_directed(NodeIndex::new(node), Incoming)
            .map(|before| next[before.index()])
            .max()
            .unwrap_or(0);
        next[node] = earliest;
        if node < dependencies.passes && flow.live[node] {
            current = if how == Schedule::Balanced { earliest } else { current.max(earliest) };
            (levels[node], next[node]) = (current, current + 1);
        }
    }
    levels
}
