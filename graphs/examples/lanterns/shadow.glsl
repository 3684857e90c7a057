layout(binding = 14) uniform sampler2DArrayShadow shadows;

// How much of the sun reaches a point, by the finest cascade that holds it.
float sunAt(vec3 world, vec3 normal) {
    for (uint i = 0; i < CASCADES; i++) {
        vec4 lifted = vec4(world + normal * CASCADE_RADII[i] / 200.0, 1.0);
        vec3 at = (views[FIRST_CASCADE + i].toClip * lifted).xyz;
        if (max(abs(at.x), abs(at.y)) < 0.98 && at.z > 0.0 && at.z < 1.0) {
            return texture(shadows, vec4(at.xy * 0.5 + 0.5, i, at.z));
        }
    }
    return 1.0;
}
