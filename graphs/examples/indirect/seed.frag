#version 460

layout(location = 0) in vec2 corner;
layout(location = 1) in float age;
layout(location = 0) out vec4 color;

const vec3 HEART = vec3(1.0, 0.85, 0.15);
const vec3 MIDDLE = vec3(0.95, 0.16, 0.03);
const vec3 RIM = vec3(0.2, 0.02, 0.35);
const vec3 TO_LIGHT = vec3(-0.48, -0.6, 0.64);
const float AMBIENT_SHARE = 0.2;

void main() {
    float distance = length(corner);
    vec3 normal = vec3(corner, sqrt(max(1.0 - distance * distance, 0.0)));
    vec3 tint = mix(mix(HEART, MIDDLE, min(2.0 * age, 1.0)), RIM, max(2.0 * age - 1.0, 0.0));
    float light = mix(max(dot(normal, TO_LIGHT), 0.0), 1.0, AMBIENT_SHARE);
    color = vec4(tint * light, clamp((1.0 - distance) / fwidth(distance), 0.0, 1.0));
}
