// Row 3: the reservoirs that outlive the frame. Here alone the contribution weight is applied.
// Tubes that move or want history are anti-aliased by their support, in the picture only.

#include "estimate.wgsl"
#include "store.wgsl"
#include "support.wgsl"

@group(0) @binding(4) var current: texture_2d_array<u32>;
@group(0) @binding(5) var surfaceCells: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var tubeCells: texture_storage_2d<rgba16float, write>;

// The support has no noise but is an approximation, so a still cell's own samples take over from
// it, about the first of these numbers of sample positions. At the second it has no say.
const SPREAD_POSITIONS = vec2f(128.0, 256.0);
// It changes such a cell's coverage by no more than this many of its positions.
const SPREAD_REACH = 3.0;

// How much of the way a cell goes to a spread light whose coverage differs by `change`.
fn spreadShare(tubes: FieldReservoirSample, change: f32) -> f32 {
    // History that has moved was carried by the support, so it knows no better.
    if tubes.domain.shift != IDENTITY_SHIFT {
        return 1.0;
    }
    let positions = (tubes.guide.age + 1.0) * f32(view.candidateCount);
    let grown = positions / SPREAD_POSITIONS;
    let share = saturate(1.0 - grown.y * grown.y) / (1.0 + grown.x * grown.x);
    return share * SPREAD_REACH / max(positions * abs(change), SPREAD_REACH);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !inGrid(cell) {
        return;
    }
    let pair = loadPair(current, cell);
    storePair(cell, pair);
    var tubes = tubeLight(pair.tubes);
    let support = pair.tubes.control.support;
    if support.a > 0.0 && spreadShare(pair.tubes, 0.0) > 0.0 {
        let spread = spreadLight(current, cell, support);
        tubes = mix(tubes, spread, spreadShare(pair.tubes, spread.a - tubes.a));
    }
    textureStore(tubeCells, cell, min(tubes, vec4f(MAX_LIGHT)));
    textureStore(surfaceCells, cell, vec4f(surfaceLight(pair.surfaces), rawness(pair.surfaces)));
}
