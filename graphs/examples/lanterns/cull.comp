#version 460
#extension GL_GOOGLE_include_directive : require
#include "views.glsl"

layout(local_size_x = 1) in;
layout(binding = 1) readonly buffer Blocks { Block blocks[]; };
layout(binding = 2) writeonly buffer Visible { uint visible[]; };
layout(binding = 3) writeonly buffer Command {
    uint vertices, instances, firstVertex, firstInstance;
} command;
layout(push_constant) uniform Push { uint view; };

bool isSeen(Block block) {
    // Only the eye sees the lake.
    if (block.size.y == 0.0) return view == EYE;
    mat4 rows = transpose(views[view].toClip);
    float radius = length(block.size) * max(block.taper, 1.0);
    for (uint side = 0; side < 4; side++) {
        vec4 plane = rows[3] + (side < 2 ? 1.0 : -1.0) * rows[side % 2];
        if (dot(plane, vec4(block.base, 1.0)) < -radius * length(plane.xyz)) return false;
    }
    return true;
}

// One thread keeps the blocks in order, so that where two touch, the same one wins in every frame.
void main() {
    uint count = 0;
    for (uint i = 0; i < BLOCKS; i++) {
        if (isSeen(blocks[i])) visible[count++] = i;
    }
    command.vertices = BLOCK_VERTICES;
    command.instances = count;
    command.firstVertex = 0;
    command.firstInstance = 0;
}
