// The host's settings, as std/temporal.rgraph lays them out and describes them.

struct TemporalFrame {
    internalRect: vec4u,
    outputRect: vec4u,
    linearDepth: vec4f,
    jitter: vec2f,
    jitterVelocity: vec2f,
    feedback: f32,
    exposure: f32,
    sharpness: f32,
}

@group(0) @binding(0) var<uniform> settings: TemporalFrame;

fn inOutputRect(pixel: vec2u) -> bool {
    // Left of the rectangle or above it, the difference wraps.
    return all(pixel - settings.outputRect.xy < settings.outputRect.zw);
}
