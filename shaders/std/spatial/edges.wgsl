// Marks which of each pixel's four sides lie on an edge: left, top, right and bottom.

#include "source.wgsl"

@group(0) @binding(2) var edges: texture_storage_2d<rgba8unorm, write>;

// The least step of a channel that is an edge.
const LEAST_STEP: f32 = 0.06;
// Beside a step this many times as large, a step is only that edge's slope.
const DOMINANCE: f32 = 2.0;

// Both pixels of a pair come to the same answer: it looks at the steps around both.
fn isEdge(pixel: vec2i, color: vec3f, side: vec2i) -> bool {
    let other = colorAt(pixel + side);
    let step = largest(abs(color - other));
    if step < LEAST_STEP {
        return false;
    }
    var rival = max(abs(color - colorAt(pixel - side)), abs(other - colorAt(pixel + 2 * side)));
    for (var way = -1; way <= 1; way += 2) {
        let beside = pixel + way * side.yx;
        rival = max(rival, max(abs(color - colorAt(beside)), abs(other - colorAt(beside + side))));
    }
    return step * DOMINANCE >= largest(rival);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy) - vec2i(settings.sceneRect.xy);
    if inScene(pixel) {
        let color = colorAt(pixel);
        textureStore(edges, thread.xy, vec4f(vec4<bool>(
            isEdge(pixel, color, vec2i(-1, 0)),
            isEdge(pixel, color, vec2i(0, -1)),
            isEdge(pixel, color, vec2i(1, 0)),
            isEdge(pixel, color, vec2i(0, 1)),
        )));
    }
}
