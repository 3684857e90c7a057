struct View { turn: mat3x2f, offset: vec4f }
struct Corner { @builtin(position) at: vec4f, @location(1) uv: vec2f }

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> joints: array<mat4x4f>;
var<immediate> scale: f32;

@vertex
fn main(@location(0) at: vec3f, @location(1) joint: u32) -> Corner {
    return Corner(joints[joint] * vec4f(at, scale), view.turn * at);
}
