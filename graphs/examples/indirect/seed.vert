#version 460
#extension GL_GOOGLE_include_directive : require
#include "seed.glsl"

layout(push_constant) uniform View { float aspect; };
layout(binding = 0) readonly buffer Visible { Seed seeds[]; } visible;

layout(location = 0) out vec2 corner;
layout(location = 1) out float age;

void main() {
    Seed seed = visible.seeds[gl_InstanceIndex];
    corner = 2.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1.0;
    age = seed.age;
    gl_Position = vec4(2.0 * (seed.center + seed.radius * corner) / vec2(aspect, 1.0), 0.0, 1.0);
}
