#version 460
#extension GL_ARB_shader_viewport_layer_array : enable

void main() {
    gl_Position = vec4(0, 0, 0, 1);
#ifdef ALL
    gl_PointSize = 1;
    gl_Layer = gl_InstanceIndex;
#endif
}
