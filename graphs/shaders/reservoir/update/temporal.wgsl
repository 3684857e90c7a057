// Row 1: each reservoir merged with the last frame's row 3, where that is evidence of what is here.

#include "../common/random.wgsl"
#include "clamp.wgsl"
#include "classify.wgsl"
#include "overlap.wgsl"
#include "store.wgsl"
#include "support.wgsl"

struct Push { historyValid: u32 }
var<immediate> push: Push;

@group(0) @binding(4) var current: texture_2d_array<u32>;
@group(0) @binding(5) var past: texture_2d_array<u32>;

// History counts for no more candidates than this, which bounds the current frame's least weight.
const MAX_CANDIDATES = 512.0;
// Where anything changes it counts for at most this many frames, and for fewer by how much a shift
// blurs it and by how far other fields move apart. Pairs are of surfaces, then of tubes.
const MAX_STIRRED_FRAMES = 32.0;
const BLUR_COST = vec2f(3.0, 0.0);
const PARALLAX_COST = 1.0;
const LEAST_CONFIDENCE = 0.2;
// History fades as its coverage differs from the cell's by more than this.
const COVERAGE_CONTINUITY = vec2f(0.6, 0.9);

fn refused(own: FieldReservoirSample, rejection: u32) -> FieldReservoirSample {
    var sample = own;
    sample.guide.rejection = rejection;
    return sample;
}

// Merges `history`, of which at most `limit` candidates count.
fn accepted(own: FieldReservoirSample, history: FieldReservoirSample, limit: f32) -> FieldReservoirSample {
    var other = history;
    other.stats = scaled(history.stats, min(limit / max(history.stats.candidateCount, 1e-20), 1.0));
    var merged = merge(own, other, random());
    merged.control.overlap = history.control.overlap;
    merged.control.detail = history.control.detail;
    merged.domain.shift = history.domain.shift;
    merged.guide.confidence = history.guide.confidence;
    merged.guide.age = history.guide.age + 1.0;
    merged.guide.isRecovered = history.guide.isHidden && !own.guide.isHidden && history.stats.candidateCount > 0.0;
    return merged;
}

// The nearest surface around a cell, whose motion an edge follows.
fn nearestSurface(cell: vec2i) -> FieldReservoirSample {
    let own = loadIdentity(current, cell, SURFACES);
    var nearest = cell;
    var travel = own.colorTravel.travel;
    for (var tap = 0; tap < 9; tap++) {
        let neighbor = clampToGrid(cell + vec2i(tap % 3, tap / 3) - 1);
        let other = loadIdentity(current, neighbor, SURFACES);
        if other.colorTravel.travel < travel && other.metadata.field != own.metadata.field {
            nearest = neighbor;
            travel = other.colorTravel.travel;
        }
    }
    return loadIdentity(current, nearest, SURFACES);
}

// Whether a surface hides the tubes of this cell so that their history says nothing: it moves
// across them, or it covers them all around.
fn isOccluded(cell: vec2i, own: FieldReservoirSample) -> bool {
    if !own.guide.isHidden {
        return false;
    }
    var seen = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let neighbor = clampToGrid(cell + vec2i(tap % 3, tap / 3) - 1);
        let other = loadIdentity(current, neighbor, TUBES);
        seen += f32(other.metadata.field != NO_FIELD && !other.guide.isHidden);
    }
    return seen == 0.0 || distance(own.motion.offset, nearestSurface(cell).motion.offset) > LEAST_PARALLAX;
}

// The last frame's selected sample of `source`, moved into this cell and evaluated again by its
// producer. If it lands outside, the cell's own sample of the surface stands for it.
fn shifted(cell: vec2i, source: vec2i, layer: u32, own: FieldReservoirSample, anchor: FieldReservoirSample) -> FieldReservoirSample {
    let old = loadSample(past, source, layer);
    let subpixel = vec2f(source - cell) + old.domain.subpixel - anchor.motion.offset;
    var sample = own;
    sample.domain.shift = RECONNECTION_SHIFT;
    if all(subpixel == saturate(subpixel)) && old.metadata.field == anchor.metadata.field {
        sample = old;
        sample.colorTravel.travel *= anchor.colorTravel.travel / anchor.motion.previousTravel;
        sample.colorTravel.color = shade(pointOf(sample), rayThrough(vec2f(cell) + subpixel));
        sample.motion = anchor.motion;
        sample.domain = Domain(subpixel, old.domain.coordinates, MOTION_SHIFT);
    }
    sample.guide = old.guide;
    return sample;
}

fn reuseMoved(cell: vec2i, layer: u32, own: FieldReservoirSample) -> FieldReservoirSample {
    var anchor = own;
    if layer == SURFACES {
        anchor = nearestSurface(cell);
    } else if isOccluded(cell, own) {
        return refused(own, OCCLUSION);
    }
    let corner = vec2f(cell) + anchor.motion.offset;
    if !anchor.motion.isSound || !inGrid(vec2i(round(corner))) {
        return refused(own, INVALID_DOMAIN);
    }
    if isRetired(tileOf(vec2i(round(corner))), layer) {
        return refused(own, SUPPORT_MISS);
    }
    let ray = rayThrough(vec2f(cell) + 0.5);
    let ownSurface = surfaceOf(own, own.motion.previousTravel, ray);
    let verdict = classify(past, cell, layer, ownSurface, surfaceOf(anchor, anchor.motion.previousTravel, ray), anchor.motion.offset);
    if verdict.rejection != ACCEPTED {
        return refused(own, verdict.rejection);
    }
    var history = shifted(cell, verdict.source, layer, own, anchor);
    if history.guide.confidence < LEAST_CONFIDENCE {
        return refused(own, TEMPORAL);
    }

    var means: Means;
    var clamped: Clamped;
    if layer == SURFACES {
        let around = neighborhoodOf(current, cell);
        means = overlappedMeans(past, corner, isEven(around));
        clamped = clampTo(around, means.color, fields[own.metadata.field].noise);
    } else {
        // A thin tube is not in every frame's samples, so no clamp could tell how its light changed.
        means = supportedMeans(past, corner, own.control.support);
        clamped = Clamped(means.color, 0.0);
    }
    // A candidate's weight follows its target.
    means.weight *= (luminance(clamped.color) + LEAST_TARGET) / (luminance(means.color) + LEAST_TARGET);
    means.color = clamped.color;
    // The Jacobian of the shift: a surface that comes nearer spreads its candidates over more cells.
    let nearer = min(anchor.colorTravel.travel / anchor.motion.previousTravel, 1.0);
    means.count *= nearer * nearer;

    let continuity = COVERAGE_CONTINUITY[layer];
    let broken = smoothstep(continuity, continuity + 0.3, abs(means.coverage - own.control.coverage));
    let kept = (1.0 - clamped.change) * (1.0 - broken);
    let blur = dot(fract(corner), 1.0 - fract(corner));
    let parallax = max(verdict.parallax - LEAST_PARALLAX, 0.0);
    let frames = 1.0 / (1.0 / MAX_STIRRED_FRAMES + BLUR_COST[layer] * blur + PARALLAX_COST * parallax);
    let perFrame = f32(view.candidateCount) * countPerPosition(tileOf(cell));

    history.stats = scaled(statsOf(means), kept * kept);
    history.control = Control(means.coverage, own.control.support, verdict.support, clamped.change);
    history.guide.confidence = 0.5 * (history.guide.confidence + kept);
    history.guide.age = min(means.age * kept * kept, frames);
    return accepted(own, history, min(frames * perFrame, MAX_CANDIDATES));
}

// Where every producer stands by what it proposed in the last frame, under the same camera and
// light, the cell's history is evidence of just this cell. Nothing that was drawn decides over it,
// so the mean has no bias.
fn reuseInPlace(cell: vec2i, layer: u32, own: FieldReservoirSample) -> FieldReservoirSample {
    var history = loadSample(past, cell, layer);
    if history.metadata.field == NO_FIELD {
        return refused(own, FIELD_MISMATCH);
    }
    history.motion = Motion(vec2f(0.0), history.colorTravel.travel, history.motion.isExplicit, true);
    history.control = Control(history.control.coverage, own.control.support, 1.0, 0.0);
    history.domain.shift = IDENTITY_SHIFT;
    history.guide.confidence = 1.0;
    return accepted(own, history, MAX_CANDIDATES);
}

fn reuse(cell: vec2i, layer: u32) -> FieldReservoirSample {
    let own = loadSample(current, cell, layer);
    if own.metadata.field == NO_FIELD {
        return refused(own, SUPPORT_MISS);
    }
    if push.historyValid == 0u {
        return refused(own, TEMPORAL);
    }
    if layer == TUBES && !own.motion.isExplicit {
        return refused(own, NO_EXPLICIT_MOTION);
    }
    if view.still != 0u && !isStirred(tileOf(cell), layer) {
        return reuseInPlace(cell, layer, own);
    }
    return reuseMoved(cell, layer, own);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if inGrid(cell) {
        seedRandom(cell, TEMPORAL_STREAM);
        let surfaces = store(cell, SURFACES, reuse(cell, SURFACES));
        storeRest(cell, surfaces, store(cell, TUBES, reuse(cell, TUBES)));
    }
}
