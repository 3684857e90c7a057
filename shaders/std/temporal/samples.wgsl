// This frame's colour around one output pixel, from the 3x3 nearest jittered samples.

@group(0) @binding(1) var sceneColor: texture_2d<f32>;

// A sample counts towards the pixels whose squares hold it. Their borders are soft, over this
// share of their side each way, and its shares always add up to 1.
const BORDER_SOFTNESS: f32 = 0.3;
// The deviations, in internal pixels, of the filter for a pixel with no history.
const ACROSS_EDGE_SIGMA: f32 = 0.42;
const ALONG_EDGE_SIGMA: f32 = 1.0;
// The luma gradient, summed by the Sobel operator, at which an edge counts half.
const EDGE_GRADIENT: f32 = 0.2;
// An edge is level, or upright, if the squares of its steps differ by this factor between the axes.
const EDGE_ANISOTROPY: f32 = 4.0;

// An output pixel's place among the internal ones.
struct Footprint {
    // The texel with the nearest sample, from the corner of the internal rectangle.
    texel: vec2i,
    // From the pixel's centre to that sample, in internal pixels.
    offset: vec2f,
    // Output pixels for each internal one.
    magnification: vec2f,
}

struct Samples {
    // The weighted sum of the colours, and the sum of the weights, which is 1 on average.
    sum: vec4f,
    least: vec3f,
    greatest: vec3f,
    mean: vec3f,
    deviation: vec3f,
    // Of each chroma with luma.
    covariance: vec2f,
    lumaGradient: vec2f,
}

// `position` is in output pixels, from the corner of the output rectangle.
fn footprintAt(position: vec2f) -> Footprint {
    let magnification = vec2f(settings.outputRect.zw) / vec2f(settings.internalRect.zw);
    let jittered = position / magnification + settings.jitter;
    let texel = floor(jittered);
    return Footprint(vec2i(texel), texel + 0.5 - jittered, magnification);
}

// Where a texel of the internal rectangle is in the images. None lies outside the rectangle.
fn internalTexel(texel: vec2i) -> vec2i {
    let rect = vec4i(settings.internalRect);
    return rect.xy + clamp(texel, vec2i(0), rect.zw - 1);
}

fn neighbor(index: i32) -> vec2i {
    return vec2i(index % 3 - 1, index / 3 - 1);
}

// A sample that is not finite counts as black.
fn colorAt(texel: vec2i) -> vec3f {
    let color = textureLoad(sceneColor, internalTexel(texel), 0).rgb;
    return toWorking(select(vec3f(0.0), color, allFinite(vec4f(color, 0.0))));
}

// For each axis, from 0 to 1: how little luma changes along it, compared with the other.
fn evenness(colors: ptr<function, array<vec3f, 9>>) -> vec2f {
    var change = vec2f(0.0);
    for (var line = 0; line < 3; line++) {
        let row = vec3f(colors[3 * line].x, colors[3 * line + 1].x, colors[3 * line + 2].x);
        let column = vec3f(colors[line].x, colors[line + 3].x, colors[line + 6].x);
        let steps = vec4f(row.xz - row.y, column.xz - column.y);
        change += vec2f(dot(steps.xy, steps.xy), dot(steps.zw, steps.zw));
    }
    return saturate((change.yx - EDGE_ANISOTROPY * change) / (change.yx + COLOR_NOISE * COLOR_NOISE));
}

// `square` is the size of the pixel, in internal pixels. It is stretched along a level or upright
// edge, where pixels side by side would otherwise take their samples from different frames and
// make a comb. A `thin` thing looks level between its steps, and would be blurred.
fn gatherSamples(footprint: Footprint, square: vec2f, thin: bool) -> Samples {
    let zero = vec3f(0.0);
    var samples = Samples(vec4f(0.0), vec3f(1.0), vec3f(-1.0), zero, zero, vec2f(0.0), vec2f(0.0));
    var squares = zero;
    var colors: array<vec3f, 9>;
    for (var index = 0; index < 9; index++) {
        colors[index] = colorAt(footprint.texel + neighbor(index));
    }
    let side = mix(square, vec2f(1.0), evenness(&colors) * f32(!thin));
    for (var index = 0; index < 9; index++) {
        let color = colors[index];
        let step = vec2f(neighbor(index));
        let away = abs(footprint.offset + step) / side;
        let inside = 1.0 - smoothstep(vec2f(0.5 - BORDER_SOFTNESS), vec2f(0.5 + BORDER_SOFTNESS), away);
        samples.sum += vec4f(color, 1.0) * inside.x * inside.y;
        samples.least = min(samples.least, color);
        samples.greatest = max(samples.greatest, color);
        samples.mean += color / 9.0;
        squares += color * color / 9.0;
        samples.covariance += color.x * color.yz / 9.0;
        samples.lumaGradient += color.x * step * (2.0 - abs(step.yx));
    }
    samples.sum /= side.x * side.y;
    samples.deviation = sqrt(max(squares - samples.mean * samples.mean, zero));
    samples.covariance -= samples.mean.x * samples.mean.yz;
    return samples;
}

// About the range of luma in the background, if a thin thing of one colour is before it.
fn strayTones(samples: Samples) -> f32 {
    let range = samples.greatest.x - samples.least.x;
    // The variance reaches this bound only if every sample is at one end of the range.
    let bound = (samples.greatest.x - samples.mean.x) * (samples.mean.x - samples.least.x);
    return 2.0 * (bound - samples.deviation.x * samples.deviation.x) / (range + COLOR_NOISE);
}

// The pixel from this frame alone, smoothed along any edge and hardly at all across it.
fn spatialEstimate(footprint: Footprint, lumaGradient: vec2f) -> vec3f {
    let steepness = dot(lumaGradient, lumaGradient) + EDGE_GRADIENT * EDGE_GRADIENT;
    let edge = vec2f(-lumaGradient.y, lumaGradient.x) * inverseSqrt(steepness);
    let ratio = ACROSS_EDGE_SIGMA / ALONG_EDGE_SIGMA;
    var sum = vec4f(0.0);
    for (var index = 0; index < 9; index++) {
        let away = (footprint.offset + vec2f(neighbor(index))) / ACROSS_EDGE_SIGMA;
        let along = dot(away, edge);
        let weight = exp(-0.5 * (dot(away, away) - (1.0 - ratio * ratio) * along * along));
        sum += vec4f(colorAt(footprint.texel + neighbor(index)), 1.0) * weight;
    }
    return sum.rgb / sum.a;
}
