#version 460
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0) uniform utexture2D material;
layout(push_constant) uniform Stamp { uint value; uint width; };
layout(location = 0) out uint stamped;

void main() { stamped = texelFetch(material, ivec2(0), 0).x + value + width; }
