#version 460

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
// Four bins to a stop, from 1/128 up.
layout(binding = 1) buffer Histogram { uint histogram[32]; };

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, textureSize(source, 0)))) return;
    float luma = dot(texelFetch(source, pixel, 0).rgb, vec3(0.2126, 0.7152, 0.0722));
    atomicAdd(histogram[uint(clamp(4.0 * (log2(luma + 1e-6) + 7.0), 0.0, 31.0))], 1);
}
