#version 460
#extension GL_GOOGLE_include_directive : require
#include "views.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) readonly buffer Lamps { vec4 lamps[]; };
layout(binding = 2) writeonly buffer Clusters { uvec4 clusters[]; };
layout(push_constant) uniform Push { uint view; };

void main() {
    uvec3 cell = gl_GlobalInvocationID;
    vec3 least = vec3(1e9), most = vec3(-1e9);
    for (uint i = 0; i < 8; i++) {
        vec3 at = vec3(cell + (uvec3(i, i >> 1, i >> 2) & 1u)) / vec3(CLUSTERS);
        vec3 corner = worldAt(views[view], at.xy, NEAR * pow(FAR / NEAR, at.z));
        least = min(least, corner);
        most = max(most, corner);
    }
    uvec4 bits = uvec4(0);
    for (uint i = 0; i < LAMPS; i++) {
        vec3 lamp = lamps[i].xyz;
        if (distance(lamp, clamp(lamp, least, most)) < LAMP_REACH) bits[i / 32] |= 1u << i % 32;
    }
    clusters[cell.x + CLUSTERS.x * (cell.y + CLUSTERS.y * cell.z)] = bits;
}
