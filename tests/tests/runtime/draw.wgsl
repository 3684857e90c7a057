// Draws whose results are exact.

struct Paint { value: u32, depth: f32 }
var<immediate> paint: Paint;

@group(0) @binding(0) var depths: texture_depth_2d;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index == 1u), f32(index == 2u)) * 4.0 - 1.0, paint.depth, 1.0);
}

@vertex
fn place(@location(0) position: vec2f) -> @builtin(position) vec4f {
    return vec4f(position, paint.depth, 1.0);
}

@fragment
fn whole() -> @location(0) vec4u {
    return vec4u(paint.value);
}

@fragment
fn fraction() -> @location(0) vec4f {
    return vec4f(f32(paint.value) / 255.0);
}

// Two of four samples.
struct Half { @location(0) color: vec4f, @builtin(sample_mask) mask: u32 }

@fragment
fn half_covered() -> Half {
    return Half(vec4f(f32(paint.value) / 255.0), 5u);
}

@fragment
fn percent(@builtin(position) at: vec4f) -> @location(0) vec4u {
    return vec4u(u32(round(100.0 * textureLoad(depths, vec2u(at.xy), 0))));
}
