const float NEAR = 0.5, FAR = 400.0, TAU = 6.2831853;
const uint CASCADES = 4, VIEWS = 2 + CASCADES, BLOCKS = 512, LAMPS = 128;
const uint EYE = 0, MIRROR = 1, FIRST_CASCADE = 2;
const float CASCADE_RADII[CASCADES] = float[](9.0, 18.0, 36.0, 90.0);
const vec3 TO_SUN = normalize(vec3(-0.62, 0.15, -0.77));
const vec3 SUNLIGHT = vec3(2.6, 1.15, 0.42), LAMPLIGHT = vec3(1.0, 0.38, 0.08);
const uvec3 CLUSTERS = uvec3(16, 8, 16);
const float LAMP_REACH = 5.0;
// Eight sides, each of two triangles and a slice of both caps.
const uint BLOCK_VERTICES = 8 * 12;

struct View {
    mat4 toClip;
    // From (NDC times distance, distance, 1) to the world.
    mat4 fromScreen;
};

struct Block {
    vec3 base;
    uint sides;
    vec3 size;
    float taper;
    vec3 albedo;
    float glow;
};

float linearDepth(float depth) { return NEAR * FAR / (FAR - depth * (FAR - NEAR)); }

vec3 worldAt(View view, vec2 uv, float distance) {
    return (view.fromScreen * vec4((uv * 2.0 - 1.0) * distance, distance, 1.0)).xyz;
}

float dither(vec2 pixel, uint frame) {
    return fract(dot(pixel, vec2(0.7548777, 0.5698403)) + 0.618034 * float(frame % 64));
}

// What `std/temporal/velocity.wgsl` describes, from this frame's clip position and the last one's.
vec4 velocityOf(vec4 now, vec4 before) {
    if (before.w <= 0.0) return vec4(0.0);
    return vec4(0.5 * (now.xy / now.w - before.xy / before.w), before.w, 1.0);
}

vec3 skyColor(vec3 toward) {
    float up = max(toward.y, 0.0), sunward = max(dot(toward, TO_SUN), 0.0);
    vec3 horizon = mix(vec3(0.30, 0.15, 0.22), vec3(1.1, 0.42, 0.14), pow(sunward, 4.0));
    return mix(vec3(0.02, 0.045, 0.15), horizon, exp(-5.5 * up))
        + SUNLIGHT * 0.3 * pow(sunward, 90.0);
}
