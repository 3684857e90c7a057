// How much of each light reaches a point.

#include "shadow_view.wgsl"

@group(0) @binding(0) var sunShadow: texture_depth_2d;
@group(0) @binding(1) var shadowSampler: sampler_comparison;
@group(1) @binding(2) var<storage, read> shadowViews: array<ShadowView>;
@group(1) @binding(3) var localShadows: texture_depth_2d;

const SUN_TAPS: u32 = 12u;
const LOCAL_TAPS: u32 = 6u;
// The radius of the local lights' filter, in texels.
const LOCAL_SOFTNESS: f32 = 1.5;
// Radians.
const GOLDEN_ANGLE: f32 = 2.39996323;
const GOLDEN_TURN: mat2x2f = mat2x2f(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
// The share of the sun's map, at its rim, over which shadows fade out.
const SUN_FADE: f32 = 0.05;

// How far out a tap of a disc lies, as a share of its radius. Each tap is a golden turn from the
// one before, which spreads them evenly.
fn tapDistance(tap: u32, count: u32) -> f32 {
    return sqrt((f32(tap) + 0.5) / f32(count));
}

// Lifts a point off its surface, so that a filter of this radius in texels does not find the
// surface itself. `cosine` is that of the angle between the normal and the light.
fn lifted(position: vec3f, normal: vec3f, cosine: f32, radius: f32, texel: f32) -> vec4f {
    let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    return vec4f(position + normal * texel * (0.5 + (radius + 0.5) * sine), 1.0);
}

fn sunVisibility(position: vec3f, normal: vec3f, cosine: f32, viewProjection: mat4x4f) -> f32 {
    let softness = lighting.shadowSoftness;
    let clip = viewProjection * lifted(position, normal, cosine, softness, lighting.sunTexel);
    let inside = saturate((1.0 - max(abs(clip.x), abs(clip.y))) / SUN_FADE);
    if inside == 0.0 {
        return 1.0;
    }
    let center = clip.xy * 0.5 + 0.5;
    var spoke = vec2f(softness / f32(textureDimensions(sunShadow).x), 0.0);
    var lit = 0.0;
    for (var tap = 0u; tap < SUN_TAPS; tap++) {
        let uv = center + spoke * tapDistance(tap, SUN_TAPS);
        lit += textureSampleCompareLevel(sunShadow, shadowSampler, uv, min(clip.z, 1.0));
        spoke = GOLDEN_TURN * spoke;
    }
    return mix(1.0, lit / f32(SUN_TAPS), inside);
}

// Which face of a cube a direction meets, in the order +x, -x, +y, -y, +z, -z.
fn cubeFace(direction: vec3f) -> u32 {
    let size = abs(direction);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return 2u * axis + u32(direction[axis] < 0.0);
}

// `shadow` is the light's first view and its number of views.
fn localVisibility(position: vec3f, normal: vec3f, cosine: f32, fromLight: vec3f, shadow: vec2u) -> f32 {
    if shadow.y == 0u {
        return 1.0;
    }
    let view = &shadowViews[shadow.x + select(0u, cubeFace(fromLight), shadow.y > 1u)];
    let texel = view.texel.x * length(fromLight);
    let clip = view.viewProjection * lifted(position, normal, cosine, LOCAL_SOFTNESS, texel);
    let ndc = clip.xyz / clip.w;
    let center = view.tile.xy + view.tile.zw * (ndc.xy * 0.5 + 0.5);
    var spoke = vec2f(LOCAL_SOFTNESS / f32(textureDimensions(localShadows).x), 0.0);
    var lit = 0.0;
    for (var tap = 0u; tap < LOCAL_TAPS; tap++) {
        let uv = clamp(center + spoke * tapDistance(tap, LOCAL_TAPS), view.limits.xy, view.limits.zw);
        lit += textureSampleCompareLevel(localShadows, shadowSampler, uv, ndc.z);
        spoke = GOLDEN_TURN * spoke;
    }
    return lit / f32(LOCAL_TAPS);
}
