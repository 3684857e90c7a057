#version 460
#extension GL_GOOGLE_include_directive : require
#include "block.glsl"

layout(binding = 1) uniform OldViews { View oldViews[VIEWS]; };
layout(binding = 4) readonly buffer OldBlocks { Block oldBlocks[]; };
layout(location = 0) out vec3 toEye;
layout(location = 1) out vec4 now;
layout(location = 2) out vec4 before;
layout(location = 3) flat out vec4 paint;

void main() {
    uint i = visible[gl_InstanceIndex];
    vec4 world = vertexOf(blocks[i]);
    gl_Position = now = views[view].toClip * world;
    before = oldViews[view].toClip * vertexOf(oldBlocks[i]);
    toEye = views[view].fromScreen[3].xyz - world.xyz;
    paint = vec4(blocks[i].albedo, blocks[i].glow);
}
