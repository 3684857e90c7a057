#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec3 toEye;
layout(location = 1) in vec4 now;
layout(location = 2) in vec4 before;
layout(location = 3) flat in vec4 paint;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 normalAndGlow;
layout(location = 2) out vec4 velocity;

void main() {
    vec3 normal = normalize(cross(dFdx(toEye), dFdy(toEye)));
    albedo = vec4(paint.rgb, 1.0);
    normalAndGlow = vec4(faceforward(normal, -toEye, normal), paint.a);
    velocity = velocityOf(now, before);
}
