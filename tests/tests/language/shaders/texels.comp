#version 460
layout(binding = 0, r32ui) uniform uimageBuffer sums;
layout(binding = 1) uniform usamplerBuffer bytes;

void main() {
    int at = int(gl_GlobalInvocationID.x);
    uvec4 four = texelFetch(bytes, at);
    imageStore(sums, at, uvec4(four.r + four.g + four.b + four.a + at));
}
