fn luma(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn compress(color: vec3f) -> vec3f {
    return color / (1 + luma(color));
}

fn expand(color: vec3f) -> vec3f {
    return color / max(1 - luma(color), 0.001);
}

fn noise(texel: vec2u, seed: u32) -> f32 {
    var bits = texel.x * 73856093u ^ texel.y * 19349663u ^ seed;
    bits = (bits ^ (bits >> 15)) * 2246822519u;
    return f32(bits >> 8) / 16777216;
}
