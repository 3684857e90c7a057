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

fn cellLight(pair: Pair) -> vec3f {
    // A surface that has only been seen behind tubes is known by that one sample.
    let behind = select(pair.surfaces.colorTravel.color, estimate(pair.surfaces), isValid(pair.surfaces));
    return min(estimate(pair.tubes) + (1.0 - pair.tubes.control.coverage) * behind, vec3f(MAX_LIGHT));
}

// From 0 to 1: how much the cell needs spatial anti-aliasing, for want of history.
fn rawness(pair: Pair) -> f32 {
    var age = pair.surfaces.guide.age;
    if pair.tubes.metadata.field != NO_FIELD && pair.tubes.guide.rejection != OCCLUSION {
        age = min(age, pair.tubes.guide.age);
    }
    return saturate(1.0 - age / GROWN_AGE);
}
