#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0, r32ui) uniform uimage2D dst;
layout(binding = 1) uniform accelerationStructureEXT scene;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, vec3(0.0), 0.0, vec3(0.0, 0.0, 1.0), 1.0);
    while (rayQueryProceedEXT(query)) {}
    imageStore(dst, ivec2(gl_GlobalInvocationID), uvec4(rayQueryGetIntersectionTypeEXT(query, true)));
}
