// What all culling reads, and the test against a frustum.

#include "../scene/records.wgsl"

struct CullTarget {
    draw: u32,
    firstVisible: u32,
    castsShadow: u32,
}

struct DrawCommand {
    indexCount: u32,
    instanceCount: atomic<u32>,
    firstIndex: u32,
    vertexOffset: i32,
    firstInstance: u32,
}

@group(0) @binding(0) var<storage, read> instances: array<Instance>;
@group(0) @binding(3) var<storage, read> batches: array<u32>;
@group(0) @binding(4) var<storage, read> cullTargets: array<CullTarget>;

// The batch of a slot that culling passes over.
const NO_BATCH: u32 = 0u;
// Bounds grow by this share of their size and distance, so that rounding never culls.
const ROUNDING_MARGIN: f32 = 1e-5;

struct Box {
    center: vec3f,
    halfSize: vec3f,
}

fn grown(center: vec4f, halfSize: vec4f) -> Box {
    return Box(center.xyz, halfSize.xyz + ROUNDING_MARGIN * (halfSize.xyz + abs(center.xyz)));
}

fn boundsOf(slot: u32) -> Box {
    return grown(instances[slot].boundsCenter, instances[slot].boundsHalfSize);
}

fn behind(plane: vec4f, box: Box) -> bool {
    return dot(plane, vec4f(box.center, 1.0)) + dot(abs(plane.xyz), box.halfSize) < 0.0;
}

fn inFrustum(viewProjection: mat4x4f, box: Box) -> bool {
    let rows = transpose(viewProjection);
    return !(behind(rows[3] + rows[0], box) || behind(rows[3] - rows[0], box)
        || behind(rows[3] + rows[1], box) || behind(rows[3] - rows[1], box)
        || behind(rows[2], box) || behind(rows[3] - rows[2], box));
}
