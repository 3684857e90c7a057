// Analytic hits of tubes. A wide proxy tells each cell that a tube is near, and how it moves; only
// the core has any light or hides anything.

#include "gather.wgsl"
#include "piece.wgsl"
#include "propose.wgsl"

fn probe(node: Node, ray: vec3f) -> Hit {
    let passed = passing(node, ray);
    if passed.gap >= PROXY_REACH {
        return MISS;
    }
    let across = min(length(passed.aside) / max(passed.radius, 1e-30), 1.0);
    return Hit(tubePoint(node, ray, passed, across), max(passed.gap, 0.0), 2.0 * passed.radius);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !inGrid(cell) {
        return;
    }
    seedRandom(cell, TUBE_STREAM + id.z);
    let tile = tileOf(cell);
    let evidence = gather(tile.firstTube, tile.end, rayThrough(candidatePlace(cell, id.z)), NOTHING);
    propose(cell, id.z, evidence);
}
