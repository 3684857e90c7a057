#version 460
#extension GL_GOOGLE_include_directive : require
#include "pixel.glsl"

layout(binding = 0) uniform sampler2D source;

// Shrinks a level into the next; with SPREAD, blends a level into the one that it came from.
vec3 shade(vec2 uv) {
    vec2 texel = 0.75 / textureSize(source, 0), other = vec2(texel.x, -texel.y);
    vec3 soft = 0.25 * (texture(source, uv + texel) + texture(source, uv - texel)
        + texture(source, uv + other) + texture(source, uv - other)).rgb;
#ifdef SPREAD
    return mix(imageLoad(result, ivec2(gl_GlobalInvocationID.xy)).rgb, soft, 0.6);
#else
    return soft;
#endif
}
