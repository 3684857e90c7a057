// Appends each instance that the camera may see to the ids of its indirect draw.
//
// With OCCLUSION there are two phases. The first only guesses, from where things were in the
// previous frame. The second tests what the first deferred against this frame's own depths, so
// only that test can change the picture.

#include "common.wgsl"

struct CullPush {
    slotCount: u32,
}

var<immediate> push: CullPush;
@group(0) @binding(1) var<storage, read_write> visibleIds: array<u32>;
@group(0) @binding(2) var<storage, read> views: array<View>;
@group(0) @binding(5) var<storage, read_write> draws: array<DrawCommand>;

fn append(slot: u32) {
    let list = cullTargets[batches[slot]];
    visibleIds[list.firstVisible + atomicAdd(&draws[list.draw].instanceCount, 1u)] = slot;
}

#if OCCLUSION
#include "occlusion.wgsl"

@group(0) @binding(7) var<storage, read_write> deferred: array<u32>;

fn wasHidden(slot: u32) -> bool {
    let view = &views[0];
    let instance = &instances[slot];
    if (view.flags.x & PREVIOUS_HZB_VALID) == 0u || (instance.metadata.x & PREVIOUS_BOUNDS_VALID) == 0u {
        return false;
    }
    let box = grown(instance.previousBoundsCenter, instance.previousBoundsHalfSize);
    return !inFrustum(view.previousViewProjection, box)
        || occluded(box, view.previousViewProjection, view.previousViewport.zw, view.previousHzbSize.z);
}

@compute @workgroup_size(64)
fn postCullMain(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= push.slotCount || deferred[slot] == 0u {
        return;
    }
    if !occluded(boundsOf(slot), views[0].viewProjection, views[0].viewport.zw, views[0].hzbSize.z) {
        append(slot);
    }
}
#endif

@compute @workgroup_size(64)
fn mainCullMain(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= push.slotCount {
        return;
    }
    var visible = batches[slot] != NO_BATCH && inFrustum(views[0].viewProjection, boundsOf(slot));
#if OCCLUSION
    let defer = visible && wasHidden(slot);
    deferred[slot] = u32(defer);
    visible = visible && !defer;
#endif
    if visible {
        append(slot);
    }
}
