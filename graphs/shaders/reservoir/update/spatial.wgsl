// Row 2: a young reservoir of a noisy field merged with its neighbours on the same surface. A field
// with no noise would only give back the cell's own sample.

#include "../common/random.wgsl"
#include "same.wgsl"
#include "store.wgsl"

@group(0) @binding(4) var current: texture_2d_array<u32>;

// A sample's support is its whole cell only if its field covers this much of it.
const FULL_COVERAGE = 0.99;
// A neighbour's light may be at most this many times the cell's, or this many times less.
const MAX_RATIO = 2.0;

fn meanLight(sample: FieldReservoirSample, cell: vec2i) -> vec3f {
    return shade(pointOf(sample), rayThrough(vec2f(cell) + sample.domain.subpixel)) + LEAST_TARGET;
}

fn reuseNeighbors(cell: vec2i, layer: u32, own: FieldReservoirSample) -> FieldReservoirSample {
    let isYoung = own.guide.age < GROWN_AGE && isValid(own);
    if !isYoung || fields[own.metadata.field].noise == 0.0 || own.control.coverage < FULL_COVERAGE {
        return own;
    }
    let surface = surfaceOf(own, own.colorTravel.travel, rayThrough(vec2f(cell) + 0.5));
    let light = meanLight(own, cell);
    // The neighbours' samples reconnect to the cell's own, which the producer evaluates at both.
    var gathered = own;
    gathered.stats = Stats();
    var support = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let neighbor = cell + vec2i(tap % 3, tap / 3) - 1;
        if tap == 4 || !inGrid(neighbor) {
            continue;
        }
        let other = loadSample(current, neighbor, layer);
        // Next to an edge, the cell's own candidates may have missed another field.
        if !isOn(surface, other) || other.control.coverage < FULL_COVERAGE {
            return own;
        }
        let ratio = light / meanLight(other, neighbor);
        if isValid(other) && all(max(ratio, 1.0 / ratio) < vec3f(MAX_RATIO)) {
            // By counts, this is the balance heuristic. An old neighbour counts as one frame.
            let stats = scaled(other.stats, 1.0 / (other.guide.age + 1.0));
            gathered.stats.weightSum += stats.weightSum * luminance(ratio);
            gathered.stats.candidateCount += stats.candidateCount;
            gathered.stats.colorSum += stats.colorSum * ratio;
            support += 1.0 / 8.0;
        }
    }
    // Neighbours will take these candidates back next frame, so together they count for little.
    gathered.stats = scaled(gathered.stats, 0.5 / (own.guide.age + 1.0));
    var merged = merge(own, gathered, random());
    if support > 0.0 {
        merged.guide.rejection = SPATIAL_REUSE;
        merged.domain.shift = RECONNECTION_SHIFT;
        merged.control.overlap = support;
    }
    return merged;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !inGrid(cell) {
        return;
    }
    seedRandom(cell, SPATIAL_STREAM);
    let pair = loadPair(current, cell);
    storePair(cell, Pair(reuseNeighbors(cell, SURFACES, pair.surfaces), reuseNeighbors(cell, TUBES, pair.tubes)));
}
