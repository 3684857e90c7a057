// A reservoir with its selected sample, and how two are merged.

#include "../common/camera.wgsl"
#include "../common/shade.wgsl"

// What became of reuse.
const ACCEPTED = 0u;
const TEMPORAL = 1u;
const DISOCCLUSION = 2u;
const SPATIAL_REUSE = 3u;
const NO_EXPLICIT_MOTION = 4u;
const OCCLUSION = 5u;
const FIELD_MISMATCH = 6u;
const SUPPORT_MISS = 7u;
const INVALID_DOMAIN = 8u;

// How what was reused came into this cell: not at all, from the same cell, with its field's motion
// so that its sample lands here, or with a sample of this cell standing for one that lands outside.
const NO_SHIFT = 0u;
const IDENTITY_SHIFT = 1u;
const MOTION_SHIFT = 2u;
const RECONNECTION_SHIFT = 3u;

// Added to the luminance in every target, so that black has a weight too.
const LEAST_TARGET = 1e-4;
// Neighbours make reservoirs of at least this many frames no better, nor does blending along edges.
const GROWN_AGE = 3.0;

struct ColorTravel { color: vec3f, travel: f32 }
struct Metadata { field: u32, normal: vec3f }
struct Control {
    // Of tubes, the share of the cell that they cover. Of surfaces, the selected field's share.
    coverage: f32,
    // Of tubes, their producer's colour for the cell, and the share of it that their cores lie over.
    support: vec4f,
    // How much of the cell the reused reservoirs of the same surface overlap.
    overlap: f32,
    // How much of history's detail the clamp took.
    detail: f32,
}
struct Guide {
    confidence: f32,
    // The frames of history that it holds.
    age: f32,
    rejection: u32,
    // Whether the other layer lies before it somewhere in the cell.
    isHidden: bool,
    // Whether its history was kept behind something that has now passed.
    isRecovered: bool,
}
// `subpixel` lies in the cell. The coordinates' support is `Control.support`.
struct Domain { subpixel: vec2f, coordinates: vec2f, shift: u32 }
struct ProposalLane { targetScale: f32, sourcePdf: f32, representedCandidateCount: u32, proposalKind: u32 }
struct Stats {
    weightSum: f32,
    candidateCount: f32,
    // The sum over all candidates of weight times colour over target. Divided by `weightSum`, it is
    // the mean of the selected colour over its target, with none of the selection's noise.
    colorSum: vec3f,
}

// `proposalLane`, `selectedTarget` and `contributionWeight` follow from these, and take no memory.
// `motion.isSound` is the domain's validity.
struct FieldReservoirSample {
    colorTravel: ColorTravel,
    metadata: Metadata,
    control: Control,
    guide: Guide,
    motion: Motion,
    domain: Domain,
    stats: Stats,
}

fn pointOf(sample: FieldReservoirSample) -> Point {
    return Point(sample.metadata.field, sample.colorTravel.travel, sample.metadata.normal, sample.domain.coordinates);
}

fn proposalLane(field: u32) -> ProposalLane {
    return ProposalLane(
        fields[field].targetScale,
        fields[field].sourcePdf,
        fields[field].representedCandidateCount,
        fields[field].proposalKind,
    );
}

fn selectedTarget(sample: FieldReservoirSample) -> f32 {
    return proposalLane(sample.metadata.field).targetScale * (luminance(sample.colorTravel.color) + LEAST_TARGET);
}

fn contributionWeight(sample: FieldReservoirSample) -> f32 {
    return sample.stats.weightSum / (sample.stats.candidateCount * selectedTarget(sample));
}

fn isValid(sample: FieldReservoirSample) -> bool {
    return sample.metadata.field != NO_FIELD && sample.stats.weightSum > 0.0 && sample.stats.candidateCount > 0.0;
}

// The same mean, from `factor` times the candidates.
fn scaled(stats: Stats, factor: f32) -> Stats {
    return Stats(stats.weightSum * factor, stats.candidateCount * factor, stats.colorSum * factor);
}

// The selected sample of `other` is taken if `chance`, from 0 to below 1, is under its share of the
// weight. Where nothing has weight, a sample that names a field is kept, to say what is near.
fn merge(own: FieldReservoirSample, other: FieldReservoirSample, chance: f32) -> FieldReservoirSample {
    let weightSum = own.stats.weightSum + other.stats.weightSum;
    let candidateCount = own.stats.candidateCount + other.stats.candidateCount;
    var merged = own;
    if chance * weightSum < other.stats.weightSum || own.metadata.field == NO_FIELD {
        merged.colorTravel = other.colorTravel;
        merged.metadata = other.metadata;
        merged.motion = other.motion;
        merged.domain.subpixel = other.domain.subpixel;
        merged.domain.coordinates = other.domain.coordinates;
    }
    let share = other.stats.candidateCount / max(candidateCount, 1e-20);
    merged.control.coverage = mix(own.control.coverage, other.control.coverage, share);
    merged.stats = Stats(weightSum, candidateCount, own.stats.colorSum + other.stats.colorSum);
    return merged;
}
