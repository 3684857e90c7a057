// The steps of the light's way down to the smallest image, and up again.

#include "tent.wgsl"

struct Push { finerShare: f32 }
var<immediate> push: Push;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var finer: texture_2d<f32>;
@group(0) @binding(3) var result: texture_storage_2d<rgba16float, write>;

fn spread(texel: vec2u, reach: f32) -> vec3f {
    return tent(source, bilinear, (vec2f(texel) + 0.5) / vec2f(textureDimensions(result)), reach);
}

@compute @workgroup_size(8, 8)
fn down(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(result)) {
        textureStore(result, id.xy, vec4f(spread(id.xy, 1.0), 1.0));
    }
}

@compute @workgroup_size(8, 8)
fn up(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(result)) {
        let light = mix(spread(id.xy, 0.75), textureLoad(finer, id.xy, 0).rgb, push.finerShare);
        textureStore(result, id.xy, vec4f(light, 1.0));
    }
}
