// The row that a pass writes.

#include "rows.wgsl"

@group(0) @binding(3) var row: texture_storage_2d_array<rgba32uint, write>;

fn storePair(cell: vec2i, pair: Pair) {
    textureStore(row, cell, SURFACES, packIdentity(pair.surfaces));
    textureStore(row, cell, TUBES, packIdentity(pair.tubes));
    textureStore(row, cell, SUMS_LAYER + SURFACES, packSums(pair.surfaces));
    textureStore(row, cell, SUMS_LAYER + TUBES, packSums(pair.tubes));
    textureStore(row, cell, REST_LAYER, vec4u(packRest(pair.surfaces), packRest(pair.tubes)));
}
