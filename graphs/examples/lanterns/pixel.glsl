// For a compute shader with one thread for each texel of the image `result`.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 15, rgba16f) uniform image2D result;

vec3 shade(vec2 uv);

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(result);
    if (any(greaterThanEqual(pixel, size))) return;
    imageStore(result, pixel, vec4(shade((pixel + 0.5) / size), 1.0));
}
