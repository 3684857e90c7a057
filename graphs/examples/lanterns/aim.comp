#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Views { View views[VIEWS]; };
layout(binding = 1) writeonly buffer Settings {
    uvec4 internalRect, outputRect;
    vec4 linearDepth;
    vec2 jitter, jitterVelocity;
    float feedback, exposure, sharpness;
} settings;
layout(push_constant) uniform Push { uvec2 internal, outputSize; uint frame; };

vec2 jitterAt(uint frame) { return fract(vec2(0.7548777, 0.5698403) * float(frame % 16)) - 0.5; }

// Columns: right, down, forward.
mat3 facing(vec3 forward) {
    vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    return mat3(right, cross(forward, right), forward);
}

void main() {
    vec2 jitter = jitterAt(frame), shift = 2.0 * jitter / vec2(internal);
    settings.internalRect = uvec4(0, 0, internal);
    settings.outputRect = uvec4(0, 0, outputSize);
    settings.linearDepth = vec4(0.0, NEAR * FAR, NEAR - FAR, FAR);
    settings.jitter = jitter;
    settings.jitterVelocity = (jitter - jitterAt(frame - 1)) / vec2(internal);
    settings.feedback = 0.9;
    settings.exposure = 0.0;
    settings.sharpness = 0.0;

    vec3 eye = vec3(11.0 + 2.0 * sin(float(frame) / 300.0), 2.6, 24.0);
    mat3 axes = facing(normalize(vec3(-4.0, 4.2, -12.0) - eye));
    vec3 right = axes[0] * 0.42 * float(outputSize.x) / float(outputSize.y), down = axes[1] * 0.42;
    vec3 forward = axes[2] - right * shift.x - down * shift.y;
    mat4 fromScreen = mat4(vec4(right, 0.0), vec4(down, 0.0), vec4(forward, 0.0), vec4(eye, 1.0));
    mat4 project = mat4(1.0), flip = mat4(1.0);
    project[2] = vec4(0.0, 0.0, FAR / (FAR - NEAR), 1.0);
    project[3] = vec4(0.0, 0.0, NEAR * FAR / (NEAR - FAR), 0.0);
    flip[1][1] = -1.0;
    views[EYE] = View(project * inverse(fromScreen), fromScreen);
    views[MIRROR] = View(project * inverse(flip * fromScreen), flip * fromScreen);

    mat3 sun = facing(-TO_SUN);
    for (uint i = 0; i < CASCADES; i++) {
        // Moving by whole texels keeps the edges of shadows still.
        float radius = CASCADE_RADII[i], texel = 2.0 * radius / 512.0;
        vec3 center = sun * (round((eye + axes[2] * radius * 1.2) * sun / texel) * texel);
        mat4 box = mat4(mat3(sun[0] * radius, sun[1] * radius, sun[2] * 200.0));
        box[3].xyz = center + TO_SUN * 100.0;
        views[FIRST_CASCADE + i] = View(inverse(box), box);
    }
}
