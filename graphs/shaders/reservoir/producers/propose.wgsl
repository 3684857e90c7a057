// Normalises evidence to a one-sample proposal.

#include "../common/proposal.wgsl"
#include "../common/random.wgsl"

@group(0) @binding(6) var proposals: texture_storage_2d_array<rgba32uint, write>;

fn propose(cell: vec2i, candidate: u32, evidence: Evidence) {
    let point = evidence.point;
    textureStore(proposals, cell, 2u * candidate, packEvidence(evidence));
    // Nobody reads the rest of an empty proposal.
    if point.field != NO_FIELD {
        let place = candidatePlace(cell, candidate);
        let grain = 1.0 + fields[point.field].noise * (2.0 * random() - 1.0);
        let color = grain * shade(point, rayThrough(place));
        textureStore(proposals, cell, 2u * candidate + 1u, packLook(color, motionOf(point.field, place, point.travel)));
    }
}
