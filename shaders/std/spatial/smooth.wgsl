// Morphological anti-aliasing. A staircase of edges stands for the line through the middles of
// its risers, and a pixel takes as much of its neighbour's colour as that line cuts off it.

#include "source.wgsl"

@group(0) @binding(2) var edges: texture_2d<f32>;
#if HDR
@group(0) @binding(3) var result: texture_storage_2d<rgba16float, write>;
#else
@group(0) @binding(3) var result: texture_storage_2d<rgba8unorm, write>;
#endif

// How far an edge is followed each way, in pixels.
const STRAIGHT_REACH: i32 = 32;
const DIAGONAL_REACH: i32 = 12;
// Fewer corners in a row are no diagonal.
const LEAST_DIAGONAL: f32 = 3.0;
// What is left of the smoothing where a riser is so tall that it is a true corner.
const CORNER_ROUNDING: f32 = 0.25;

// Whether, of a pixel's four marks, the one towards `side` is set.
fn marked(marks: vec4f, side: vec2i) -> bool {
    return dot(marks, saturate(vec4f(vec4i(-side, side)))) > 0.5;
}

fn marksAt(pixel: vec2i) -> vec4f {
    return select(vec4f(0.0), textureLoad(edges, texelOf(pixel), 0), inScene(pixel));
}

// One end of a straight edge.
struct End {
    // The pixels between it and the one that asks.
    distance: f32,
    // Whether a riser stands there in that pixel's row, and in the row across the edge.
    near: bool,
    far: bool,
    // 1, or less at a true corner.
    rounding: f32,
}

// Follows the edge on `side` of `pixel` along `way`.
fn straightEnd(pixel: vec2i, side: vec2i, way: vec2i) -> End {
    var marks = marksAt(pixel);
    for (var distance = 0; distance < STRAIGHT_REACH; distance++) {
        let last = pixel + distance * way;
        let near = marked(marks, way);
        let far = marked(marksAt(last + side), way);
        marks = marksAt(last + way);
        if near || far || !marked(marks, side) {
            let tall = marked(marksAt(last - side), way);
            return End(f32(distance), near, far, select(1.0, CORNER_ROUNDING, tall));
        }
    }
    return End(f32(STRAIGHT_REACH), false, false, 1.0);
}

// The area of the pixel under a line that falls from half a pixel at `end` to nothing midway.
fn wedge(end: End, other: End) -> f32 {
    // Where an edge crosses, the line slopes only if the other end steps the other way.
    if !end.near || (end.far && !(other.far && !other.near)) {
        return 0.0;
    }
    let half = 0.5 * (end.distance + other.distance + 1.0);
    let left = max(half - end.distance - vec2f(0.0, 1.0), vec2f(0.0));
    // A tread of one pixel belongs to a steep line, whose risers are all tall.
    return 0.25 * (left.x * left.x - left.y * left.y) / half * select(1.0, end.rounding, half > 0.5);
}

fn straightShare(pixel: vec2i, marks: vec4f, side: vec2i) -> f32 {
    if !marked(marks, side) {
        return 0.0;
    }
    let first = straightEnd(pixel, side, side.yx);
    let second = straightEnd(pixel, side, -side.yx);
    return wedge(first, second) + wedge(second, first);
}

// Follows the pixels that have edges on both `ahead` and `behind`. It gives their number, and how
// deep the line cuts the last: from 0, its corner, to 1, its centre.
fn diagonalEnd(pixel: vec2i, ahead: vec2i, behind: vec2i) -> vec2f {
    for (var distance = 0; distance < DIAGONAL_REACH; distance++) {
        let marks = marksAt(pixel + (distance + 1) * (ahead - behind));
        if !marked(marks, behind) {
            return vec2f(f32(distance), 1.0);
        }
        if !marked(marks, ahead) {
            return vec2f(f32(distance), 0.0);
        }
    }
    return vec2f(f32(DIAGONAL_REACH), 0.5);
}

// The area that a line near 45 degrees cuts off the pixel's corner between two sides; or 0.
fn diagonalShare(pixel: vec2i, marks: vec4f, a: vec2i, b: vec2i) -> f32 {
    if !marked(marks, a) || !marked(marks, b) {
        return 0.0;
    }
    let first = diagonalEnd(pixel, a, b);
    let second = diagonalEnd(pixel, b, a);
    let count = first.x + second.x + 1.0;
    // Ends that agree tell nothing of the slope.
    let depth = select(mix(first.y, second.y, (first.x + 0.5) / count), 0.5, first.y == second.y);
    return select(0.0, 0.5 * depth * depth, count >= LEAST_DIAGONAL);
}

// For the left, top, right and bottom neighbour, its share of the pixel.
fn sharesOf(pixel: vec2i, marks: vec4f) -> vec4f {
    var corners = vec4f(0.0);
    var sides = vec4f(0.0);
    var side = vec2i(-1, 0);
    for (var index = 0; index < 4; index++) {
        let next = vec2i(-side.y, side.x);
        corners[index] = diagonalShare(pixel, marks, side, next);
        sides[index] = straightShare(pixel, marks, side);
        side = next;
    }
    if any(corners > vec4f(0.0)) {
        return 0.5 * (corners + corners.wxyz);
    }
    // One line passes a pixel, and the axis along which it lies tells most of it.
    let level = sides.y + sides.w > sides.x + sides.z;
    return sides * select(vec4f(1.0, 0.0, 1.0, 0.0), vec4f(0.0, 1.0, 0.0, 1.0), level);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy) - vec2i(settings.sceneRect.xy);
    if !inScene(pixel) {
        return;
    }
    var color = colorAt(pixel);
    let marks = marksAt(pixel);
    if any(marks > vec4f(0.0)) {
        let shares = sharesOf(pixel, marks);
        let around = mat4x3f(
            colorAt(pixel - vec2i(1, 0)),
            colorAt(pixel - vec2i(0, 1)),
            colorAt(pixel + vec2i(1, 0)),
            colorAt(pixel + vec2i(0, 1)),
        );
        let taken = dot(shares, vec4f(1.0));
        color = (color * max(1.0 - taken, 0.0) + around * shares) / max(taken, 1.0);
    }
    textureStore(result, thread.xy, stored(color));
}
