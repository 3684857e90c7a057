// Row 3: the reservoirs that outlive the frame. Here alone the contribution weight is applied.

#include "estimate.wgsl"
#include "store.wgsl"

@group(0) @binding(4) var current: texture_2d_array<u32>;
@group(0) @binding(5) var cells: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !inGrid(cell) {
        return;
    }
    let pair = loadPair(current, cell);
    storePair(cell, pair);
    textureStore(cells, cell, vec4f(cellLight(pair), rawness(pair)));
}
