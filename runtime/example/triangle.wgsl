// The engine's own shader. The graph never sees it.

struct Triangle {
    color: vec4f,
    // In clip space.
    centre: vec3f,
    radius: f32,
}
var<immediate> triangle: Triangle;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corners = array(vec2f(0.0, -1.0), vec2f(1.0, 1.0), vec2f(-1.0, 1.0));
    return vec4f(triangle.centre + vec3f(triangle.radius * corners[index], 0.0), 1.0);
}

@fragment
fn shade() -> @location(0) vec4f {
    return triangle.color;
}
