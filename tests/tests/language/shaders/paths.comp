#version 460
// A push block with members of every shape.

struct Light { vec4 color; float range; };
layout(push_constant) uniform Push { uvec2 size; uint weights[2]; uvec4 view; Light light; };
layout(binding = 0, r32ui) uniform uimage2D dst;

void main() {
    uint sum = size.y + weights[0] + 10 * weights[1] + 100 * view.z + uint(1000.0 * light.color.w);
    imageStore(dst, ivec2(gl_GlobalInvocationID), uvec4(sum));
}
