// Random numbers that depend only on the frame's seed, the cell and their use.

#include "records.wgsl"

// Each use has a stream of its own for each candidate.
const SHAPE_STREAM = 0u;
const CARRY_STREAM = 4u;
const TUBE_STREAM = 8u;
const INITIAL_STREAM = 12u;
const TEMPORAL_STREAM = 13u;
const SPATIAL_STREAM = 14u;

var<private> randomState: u32;

// One step of O'Neill's PCG, RXS-M-XS.
fn scramble(value: u32) -> u32 {
    let state = value * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn seedRandom(cell: vec2i, stream: u32) {
    randomState = scramble(u32(cell.x) + (u32(cell.y) << 16u)) ^ scramble(view.seed + stream);
}

// From 0 to below 1.
fn random() -> f32 {
    randomState = scramble(randomState);
    return f32(randomState >> 8u) / 16777216.0;
}
