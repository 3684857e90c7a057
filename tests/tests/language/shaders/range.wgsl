// Two fields of one type, wherever a shader can take a record.

struct Range { near: f32, far: f32 }
struct Camera { range: Range, zoom: f32 }

var<immediate> pushed: Range;
@group(0) @binding(0) var<storage, read_write> sink: f32;
@group(0) @binding(1) var<storage> cameras: array<Camera>;

@compute @workgroup_size(1)
fn from_buffer() { sink = cameras[0].range.far; }

@compute @workgroup_size(1)
fn from_push() { sink = pushed.far; }

@vertex
fn from_vertex(@location(0) near: f32, @location(1) far: f32) -> @builtin(position) vec4f {
    return vec4f(near, far, 0.0, 1.0);
}
