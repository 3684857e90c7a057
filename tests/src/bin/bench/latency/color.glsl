float luma(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

vec3 compress(vec3 color) {
    return color / (1 + luma(color));
}

vec3 expand(vec3 color) {
    return color / max(1 - luma(color), 0.001);
}

float noise(uvec2 texel, uint seed) {
    uint bits = texel.x * 73856093u ^ texel.y * 19349663u ^ seed;
    bits = (bits ^ (bits >> 15)) * 2246822519u;
    return float(bits >> 8) / 16777216;
}
