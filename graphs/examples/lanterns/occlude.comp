#version 460
#extension GL_GOOGLE_include_directive : require
#include "views.glsl"
#include "pixel.glsl"

layout(binding = 1) uniform sampler2D depth;
layout(binding = 2) uniform sampler2D normal;
layout(push_constant) uniform Push { uint view, frame; };

const uint TAPS = 8;

vec3 surfaceAt(vec2 uv) { return worldAt(views[view], uv, linearDepth(texture(depth, uv).x)); }

vec3 shade(vec2 uv) {
    vec3 here = surfaceAt(uv), up = texture(normal, uv).xyz;
    float turn = dither(gl_GlobalInvocationID.xy, frame), hidden = 0.0;
    vec2 reach = vec2(0.8, 1.4) / linearDepth(texture(depth, uv).x);
    for (uint i = 0; i < TAPS; i++) {
        float angle = TAU * turn + 2.4 * float(i), radius = (float(i) + 0.5) / float(TAPS);
        vec3 to = surfaceAt(uv + reach * radius * vec2(cos(angle), sin(angle))) - here;
        float apart = length(to) + 1e-3;
        hidden += max(dot(up, to) / apart - 0.2, 0.0) * (1.0 - smoothstep(1.0, 2.5, apart));
    }
    return vec3(max(1.0 - 2.5 * hidden / float(TAPS), 0.0));
}
