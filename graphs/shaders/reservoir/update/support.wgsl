// What a cell takes from the tubes of other cells.

#include "carried.wgsl"
#include "rows.wgsl"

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
