// Counts the pixels of the scene that took history, and those that did not.

#include "frame.wgsl"
#include "marks.wgsl"

@group(0) @binding(1) var depthHistory: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>, 2>;

var<workgroup> tile: array<atomic<u32>, 2>;

@compute @workgroup_size(8, 8)
fn temporalCountsMain(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) index: u32) {
    if inOutputRect(thread.xy) {
        let accepted = hasMark(textureLoad(depthHistory, thread.xy, 0).r, ACCEPTED_BIT);
        atomicAdd(&tile[u32(!accepted)], 1u);
    }
    workgroupBarrier();
    if index < 2u {
        atomicAdd(&counts[index], atomicLoad(&tile[index]));
    }
}
