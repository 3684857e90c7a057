#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Blocks { Block blocks[]; };
// Position and power.
layout(binding = 1) writeonly buffer Lamps { vec4 lamps[]; };
layout(push_constant) uniform Push { float seconds, lampPower; };

const vec3 STONE = vec3(0.42, 0.4, 0.38), RED = vec3(0.62, 0.07, 0.03);
const vec3 SLATE = vec3(0.09, 0.13, 0.15), PLASTER = vec3(0.75, 0.66, 0.52);
const vec3 TOWER = vec3(0.0, 0.0, -12.0);

vec3 random(uint seed) {
    uvec3 bits = (seed + 1) * uvec3(2654435761u, 2246822519u, 3266489917u);
    bits = (bits ^ bits.yzx >> 15) * 668265263u;
    return vec3((bits ^ bits >> 13) & 0xffffu) / 65536.0;
}

Block box(vec3 base, vec3 size, float taper, vec3 albedo) {
    return Block(base, 4, size, taper, albedo, 0.0);
}

Block post(vec3 base, float radius, float height, float taper, vec3 albedo) {
    return Block(base, 8, vec3(radius, height, radius), taper, albedo, 0.0);
}

vec3 corner(uint i) { return vec3((i & 1) * 2.0 - 1.0, 0.0, (i & 2) - 1.0); }
float storeyWidth(uint storey) { return 2.7 - 0.36 * float(storey); }
vec3 storeyBase(uint storey) { return TOWER + vec3(0.0, 1.2 + 2.7 * float(storey), 0.0); }
vec3 gateBase(uint gate) { return vec3(0.0, 0.5, 14.0 - 5.0 * float(gate)); }

Block lantern(uint i) {
    vec3 chance = random(i), at;
    if (i < 20) {
        at = storeyBase(i / 4) + corner(i) * (storeyWidth(i / 4) + 1.1) + vec3(0.0, 1.2, 0.0);
    } else if (i < 28) {
        at = gateBase((i - 20) / 2) + vec3(corner(i).x * 0.8, 2.0, 0.0);
    } else if (i < 96) {
        at = vec3(corner(i).x * (2.8 + 13.0 * chance.x), 0.0, 19.0 - 24.0 * chance.z);
    } else {
        at = vec3(-34.0, 6.0, -34.0) + chance * vec3(50.0, 14.0, 28.0);
        at.y += sin(0.5 * seconds + float(i));
    }
    return Block(at, 8, vec3(0.13, 0.32, 0.13), 1.25, LAMPLIGHT, 3.2);
}

Block tower(uint storey, uint part) {
    vec3 base = storeyBase(storey);
    float width = storeyWidth(storey), eaves = width + 1.5;
    if (part < 4) return post(base + corner(part) * width, 0.17, 1.9, 1.0, RED);
    if (part == 4) return box(base, vec3(width - 0.3, 2.0, width - 0.3), 1.0, PLASTER);
    if (part == 5) return box(base, vec3(width + 0.3, 0.45, width + 0.3), 1.0, RED);
    if (part == 6) {
        return box(base + vec3(0.0, 1.7, 0.0), vec3(width, 0.2, width), eaves / width, RED);
    }
    if (part == 7) {
        vec3 size = vec3(eaves, storey == 4 ? 1.4 : 0.9, eaves);
        return box(base + vec3(0.0, 1.9, 0.0), size, storey == 4 ? 0.05 : 0.5, SLATE);
    }
    vec2 across = part == 8 ? vec2(0.3, 1.0) : vec2(1.0, 0.3);
    vec3 size = vec3(across.x * (width - 0.25), 0.9, across.y * (width - 0.25));
    return Block(base + vec3(0.0, 0.6, 0.0), 4, size, 1.0, LAMPLIGHT, 1.3);
}

Block gate(uint i, uint part) {
    vec3 base = gateBase(i);
    if (part < 2) return post(base + vec3(corner(part).x * 1.45, 0.0, 0.0), 0.17, 3.2, 0.85, RED);
    if (part == 2) return box(base + vec3(0.0, 2.45, 0.0), vec3(1.9, 0.2, 0.08), 1.0, RED);
    if (part == 3) return box(base + vec3(0.0, 3.1, 0.0), vec3(2.0, 0.22, 0.15), 1.06, RED);
    if (part == 4) return box(base + vec3(0.0, 3.32, 0.0), vec3(2.2, 0.14, 0.22), 1.08, SLATE);
    return box(base - vec3(0.0, 0.5, 0.0), vec3(2.0, 0.6, 0.5), 0.95, STONE);
}

Block pine(uint i, uint part) {
    vec3 chance = random(i + 200);
    vec3 base = vec3(corner(i).x * (8.0 + 36.0 * chance.x), 0.0, -14.0 - 22.0 * chance.z);
    float size = 0.7 + 0.8 * chance.y, up = float(part);
    if (part == 0) return post(base, 3.4 * size, 0.6, 0.6, STONE * 0.4);
    if (part == 1) return post(base, 0.2 * size, 2.0 * size, 0.8, vec3(0.12, 0.07, 0.04));
    base.y = (up - 0.8) * size;
    return post(base, (2.2 - 0.3 * up) * size, 1.9 * size, 0.0, vec3(0.05, 0.15, 0.07));
}

Block block(uint i) {
    if (i < LAMPS) return lantern(i);
    if ((i -= LAMPS) < 50) return tower(i / 10, i % 10);
    if ((i -= 50) < 24) return gate(i / 6, i % 6);
    if ((i -= 24) < 240) return pine(i / 6, i % 6);
    if ((i -= 240) < 3) {
        float width = 6.5 - 0.9 * float(i);
        return box(TOWER + vec3(0.0, 0.4 * float(i), 0.0), vec3(width, 0.4, width), 1.0, STONE);
    }
    if ((i -= 3) < 30) {
        vec3 base = vec3(0.0, 0.0, float(i) - 5.0);
        return box(base, vec3(1.3, 0.45, 0.46), 1.0, STONE * (0.7 + 0.5 * random(i).x));
    }
    if ((i -= 30) < 35) {
        vec3 chance = random(i + 400);
        vec3 base = vec3(float(i) * 13.0 - 290.0, 0.0, -150.0 - 70.0 * chance.z);
        return post(base, 35.0 + 25.0 * chance.x, 10.0 + 24.0 * chance.y * chance.x, 0.03, SLATE);
    }
    if (i == 35) return post(storeyBase(5), 0.12, 3.0, 0.1, vec3(0.8, 0.55, 0.15));
    // The lake is the last block, and the only flat one.
    return box(vec3(0.0), vec3(230.0, 0.0, 230.0), 1.0, vec3(0.02, 0.035, 0.045));
}

void main() {
    uint i = gl_GlobalInvocationID.x;
    Block made = block(i);
    blocks[i] = made;
    if (i < LAMPS) lamps[i] = vec4(made.base + vec3(0.0, 0.2, 0.0), lampPower);
}
