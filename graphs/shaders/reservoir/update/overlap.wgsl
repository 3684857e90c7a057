// What a cell takes from the last frame's cells that it overlaps once it has been shifted.
//
// Each of those gives the part of its light that lies in the overlap, by a parabola through its
// neighbours. No part is negative or more than the whole, so a thin tube keeps its energy and
// doesn't ring, and the parabola keeps it from spreading.

#include "rows.wgsl"

// Above 1, this undoes the spreading that the parabola leaves.
const STEEPNESS = 1.3;

// The light of a cell that lies in its first `share`.
fn firstPart(before: vec4f, own: vec4f, after: vec4f, share: f32) -> vec4f {
    let slope = ((2.0 - share) * (own - before) + (1.0 + share) * (after - own)) / 6.0;
    return clamp(share * (own - STEEPNESS * (1.0 - share) * slope), vec4f(0.0), own);
}

// The light in a window one cell wide, which starts `share` into the second of four.
fn window(cells: mat4x4f, share: f32) -> vec4f {
    return cells[1] - firstPart(cells[0], cells[1], cells[2], share) + firstPart(cells[1], cells[2], cells[3], share);
}

// `corner` is where the shifted cell starts.
fn overlappedMeans(image: texture_2d_array<u32>, corner: vec2f, layer: u32) -> Means {
    let first = vec2i(floor(corner));
    let share = fract(corner);
    var rows: mat4x4f;
    // The weight and the target that it comes from, and the count and age of the cells that have any.
    var weights = vec2f(0.0);
    var counts = vec3f(0.0);
    for (var y = 0; y < 4; y++) {
        var cells: mat4x4f;
        for (var x = 0; x < 4; x++) {
            let means = loadMeans(image, clampToGrid(first + vec2i(x, y) - 1), layer);
            let sides = max(1.0 - abs(vec2f(vec2i(x, y) - 1) - share), vec2f(0.0));
            let overlap = sides.x * sides.y;
            cells[x] = vec4f(means.color, means.coverage);
            weights += overlap * vec2f(means.weight, luminance(means.color) + LEAST_TARGET * means.coverage);
            counts += overlap * vec3f(means.count, means.age, 1.0) * f32(means.count > 0.0);
        }
        rows[y] = window(cells, share.x);
    }
    let light = window(rows, share.y);
    let weight = (luminance(light.rgb) + LEAST_TARGET * light.a) * weights.x / max(weights.y, 1e-30);
    return Means(light.rgb, weight, min(light.a, 1.0), counts.x / max(counts.z, 1e-20), counts.y / max(counts.z, 1e-20));
}
