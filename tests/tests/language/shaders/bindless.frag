#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(set = 1, binding = 0) uniform sampler lookup;
layout(set = 1, binding = 1) uniform texture2D textures[];
layout(location = 0) out vec4 color;

void main() {
    color = texture(sampler2D(textures[nonuniformEXT(int(gl_FragCoord.x))], lookup), vec2(0.5));
}
