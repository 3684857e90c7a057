#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_ray_query : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int ROWS = 2;
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; float value; };
struct Item { mat4 model; uvec3 ids[2]; };
layout(set = 1, binding = 0) buffer Items { uint count; Item items[][3]; } lists[2];
layout(binding = 1, r32ui) uniform uimage2D heads;
layout(binding = 2) uniform sampler2DShadow shadows[ROWS * 3 + 1];
layout(binding = 3) uniform samplerBuffer tables[];
layout(binding = 4) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Push { vec3 eye; Node first; } push;

float lit(sampler2DShadow map) { return textureLod(map, push.eye, 0.0); }

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 255, push.eye, 0.1, vec3(1), push.first.next.value);
    lists[1].items[0][1].model[0] = texelFetch(tables[gl_WorkGroupSize.x], 0) * lit(shadows[1]);
    imageAtomicAdd(heads, ivec2(0), lists[0].count);
}
