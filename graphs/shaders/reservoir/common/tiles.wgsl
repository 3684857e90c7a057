// The squares of cells into which the host sorts the cut, and what it says has changed in each.

#include "records.wgsl"

struct Tile { firstShape: u32, firstTube: u32, end: u32, marks: u32 }

@group(0) @binding(2) var<storage> tiles: array<Tile>;

// The two reservoirs of a cell.
const SURFACES = 0u;
const TUBES = 1u;

fn tileOf(cell: vec2i) -> Tile {
    let place = vec2u(cell) / view.tileSide;
    return tiles[place.y * view.tileColumns + place.x];
}

// Whether anything that the layer shows here has come, moved or changed its look.
fn isStirred(tile: Tile, layer: u32) -> bool {
    return extractBits(tile.marks, layer, 1u) != 0u;
}

// Whether the layer's last frame showed something here that no producer stands by any more.
fn isRetired(tile: Tile, layer: u32) -> bool {
    return extractBits(tile.marks, 2u + layer, 1u) != 0u;
}

// The candidates that each position here counts as: the most that any proposal in the tile
// represents. A count that went by what a position happens to hit would favour that field.
fn countPerPosition(tile: Tile) -> f32 {
    return f32(tile.marks >> 8u);
}
