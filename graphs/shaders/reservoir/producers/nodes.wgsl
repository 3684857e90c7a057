// The nodes of the cut, which each tile lists in the host's order. Those of a field follow each other.

#include "../common/tiles.wgsl"

struct Node { a: vec4f, b: vec4f, levels: vec2f, field: u32, firstPart: u32, partCount: u32 }

@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> entries: array<u32>;
