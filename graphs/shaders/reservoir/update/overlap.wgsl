// What a cell takes from the last frame's surfaces, in the cells that it overlaps once shifted.
//
// Each of those gives the part of its light that lies in the overlap, by a parabola through its
// neighbours. No part is negative or more than the whole, so a thin line keeps its energy and
// doesn't ring, and the parabola keeps it from spreading.

#include "rows.wgsl"

// Above 1, this undoes the spreading that the parabola leaves.
const STEEPNESS = 1.15;

// The light of a cell that lies in its first `share`.
fn firstPart(before: vec4f, own: vec4f, after: vec4f, share: f32) -> vec4f {
    let slope = ((2.0 - share) * (own - before) + (1.0 + share) * (after - own)) / 6.0;
    return clamp(share * (own - STEEPNESS * (1.0 - share) * slope), vec4f(0.0), own);
}

// The light in a window one cell wide, which starts `share` into the second of four.
fn window(first: vec4f, second: vec4f, third: vec4f, fourth: vec4f, share: f32) -> vec4f {
    return second - firstPart(first, second, third, share) + firstPart(second, third, fourth, share);
}

fn rowWindow(image: texture_2d_array<u32>, second: vec2i, share: f32) -> vec4f {
    return window(
        lightOf(loadMeans(image, clampToGrid(second - vec2i(1, 0)), SURFACES)),
        lightOf(loadMeans(image, clampToGrid(second), SURFACES)),
        lightOf(loadMeans(image, clampToGrid(second + vec2i(1, 0)), SURFACES)),
        lightOf(loadMeans(image, clampToGrid(second + vec2i(2, 0)), SURFACES)),
        share,
    );
}

// `corner` is where the shifted cell starts. Where the light `isEven`, no parabola is needed.
fn overlappedMeans(image: texture_2d_array<u32>, corner: vec2f, isEven: bool) -> Means {
    let first = vec2i(floor(corner));
    let share = fract(corner);
    var light = vec4f(0.0);
    var weight = 0.0;
    // The count and the age of the cells that have any, and their share.
    var counts = vec3f(0.0);
    for (var tap = 0; tap < 4; tap++) {
        let source = first + vec2i(tap & 1, tap >> 1u);
        let means = loadMeans(image, clampToGrid(source), SURFACES);
        let part = overlap(source, corner);
        light += part * lightOf(means);
        weight += part * means.weight;
        counts += part * vec3f(means.count, means.age, 1.0) * f32(means.count > 0.0);
    }
    let weightPerTarget = weight / max(dot(light, TARGET_OF_LIGHT), 1e-30);
    if !isEven && any(share != vec2f(0.0)) {
        light = window(
            rowWindow(image, first - vec2i(0, 1), share.x),
            rowWindow(image, first, share.x),
            rowWindow(image, first + vec2i(0, 1), share.x),
            rowWindow(image, first + vec2i(0, 2), share.x),
            share.y,
        );
    }
    let mean = counts.xy / max(counts.z, 1e-20);
    return Means(light.rgb, dot(light, TARGET_OF_LIGHT) * weightPerTarget, min(light.a, 1.0), mean.x, mean.y);
}
