// A pixel from this frame alone, smoothed along any edge and hardly at all across it.

// The filter's deviations, in internal pixels.
const ACROSS_EDGE_SIGMA: f32 = 0.42;
const ALONG_EDGE_SIGMA: f32 = 0.85;
// The luma gradient, summed by the Sobel operator, at which an edge counts half.
const EDGE_GRADIENT: f32 = 0.15;
// The share of its contrast with the 3x3 that is added, for what the filter takes away.
const ESTIMATE_SHARPENING: f32 = 0.35;

// `across` and `down` lead to a row of samples, and `edge` is as long as the edge is clear.
fn estimateWeights(across: vec3f, down: f32, edge: vec2f) -> vec3f {
    let ratio = ACROSS_EDGE_SIGMA / ALONG_EDGE_SIGMA;
    let along = across * edge.x + down * edge.y;
    let squares = across * across + down * down - (1.0 - ratio * ratio) * along * along;
    return exp(squares * (-0.5 / (ACROSS_EDGE_SIGMA * ACROSS_EDGE_SIGMA)));
}

// `offset` leads from the pixel's centre to the middle sample, in internal pixels.
fn spatialEstimate(samples: Samples, offset: vec2f) -> vec3f {
    const SOBEL: vec3f = vec3f(1.0, 2.0, 1.0);
    let luma = lumas(samples);
    let columns = luma * SOBEL;
    let gradient = vec2f(columns.z - columns.x, dot(luma[2] - luma[0], SOBEL));
    let edge = vec2f(-gradient.y, gradient.x) * inverseSqrt(dot(gradient, gradient) + EDGE_GRADIENT * EDGE_GRADIENT);
    let top = estimateWeights(offset.x + STEPS, offset.y - 1.0, edge);
    let middle = estimateWeights(offset.x + STEPS, offset.y, edge);
    let bottom = estimateWeights(offset.x + STEPS, offset.y + 1.0, edge);
    let sum = samples.top * top + samples.middle * middle + samples.bottom * bottom;
    let color = sum / dot(top + middle + bottom, vec3f(1.0));
    return clamp(color + ESTIMATE_SHARPENING * (color - samples.mean), samples.least, samples.greatest);
}
