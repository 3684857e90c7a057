// The passes of peers.rgraph.

#include "shaders/reservoir/common/proposal.wgsl"
#include "std/temporal/frame.wgsl"

// The renderer's default.
const TAA_FEEDBACK = 0.97;
const TAA_FAR = 60000.0;

struct Push { exposure: f32 }
var<immediate> push: Push;

@group(0) @binding(2) var sceneProposals: texture_2d_array<u32>;
@group(0) @binding(3) var tubeProposals: texture_2d_array<u32>;
@group(0) @binding(4) var past: texture_2d_array<u32>;
@group(0) @binding(5) var sums: texture_storage_2d_array<rgba32uint, write>;
@group(0) @binding(6) var resolved: texture_storage_2d<rgba16float, write>;
@group(0) @binding(7) var<storage, read_write> temporalFrame: TemporalFrame;
@group(0) @binding(8) var sceneColor: texture_storage_2d<rgba16float, write>;
@group(0) @binding(9) var sceneDepth: texture_storage_2d<r32float, write>;
@group(0) @binding(10) var sceneVelocity: texture_storage_2d<rgba16float, write>;

// What is seen at one position. The gate is written out again here, so that a fault in the
// update's shows.
fn seenAt(cell: vec2i, candidate: u32) -> Proposal {
    var scene = loadProposal(sceneProposals, cell, candidate);
    var tube = loadProposal(tubeProposals, cell, candidate);
    scene.color /= fields[scene.evidence.point.field].sourcePdf;
    tube.color /= fields[tube.evidence.point.field].sourcePdf;
    let travels = vec2f(scene.evidence.point.travel, tube.evidence.point.travel);
    let gate = 0.006 * min(travels.x, travels.y);
    if tube.evidence.votes == 0u || travels.y > travels.x + gate {
        return scene;
    }
    if travels.x <= travels.y + gate {
        tube.color = mix(tube.color, scene.color, f32(scene.evidence.votes) / f32(scene.evidence.votes + tube.evidence.votes));
    }
    return tube;
}

@compute @workgroup_size(8, 8)
fn bruteForce(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if inGrid(cell) {
        var sum = bitcast<vec4f>(textureLoad(past, cell, 0, 0));
        for (var candidate = 0u; candidate < view.candidateCount; candidate++) {
            sum += vec4f(seenAt(cell, candidate).color, 1.0);
        }
        textureStore(sums, cell, 0, bitcast<vec4u>(sum));
        textureStore(resolved, cell, sum / sum.w);
    }
}

@compute @workgroup_size(8, 8)
fn sceneForTaa(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if all(id.xy == vec2u(0u)) {
        var frame: TemporalFrame;
        frame.internalRect = vec4u(0u, 0u, view.grid);
        frame.outputRect = frame.internalRect;
        frame.linearDepth = vec4f(1.0, 0.0, 0.0, 1.0);
        frame.jitter = 0.5 - view.subpixels[0].xy;
        frame.feedback = TAA_FEEDBACK;
        frame.exposure = push.exposure;
        temporalFrame = frame;
    }
    if inGrid(cell) {
        let seen = seenAt(cell, 0u);
        let velocity = vec4f(-seen.motion.offset / vec2f(view.grid), min(seen.motion.previousTravel, TAA_FAR), 1.0);
        textureStore(sceneColor, cell, vec4f(seen.color, 1.0));
        textureStore(sceneDepth, cell, vec4f(min(seen.evidence.point.travel, TAA_FAR)));
        textureStore(sceneVelocity, cell, velocity * f32(seen.motion.isSound && seen.motion.isExplicit));
    }
}
