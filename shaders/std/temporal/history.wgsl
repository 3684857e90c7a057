// What one frame leaves for the next.
//
// The colour history's alpha is the weight behind its colour, in frames. marks.wgsl describes the
// depth history.

@group(0) @binding(4) var previousColor: texture_2d<f32>;
@group(0) @binding(5) var previousDepth: texture_2d<f32>;
@group(0) @binding(6) var bilinear: sampler;
@group(0) @binding(7) var colorHistory: texture_storage_2d<rgba16float, write>;
@group(0) @binding(8) var depthHistory: texture_storage_2d<r32float, write>;

// Catmull-Rom blurs when it is repeated, so this much is moved from its outer taps to its inner
// ones. Both sides give the same, which keeps the picture in its place.
const CUBIC_SHARPENING: f32 = 0.045;

// From output pixels, counted from the corner of the output rectangle, to a place in the histories.
fn historyUv(position: vec2f) -> vec2f {
    let texel = 1.0 / push.historySize;
    return position * texel + vec2f(settings.outputRect.xy) * texel;
}

// These two keep a tap within the rectangle.
fn notBefore(uv: vec2f) -> vec2f {
    return max(uv, historyUv(vec2f(0.5)));
}

fn notAfter(uv: vec2f) -> vec2f {
    return min(uv, historyUv(vec2f(settings.outputRect.zw) - 0.5));
}

fn pastSurfaceAt(position: vec2f) -> f32 {
    return textureSampleLevel(previousDepth, point, historyUv(position), 0.0).r;
}

fn pastTap(uv: vec2f) -> vec4f {
    return textureSampleLevel(previousColor, bilinear, uv, 0.0);
}

fn roughPastAt(position: vec2f) -> vec3f {
    return toWorking(fromStored(pastTap(notAfter(notBefore(historyUv(position)))).rgb));
}

// Cubic interpolation in five bilinear taps: the four corners weigh next to nothing. The pixels of
// a cell move together, so they share it.
struct Cubic {
    // From a pixel's centre, in UV, to the column and row before its past, and to those that straddle it.
    before: vec2f,
    between: vec2f,
    // The weights of the taps left, above, right and below. The one between has the rest.
    weights: vec4f,
}

fn cubicFor(motion: vec2f) -> Cubic {
    let first = floor(-motion);
    let t = -motion - first;
    let before = -t * (1.0 - t) * (0.5 * (1.0 - t) + CUBIC_SHARPENING);
    let after = -t * (1.0 - t) * (0.5 * t + CUBIC_SHARPENING);
    let middle = 1.0 - before - after;
    let weights = vec4f(before, after) * middle.yxyx;
    let between = first + (t * t * (3.0 - 2.0 * t) - before) / middle;
    return Cubic((first - 1.0) / push.historySize, between / push.historySize, weights / (middle.x * middle.y + dot(weights, vec4f(1.0))));
}

// `center` is that of the pixel whose past it is.
fn pastColorAt(center: vec2f, cubic: Cubic) -> vec4f {
    let uv = historyUv(center);
    let before = notBefore(uv + cubic.before);
    let between = notAfter(notBefore(uv + cubic.between));
    let after = notAfter(uv + (cubic.before + 3.0 / push.historySize));
    let middle = pastTap(between);
    let color = middle.rgb * (1.0 - dot(cubic.weights, vec4f(1.0)))
        + pastTap(vec2f(before.x, between.y)).rgb * cubic.weights.x
        + pastTap(vec2f(between.x, before.y)).rgb * cubic.weights.y
        + pastTap(vec2f(after.x, between.y)).rgb * cubic.weights.z
        + pastTap(vec2f(between.x, after.y)).rgb * cubic.weights.w;
    return vec4f(toWorking(fromStored(color)), middle.a);
}

// A store may round towards zero, which over many frames of feedback would darken the picture.
fn nearestHalf(value: vec3f) -> vec3f {
    const DROPPED_BITS: u32 = 0x1fffu;
    return bitcast<vec3f>((bitcast<vec3u>(value) + (DROPPED_BITS + 1u) / 2u) & vec3u(~DROPPED_BITS));
}

// `pixel` is in the images.
fn storeHistory(pixel: vec2u, color: vec3f, weight: f32, surface: f32) {
    textureStore(colorHistory, pixel, vec4f(nearestHalf(toStored(color)), weight));
    textureStore(depthHistory, pixel, vec4f(surface));
}

// Clears a cell's share of the histories outside the output rectangle, where a tap may graze.
fn clearOutside(texel: vec2u) {
    let size = vec2u(push.historySize);
    if all(size == settings.outputRect.zw) {
        return;
    }
    for (var y = texel.y; y < size.y; y += settings.internalRect.w) {
        for (var x = texel.x; x < size.x; x += settings.internalRect.z) {
            if !inOutputRect(vec2u(x, y)) {
                storeHistory(vec2u(x, y), vec3f(0.0), 0.0, 0.0);
            }
        }
    }
}
