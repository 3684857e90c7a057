// Scales the smoothed scene to the output with a cubic filter, and takes its jitter out.

#include "source.wgsl"

#if HDR
@group(0) @binding(2) var result: texture_storage_2d<rgba16float, write>;
#else
@group(0) @binding(2) var result: texture_storage_2d<rgba8unorm, write>;
#endif

// Catmull-Rom's weights for four samples, at `t` between the middle two.
fn cubicWeights(t: f32) -> vec4f {
    let outer = -0.5 * t * (1.0 - t) * vec2f(1.0 - t, t);
    let third = t * t * (3.0 - 2.0 * t) - outer.x;
    return vec4f(outer.x, 1.0 - outer.x - outer.y - third, third, outer.y);
}

// It stays within the range of the nearest four pixels, so that it makes no halo.
fn filtered(position: vec2f) -> vec3f {
    let first = vec2i(floor(position));
    let t = fract(position);
    if all(t == vec2f(0.0)) {
        return colorAt(first);
    }
    let across = cubicWeights(t.x);
    let down = cubicWeights(t.y);
    var sum = vec3f(0.0);
    var least = vec3f(1.0);
    var greatest = vec3f(0.0);
    for (var row = 0; row < 4; row++) {
        let start = first + vec2i(-1, row - 1);
        let colors = mat4x3f(
            colorAt(start),
            colorAt(start + vec2i(1, 0)),
            colorAt(start + vec2i(2, 0)),
            colorAt(start + vec2i(3, 0)),
        );
        sum += colors * across * down[row];
        if row == 1 || row == 2 {
            least = min(least, min(colors[1], colors[2]));
            greatest = max(greatest, max(colors[1], colors[2]));
        }
    }
    return clamp(sum, least, greatest);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= textureDimensions(result)) {
        return;
    }
    // Left of the rectangle or above it, the difference wraps.
    let pixel = thread.xy - settings.outputRect.xy;
    var color = vec3f(0.0);
    if all(pixel < settings.outputRect.zw) {
        let sizes = vec4f(vec4u(settings.sceneRect.zw, settings.outputRect.zw));
        // A device's division need not give exactly 1.
        let scale = select(sizes.xy / sizes.zw, vec2f(1.0), sizes.xy == sizes.zw);
        color = filtered((vec2f(pixel) + 0.5) * scale - 0.5 + settings.jitter);
    }
    textureStore(result, thread.xy, stored(color));
}
