// Appends each instance whose bounds may touch the view to the ids of its indirect draw.

#include "../scene/records.wgsl"

struct CullTarget {
    draw: u32,
    firstVisible: u32,
}

struct DrawCommand {
    indexCount: u32,
    instanceCount: atomic<u32>,
    firstIndex: u32,
    vertexOffset: i32,
    firstInstance: u32,
}

struct CullPush {
    count: u32,
}

var<immediate> push: CullPush;
@group(0) @binding(0) var<storage, read> instances: array<Instance>;
@group(0) @binding(1) var<storage, read_write> visibleIds: array<u32>;
@group(0) @binding(2) var<storage, read> views: array<View>;
@group(0) @binding(3) var<storage, read> cullIds: array<u32>;
@group(0) @binding(4) var<storage, read> cullTargets: array<CullTarget>;
@group(0) @binding(5) var<storage, read_write> draws: array<DrawCommand>;

// Bounds grow by this share of their size and distance, so that rounding never culls.
const ROUNDING_MARGIN: f32 = 1e-5;

fn behind(plane: vec4f, center: vec3f, halfSize: vec3f) -> bool {
    return dot(plane, vec4f(center, 1.0)) + dot(abs(plane.xyz), halfSize) < 0.0;
}

@compute @workgroup_size(64)
fn cullMain(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= push.count {
        return;
    }
    let id = cullIds[thread.x];
    let center = instances[id].boundsCenter.xyz;
    let exact = instances[id].boundsHalfSize.xyz;
    let halfSize = exact + ROUNDING_MARGIN * (exact + abs(center));

    let rows = transpose(views[0].viewProjection);
    if behind(rows[3] + rows[0], center, halfSize) || behind(rows[3] - rows[0], center, halfSize)
        || behind(rows[3] + rows[1], center, halfSize) || behind(rows[3] - rows[1], center, halfSize)
        || behind(rows[2], center, halfSize) || behind(rows[3] - rows[2], center, halfSize) {
        return;
    }
    let destination = cullTargets[thread.x];
    let place = atomicAdd(&draws[destination.draw].instanceCount, 1u);
    visibleIds[destination.firstVisible + place] = id;
}
