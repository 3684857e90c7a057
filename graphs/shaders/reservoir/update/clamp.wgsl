// Holds the history of surfaces to what this frame shows around the cell.

#include "rows.wgsl"

// The box reaches this many standard deviations from the neighbourhood's mean.
const BOX_DEVIATIONS = 2.0;
// Light whose deviation is under this share of its mean has no detail to keep.
const EVEN_DEVIATION = 0.03;
// Noisy history that is between these many standard errors from that mean gives way.
const DOUBTFUL_ERRORS = vec2f(2.0, 3.5);

struct Clamped {
    color: vec3f,
    // From 0 to 1: how far it was from the current light.
    change: f32,
}

struct Neighborhood { mean: vec3f, deviation: vec3f, least: vec3f, most: vec3f }

fn neighborhoodOf(current: texture_2d_array<u32>, cell: vec2i) -> Neighborhood {
    var sum = vec3f(0.0);
    var squares = vec3f(0.0);
    var least = vec3f(SKY_TRAVEL);
    var most = vec3f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let light = loadMeans(current, clampToGrid(cell + vec2i(tap % 3, tap / 3) - 1), SURFACES).color;
        sum += light;
        squares += light * light;
        least = min(least, light);
        most = max(most, light);
    }
    let mean = sum / 9.0;
    return Neighborhood(mean, sqrt(max(squares / 9.0 - mean * mean, vec3f(0.0))), least, most);
}

fn isEven(around: Neighborhood) -> bool {
    return luminance(around.deviation) <= EVEN_DEVIATION * luminance(around.mean);
}

fn clampTo(around: Neighborhood, color: vec3f, noise: f32) -> Clamped {
    let mean = around.mean;
    let reach = BOX_DEVIATIONS * around.deviation;
    let clamped = clamp(clamp(color, mean - reach, mean + reach), around.least, around.most);
    var change = saturate(length(color - clamped) / (length(around.most - around.least) + 0.1 * length(mean) + LEAST_TARGET));
    if noise > 0.0 {
        // Noise makes the box so wide that a real change fits inside. The mean of nine still tells.
        let standardError = noise * length(mean) / sqrt(3.0 * 9.0 * f32(view.candidateCount));
        let errors = length(color - mean) / (standardError + LEAST_TARGET);
        change = max(change, smoothstep(DOUBTFUL_ERRORS.x, DOUBTFUL_ERRORS.y, errors));
    }
    return Clamped(clamped, change);
}
