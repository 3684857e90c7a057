#version 460
#extension GL_GOOGLE_include_directive : require
#include "views.glsl"
#include "pixel.glsl"
#include "shadow.glsl"

layout(binding = 1) readonly buffer Lamps { vec4 lamps[]; };
layout(binding = 2) readonly buffer Clusters { uvec4 clusters[]; };
layout(binding = 3) uniform sampler2D depth;
layout(binding = 4) uniform sampler2D albedo;
layout(binding = 5) uniform sampler2D normal;
layout(binding = 6) uniform sampler2D occlusion;
layout(push_constant) uniform Push { uint view; };

float lampsAt(vec3 world, vec3 up, vec2 uv, float far) {
    vec3 at = vec3(uv, log(far / NEAR) / log(FAR / NEAR));
    uvec3 cell = min(uvec3(at * vec3(CLUSTERS)), CLUSTERS - 1);
    uvec4 words = clusters[cell.x + CLUSTERS.x * (cell.y + CLUSTERS.y * cell.z)];
    float sum = 0.0;
    for (uint word = 0; word < 4; word++) {
        for (uint bits = words[word]; bits != 0; bits &= bits - 1) {
            vec4 lamp = lamps[32 * word + findLSB(bits)];
            vec3 to = lamp.xyz - world;
            float apart = length(to) + 1e-3, fade = max(1.0 - apart / LAMP_REACH, 0.0);
            sum += lamp.w * fade * max(dot(up, to) / apart, 0.0) / (0.3 + 0.4 * apart * apart);
        }
    }
    return sum;
}

vec3 cloudySky(vec3 toward) {
    vec2 at = toward.xz / (abs(toward.y) + 0.08) * 1.6;
    float waves = sin(at.y * 1.9 + sin(at.x * 0.8))
        + 0.5 * sin(at.y * 4.3 + 2.0 * sin(at.x * 1.7 + at.y));
    vec3 cloud = 1.5 * skyColor(toward) + vec3(0.12, 0.03, 0.03);
    return mix(skyColor(toward), cloud, 0.55 * smoothstep(0.3, 1.5, waves))
        + SUNLIGHT * 8.0 * smoothstep(0.9995, 0.9997, dot(toward, TO_SUN));
}

vec3 shade(vec2 uv) {
    float far = linearDepth(texture(depth, uv).x);
    vec3 world = worldAt(views[view], uv, far);
    vec3 toward = normalize(world - views[view].fromScreen[3].xyz);
    vec4 paint = texture(albedo, uv), surface = texture(normal, uv);
    if (paint.a == 0.0) return cloudySky(toward);
    vec3 up = surface.xyz;
    vec3 light = vec3(0.17, 0.17, 0.3) * (0.8 + 0.3 * up.y) * texture(occlusion, uv).x
        + SUNLIGHT * max(dot(up, TO_SUN), 0.0) * sunAt(world, up)
        + LAMPLIGHT * lampsAt(world, up, uv, far);
    vec3 color = paint.rgb * (surface.w > 0.0 ? vec3(surface.w) : light);
    return mix(skyColor(toward), color, exp(-0.004 * max(far - 25.0, 0.0)));
}
