#version 450
layout(vertices = 3) out;
layout(location = 0) in Corner { mat2x3 turn; dvec3 far; } corners[];
layout(location = 0, component = 2) out vec2 uv[];
layout(location = 1) patch out float weights[2];

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
    uv[gl_InvocationID] = corners[0].turn[1].xy;
}
