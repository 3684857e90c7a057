// One triangle that covers the viewport, for `draw fullscreen`:
//
//     vertex "std/fullscreen.wgsl" entry fullscreen
//
// A fragment shader may take `@location(0) uv: vec2f`, which is (0, 0) at the top left corner.

struct FullscreenVertex {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// For a vertex shader that includes this file and wants another depth.
fn fullscreenVertex(index: u32, depth: f32) -> FullscreenVertex {
    let uv = vec2f(vec2u(index & 2u, (index << 1u) & 2u));
    return FullscreenVertex(vec4f(uv * 2.0 - 1.0, depth, 1.0), uv);
}

@vertex
fn fullscreen(@builtin(vertex_index) index: u32) -> FullscreenVertex {
    return fullscreenVertex(index, 0.0);
}
