// Row 0: resampled importance sampling of this frame's proposals.

#include "../common/proposal.wgsl"
#include "../common/random.wgsl"
#include "store.wgsl"

@group(0) @binding(4) var sceneProposals: texture_2d_array<u32>;
@group(0) @binding(5) var tubeProposals: texture_2d_array<u32>;
@group(0) @binding(6) var tubeSupport: texture_2d<f32>;

// A reservoir of one proposal, which is seen in `seen` of `count` candidates.
fn reservoirOf(proposal: Proposal, subpixel: vec2f, seen: f32, count: f32) -> FieldReservoirSample {
    let point = proposal.evidence.point;
    var sample: FieldReservoirSample;
    sample.colorTravel = ColorTravel(proposal.color, point.travel);
    sample.metadata = Metadata(point.field, point.normal);
    sample.motion = proposal.motion;
    sample.domain = Domain(subpixel, point.coordinates, NO_SHIFT);
    sample.stats.candidateCount = count;
    if seen > 0.0 {
        let sourcePdf = proposalLane(point.field).sourcePdf;
        sample.control.coverage = seen / count;
        sample.stats.weightSum = seen * selectedTarget(sample) / sourcePdf;
        sample.stats.colorSum = seen * proposal.color / sourcePdf;
    }
    return sample;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !inGrid(cell) {
        return;
    }
    seedRandom(cell, INITIAL_STREAM);
    let count = countPerPosition(tileOf(cell));
    var pair: Pair;
    var surfaceFields = vec4u(NO_FIELD);
    // The depth gate works at each position by itself: over a whole cell it would take edges away.
    for (var candidate = 0u; candidate < view.candidateCount; candidate++) {
        let scene = loadProposal(sceneProposals, cell, candidate);
        let tube = loadProposal(tubeProposals, cell, candidate);
        let subpixel = view.subpixels[candidate].xy;
        let covered = count * tubeShare(scene.evidence, tube.evidence);
        // Tubes count their misses, and so estimate their light over all of the cell. Surfaces
        // count only what tubes leave open, and estimate the light there.
        pair.tubes = merge(pair.tubes, reservoirOf(tube, subpixel, covered, count), random());
        pair.surfaces = merge(pair.surfaces, reservoirOf(scene, subpixel, count - covered, count - covered), random());
        pair.tubes.guide.isHidden |= !competes(tube.evidence.point.travel, scene.evidence.point.travel);
        surfaceFields[candidate] = scene.evidence.point.field;
    }
    let selected = vec4f(surfaceFields == vec4u(pair.surfaces.metadata.field));
    pair.surfaces.control.coverage = dot(selected, vec4f(1.0)) / f32(view.candidateCount);
    pair.surfaces.guide.isHidden = pair.surfaces.stats.candidateCount == 0.0;
    pair.surfaces.guide.confidence = 1.0;
    pair.tubes.guide.confidence = 1.0;
    pair.tubes.control.support = textureLoad(tubeSupport, cell, 0);
    storePair(cell, pair);
}
