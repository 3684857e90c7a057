// Raw evidence, and the one shape of proposal that every producer makes of it.

#include "camera.wgsl"
#include "packing.wgsl"
#include "shade.wgsl"

// Depths within this share of the travel compete. A length would let light through small scenes.
const GATE_SHARE = 0.006;

const VOTE_BITS = 10u;

struct Evidence {
    point: Point,
    // The candidates that it stands for, with those of the near-equal depths from which it was
    // drawn. Zero for a tube whose proxy the ray met, but whose core it missed.
    votes: u32,
}

// Its target, pdf, count and kind are its field's.
struct Proposal { evidence: Evidence, color: vec3f, motion: Motion }

fn competes(travel: f32, nearest: f32) -> bool {
    return travel - nearest <= GATE_SHARE * nearest;
}

// The tube's share of a sample position. What is materially farther gets none, however bright.
fn tubeShare(scene: Evidence, tube: Evidence) -> f32 {
    let tubeVotes = select(0u, tube.votes, competes(tube.point.travel, scene.point.travel));
    let sceneVotes = select(0u, scene.votes, competes(scene.point.travel, tube.point.travel));
    return f32(tubeVotes) / f32(max(tubeVotes + sceneVotes, 1u));
}

fn packEvidence(evidence: Evidence) -> vec4u {
    let point = evidence.point;
    let votes = min(evidence.votes, (1u << VOTE_BITS) - 1u);
    return vec4u(
        point.field | votes << FIELD_BITS,
        bitcast<u32>(point.travel),
        packNormal(point.normal, 16u),
        pack2x16unorm(point.coordinates),
    );
}

fn unpackEvidence(words: vec4u) -> Evidence {
    let field = extractBits(words.x, 0u, FIELD_BITS);
    let point = Point(field, bitcast<f32>(words.y), unpackNormal(words.z, 16u), unpack2x16unorm(words.w));
    return Evidence(point, words.x >> FIELD_BITS);
}

// What a proposal has besides its evidence.
fn packLook(color: vec3f, motion: Motion) -> vec4u {
    let light = packColor(color, 16u);
    let flags = u32(motion.isExplicit) | u32(motion.isSound) << 1u;
    return vec4u(
        light.r | light.g << 16u,
        light.b | light.w << 16u | flags << 24u,
        pack2x16float(motion.offset),
        bitcast<u32>(motion.previousTravel),
    );
}

fn loadProposal(image: texture_2d_array<u32>, cell: vec2i, candidate: u32) -> Proposal {
    let evidence = unpackEvidence(textureLoad(image, cell, 2u * candidate, 0));
    if evidence.point.field == NO_FIELD {
        return Proposal();
    }
    let look = textureLoad(image, cell, 2u * candidate + 1u, 0);
    let light = vec4u(look.x & 0xffffu, look.x >> 16u, look.y & 0xffffu, extractBits(look.y, 16u, 8u));
    let motion = Motion(unpack2x16float(look.z), bitcast<f32>(look.w), hasBit(look.y, 24u), hasBit(look.y, 25u));
    return Proposal(evidence, unpackColor(light, 16u), motion);
}
