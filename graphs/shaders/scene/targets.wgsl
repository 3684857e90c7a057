// The attachments of the scene's pass.

#if VELOCITY
#include "std/temporal/velocity.wgsl"
#endif

struct Targets {
    @location(0) color: vec4f,
#if VELOCITY
    @location(1) velocity: vec4f,
#endif
}

// The opacity from which a blended pixel takes nothing from history.
const FULLY_REACTIVE_ALPHA: f32 = 0.125;

fn reactivityOf(alpha: f32) -> f32 {
    return saturate(alpha / FULLY_REACTIVE_ALPHA);
}

// For a pipeline that multiplies the velocity's w by one minus the alpha that it is given.
fn blended(color: vec4f, reactivity: f32) -> Targets {
    var out: Targets;
    out.color = color;
#if VELOCITY
    out.velocity = vec4f(saturate(reactivity));
#endif
    return out;
}
