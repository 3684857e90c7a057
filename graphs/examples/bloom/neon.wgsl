// A ring, a triangle and a square of neon tube on a dark wall, in linear light.

@group(0) @binding(0) var scene: texture_storage_2d<rgba16float, write>;

// Lengths are in picture heights.
const TUBE_RADIUS = 0.006;
const SHAPE_RADIUS = 0.19;
const SHAPE_SPACING = 0.53;

const WALL = vec3f(0.004, 0.004, 0.008);
const PINK = vec3f(40.0, 2.0, 12.0);
const CYAN = vec3f(1.5, 22.0, 34.0);
const AMBER = vec3f(40.0, 14.0, 1.5);
const TURN_RADIANS = 6.2831853;

// How far `p` lies outside a regular polygon, with a corner on top, round a circle of `radius`.
fn polygon(p: vec2f, sides: f32, radius: f32) -> f32 {
    let sector = TURN_RADIANS / sides;
    let angle = (fract(atan2(p.x, -p.y) / sector) - 0.5) * sector;
    return length(p) * cos(angle) - radius;
}

fn tube(distance: f32, pixel: f32) -> f32 {
    return saturate((TUBE_RADIUS - abs(distance)) / pixel + 0.5);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(scene);
    if any(id.xy >= size) {
        return;
    }
    let pixel = 1.0 / f32(size.y);
    let p = (vec2f(id.xy) + 0.5 - 0.5 * vec2f(size)) * pixel;
    let step = vec2f(SHAPE_SPACING, 0.0);
    let light = WALL
        + CYAN * tube(length(p) - SHAPE_RADIUS, pixel)
        + PINK * tube(polygon(p + step - vec2f(0.0, SHAPE_RADIUS / 3.0), 3.0, SHAPE_RADIUS / 1.5), pixel)
        + AMBER * tube(polygon(p - step, 4.0, SHAPE_RADIUS / sqrt(2.0)), pixel);
    textureStore(scene, id.xy, vec4f(light, 1.0));
}
