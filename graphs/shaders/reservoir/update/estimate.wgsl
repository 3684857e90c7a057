// The light that a cell's reservoirs give.

#include "rows.wgsl"

// The selected colour times its contribution weight would be noisy for ever. Its mean over every
// way that the selection could have gone is not.
fn estimate(sample: FieldReservoirSample) -> vec3f {
    if !isValid(sample) {
        return vec3f(0.0);
    }
    let meanSelected = sample.stats.colorSum / sample.stats.weightSum * selectedTarget(sample);
    return meanSelected * contributionWeight(sample);
}

// Their light over all of the cell, and in alpha their coverage.
fn tubeLight(tubes: FieldReservoirSample) -> vec4f {
    return vec4f(min(estimate(tubes), vec3f(MAX_LIGHT)), tubes.control.coverage);
}

// Their light where tubes leave the cell open. One that has only been seen behind tubes is known by
// that one sample.
fn surfaceLight(surfaces: FieldReservoirSample) -> vec3f {
    return min(select(surfaces.colorTravel.color, estimate(surfaces), isValid(surfaces)), vec3f(MAX_LIGHT));
}

// From 0 to 1: how much a reservoir of surfaces needs spatial anti-aliasing, for want of history.
fn rawness(sample: FieldReservoirSample) -> f32 {
    return saturate(1.0 - sample.guide.age / GROWN_AGE) * f32(sample.metadata.field != NO_FIELD);
}

// The support has no noise but is an approximation, so a still cell's own samples take over from
// it, about the first of these numbers of sample positions. At the second it has no say.
const SPREAD_POSITIONS = vec2f(128.0, 256.0);
// It changes such a cell's coverage by no more than this many of its positions.
const SPREAD_REACH = 3.0;

// How much of the way a cell goes to a spread light whose coverage differs by `change`.
fn spreadShare(tubes: FieldReservoirSample, change: f32) -> f32 {
    // History that has moved was carried by the support, so it knows no better.
    if tubes.domain.shift != IDENTITY_SHIFT {
        return 1.0;
    }
    let positions = (tubes.guide.age + 1.0) * f32(view.candidateCount);
    let grown = positions / SPREAD_POSITIONS;
    let share = saturate(1.0 - grown.y * grown.y) / (1.0 + grown.x * grown.x);
    return share * SPREAD_REACH / max(positions * abs(change), SPREAD_REACH);
}
