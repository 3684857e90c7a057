// Holds the history of surfaces to what this frame shows around the cell.

#include "rows.wgsl"

// The box reaches this many standard deviations from the neighbourhood's mean.
const BOX_DEVIATIONS = 2.0;
// Noisy history that is between these many standard errors from that mean gives way.
const DOUBTFUL_ERRORS = vec2f(2.5, 4.0);

struct Clamped {
    color: vec3f,
    // From 0 to 1: how far it was from the current light.
    change: f32,
}

fn clampToNeighbors(current: texture_2d_array<u32>, cell: vec2i, color: vec3f, noise: f32) -> Clamped {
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
    let deviation = sqrt(max(squares / 9.0 - mean * mean, vec3f(0.0)));
    let clamped = clamp(color, max(least, mean - BOX_DEVIATIONS * deviation), min(most, mean + BOX_DEVIATIONS * deviation));
    var change = saturate(length(color - clamped) / (length(most - least) + 0.1 * length(mean) + LEAST_TARGET));
    if noise > 0.0 {
        // Noise makes the box so wide that a real change fits inside. The mean of nine still tells.
        let standardError = noise * length(mean) / sqrt(3.0 * 9.0 * f32(view.candidateCount));
        let errors = length(color - mean) / (standardError + LEAST_TARGET);
        change = max(change, smoothstep(DOUBTFUL_ERRORS.x, DOUBTFUL_ERRORS.y, errors));
    }
    return Clamped(clamped, change);
}
