// The space in which the resolve filters and clips: luma and two chromas (YCoCg). HDR colour is
// compressed first, so that one bright sample cannot outweigh all the others.

// The largest HDR value that is kept. It fits a 16-bit float.
const MAX_RADIANCE: f32 = 60000.0;
// Differences of colour below this are rounding: half a step of 8 bits.
const COLOR_NOISE: f32 = 0.002;

fn brightest(rgb: vec3f) -> f32 {
    return max(rgb.r, max(rgb.g, rgb.b));
}

fn toWorking(color: vec3f) -> vec3f {
#if HDR
    let bounded = clamp(color, vec3f(0.0), vec3f(MAX_RADIANCE)) * exp2(settings.exposure);
    let rgb = bounded / (1.0 + brightest(bounded));
#else
    let rgb = saturate(color);
#endif
    let redAndBlue = 0.25 * (rgb.r + rgb.b);
    return vec3f(0.5 * rgb.g + redAndBlue, 0.5 * (rgb.r - rgb.b), 0.5 * rgb.g - redAndBlue);
}

fn fromWorking(color: vec3f) -> vec3f {
    let rgb = saturate(vec3f(color.x - color.z + color.y, color.x + color.z, color.x - color.z - color.y));
#if HDR
    let exposed = rgb / max(1.0 - brightest(rgb), 1.0 / MAX_RADIANCE);
    return min(exposed * exp2(-settings.exposure), vec3f(MAX_RADIANCE));
#else
    return rgb;
#endif
}
