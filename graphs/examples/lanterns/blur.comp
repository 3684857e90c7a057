#version 460
#extension GL_GOOGLE_include_directive : require
#include "pixel.glsl"

layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Push { vec2 along; };

vec3 shade(vec2 uv) {
    vec2 step = 1.3 * along / imageSize(result);
    return 0.4 * texture(source, uv).rgb
        + 0.3 * (texture(source, uv - step) + texture(source, uv + step)).rgb;
}
