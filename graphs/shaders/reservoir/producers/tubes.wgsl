// Analytic hits of tubes. A wide proxy tells each cell that a tube is near, and how it moves; only
// the core has any light or hides anything.

#include "gather.wgsl"
#include "propose.wgsl"

// How much wider than the core the proxy is, in cells. A cell that the core touches has every
// position within its diagonal of it.
const PROXY_REACH = 1.5;

fn probe(node: Node, ray: vec3f) -> Hit {
    // Seen along the ray, the piece is a line in a plane, and the ray is that plane's origin.
    let depths = vec2f(dot(node.a.xyz, ray), dot(node.b.xyz, ray));
    let start = node.a.xyz - depths.x * ray;
    let span = node.b.xyz - depths.y * ray - start;
    let along = saturate(-dot(start, span) / max(dot(span, span), 1e-30));
    let aside = length(start + along * span);
    let depth = mix(depths.x, depths.y, along);
    let radius = mix(node.a.w, node.b.w, along);
    let cell = view.cellAngle * depth;
    if depth <= 0.0 || aside >= radius + PROXY_REACH * cell {
        return Hit(NOTHING, 0.0);
    }
    let across = min(aside / max(radius, 1e-30), 1.0);
    let travel = max(depth - radius * sqrt(1.0 - across * across), 1e-4);
    // The normal is that of the side which faces the eye: the true one turns right round in a cell.
    let axis = node.b.xyz - node.a.xyz;
    let normal = axis * (dot(axis, ray) / max(dot(axis, axis), 1e-30)) - 1.001 * ray;
    let level = mix(node.levels.x, node.levels.y, along);
    return Hit(Point(node.field, travel, normal, vec2f(level, across)), max(aside - radius, 0.0) / cell);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !inGrid(cell) {
        return;
    }
    seedRandom(cell, TUBE_STREAM + id.z);
    let tile = tileOf(cell);
    var evidence = gather(tile.firstTube, tile.end, rayThrough(candidatePlace(cell, id.z)), NOTHING);
    evidence.point.normal = normalize(evidence.point.normal);
    propose(cell, id.z, evidence);
}
