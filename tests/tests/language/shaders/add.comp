#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 7) const uint gain = 1;
layout(push_constant) uniform Push { uint k; };
layout(set = 0, binding = 0, r32ui) uniform uimage2D dst;
layout(set = 0, binding = 3) uniform usampler2D src;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    if (all(lessThan(at, imageSize(dst)))) {
        imageStore(dst, at, gain * texelFetch(src, at, 0) + k);
    }
}
