@group(0) @binding(0) var<storage, read_write> hits: array<atomic<u32>>;

@compute @workgroup_size(1)
fn count() { atomicAdd(&hits[0], 1u); }

struct Placed { @builtin(position) at: vec4f, @location(0) @interpolate(flat) tint: vec4f }

@vertex
fn place(@location(0) position: vec2f, @location(1) tint: vec4f) -> Placed {
    return Placed(vec4f(position, 0.5, 1.0), tint);
}

struct Tinted { @location(0) color: vec4f, @builtin(sample_mask) mask: u32 }

@fragment
fn tint(placed: Placed) -> Tinted { return Tinted(placed.tint, 5u); }
