// What one frame leaves for the next.
//
// The colour history's alpha is the weight behind its colour, in frames. marks.wgsl describes the
// depth history.

@group(0) @binding(4) var previousColor: texture_2d<f32>;
@group(0) @binding(5) var previousDepth: texture_2d<f32>;
@group(0) @binding(6) var bilinear: sampler;
@group(0) @binding(7) var colorHistory: texture_storage_2d<rgba16float, write>;
@group(0) @binding(8) var depthHistory: texture_storage_2d<r32float, write>;

// The depth of the cubic filter's negative lobes. Catmull-Rom's 0.5 blurs when it is repeated.
const CUBIC_SHARPNESS: f32 = 0.6;

// `position`, here and below, is in output pixels from the corner of the output rectangle.
fn pastSurfaceAt(position: vec2f) -> PastSurface {
    return unpackSurface(textureLoad(previousDepth, settings.outputRect.xy + vec2u(position), 0).r);
}

fn pastTap(position: vec2f) -> vec4f {
    let rect = vec4f(settings.outputRect);
    let inside = rect.xy + clamp(position, vec2f(0.5), rect.zw - 0.5);
    return textureSampleLevel(previousColor, bilinear, inside / vec2f(textureDimensions(previousColor)), 0.0);
}

// Cubic interpolation in five bilinear taps: the four corners weigh next to nothing.
fn pastColorAt(position: vec2f) -> vec4f {
    let first = floor(position - 0.5) + 0.5;
    let t = position - first;
    if all(t == vec2f(0.0)) {
        return textureLoad(previousColor, settings.outputRect.xy + vec2u(position), 0);
    }
    let before = -CUBIC_SHARPNESS * t * (1.0 - t) * (1.0 - t);
    let after = -CUBIC_SHARPNESS * t * t * (1.0 - t);
    let middle = 1.0 - before - after;
    let between = first + (t * t * (3.0 - 2.0 * t) - before) / middle;

    let center = pastTap(between);
    let sum = vec4f(center.rgb, 1.0) * middle.x * middle.y
        + vec4f(pastTap(vec2f(first.x - 1.0, between.y)).rgb, 1.0) * before.x * middle.y
        + vec4f(pastTap(vec2f(first.x + 2.0, between.y)).rgb, 1.0) * after.x * middle.y
        + vec4f(pastTap(vec2f(between.x, first.y - 1.0)).rgb, 1.0) * middle.x * before.y
        + vec4f(pastTap(vec2f(between.x, first.y + 2.0)).rgb, 1.0) * middle.x * after.y;
    return vec4f(sum.rgb / sum.a, center.a);
}

// A store may round towards zero, which over many frames of feedback would darken the picture.
fn nearestHalf(value: vec4f) -> vec4f {
    const DROPPED_BITS: u32 = 0x1fffu;
    return bitcast<vec4f>((bitcast<vec4u>(value) + (DROPPED_BITS + 1u) / 2u) & vec4u(~DROPPED_BITS));
}

fn storeHistory(pixel: vec2u, color: vec3f, weight: f32, surface: PastSurface) {
    textureStore(colorHistory, pixel, nearestHalf(vec4f(color, weight)));
    textureStore(depthHistory, pixel, vec4f(packSurface(surface)));
}
