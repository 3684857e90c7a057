// Carries the evidence of meshes and shapes into proposals. Where there is none, the sky proposes.

#include "propose.wgsl"

@group(0) @binding(5) var sceneEvidence: texture_2d_array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !inGrid(cell) {
        return;
    }
    seedRandom(cell, CARRY_STREAM + id.z);
    var evidence = unpackEvidence(textureLoad(sceneEvidence, cell, id.z, 0));
    if evidence.point.field == NO_FIELD {
        evidence = Evidence(Point(SKY_FIELD, SKY_TRAVEL, vec3f(0.0, 0.0, 1.0), vec2f(0.0)), 1u);
    }
    propose(cell, id.z, evidence);
}
