// The space in which the resolve filters and clips: luma and two chromas (YCoCg). HDR colour is
// compressed, so that one bright sample cannot outweigh all the others. That is by its luma, which
// no mixing or clipping can take beyond that of the samples.

// The largest HDR value that is kept. It fits a 16-bit float.
const MAX_RADIANCE: f32 = 60000.0;
// Differences of colour below this are rounding: half a step of 8 bits.
const COLOR_NOISE: f32 = 0.002;

fn inRange(color: vec3f) -> vec3f {
#if HDR
    return clamp(color, vec3f(0.0), vec3f(MAX_RADIANCE));
#else
    return saturate(color);
#endif
}

fn toWorking(rgb: vec3f) -> vec3f {
    let luma = 0.5 * rgb.g + 0.25 * rgb.r + 0.25 * rgb.b;
    let color = vec3f(luma, 0.5 * (rgb.r - rgb.b), rgb.g - luma);
#if HDR
    return color * (1.0 / (exp2(-settings.exposure) + abs(luma)));
#else
    return color;
#endif
}

fn fromWorking(color: vec3f) -> vec3f {
    let rgb = vec3f(color.x - color.z + color.y, color.x + color.z, color.x - color.z - color.y);
#if HDR
    return inRange(rgb * (exp2(-settings.exposure) / max(1.0 - abs(color.x), 1.0 / MAX_RADIANCE)));
#else
    return inRange(rgb);
#endif
}

// What the colour history holds for a colour, and the way back.
fn toStored(color: vec3f) -> vec3f {
#if SQUARE_ROOTS
    return sqrt(color);
#else
    return color;
#endif
}

fn fromStored(stored: vec3f) -> vec3f {
#if SQUARE_ROOTS
    return stored * abs(stored);
#else
    return stored;
#endif
}
