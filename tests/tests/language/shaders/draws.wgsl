@group(0) @binding(0) var<storage, read_write> marks: array<u32>;

@fragment
fn mark() -> @location(0) vec4f {
    marks[0] = 1u;
    return vec4f(f32(marks[0]));
}

@fragment
fn show() -> @location(0) vec4f {
    return vec4f(f32(marks[0]));
}

@fragment
fn plain() -> @location(0) vec4f {
    return vec4f(0.5);
}
