// Row 3: the reservoirs that outlive the frame. Here alone the contribution weight is applied.
// Tubes that move or want history are anti-aliased by their support, in the picture only.

#include "estimate.wgsl"
#include "store.wgsl"
#include "support.wgsl"

@group(0) @binding(4) var current: texture_2d_array<u32>;
@group(0) @binding(5) var surfaceCells: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var tubeCells: texture_storage_2d<rgba16float, write>;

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
