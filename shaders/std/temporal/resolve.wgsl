// The temporal resolve: one thread for each output pixel.

#include "velocity.wgsl"
#include "frame.wgsl"
#include "color.wgsl"
#include "samples.wgsl"
#include "surfaces.wgsl"
#include "history.wgsl"

struct ResolvePush {
    historyValid: u32,
}

var<immediate> push: ResolvePush;

const MAX_FEEDBACK: f32 = 0.98;
// The share by which history's linear depth may lie outside the range expected of it.
const DEPTH_TOLERANCE: f32 = 0.02;
// The weight, in frames at scale 1, of a pixel that was built from one frame alone.
const SPATIAL_WEIGHT: f32 = 0.7;
// Resampling blurs, so moving history weighs at most this many frames.
const MOVING_WEIGHT: f32 = 3.5;
// The speed, in output pixels a frame, at which a pixel counts as half moving.
const HALF_MOVING_SPEED: f32 = 0.05;
// The same where a silhouette slides over its background, of which history holds a stale part.
const SLIDING_WEIGHT: f32 = 0.5;
const HALF_SLIDING_SPEED: f32 = 0.6;
// The share of a new sample's contrast with its neighbourhood that is added under full blur.
const MOVING_SHARPENING: f32 = 0.4;
// How many standard deviations history may lie from the neighbourhood's mean.
const STILL_DEVIATIONS: f32 = 3.0;
const MOVING_DEVIATIONS: f32 = 1.25;
// Differences of colour below this are rounding: half a step of 8 bits.
const COLOR_NOISE: f32 = 0.002;
// Frames of weight that keep a division safe.
const TINY_WEIGHT: f32 = 1e-4;

// Whether history shows a surface that the 3x3 could have shown in the previous frame.
fn depthMatches(past: PastSurface, surfaces: Surfaces) -> bool {
    let nearest = surfaces.previousDepth;
    let farthest = surfaces.farthest + max(surfaces.previousDepth - surfaces.nearest, 0.0);
    return past.depth >= nearest * (1.0 - DEPTH_TOLERANCE) && past.depth <= farthest * (1.0 + DEPTH_TOLERANCE);
}

// Brings history's colour into the range of this frame's samples, and lowers its weight by how
// far outside it was.
fn clipHistory(past: vec4f, samples: Samples, moving: f32) -> vec4f {
    let spread = mix(STILL_DEVIATIONS, MOVING_DEVIATIONS, moving) * samples.deviation;
    let least = max(samples.least, samples.mean - spread);
    let greatest = min(samples.greatest, samples.mean + spread);
    let clipped = min(max(past.rgb, least), greatest);
    let outside = distance(clipped, past.rgb) / (distance(samples.least, samples.greatest) + 4.0 * COLOR_NOISE);
    return vec4f(clipped, past.a / (1.0 + outside * outside * past.a));
}

// The most frames that history may weigh.
fn weightLimit(moving: f32, surfaces: Surfaces) -> f32 {
    let still = clamp(settings.feedback, 0.0, MAX_FEEDBACK);
    let sliding = surfaces.parallax / (surfaces.parallax + HALF_SLIDING_SPEED);
    let weight = mix(MOVING_WEIGHT, SLIDING_WEIGHT, sliding);
    let share = surfaces.trust * mix(still, min(still, weight / (weight + 1.0)), max(moving, sliding));
    return share / (1.0 - share);
}

@compute @workgroup_size(8, 8)
fn temporalResolveMain(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= textureDimensions(colorHistory)) {
        return;
    }
    if !inOutputRect(pixel) {
        storeHistory(pixel, vec3f(0.0), 0.0, PastSurface(0.0, 0u));
        return;
    }
    let position = vec2f(pixel - settings.outputRect.xy) + 0.5;
    let footprint = footprintAt(position);
    let samples = gatherSamples(footprint);
    let surfaces = gatherSurfaces(footprint.texel);
    let previous = position - surfaces.motion;
    let speed = length(surfaces.motion);
    let moving = speed / (speed + HALF_MOVING_SPEED);

    var history = vec4f(0.0);
    var hold = 0u;
    if push.historyValid != 0u && surfaces.trust > 0.0
        && all(previous >= vec2f(0.0)) && all(previous < vec2f(settings.outputRect.zw)) {
        let past = pastSurfaceAt(previous);
        if past.hold > 0u || depthMatches(past, surfaces) {
            let color = pastColorAt(previous);
            history = vec4f(toWorking(color.rgb), min(color.a, weightLimit(moving, surfaces)));
            if past.hold > 0u && !surfaces.thin {
                // The samples missed a thin thing, so their range says nothing about its colour.
                hold = past.hold - 1u;
            } else {
                history = clipHistory(history, samples, moving);
            }
        }
    }
    hold = select(hold, surfaces.hold, surfaces.thin);

    // The spatial estimate makes up for whatever weight history lacks.
    let area = footprint.magnification.x * footprint.magnification.y;
    let lacking = SPATIAL_WEIGHT / area - history.a;
    var sum = vec4f(history.rgb, 1.0) * history.a;
    if lacking > TINY_WEIGHT {
        sum += vec4f(spatialEstimate(footprint, samples.lumaGradient), 1.0) * lacking;
    }
    if history.a > 0.0 {
        // New samples are sharpened by about as much as resampling has blurred the old ones.
        // Thin things are not: they would flicker.
        let blur = select(moving * min(history.a / MOVING_WEIGHT, 1.0), 0.0, surfaces.thin);
        let detail = samples.sum.rgb - samples.mean * samples.sum.a;
        sum += samples.sum + vec4f(MOVING_SHARPENING * blur * detail, 0.0);
    }
    storeHistory(pixel, fromWorking(sum.rgb / sum.a), sum.a, PastSurface(surfaces.depth, hold));
}
