// Where a ray passes a piece of a tube.

#include "../common/shade.wgsl"
#include "nodes.wgsl"

// How much wider than the core the proxy is, in cells. A cell that the core touches has every
// position within its diagonal of it.
const PROXY_REACH = 1.5;

struct Passing {
    // From the ray to the nearest point of the axis.
    aside: vec3f,
    // Along the ray, and along the piece from 0 to 1.
    depth: f32,
    along: f32,
    radius: f32,
    // The cells by which the ray misses the core; below 0 inside it.
    gap: f32,
}

fn passing(node: Node, ray: vec3f) -> Passing {
    // Seen along the ray, the piece is a line in a plane, and the ray is that plane's origin.
    let depths = vec2f(dot(node.a.xyz, ray), dot(node.b.xyz, ray));
    let start = node.a.xyz - depths.x * ray;
    let span = node.b.xyz - depths.y * ray - start;
    let along = saturate(-dot(start, span) / max(dot(span, span), 1e-30));
    let aside = start + along * span;
    let depth = mix(depths.x, depths.y, along);
    let radius = mix(node.a.w, node.b.w, along);
    let gap = select(PROXY_REACH, (length(aside) - radius) / (view.cellAngle * depth), depth > 0.0);
    return Passing(aside, depth, along, radius, gap);
}

// The point that is `across` of the way from the axis to the rim. Its normal is that of the side
// which faces the eye: the true one turns right round within a cell.
fn tubePoint(node: Node, ray: vec3f, passed: Passing, across: f32) -> Point {
    let travel = max(passed.depth - passed.radius * sqrt(1.0 - across * across), view.near);
    let axis = node.b.xyz - node.a.xyz;
    let normal = normalize(axis * (dot(axis, ray) / max(dot(axis, axis), 1e-30)) - 1.001 * ray);
    return Point(node.field, travel, normal, vec2f(mix(node.levels.x, node.levels.y, passed.along), across));
}
