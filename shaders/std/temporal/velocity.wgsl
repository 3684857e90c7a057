// What the resolve expects in its velocity image. Scene shaders may include this file.
//
//   xy  current UV minus previous UV, local to the scene's rectangle, jitter included
//   z   the linear depth that the surface had in the previous frame
//   w   1 for valid opaque motion, 0 for invalid or fully reactive, between for partly reactive
//
// The background needs motion too: where w is 0, nothing accumulates. A reactive pixel keeps its z,
// and the next frame takes as little from it as it took from the last. Invalid motion has z = 0.

// Linear depths stop here, so that they fit a 16-bit float.
const MAX_LINEAR_DEPTH: f32 = 60000.0;

const FLOAT_EXPONENT_BITS: u32 = 0x7f800000u;

// By the bits, since a driver may assume that no comparison meets a NaN.
fn allFinite(value: vec4f) -> bool {
    let exponents = bitcast<vec4u>(value) & vec4u(FLOAT_EXPONENT_BITS);
    return all(exponents != vec4u(FLOAT_EXPONENT_BITS));
}

// `current` and `previous` are the x, y and w of jittered clip positions. A previous w of zero
// marks motion that is unknown.
fn encodeVelocity(current: vec3f, previous: vec3f, previousDepth: f32, reactivity: f32) -> vec4f {
    let motion = 0.5 * (current.xy / current.z - previous.xy / previous.z);
    if previous.z <= 0.0 || !allFinite(vec4f(motion, previous.z, previousDepth)) {
        return vec4f(0.0);
    }
    return vec4f(motion, min(previousDepth, MAX_LINEAR_DEPTH), 1.0 - saturate(reactivity));
}
