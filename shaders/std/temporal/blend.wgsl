// One output pixel, from its samples and its history.

// The weight, in frames, of a pixel that was built from one frame alone.
const SPATIAL_WEIGHT: f32 = 1.15;
// The weight of history from which on a pixel needs no spatial smoothing.
const SETTLED_WEIGHT: f32 = 2.0;
// The share of the samples' range by which the history of a pixel that has halted may differ from
// this frame alone, and how surely more shows that it is stale.
const HALTED_TOLERANCE: f32 = 0.2;
const HALTED_STALENESS: f32 = 8.0;
// The square of the share of that range by which samples of fine detail differ from good history.
const USUAL_SURPRISE: f32 = 0.07;
// Keeps a division by a weight finite.
const NO_WEIGHT: f32 = 1e-6;

// All that a cell's pixels share.
struct Scene {
    magnification: vec2f,
    samples: Samples,
    surfaces: Surfaces,
    policy: Policy,
    bounds: Bounds,
    cubic: Cubic,
}

// What this frame has for one pixel.
struct Fresh {
    // In output pixels from the corner of the output rectangle.
    center: vec2f,
    // From there to the cell's sample, and to the weighted mean of its own, in internal pixels.
    offset: vec2f,
    centroid: vec2f,
    // The weighted sum of their colours, and the sum of the weights.
    sum: vec4f,
    // Their mean luma.
    luma: f32,
}

struct Past {
    // With its weight, which is 0 if it was refused.
    color: vec4f,
    // Its texel of the depth history, or 0.
    surface: f32,
    // How much its colour changes from the pixel's centre to where the new samples are.
    bias: vec3f,
}

struct Blended {
    color: vec3f,
    weight: f32,
    surface: f32,
}

fn pastOf(scene: Scene, fresh: Fresh) -> Past {
    let previous = fresh.center - scene.policy.motion;
    let half = 0.5 * vec2f(settings.outputRect.zw);
    if !scene.policy.usable || any(abs(previous - half) >= half) {
        return Past();
    }
    let surface = pastSurfaceAt(previous);
    let color = pastColorAt(fresh.center, scene.cubic);
    let there = roughPastAt(previous + fresh.centroid * scene.magnification);
    let accepted = accepts(scene.policy, scene.surfaces, surface);
    let weight = min(color.a, scene.policy.weightLimit);
    return Past(vec4f(color.rgb, select(0.0, weight, accepted)), select(0.0, surface, accepted), there - color.rgb);
}

fn blend(scene: Scene, fresh: Fresh) -> Blended {
    let past = pastOf(scene, fresh);
    var history = clipHistory(past.color, scene.bounds);
    var hold = 0u;
    var believed = 0.0;
    if scene.surfaces.thin || hasMark(past.surface, HOLD_BITS) {
        var next = nextHold(past.surface, scene.surfaces, scene.policy.holdLimit, scene.policy.anchored);
        believed = belief(next, past.color.a);
        // Doubt lowers history's weight, which must not make it patient again.
        next.limit = select(next.limit, 0u, next.missed > 0u && believed < 1.0);
        hold = packHold(next);
        // If the samples missed a thin thing, their range says nothing about its colour.
        believed = select(0.0, believed, scene.surfaces.parallax < LEAST_PARALLAX);
        history = mix(history, past.color, believed);
    }

    // A shadow that moves leaves history within the range of the samples, but not where they are.
    let surprise = fresh.luma - past.color.x - past.bias.x;
    let change = max(surprise * surprise * scene.bounds.strictness - USUAL_SURPRISE, 0.0) * saturate(fresh.sum.a);
    history.a = doubted(history.a, select(scene.policy.vigilance * change, 0.0, hold != 0u));

    // Samples off the pixel's centre differ from it by about as much as history does there. With
    // that taken off they flicker less, and they undo the blur of resampling.
    let survival = history.a / (past.color.a + NO_WEIGHT);
    var sum = fresh.sum - vec4f(past.bias * (scene.policy.recentering * survival * survival * fresh.sum.a), 0.0);
    let halted = scene.policy.resting && hasMark(past.surface, FAST_BIT);
    if halted || history.a < SETTLED_WEIGHT {
        let spatial = spatialEstimate(scene.samples, fresh.offset);
        // Depth cannot tell an object from the floor that it touches, but their motion can. Yet
        // the camera may just have stopped, so history that looks right is kept.
        if halted {
            let error = sqrt(square(past.color.rgb - spatial) * scene.bounds.strictness);
            let excess = HALTED_STALENESS * max(error - HALTED_TOLERANCE, 0.0) * (1.0 - believed);
            history.a = doubted(history.a, excess * excess);
        }
        // Bare samples are jagged, so the estimate stands in until there is history to even them out.
        sum = mix(vec4f(spatial, 1.0) * SPATIAL_WEIGHT, sum, saturate(history.a / SETTLED_WEIGHT));
    }

    let weight = history.a + sum.a;
    let mean = (history.rgb * history.a + sum.rgb) / weight;
    // Compressed HDR has no room above the brightest luma.
    let held = vec3f(min(mean.x, max(history.x, scene.samples.greatest.x)), mean.yz);
    let color = select(clamp(mean, scene.samples.least, scene.samples.greatest), held, believed > 0.0);
    let depth = select(scene.surfaces.depth, scene.surfaces.farthest, hold != 0u);
    let marks = scene.policy.marks | hold | select(0u, ACCEPTED_BIT, history.a > 0.0);
    // What made a pixel reactive may have left it by the next frame, with no change of depth.
    return Blended(fromWorking(color), weight * (1.0 - scene.surfaces.reactivity), withMarks(depth, marks));
}
