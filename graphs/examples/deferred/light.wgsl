#include "camera.wgsl"

@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(1) var normals: texture_2d<f32>;
@group(0) @binding(2) var depth: texture_depth_2d;
@group(0) @binding(3) var occlusion: texture_2d<f32>;
@group(0) @binding(4) var openness: texture_storage_2d<r32float, write>;

const TAPS = 24;
const REACH_BLOCKS = 0.9;
// Cosines below this are a flat surface's own rounding.
const FLAT_COSINE = 0.05;
const OCCLUSION_GAIN = 2.6;
const GOLDEN_RADIANS = 2.3999632;
// The blur leaves out neighbours that lie this far off the pixel's plane.
const EDGE_BLOCKS = 0.05;

const TO_SUN = vec3f(0.6, 0.78, 0.18);
const SUN = vec3f(0.55, 0.48, 0.36);
const SKY = vec3f(0.50, 0.58, 0.72);

fn positionAt(wanted: vec2i) -> vec3f {
    let size = vec2i(textureDimensions(depth));
    let pixel = clamp(wanted, vec2i(0), size - 1);
    return toView(vec2f(pixel) + 0.5, textureLoad(depth, pixel, 0), vec2f(size));
}

fn normalAt(pixel: vec2i) -> vec3f {
    return 2.0 * textureLoad(normals, pixel, 0).xyz - 1.0;
}

@compute @workgroup_size(8, 8)
fn occlude(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(openness)) {
        return;
    }
    let pixel = 2 * vec2i(id.xy);
    let here = positionAt(pixel);
    let normal = normalAt(pixel);
    let reachPixels = REACH_BLOCKS * f32(textureDimensions(depth).y) / (2.0 * VIEW_HALF_HEIGHT);
    // The spiral of taps turns from texel to texel, in a 4x4 pattern that the blur evens out.
    let turn = f32(id.x % 4u + 4u * (id.y % 4u));
    var blocked = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let angle = GOLDEN_RADIANS * (f32(tap) + turn);
        let radius = reachPixels * (f32(tap) + turn / 16.0) / TAPS;
        let towards = positionAt(pixel + vec2i(radius * vec2f(cos(angle), sin(angle)))) - here;
        let distance = max(length(towards), EDGE_BLOCKS);
        blocked += max(dot(normal, towards) / distance - FLAT_COSINE, 0.0) * saturate(2.0 - distance / REACH_BLOCKS);
    }
    textureStore(openness, id.xy, vec4f(saturate(1.0 - OCCLUSION_GAIN * blocked / TAPS)));
}

fn blurredOpenness(pixel: vec2i, normal: vec3f) -> f32 {
    let here = positionAt(pixel);
    // A pixel with no neighbour on its plane takes the texel that it lies in.
    var sum = 1e-3 * vec2f(textureLoad(occlusion, pixel / 2, 0).x, 1.0);
    for (var tap = 0; tap < 16; tap++) {
        let texel = max(pixel / 2 + vec2i(tap % 4, tap / 4) - 1, vec2i(0));
        if abs(dot(positionAt(2 * texel) - here, normal)) < EDGE_BLOCKS {
            sum += vec2f(textureLoad(occlusion, texel, 0).x, 1.0);
        }
    }
    return sum.x / sum.y;
}

@fragment
fn light(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(at.xy);
    let surface = textureLoad(albedo, pixel, 0);
    let normal = normalAt(pixel);
    var lit = SKY + SUN * max(dot(normal, TO_SUN * VIEW), 0.0);
#if SSAO
    lit *= blurredOpenness(pixel, normal);
#endif
    return vec4f(mix(SKY, surface.rgb * lit, surface.a), 1.0);
}
