// Rays through the work grid, and where what they meet was in the last frame.

#include "records.wgsl"

// Shorter motions, in cells, are rounding.
const LEAST_MOTION = 0.002;
// Motion must fit a 16-bit float.
const MAX_MOTION = 30000.0;

struct Motion {
    // The previous UV, as its offset in cells from the current one.
    offset: vec2f,
    previousTravel: f32,
    // False if the producer knows no previous transform, so that this is the camera's motion alone.
    isExplicit: bool,
    // False for a point that was behind the camera.
    isSound: bool,
}

fn inGrid(cell: vec2i) -> bool {
    return all(vec2u(cell) < view.grid);
}

fn clampToGrid(cell: vec2i) -> vec2i {
    return clamp(cell, vec2i(0), vec2i(view.grid) - 1);
}

// The share of `cell` that a square of its size overlaps, which starts at `corner`.
fn overlap(cell: vec2i, corner: vec2f) -> f32 {
    let sides = max(1.0 - abs(vec2f(cell) - corner), vec2f(0.0));
    return sides.x * sides.y;
}

fn rayThrough(place: vec2f) -> vec3f {
    return normalize((view.toRay * vec4f(place, 1.0, 0.0)).xyz);
}

fn candidatePlace(cell: vec2i, candidate: u32) -> vec2f {
    return vec2f(cell) + view.subpixels[candidate].xy;
}

fn motionOf(field: u32, place: vec2f, travel: f32) -> Motion {
    let before = fields[field].toPrevious * vec4f(rayThrough(place) * travel, 1.0);
    let projected = view.previousToCells * before;
    let offset = projected.xy / max(projected.w, 1e-12) - place;
    let isSound = projected.w > 0.0 && all(abs(offset) < vec2f(MAX_MOTION));
    let moves = isSound && any(abs(offset) > vec2f(LEAST_MOTION));
    let isExplicit = fields[field].explicitMotion != 0u;
    return Motion(select(vec2f(0.0), offset, moves), length(before.xyz), isExplicit, isSound);
}
