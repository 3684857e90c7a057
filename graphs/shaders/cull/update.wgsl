// Copies each changed instance to its slot.

#include "../scene/records.wgsl"

struct InstanceChange {
    instance: Instance,
    slot: u32,
    batch: u32,
}

struct UpdatePush {
    count: u32,
}

var<immediate> push: UpdatePush;
@group(0) @binding(0) var<storage, read> changes: array<InstanceChange>;
@group(0) @binding(1) var<storage, read_write> instances: array<Instance>;
@group(0) @binding(2) var<storage, read_write> batches: array<u32>;

@compute @workgroup_size(64)
fn updateMain(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < push.count {
        let change = changes[thread.x];
        instances[change.slot] = change.instance;
        batches[change.slot] = change.batch;
    }
}
