// From the cells to the output's pixels, with spatial anti-aliasing of surfaces that want history. None
// of it goes back into the reservoirs.

#include "carried.wgsl"

@group(0) @binding(0) var surfaceCells: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var resolved: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var tubeCells: texture_2d<f32>;
@group(0) @binding(4) var tubeSupport: texture_2d<f32>;
@group(0) @binding(5) var pixelSupport: texture_2d<f32>;

// The share of a raw pixel that comes from along its edge.
const EDGE_BLEND = 0.55;
// Along each axis, a pixel takes at most this many taps of a finer grid.
const MAX_TAPS = 16.0;
// It fits a 16-bit float.
const MAX_RESOLVED = 60000.0;

fn filtered(cells: texture_2d<f32>, place: vec2f) -> vec4f {
    return textureSampleLevel(cells, bilinear, place / vec2f(textureDimensions(cells)), 0.0);
}

fn loaded(cells: texture_2d<f32>, cell: vec2i) -> vec4f {
    return textureLoad(cells, clamp(cell, vec2i(0), vec2i(textureDimensions(cells)) - 1), 0);
}

fn tap(place: vec2f) -> vec4f {
    return filtered(surfaceCells, place);
}

fn cellAt(cell: vec2i) -> vec4f {
    return loaded(surfaceCells, cell);
}

fn catmullRom(t: f32) -> vec4f {
    return 0.5 * vec4f(t * ((2.0 - t) * t - 1.0), t * t * (3.0 * t - 5.0) + 2.0, t * ((4.0 - 3.0 * t) * t + 1.0), t * t * (t - 1.0));
}

// It stays within its four nearest cells, since bright edges would ring.
fn magnifiedSurfaces(place: vec2f) -> vec4f {
    let first = vec2i(floor(place - 0.5));
    let across = catmullRom(fract(place.x - 0.5));
    let down = catmullRom(fract(place.y - 0.5));
    var sum = vec4f(0.0);
    for (var index = 0; index < 16; index++) {
        sum += across[index % 4] * down[index / 4] * cellAt(first + vec2i(index % 4, index / 4) - 1);
    }
    let near = array(cellAt(first), cellAt(first + vec2i(1, 0)), cellAt(first + vec2i(0, 1)), cellAt(first + 1));
    return clamp(sum, min(min(near[0], near[1]), min(near[2], near[3])), max(max(near[0], near[1]), max(near[2], near[3])));
}

// The light of the four nearest cells, on the pixel's own support. Thin tubes stay sharp.
fn magnifiedTubes(place: vec2f, support: vec4f) -> vec4f {
    var light = vec4f(0.0);
    var before = vec4f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let cell = vec2i(floor(place - 0.5)) + vec2i(corner & 1, corner >> 1u);
        let sides = 1.0 - abs(vec2f(cell) + 0.5 - place);
        let other = loaded(tubeSupport, cell);
        let part = sides.x * sides.y * say(other, support);
        light += part * loaded(tubeCells, cell);
        before += part * supportedLight(other);
    }
    return carried(light, before, support);
}

fn minified(cells: texture_2d<f32>, place: vec2f, side: vec2f) -> vec4f {
    let taps = min(ceil(side), vec2f(MAX_TAPS));
    var sum = vec4f(0.0);
    for (var y = 0.5; y < taps.y; y += 1.0) {
        for (var x = 0.5; x < taps.x; x += 1.0) {
            sum += filtered(cells, place + (vec2f(x, y) / taps - 0.5) * side);
        }
    }
    return sum / (taps.x * taps.y);
}

fn brightness(place: vec2f) -> f32 {
    return sqrt(dot(tap(place).rgb, vec3f(1.0)));
}

// Blends along the way in which the light changes least.
fn smoothed(place: vec2f, color: vec4f) -> vec3f {
    // The structure tensor, as its trace and the vector at twice the angle of the steepest way.
    var trace = 1e-12;
    var doubled = vec2f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let at = place + vec2f(vec2i(corner % 2, corner / 2)) - 0.5;
        let slope = vec2f(
            brightness(at + vec2f(0.5, 0.0)) - brightness(at - vec2f(0.5, 0.0)),
            brightness(at + vec2f(0.0, 0.5)) - brightness(at - vec2f(0.0, 0.5)),
        );
        trace += dot(slope, slope);
        doubled += vec2f(slope.x * slope.x - slope.y * slope.y, 2.0 * slope.x * slope.y);
    }
    let angle = 0.5 * atan2(doubled.y, doubled.x + 1e-20);
    let along = vec2f(-sin(angle), cos(angle));
    let beside = 0.5 * (tap(place + along).rgb + tap(place - along).rgb);
    return mix(color.rgb, beside, EDGE_BLEND * color.a * length(doubled) / trace);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(resolved);
    if any(id.xy >= size) {
        return;
    }
    let grid = textureDimensions(surfaceCells);
    let side = vec2f(grid) / vec2f(size);
    let place = (vec2f(id.xy) + 0.5) * side;
    var surfaces = cellAt(vec2i(id.xy));
    var tubes = loaded(tubeCells, vec2i(id.xy));
    if any(grid > size) {
        surfaces = minified(surfaceCells, place, side);
        surfaces.a /= side.x * side.y;
        tubes = minified(tubeCells, place, side);
    } else if any(grid < size) {
        surfaces = magnifiedSurfaces(place);
        tubes = magnifiedTubes(place, textureLoad(pixelSupport, id.xy, 0));
    }
    if surfaces.a > 0.0 {
        surfaces = vec4f(smoothed(place, surfaces), 0.0);
    }
    let light = tubes.rgb + (1.0 - tubes.a) * surfaces.rgb;
    textureStore(resolved, id.xy, vec4f(min(light, vec3f(MAX_RESOLVED)), 1.0));
}
