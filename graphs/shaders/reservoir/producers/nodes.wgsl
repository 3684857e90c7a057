// The nodes of the cut, which each tile lists in the host's order. Those of a field follow each other,
// along its tube.

#include "../common/tiles.wgsl"

struct Node { a: vec4f, b: vec4f, levels: vec2f, field: u32, firstPart: u32, partCount: u32 }

@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> entries: array<u32>;

// A walk along a range of entries. It loads a step ahead: on a small grid, a pass lasts as long as
// the longest walk waits for memory.
struct Walk { entry: u32, end: u32, node: Node, nextIndex: u32 }

fn walkOf(first: u32, end: u32) -> Walk {
    if first == end {
        return Walk();
    }
    return Walk(first, end, nodes[entries[first]], entries[min(first + 1u, end - 1u)]);
}

fn isOver(walk: Walk) -> bool {
    return walk.entry == walk.end;
}

// The node that a walk has come to, which then goes on.
fn takeNode(walk: ptr<function, Walk>) -> Node {
    let now = *walk;
    *walk = Walk(now.entry + 1u, now.end, nodes[now.nextIndex], entries[min(now.entry + 2u, now.end - 1u)]);
    return now.node;
}
