// Shows what the resolve was given, or with HISTORY what it has gathered, in the scene's place.

#include "std/temporal/frame.wgsl"

@group(0) @binding(1) var shown: texture_2d<f32>;
@group(0) @binding(2) var color: texture_storage_2d<rgba8unorm, write>;

#if HISTORY
// The weight, in frames, that shows as white.
const HEAVIEST: f32 = 32.0;

fn colorOf(pixel: vec2u) -> vec3f {
    return vec3f(log2(max(textureLoad(shown, pixel, 0).a, 1.0)) / log2(HEAVIEST));
}
#else
struct DebugPush {
    view: u32,
}

var<immediate> push: DebugPush;

const VELOCITY_VIEW: u32 = 1u;
const REACTIVITY_VIEW: u32 = 2u;
// The speed, in output pixels a frame, that shows halfway from grey to the full colour.
const HALF_SPEED: f32 = 2.0;
const UNKNOWN: vec3f = vec3f(1.0, 0.0, 1.0);

fn colorOf(pixel: vec2u) -> vec3f {
    let scene = settings.internalRect;
    let uv = (vec2f(pixel - settings.outputRect.xy) + 0.5) / vec2f(settings.outputRect.zw);
    let local = min(vec2u(uv * vec2f(scene.zw)), scene.zw - 1u);
    let velocity = textureLoad(shown, scene.xy + local, 0);
    if push.view != VELOCITY_VIEW {
        // A frame without history has no weight to show.
        return vec3f(select(0.0, 1.0 - velocity.w, push.view == REACTIVITY_VIEW));
    }
    let motion = (velocity.xy - settings.jitterVelocity) * vec2f(settings.outputRect.zw);
    return select(UNKNOWN, vec3f(0.5 + 0.5 * motion / (length(motion) + HALF_SPEED), 0.5), velocity.z > 0.0);
}
#endif

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if inOutputRect(thread.xy) {
        textureStore(color, thread.xy, vec4f(colorOf(thread.xy), 1.0));
    }
}
