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

// From 0 to 1: how much a reservoir needs spatial anti-aliasing, for want of history.
fn rawness(sample: FieldReservoirSample) -> f32 {
    return saturate(1.0 - sample.guide.age / GROWN_AGE) * f32(sample.metadata.field != NO_FIELD);
}
