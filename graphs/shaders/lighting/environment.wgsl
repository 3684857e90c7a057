// The sky's light, and the way from radiance to the display. The includer binds `lighting`.

#include "srgb.wgsl"

struct LightingHeader {
    sunColor: vec3f,
    sunTexel: f32,
    zenith: vec3f,
    ambient: f32,
    horizon: vec3f,
    fogDensity: f32,
    ground: vec3f,
    mipBias: f32,
    localLightCount: u32,
    shadowSoftness: f32,
    linearDepth: vec2f,
}

// How fast the horizon's colour gives way to the zenith's, for each unit of a direction's y.
const HORIZON_FALLOFF: f32 = 6.0;
// The share of the sun's colour in the haze around it, and how fast that fades with 1 - cosine.
const SUN_HAZE: f32 = 0.16;
const SUN_HAZE_FALLOFF: f32 = 7.0;

// Up is +y. Below the horizon this is the colour of distant fog.
fn skyRadiance(direction: vec3f, toSun: vec3f) -> vec3f {
    let nearHorizon = exp(-HORIZON_FALLOFF * max(direction.y, 0.0));
    let haze = SUN_HAZE * exp(SUN_HAZE_FALLOFF * (dot(direction, toSun) - 1.0));
    return mix(lighting.zenith, lighting.horizon, nearHorizon) + haze * lighting.sunColor;
}

// The radiance up to which the tone curve is the identity.
const SHOULDER: f32 = 0.55;
// The share of a channel's excess over white that spills into the others.
const HIGHLIGHT_SPILL: f32 = 0.06;

// Leaves shadows and midtones alone, and rolls highlights off towards white.
fn toneMap(radiance: vec3f) -> vec3f {
    let peak = max(radiance.r, max(radiance.g, radiance.b));
    let spilled = radiance + HIGHLIGHT_SPILL * max(peak - 1.0, 0.0);
    let excess = max(spilled - SHOULDER, vec3f(0.0));
    return min(spilled, vec3f(SHOULDER)) + (1.0 - SHOULDER) * excess / (excess + 1.0 - SHOULDER);
}
