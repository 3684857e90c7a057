#include "camera.wgsl"

struct Camera { aspect: f32 }
var<immediate> push: Camera;

const TALLEST_BLOCKS = 2.2;
const CLAY = vec3f(0.80, 0.30, 0.16);
const CHALK = vec3f(0.85, 0.80, 0.70);

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) tint: vec3f,
}

// 0 to 1, scattered.
fn scatter(seed: u32) -> f32 {
    let mixed = seed * 0x9e3779b9u;
    return f32(((mixed ^ (mixed >> 15u)) * 0x85ebca6bu) >> 16u) / 65535.0;
}

// The three faces of a block that the camera sees, two triangles each.
@vertex
fn block(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let axis = index / 6u;
    let quad = index % 3u + index / 3u % 2u;
    var normal = vec3f(0.0);
    normal[axis] = 1.0;
    var corner = normal;
    corner[(axis + 1u) % 3u] = f32(quad & 1u);
    corner[(axis + 2u) % 3u] = f32(quad >> 1u);
    let cell = vec2f(vec2u(instance % SIDE, instance / SIDE)) - 0.5 * SIDE;
    let height = TALLEST_BLOCKS * pow(scatter(instance + 1u), 3.0);
    let world = vec3f(cell.x + corner.x, corner.y * height, cell.y + corner.z);
    return Corner(toClip(world, push.aspect), normal * VIEW, mix(CHALK, CLAY, height / TALLEST_BLOCKS));
}

struct Surface { @location(0) albedo: vec4f, @location(1) normal: vec4f }

@fragment
fn surface(corner: Corner) -> Surface {
    return Surface(vec4f(corner.tint, 1.0), vec4f(0.5 * corner.normal + 0.5, 1.0));
}
