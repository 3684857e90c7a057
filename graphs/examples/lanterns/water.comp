#version 460
#extension GL_GOOGLE_include_directive : require
#include "views.glsl"
#include "pixel.glsl"
#include "shadow.glsl"

layout(binding = 1) uniform sampler2D above;
layout(binding = 2) uniform sampler2D below;
layout(binding = 3) uniform sampler2D depth;
layout(push_constant) uniform Push { uint frame; };

const uint STEPS = 8;

vec3 shade(vec2 uv) {
    float far = linearDepth(texture(depth, uv).x), seconds = float(frame) / 60.0;
    vec3 eye = views[EYE].fromScreen[3].xyz, world = worldAt(views[EYE], uv, far);
    vec3 toward = normalize(world - eye), color = texture(above, uv).rgb;
    if (world.y < 0.02) {
        vec2 at = world.xz;
        vec2 ripple = sin(at.y * vec2(5.0, 3.1) + 1.5 * sin(at.x * vec2(0.9, 1.4)) + seconds);
        vec3 mirrored = texture(below, uv + ripple * vec2(0.03, 0.06) / (far + 4.0)).rgb;
        color = mix(color, mirrored, 0.2 + 0.7 * pow(1.0 + toward.y, 5.0));
    }

    float span = min(far, 70.0), start = dither(gl_GlobalInvocationID.xy, frame), sunlit = 0.0;
    for (uint i = 0; i < STEPS; i++) {
        vec3 at = eye + toward * span * (float(i) + start) / float(STEPS);
        sunlit += sunAt(at, vec3(0.0)) * exp(-0.15 * max(at.y, 0.0));
    }
    float forward = pow(max(dot(toward, TO_SUN), 0.0), 8.0);
    return color + SUNLIGHT * (0.00003 + 0.0007 * forward) * span * sunlit / float(STEPS);
}
