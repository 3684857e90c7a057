#version 460
#extension GL_GOOGLE_include_directive : require
#include "block.glsl"

void main() { gl_Position = views[view].toClip * vertexOf(blocks[visible[gl_InstanceIndex]]); }
