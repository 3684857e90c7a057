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

fn linearDepth(device: f32) -> f32 {
    let fraction = settings.linearDepth.xz * device + settings.linearDepth.yw;
    let depth = fraction.x / fraction.y;
    // By their bits, negative numbers and NaN are larger than any depth.
    return bitcast<f32>(min(bitcast<u32>(depth), bitcast<u32>(MAX_LINEAR_DEPTH)));
}

#if ENGINE_MOTION

// As std/temporal.rgraph lays it out and describes it.
struct TemporalEngine {
    reprojection: mat4x4f,
    reactiveRect: vec4f,
    otherReactiveRect: vec4f,
    motionScale: vec2f,
    reactiveScale: f32,
}

@group(0) @binding(9) var<uniform> engine: TemporalEngine;
#if MASKED
@group(0) @binding(10) var reactive: texture_2d<f32>;
#endif

fn holds(rect: vec4f, uv: vec2f) -> bool {
    return all(uv >= rect.xy) && all(uv < rect.zw);
}

// `texel` is in the images, and has this `device` depth.
fn motionAt(texel: vec2i, device: f32) -> Motion {
    let size = vec2f(settings.internalRect.zw);
    let uv = (vec2f(texel - vec2i(settings.internalRect.xy)) + 0.5) / size;
    let before = engine.reprojection * vec4f(uv, device, 1.0);
#if CAMERA_MOTION
    let moved = uv - settings.jitter / size - before.xy / before.w;
    let known = allFinite(vec4f(moved, 0.0, 0.0)) && before.w > 0.0;
#else
    let moved = textureLoad(sceneVelocity, texel, 0).xy * engine.motionScale - settings.jitterVelocity;
    let known = allFinite(vec4f(moved, 0.0, 0.0));
#endif
    var marked = f32(holds(engine.reactiveRect, uv) || holds(engine.otherReactiveRect, uv));
#if MASKED
    marked = max(marked, textureLoad(reactive, texel, 0).r);
#endif
    let reactivity = saturate(marked * engine.reactiveScale);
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

fn motionAt(texel: vec2i, device: f32) -> Motion {
    let velocity = textureLoad(sceneVelocity, texel, 0);
    if !allFinite(velocity) {
        return Motion();
    }
    let shift = (velocity.xy - settings.jitterVelocity) * vec2f(settings.outputRect.zw);
    let trust = saturate(velocity.w);
    return Motion(shift, velocity.zz, trust, select(0.0, 1.0 - trust, velocity.z > 0.0));
}

#endif
