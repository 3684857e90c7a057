// The row that a pass writes.

#include "rows.wgsl"

@group(0) @binding(3) var row: texture_storage_2d_array<rgba32uint, write>;

// It gives the rest, which shares a texel with that of the cell's other reservoir.
fn store(cell: vec2i, layer: u32, sample: FieldReservoirSample) -> vec2u {
    textureStore(row, cell, layer, packIdentity(sample));
    textureStore(row, cell, SUMS_LAYER + layer, packSums(sample));
    return packRest(sample, layer);
}

fn storeRest(cell: vec2i, surfaces: vec2u, tubes: vec2u) {
    textureStore(row, cell, REST_LAYER, vec4u(surfaces, tubes));
}

fn storePair(cell: vec2i, pair: Pair) {
    storeRest(cell, store(cell, SURFACES, pair.surfaces), store(cell, TUBES, pair.tubes));
}
