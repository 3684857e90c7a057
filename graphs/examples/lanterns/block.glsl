#include "views.glsl"

layout(binding = 2) readonly buffer Blocks { Block blocks[]; };
layout(binding = 3) readonly buffer Visible { uint visible[]; };
layout(push_constant) uniform Push { uint view; };

// For the vertices of one side: which edge, how high, and 0 for one on the axis.
const vec3 SIDE[12] = vec3[](
    vec3(0, 0, 1), vec3(1, 0, 1), vec3(1, 1, 1), vec3(0, 0, 1), vec3(1, 1, 1), vec3(0, 1, 1),
    vec3(0, 1, 1), vec3(1, 1, 1), vec3(0, 1, 0), vec3(1, 0, 1), vec3(0, 0, 1), vec3(0, 0, 0));

vec4 vertexOf(Block block) {
    uint side = gl_VertexIndex / 12;
    if (side >= block.sides) return vec4(block.base, 1.0);
    vec3 at = SIDE[gl_VertexIndex % 12];
    float turn = TAU / float(block.sides);
    float angle = (float((side + uint(at.x)) % block.sides) + 0.5) * turn;
    vec2 rim = vec2(cos(angle), sin(angle)) / cos(0.5 * turn) * mix(1.0, block.taper, at.y) * at.z;
    return vec4(block.base + block.size * vec3(rim.x, at.y, rim.y), 1.0);
}
