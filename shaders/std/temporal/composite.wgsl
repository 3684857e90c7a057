// Copies the accumulated picture to its target, and sharpens it if asked to.

#include "frame.wgsl"
#include "color.wgsl"

@group(0) @binding(1) var resolved: texture_2d<f32>;
#if HDR
@group(0) @binding(2) var picture: texture_storage_2d<rgba16float, write>;
#else
@group(0) @binding(2) var picture: texture_storage_2d<rgba8unorm, write>;
#endif

// At full sharpness, this many times a pixel's difference from its neighbours' mean is added.
const MAX_SHARPENING: f32 = 1.5;

// An unsharp mask that stays within the range of the five pixels, so that it makes no halo.
fn sharpened(pixel: vec2u, color: vec3f) -> vec3f {
    let rect = vec4i(settings.outputRect);
    let center = toWorking(color);
    var least = center;
    var greatest = center;
    var mean = vec3f(0.0);
    var step = vec2i(1, 0);
    for (var side = 0; side < 4; side++) {
        let beside = clamp(vec2i(pixel) + step, rect.xy, rect.xy + rect.zw - 1);
        let neighbor = toWorking(fromStored(textureLoad(resolved, beside, 0).rgb));
        least = min(least, neighbor);
        greatest = max(greatest, neighbor);
        mean += 0.25 * neighbor;
        step = vec2i(-step.y, step.x);
    }
    return fromWorking(clamp(center + MAX_SHARPENING * settings.sharpness * (center - mean), least, greatest));
}

@compute @workgroup_size(16, 8)
fn temporalCompositeMain(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= textureDimensions(picture)) {
        return;
    }
    if !inOutputRect(pixel) {
#if !KEEP_OUTSIDE
        textureStore(picture, pixel, vec4f(0.0, 0.0, 0.0, 1.0));
#endif
        return;
    }
    var color = fromStored(textureLoad(resolved, pixel, 0).rgb);
    if settings.sharpness > 0.0 {
        color = sharpened(pixel, color);
    }
    textureStore(picture, pixel, vec4f(color, 1.0));
}
