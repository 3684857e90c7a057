// What a cell takes from the tubes of other cells: their light for each unit of support, times the
// support that it has itself. So a tube's light stays on its core, however often it moves by a
// fraction of a cell.

#include "rows.wgsl"

// A channel of the support counts as at least this share of the brightest, for its few bits.
const LEAST_CHANNEL = 1.0 / 256.0;

fn brightestChannel(support: vec4f) -> f32 {
    return max(max(support.r, support.g), max(support.b, LEAST_TARGET));
}

fn supportedLight(support: vec4f) -> vec4f {
    return support.a * vec4f(support.rgb + LEAST_CHANNEL * brightestChannel(support), 1.0);
}

// A brighter cell counts no more than an equal one, or it would drown a dim tube's colour.
fn say(other: vec4f, own: vec4f) -> f32 {
    return min(brightestChannel(own) / brightestChannel(other), 1.0);
}

// `light`, which was found on the support `before`, on another. Alpha is coverage, and stays within 1.
fn carried(light: vec4f, before: vec4f, support: vec4f) -> vec4f {
    let moved = light * supportedLight(support) / max(before, vec4f(1e-30));
    return select(moved / max(moved.a, 1.0), vec4f(0.0), before.a == 0.0);
}

// From the cell and the eight around it, in this frame.
fn spreadLight(image: texture_2d_array<u32>, cell: vec2i, support: vec4f) -> vec4f {
    var light = vec4f(0.0);
    var before = vec4f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let source = clampToGrid(cell + vec2i(tap % 3, tap / 3) - 1);
        let other = loadSupport(image, source);
        light += say(other, support) * lightOf(loadMeans(image, source, TUBES));
        before += say(other, support) * supportedLight(other);
    }
    return carried(light, before, support);
}

// From the last frame's cells that the shifted one overlaps, which starts at `corner`.
fn supportedMeans(image: texture_2d_array<u32>, corner: vec2f, support: vec4f) -> Means {
    var light = vec4f(0.0);
    var before = vec4f(0.0);
    var weight = 0.0;
    // The count and the age by support, and the support.
    var counts = vec3f(0.0);
    for (var tap = 0; tap < 4; tap++) {
        let source = vec2i(floor(corner)) + vec2i(tap & 1, tap >> 1u);
        let means = loadMeans(image, clampToGrid(source), TUBES);
        let other = loadSupport(image, clampToGrid(source));
        let part = overlap(source, corner) * say(other, support);
        light += part * lightOf(means);
        before += part * supportedLight(other);
        weight += part * means.weight;
        counts += overlap(source, corner) * other.a * vec3f(means.count, means.age, 1.0);
    }
    let moved = carried(light, before, support);
    weight *= dot(moved, TARGET_OF_LIGHT) / max(dot(light, TARGET_OF_LIGHT), 1e-30);
    // Candidates that lay on less support than there is now say that much less about it.
    let count = counts.x / max(counts.z, max(support.a, 1e-20));
    return Means(moved.rgb, weight, moved.a, count, counts.y / max(counts.z, 1e-20));
}
