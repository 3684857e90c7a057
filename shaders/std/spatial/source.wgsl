// The host's settings, as std/spatial.rgraph lays them out, and the colours that a pass reads.

struct SpatialFrame {
    sceneRect: vec4u,
    outputRect: vec4u,
    jitter: vec2f,
}

@group(0) @binding(0) var<uniform> settings: SpatialFrame;
@group(0) @binding(1) var source: texture_2d<f32>;

// The largest HDR value that is kept. It fits a 16-bit float.
const MAX_RADIANCE: f32 = 60000.0;
const EXPONENT_BITS: u32 = 0x7f800000u;

// `pixel`, here and in the passes, counts from the corner of the scene's rectangle.
fn inScene(pixel: vec2i) -> bool {
    return all(vec2u(pixel) < settings.sceneRect.zw);
}

// What lies outside the rectangle is stale, so its border stands in for it.
fn texelOf(pixel: vec2i) -> vec2i {
    let rect = vec4i(settings.sceneRect);
    return rect.xy + clamp(pixel, vec2i(0), rect.zw - 1);
}

// From 0 to 1. HDR colour is compressed, so that an edge against a lamp is smoothed like any other.
fn colorAt(pixel: vec2i) -> vec3f {
    let color = textureLoad(source, texelOf(pixel), 0).rgb;
#if HDR
    let finite = (bitcast<vec3u>(color) & vec3u(EXPONENT_BITS)) != vec3u(EXPONENT_BITS);
    let bounded = clamp(select(vec3f(0.0), color, finite), vec3f(0.0), vec3f(MAX_RADIANCE));
    return bounded / (1.0 + largest(bounded));
#else
    return color;
#endif
}

// The opaque texel for such a colour.
fn stored(color: vec3f) -> vec4f {
#if HDR
    return vec4f(color / max(1.0 - largest(color), 1.0 / MAX_RADIANCE), 1.0);
#else
    return vec4f(color, 1.0);
#endif
}

fn largest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}
