// Makes the resolve's velocity from an engine's motion, which lacks the previous depth.

#include "std/temporal/velocity.wgsl"
#include "std/temporal/frame.wgsl"

struct UpscalerMotion {
    reprojection: mat4x4f,
    scale: vec2f,
}

var<immediate> push: UpscalerMotion;

@group(0) @binding(1) var depth: texture_2d<f32>;
@group(0) @binding(2) var motion: texture_2d<f32>;
@group(0) @binding(3) var previousDepth: texture_2d<f32>;
@group(0) @binding(4) var velocity: texture_storage_2d<rgba16float, write>;
#if MASKED
@group(0) @binding(5) var reactive: texture_2d<f32>;
#endif

// A surface stands still in the world if the camera explains its motion to this many input pixels.
const STANDING_ERROR: f32 = 0.05;

// The linear depth that the surface at `uv`, which has moved by `moved`, had in the last frame.
fn depthBefore(uv: vec2f, moved: vec2f, device: f32) -> f32 {
    let fraction = settings.linearDepth.xz * device + settings.linearDepth.yw;
    if fraction.y * MAX_LINEAR_DEPTH <= fraction.x {
        return MAX_LINEAR_DEPTH;
    }
    let size = vec2f(settings.internalRect.zw);
    let before = push.reprojection * vec4f(2.0 * uv - 1.0, device, 1.0);
    let standing = before.z / fraction.y;
    let origin = uv - settings.jitter / size - moved;
    if distance((0.5 * before.xy / before.w + 0.5) * size, origin * size) < STANDING_ERROR {
        return standing;
    }
    // It may have stood, kept its distance from the camera, or anything between.
    let carried = fraction.x / fraction.y;
    let rect = vec4f(settings.outputRect);
    let seen = textureLoad(previousDepth, vec2u(rect.xy + min(saturate(origin) * rect.zw, rect.zw - 1.0)), 0).r;
    return clamp(seen, min(standing, carried), max(standing, carried));
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let texel = thread.xy;
    // The resolve reads nothing outside the rectangle. Left of it or above, the difference wraps.
    let local = texel - settings.internalRect.xy;
    if any(local >= settings.internalRect.zw) {
        return;
    }
    let uv = (vec2f(local) + 0.5) / vec2f(settings.internalRect.zw);
    let moved = textureLoad(motion, texel, 0).xy * push.scale;
    let device = textureLoad(depth, texel, 0).r;
    var trust = 1.0;
#if MASKED
    trust -= textureLoad(reactive, texel, 0).r;
#endif
    var result = vec4f(0.0);
    if allFinite(vec4f(moved, device, 0.0)) {
        result = vec4f(moved, clamp(depthBefore(uv, moved, device), 0.0, MAX_LINEAR_DEPTH), trust);
    }
    textureStore(velocity, texel, result);
}
