#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
#include "color.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Push { float gain; } push;

layout(binding = 0) uniform texture2D near;
layout(binding = 1) uniform texture2D far;
layout(binding = 2, rgba16f) uniform writeonly image2D result;

// Each copy of this file has another.
const uint SERIAL = 1234u;

vec3 fetch(texture2D image, vec2 uv) {
    vec2 size = textureSize(image, 0);
    return compress(texelFetch(image, ivec2(clamp(uv * size, vec2(0), size - 1)), 0).rgb);
}

void main() {
    ivec2 id = ivec2(gl_GlobalInvocationID), size = imageSize(result);
    if (any(greaterThanEqual(id, size))) return;
    vec2 uv = (id + 0.5) / size;
    vec3 middle = fetch(far, uv);
    vec4 sum = vec4(middle, 1);
    for (int tap = 0; tap < 9; tap++) {
        vec3 color = fetch(near, uv + vec2(tap % 3 - 1, tap / 3 - 1) / size);
        sum += vec4(color, 1) * exp(-abs(luma(color) - luma(middle)));
    }
    vec3 color = sum.rgb / sum.a;
#if defined(SHARP) && SHARP
    color = max(2 * middle - color, 0);
#endif
    imageStore(result, id, vec4(expand(color) * push.gain, noise(id, SERIAL)));
}
