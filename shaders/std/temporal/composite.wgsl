// Copies the accumulated picture to its target.

#include "frame.wgsl"

@group(0) @binding(1) var resolved: texture_2d<f32>;
#if HDR
@group(0) @binding(2) var picture: texture_storage_2d<rgba16float, write>;
#else
@group(0) @binding(2) var picture: texture_storage_2d<rgba8unorm, write>;
#endif

@compute @workgroup_size(8, 8)
fn temporalCompositeMain(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= textureDimensions(picture)) {
        return;
    }
    let color = select(vec3f(0.0), textureLoad(resolved, thread.xy, 0).rgb, inOutputRect(thread.xy));
    textureStore(picture, thread.xy, vec4f(color, 1.0));
}
