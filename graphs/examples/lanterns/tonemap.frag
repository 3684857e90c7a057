#version 460

layout(binding = 0) uniform sampler2D resolved;
layout(binding = 1) uniform sampler2D glow;
layout(binding = 2) readonly buffer Exposure { float exposure; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec3 light = exposure * mix(texture(resolved, uv).rgb, texture(glow, uv).rgb, 0.14);
    light *= 1.0 - 0.7 * dot(uv - 0.5, uv - 0.5);
    color = vec4(pow(1.0 - exp(-1.4 * light), vec3(1.15)), 1.0);
}
