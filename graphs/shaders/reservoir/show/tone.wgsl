// From linear HDR light to what a display shows.

#include "../../lighting/srgb.wgsl"

// The share of the brightest channel that reaches the others, so that hot cores turn white.
const CROSSTALK = 0.03;

fn displayed(light: vec3f) -> vec3f {
    let brightest = max(light.r, max(light.g, light.b));
    return encodeSrgb(1.0 - exp(-mix(light, vec3f(brightest), CROSSTALK * saturate(brightest))));
}
