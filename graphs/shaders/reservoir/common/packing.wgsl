// Numbers in few bits. Each is rounded to the nearest, so that packing again changes nothing.

fn packUnit(value: f32, bits: u32) -> u32 {
    return u32(saturate(value) * f32((1u << bits) - 1u) + 0.5);
}

fn unpackUnit(word: u32, first: u32, bits: u32) -> f32 {
    return f32(extractBits(word, first, bits)) / f32((1u << bits) - 1u);
}

fn hasBit(word: u32, bit: u32) -> bool {
    return extractBits(word, bit, 1u) != 0u;
}

fn foldOctants(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

// A direction on the unfolded octahedron, with `bits` for each axis.
fn packNormal(normal: vec3f, bits: u32) -> u32 {
    let flat = normal.xy / max(abs(normal.x) + abs(normal.y) + abs(normal.z), 1e-20);
    let point = 0.5 + 0.5 * select(flat, foldOctants(flat), normal.z < 0.0);
    return packUnit(point.x, bits) | packUnit(point.y, bits) << bits;
}

fn unpackNormal(word: u32, bits: u32) -> vec3f {
    let point = 2.0 * vec2f(unpackUnit(word, 0u, bits), unpackUnit(word, bits, bits)) - 1.0;
    let z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3f(select(point, foldOctants(point), z < 0.0), z));
}

// Three mantissas of `bits` each, and in w the 8-bit exponent that they share.
fn packColor(color: vec3f, bits: u32) -> vec4u {
    let exponent = max(bitcast<u32>(max(color.r, max(color.g, color.b))) >> 23u, 32u) & 255u;
    let scaled = color * bitcast<f32>((253u + bits - exponent) << 23u) + 0.5;
    return vec4u(min(vec3u(scaled), vec3u((1u << bits) - 1u)), exponent);
}

fn unpackColor(packed: vec4u, bits: u32) -> vec3f {
    return vec3f(packed.rgb) * bitcast<f32>((max(packed.w, 32u) + 1u - bits) << 23u);
}
