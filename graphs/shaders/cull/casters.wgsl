// Appends each caster that the sun's map shows, and each that a local light's tile shows, to the
// ids of its indirect draw.

#include "common.wgsl"
#include "../lighting/shadow_view.wgsl"

struct ShadowCullPush {
    sunViewProjection: mat4x4f,
    slotCount: u32,
    shadowViewCount: u32,
}

var<immediate> push: ShadowCullPush;
@group(0) @binding(1) var<storage, read_write> sunCasters: array<u32>;
@group(0) @binding(2) var<storage, read> shadowViews: array<ShadowView>;
@group(0) @binding(5) var<storage, read_write> sunDraws: array<DrawCommand>;
@group(0) @binding(6) var<storage, read_write> localDraws: array<DrawCommand>;
@group(0) @binding(7) var<storage, read_write> localCasters: array<u32>;

@compute @workgroup_size(64)
fn shadowCullMain(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= push.slotCount || batches[slot] == NO_BATCH {
        return;
    }
    let list = cullTargets[batches[slot]];
    if list.castsShadow == 0u {
        return;
    }
    let box = boundsOf(slot);
    if inFrustum(push.sunViewProjection, box) {
        sunCasters[list.firstVisible + atomicAdd(&sunDraws[list.draw].instanceCount, 1u)] = slot;
    }
    for (var view = 0u; view < push.shadowViewCount; view++) {
        if inFrustum(shadowViews[view].viewProjection, box) {
            localCasters[list.firstVisible + atomicAdd(&localDraws[list.draw].instanceCount, 1u)] = slot;
            return;
        }
    }
}
