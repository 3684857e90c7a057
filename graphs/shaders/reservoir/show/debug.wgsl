// The debug views, in the order of `DebugView`. docs/reservoir.md says how to read them.

#include "../update/estimate.wgsl"
#include "tone.wgsl"

struct Push { shown: u32, layer: u32, exposure: f32 }
var<immediate> push: Push;

@group(0) @binding(3) var row0: texture_2d_array<u32>;
@group(0) @binding(4) var row1: texture_2d_array<u32>;
@group(0) @binding(5) var row2: texture_2d_array<u32>;
@group(0) @binding(6) var row3: texture_2d_array<u32>;
@group(0) @binding(7) var past: texture_2d_array<u32>;
@group(0) @binding(8) var color: texture_storage_2d<rgba8unorm, write>;

// `push.layer` is 0 for the tubes where they are seen and else the surfaces, or one of these.
const ONLY_SURFACES = 1u;
const ONLY_TUBES = 2u;

const UNSUPPORTED = vec3f(0.2);
// By rejection code.
const REJECTION_COLORS = array(
    vec3f(0.0, 0.6, 0.2),
    vec3f(0.2, 0.4, 1.0),
    vec3f(1.0, 0.0, 0.0),
    vec3f(0.0, 1.0, 1.0),
    vec3f(1.0, 1.0, 0.0),
    vec3f(1.0, 0.6, 0.0),
    vec3f(1.0, 0.0, 1.0),
    vec3f(0.4, 0.0, 0.6),
    vec3f(1.0, 1.0, 1.0),
);
// By kind of shift.
const SHIFT_COLORS = array(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.6, 0.2), vec3f(0.2, 0.4, 1.0), vec3f(1.0, 1.0, 0.0));
// A change of this share of the display's range is white.
const FULL_FLICKER = 0.125;

// From black through red and yellow to white.
fn heat(share: f32) -> vec3f {
    return saturate(3.0 * share - vec3f(0.0, 1.0, 2.0));
}

// A half for 1, and the ends for 1/256 and 256.
fn logarithmic(values: vec3f) -> vec3f {
    return 0.5 + log2(max(values, vec3f(1e-20))) / 16.0;
}

fn picture(pair: Pair) -> vec3f {
    let tubes = tubeLight(pair.tubes);
    var light = tubes.rgb + (1.0 - tubes.a) * surfaceLight(pair.surfaces);
    if push.layer == ONLY_SURFACES {
        light = estimate(pair.surfaces);
    } else if push.layer == ONLY_TUBES {
        light = tubes.rgb;
    }
    return displayed(push.exposure * light);
}

fn describe(sample: FieldReservoirSample) -> vec3f {
    // A tube that is near but unseen has no weight, and still a reason.
    let hasReason = push.shown == 4u && sample.metadata.field != NO_FIELD
        && sample.guide.rejection != ACCEPTED && sample.guide.rejection != SPATIAL_REUSE;
    if !isValid(sample) && !hasReason {
        return UNSUPPORTED;
    }
    let stats = sample.stats;
    let proposal = proposalLane(sample.metadata.field);
    switch push.shown {
        case 4u: { return REJECTION_COLORS[sample.guide.rejection]; }
        case 5u: {
            return logarithmic(vec3f(selectedTarget(sample), stats.weightSum / stats.candidateCount, contributionWeight(sample)));
        }
        case 6u: {
            let weight = proposal.targetScale / proposal.sourcePdf;
            let scales = logarithmic(vec3f(weight, f32(proposal.representedCandidateCount), 1.0));
            return vec3f(scales.xy, f32(proposal.proposalKind % 6u) / 5.0);
        }
        case 7u: { return vec3f(sample.domain.subpixel, sample.domain.coordinates.x); }
        case 8u: { return heat(sample.control.overlap); }
        case 9u: { return SHIFT_COLORS[sample.domain.shift]; }
        case 10u: { return heat(log2(1.0 + stats.candidateCount) / 9.0); }
        default: { return heat(sample.control.detail); }
    }
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(color);
    if any(id.xy >= size) {
        return;
    }
    let cell = vec2i((vec2f(id.xy) + 0.5) * vec2f(view.grid) / vec2f(size));
    let pair = loadPair(row3, cell);
    var sample = pair.surfaces;
    var antiAliasing = rawness(sample);
    if push.layer == ONLY_TUBES || (push.layer != ONLY_SURFACES && isValid(pair.tubes)) {
        sample = pair.tubes;
        antiAliasing = spreadShare(sample, 0.0) * f32(sample.control.support.a > 0.0);
    }
    var shown: vec3f;
    switch push.shown {
        case 0u: { shown = picture(loadPair(row0, cell)); }
        case 1u: { shown = picture(loadPair(row1, cell)); }
        case 2u: { shown = picture(loadPair(row2, cell)); }
        case 3u: { shown = picture(pair); }
        case 12u: { shown = vec3f(0.0, f32(pair.surfaces.guide.isRecovered), f32(pair.surfaces.guide.isHidden)); }
        case 13u: { shown = heat(antiAliasing); }
        case 14u: {
            let change = abs(picture(pair) - picture(loadPair(past, cell)));
            shown = heat(max(change.r, max(change.g, change.b)) / FULL_FLICKER);
        }
        default: { shown = describe(sample); }
    }
    textureStore(color, id.xy, vec4f(shown, 1.0));
}
