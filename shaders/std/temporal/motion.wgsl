// One sample's motion, from the resolve's own kind of velocity or from an engine's.

#if !CAMERA_MOTION
@group(0) @binding(3) var sceneVelocity: texture_2d<f32>;
#endif

struct Motion {
    // In output pixels, without jitter.
    shift: vec2f,
    // The least and the most that its linear depth may have been in the previous frame.
    previousDepth: vec2f,
    // From 0, where history is of no use, to 1.
    trust: f32,
    // From 0 to 1, where the pixel's look is its own and not that of the surface which moves.
    reactivity: f32,
}

// Whether each number is finite, and so small that its square is too.
fn allModest(value: vec4f) -> bool {
    return all(bitcast<vec4u>(abs(value)) < vec4u(bitcast<u32>(2.0 * MAX_LINEAR_DEPTH)));
}

fn linearDepth(device: f32) -> f32 {
    let fraction = settings.linearDepth.xz * device + settings.linearDepth.yw;
    let depth = fraction.x / fraction.y;
    // By their bits, negative numbers and NaN are larger than any depth.
    return bitcast<f32>(min(bitcast<u32>(depth), bitcast<u32>(MAX_LINEAR_DEPTH)));
}

#if ENGINE_MOTION

// As std/temporal/engine.rgraph lays it out and describes it.
struct TemporalEngine {
    reprojection: mat4x4f,
    reactiveRect: vec4f,
    otherReactiveRect: vec4f,
    motionScale: vec2f,
    reactiveScale: f32,
}

@group(0) @binding(12) var<uniform> engine: TemporalEngine;
#if MASKED
@group(0) @binding(10) var reactive: texture_2d<f32>;
#endif

fn holds(rect: vec4f, uv: vec2f) -> bool {
    return all(uv >= rect.xy) && all(uv < rect.zw);
}

// From a place in the scene's images to one in the internal rectangle.
fn viewUv(at: vec2f) -> vec2f {
    return (at * push.sceneSize - vec2f(settings.internalRect.xy)) / vec2f(settings.internalRect.zw);
}

// The reactivity of the regions.
fn regionalReactivity(at: vec2f) -> f32 {
    let held = holds(engine.reactiveRect, viewUv(at)) || holds(engine.otherReactiveRect, viewUv(at));
    return select(0.0, saturate(engine.reactiveScale), held);
}

// `at` is in the scene's images, and has this `device` depth.
fn motionAt(at: vec2f, device: f32) -> Motion {
    let uv = viewUv(at);
    let before = engine.reprojection * vec4f(uv, device, 1.0);
#if CAMERA_MOTION
    let moved = uv - settings.jitter / vec2f(settings.internalRect.zw) - before.xy / before.w;
    let known = allModest(vec4f(moved, 0.0, 0.0)) && before.w > 0.0;
#else
    let moved = textureSampleLevel(sceneVelocity, point, at, 0.0).xy * engine.motionScale - settings.jitterVelocity;
    let known = allModest(vec4f(moved, 0.0, 0.0));
#endif
#if MASKED
    let reactivity = saturate(textureSampleLevel(reactive, point, at, 0.0).r * engine.reactiveScale);
#else
    let reactivity = 0.0;
#endif
    // The surface may have stood still, kept its distance from the camera, or anything between.
    let carried = linearDepth(device);
    let reciprocalW = settings.linearDepth.z * device + settings.linearDepth.w;
    let standing = select(carried, min(before.z / reciprocalW, MAX_LINEAR_DEPTH), carried < MAX_LINEAR_DEPTH);
    return Motion(
        select(vec2f(0.0), moved * vec2f(settings.outputRect.zw), known),
        vec2f(min(standing, carried), max(standing, carried)),
        select(0.0, 1.0 - reactivity, known),
        reactivity,
    );
}

#else

fn regionalReactivity(at: vec2f) -> f32 {
    return 0.0;
}

fn motionAt(at: vec2f, device: f32) -> Motion {
    let texel = textureSampleLevel(sceneVelocity, point, at, 0.0);
    let velocity = select(vec4f(settings.jitterVelocity, 0.0, 0.0), texel, allModest(texel));
    let shift = (velocity.xy - settings.jitterVelocity) * vec2f(settings.outputRect.zw);
    let trust = saturate(velocity.w);
    return Motion(shift, velocity.zz, trust, select(0.0, 1.0 - trust, velocity.z > 0.0));
}

#endif
