#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Numbers { uint numbers[]; };
layout(push_constant) uniform Push { uint k; Numbers target; };

void main() {
    target.numbers[gl_GlobalInvocationID.x] = k;
}
