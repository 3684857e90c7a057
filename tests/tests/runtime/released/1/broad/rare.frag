#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) uniform sampler2D painted;
layout(location = 0) out vec4 color;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, vec3(0), 0, vec3(0, 0, 1), 1);
    color = texture(painted, vec2(rayQueryProceedEXT(query)));
}
