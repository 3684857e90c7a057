#version 460
#extension GL_GOOGLE_include_directive : require
#include "seed.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform View { float aspect; };
layout(binding = 0) buffer All { Seed seeds[]; } all;
layout(binding = 1) buffer Visible { Seed seeds[]; } visible;
layout(binding = 2) buffer Command { uint vertices, instances, firstVertex, firstInstance; } command;

const uint QUAD_VERTICES = 4;

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index == 0) {
        command.vertices = QUAD_VERTICES;
    }
    if (index >= all.seeds.length()) {
        return;
    }
    Seed seed = all.seeds[index];
    vec2 outside = abs(seed.center) - seed.radius - 0.5 * vec2(aspect, 1.0);
    if (max(outside.x, outside.y) < 0.0) {
        visible.seeds[atomicAdd(command.instances, 1)] = seed;
    }
}
