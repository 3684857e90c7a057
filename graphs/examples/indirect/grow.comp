#version 460
#extension GL_GOOGLE_include_directive : require
#include "seed.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Flower { float radius; };
layout(binding = 0) buffer All { Seed seeds[]; } all;

// The golden angle, as a share of 2^32, so that its multiples wrap exactly.
const uint GOLDEN_TURN = 0x61c88647u;
const float TURN_RADIANS = 6.2831853;
// A seed's radius at the heart and at the rim, as shares of the room that each has.
const vec2 FULLNESS = vec2(0.45, 0.8);

void main() {
    uint index = gl_GlobalInvocationID.x;
    float count = float(all.seeds.length());
    if (index >= all.seeds.length()) {
        return;
    }
    float age = sqrt((float(index) + 0.5) / count);
    float angle = TURN_RADIANS * ldexp(float(index * GOLDEN_TURN), -32);
    float size = mix(FULLNESS.x, FULLNESS.y, age) * radius / sqrt(count);
    all.seeds[index] = Seed(radius * age * vec2(cos(angle), sin(angle)), size, age);
}
