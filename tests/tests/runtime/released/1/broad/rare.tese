#version 460
layout(triangles) in;

void main() { gl_Position = gl_in[int(gl_TessCoord.y + 2 * gl_TessCoord.z)].gl_Position; }
