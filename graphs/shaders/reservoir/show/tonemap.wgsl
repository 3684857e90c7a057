// Presentation: bloom, exposure and the tone curve.

#include "tent.wgsl"
#include "tone.wgsl"

struct Push { exposure: f32, bloom: f32 }
var<immediate> push: Push;

@group(0) @binding(0) var resolved: texture_2d<f32>;
@group(0) @binding(1) var glow: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var color: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(color);
    if all(id.xy < size) {
        let scattered = tent(glow, bilinear, (vec2f(id.xy) + 0.5) / vec2f(size), 0.5);
        let light = mix(textureLoad(resolved, id.xy, 0).rgb, scattered, push.bloom);
        textureStore(color, id.xy, vec4f(displayed(push.exposure * light), 1.0));
    }
}
