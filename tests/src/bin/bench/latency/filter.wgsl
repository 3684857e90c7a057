#include "color.wgsl"

struct Push { gain: f32 }
var<immediate> push: Push;

@group(0) @binding(0) var near: texture_2d<f32>;
@group(0) @binding(1) var far: texture_2d<f32>;
@group(0) @binding(2) var result: texture_storage_2d<rgba16float, write>;

// Each copy of this file has another.
const SERIAL = 1234u;

fn fetch(image: texture_2d<f32>, uv: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(image));
    return compress(textureLoad(image, vec2i(clamp(uv * size, vec2f(0), size - 1)), 0).rgb);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if any(id.xy >= size) { return; }
    let uv = (vec2f(id.xy) + 0.5) / vec2f(size);
    let middle = fetch(far, uv);
    var sum = vec4f(middle, 1);
    for (var tap = 0; tap < 9; tap++) {
        let color = fetch(near, uv + vec2f(vec2i(tap % 3, tap / 3) - 1) / vec2f(size));
        sum += vec4f(color, 1) * exp(-abs(luma(color) - luma(middle)));
    }
    var color = sum.rgb / sum.a;
#if SHARP
    color = max(2 * middle - color, vec3f(0));
#endif
    textureStore(result, id.xy, vec4f(expand(color) * push.gain, noise(id.xy, SERIAL)));
}
