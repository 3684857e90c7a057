// The temporal resolve: one thread for each output pixel.

#include "velocity.wgsl"
#include "frame.wgsl"
#include "color.wgsl"
#include "samples.wgsl"
#include "surfaces.wgsl"
#include "marks.wgsl"
#include "history.wgsl"
#include "hold.wgsl"

struct ResolvePush {
    historyValid: u32,
}

var<immediate> push: ResolvePush;

const MAX_FEEDBACK: f32 = 0.98;
// The share by which history's linear depth may lie outside the range expected of it.
const DEPTH_TOLERANCE: f32 = 0.02;
// The weight, in frames, of a pixel that was built from one frame alone.
const SPATIAL_WEIGHT: f32 = 0.7;
// The weight of history from which on a pixel needs no spatial smoothing.
const SETTLED_WEIGHT: f32 = 1.5;
// Resampling blurs, so moving history weighs at most this many frames.
const MOVING_WEIGHT: f32 = 3.5;
// The speed, in output pixels a frame, at which a pixel counts as half moving.
const HALF_MOVING_SPEED: f32 = 0.05;
// The same where a silhouette slides over its background, of which history holds a stale part.
const SLIDING_WEIGHT: f32 = 0.2;
const HALF_SLIDING_SPEED: f32 = 0.6;
// The share of a new sample's contrast with its neighbourhood that is added under full blur.
const MOVING_SHARPENING: f32 = 0.4;
// The same for a thin thing, whose samples are all or nothing: more would make it flicker.
const THIN_SHARPENING: f32 = 0.15;
// How many standard deviations history may lie from the neighbourhood's mean.
const STILL_DEVIATIONS: f32 = 3.0;
const MOVING_DEVIATIONS: f32 = 1.25;
// The same from a line that is fitted to their colours. None of nine can lie beyond 2.83.
const CHROMA_DEVIATIONS: f32 = 3.0;
// Mixtures of two encoded colours stray from a line by about this share of their range of luma.
const MIXTURE_BEND: f32 = 0.02;
// How much more surely a foreign hue shows stale history than a colour beyond the range does.
const HUE_STALENESS: f32 = 3.0;
// In output pixels a frame: a pixel whose speed falls from over the first to under the second
// either has stopped dead or shows another surface.
const FAST_SPEED: f32 = 0.5;
const HALTED_SPEED: f32 = 0.1;
// The share of the samples' range by which its history may then differ from this frame alone.
const HALTED_TOLERANCE: f32 = 0.2;
const HALTED_STALENESS: f32 = 8.0;
// How far a moving pixel's square grows towards an internal pixel's. Its history is too short to
// even out the frames in which no sample falls in it.
const MOVING_WIDENING: f32 = 0.45;

// Whether history shows a surface that the 3x3 could have shown in the previous frame.
fn depthMatches(past: PastSurface, surfaces: Surfaces) -> bool {
    let nearest = surfaces.previousDepth;
    let farthest = surfaces.farthest + max(surfaces.previousDepth - surfaces.nearest, 0.0);
    // Behind a thin thing, history has the farthest depth of a 3x3 that has since shifted.
    let hidden = past.hold.patience == 0u && past.depth > farthest * (1.0 + DEPTH_TOLERANCE);
    return past.depth >= nearest * (1.0 - DEPTH_TOLERANCE) && !hidden;
}

// The box around two colours holds many that are no mixture of them: blue and white span dark red.
// So chroma is kept about as near to the line that fits it to luma as the samples are.
fn plausibleChroma(color: vec3f, samples: Samples) -> vec2f {
    let variance = samples.deviation * samples.deviation;
    let slope = samples.covariance / (variance.x + COLOR_NOISE * COLOR_NOISE);
    let scatter = sqrt(max(variance.yz - slope * samples.covariance, vec2f(0.0)));
    let expected = samples.mean.yz + slope * (color.x - samples.mean.x);
    let reach = CHROMA_DEVIATIONS * scatter + MIXTURE_BEND * (samples.greatest.x - samples.least.x) + COLOR_NOISE;
    return clamp(color.yz, expected - reach, expected + reach);
}

// What is left of history's weight if its colour is wrong by `error`.
fn doubted(weight: f32, error: f32) -> f32 {
    return weight / (1.0 + error * error * weight);
}

// The unit of such errors.
fn colorRange(samples: Samples) -> f32 {
    return distance(samples.least, samples.greatest) + 4.0 * COLOR_NOISE;
}

// Brings history's colour into the range of this frame's samples, and lowers its weight by how
// far outside it was.
fn clipHistory(past: vec4f, samples: Samples, moving: f32) -> vec4f {
    let spread = mix(STILL_DEVIATIONS, MOVING_DEVIATIONS, moving) * samples.deviation;
    let least = max(samples.least, samples.mean - spread);
    let greatest = min(samples.greatest, samples.mean + spread);
    let boxed = min(max(past.rgb, least), greatest);
    let chroma = plausibleChroma(boxed, samples);
    let outside = distance(boxed, past.rgb) + HUE_STALENESS * distance(chroma, boxed.yz);
    return vec4f(boxed.x, chroma, doubted(past.a, outside / colorRange(samples)));
}

// The most frames that history may weigh.
fn weightLimit(moving: f32, parallax: f32, trust: f32) -> f32 {
    let still = clamp(settings.feedback, 0.0, MAX_FEEDBACK);
    let sliding = parallax / (parallax + HALF_SLIDING_SPEED);
    let weight = mix(MOVING_WEIGHT, SLIDING_WEIGHT, sliding);
    let share = trust * mix(still, min(still, weight / (weight + 1.0)), max(moving, sliding));
    return share / (1.0 - share);
}

@compute @workgroup_size(8, 8)
fn temporalResolveMain(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= textureDimensions(colorHistory)) {
        return;
    }
    if !inOutputRect(pixel) {
        storeHistory(pixel, vec3f(0.0), 0.0, PastSurface());
        return;
    }
    let position = vec2f(pixel - settings.outputRect.xy) + 0.5;
    let footprint = footprintAt(position);
    var surfaces = gatherSurfaces(footprint.texel);
    let speed = length(surfaces.motion);
    let moving = speed / (speed + HALF_MOVING_SPEED);
    let side = mix(1.0 / footprint.magnification, vec2f(1.0), MOVING_WIDENING * moving);
    let samples = gatherSamples(footprint, side, surfaces.thin);
    let anchored = isAnchored(position, surfaces, samples, footprint);
    let silhouette = surfaces.parallax >= LEAST_PARALLAX;
    if anchored && !silhouette {
        // That motion was the background's.
        surfaces.motion = vec2f(0.0);
    }
    // How fast a thin thing would stray from its history while it is missed.
    let drift = select(surfaces.parallax, length(surfaces.motion), anchored);
    let previous = position - surfaces.motion;

    var history = vec4f(0.0);
    var hold = Hold();
    var halted = false;
    if push.historyValid != 0u && surfaces.trust > 0.0
        && all(previous >= vec2f(0.0)) && all(previous < vec2f(settings.outputRect.zw)) {
        let past = pastSurfaceAt(previous);
        // A fast thin thing that the last frame missed left only background, which would dim it.
        let lost = surfaces.thin && drift > MAX_HOLD_DRIFT && !past.sliding;
        // A silhouette that has slid on had dragged the background beside it along.
        let dragged = past.sliding && past.hold.patience == 0u && surfaces.parallax < 0.25 * MAX_HOLD_DRIFT;
        if depthMatches(past, surfaces) && !lost && !dragged {
            let color = pastColorAt(previous);
            history = vec4f(toWorking(color.rgb), min(color.a, weightLimit(moving, select(surfaces.parallax, 0.0, anchored), surfaces.trust)));
            hold = past.hold;
            halted = past.fast && surfaces.topSpeed < HALTED_SPEED;
        }
    }
    hold = nextHold(hold, surfaces, anchored, drift);
    // If the samples missed a thin thing, their range says nothing about its colour.
    let missed = hold.missed > 0u && hold.missed <= hold.patience && !silhouette;
    let unclipped = history.rgb;
    if !missed {
        history = clipHistory(history, samples, moving);
    }

    var spatial = vec3f(0.0);
    if halted || history.a < SETTLED_WEIGHT {
        spatial = spatialEstimate(footprint, samples.lumaGradient);
    }
    // Depth cannot tell an object from the floor that it touches, but their motion can. Yet the
    // camera may just have stopped, so history that looks right is kept.
    if halted && !missed {
        let error = distance(unclipped, spatial) / colorRange(samples);
        history.a = doubted(history.a, HALTED_STALENESS * max(error - HALTED_TOLERANCE, 0.0));
    }

    // Bare samples are jagged, so the spatial estimate stands in for them until there is history
    // to even them out.
    let settled = min(history.a / SETTLED_WEIGHT, 1.0);
    let sum = vec4f(history.rgb, 1.0) * history.a + mix(vec4f(spatial, 1.0) * SPATIAL_WEIGHT, samples.sum, settled);
    var color = sum.rgb / sum.a;
    if hold.missed == 0u {
        // New samples are sharpened by about as much as resampling has blurred the old ones.
        let blur = moving * min(history.a / MOVING_WEIGHT, 1.0);
        let detail = (samples.sum.rgb - samples.mean * samples.sum.a) / sum.a;
        let sharpening = select(MOVING_SHARPENING, THIN_SHARPENING, surfaces.thin);
        color = clamp(color + sharpening * blur * detail, samples.least, samples.greatest);
    }
    // What made a pixel reactive may have left it by the next frame, with no change of depth.
    let weight = sum.a * (1.0 - surfaces.reactivity);
    let depth = select(surfaces.depth, surfaces.farthest, hold.patience > 0u);
    let sliding = drift > 0.5 * MAX_HOLD_DRIFT;
    let fast = surfaces.topSpeed > FAST_SPEED;
    storeHistory(pixel, fromWorking(color), weight, PastSurface(depth, hold, sliding, history.a > 0.0, fast));
}
