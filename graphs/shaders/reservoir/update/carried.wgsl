// Moves the light of tubes by their support: what was found for each unit of one support, times
// another. So it stays on the cores, however often it moves by a fraction of a cell.

const LEAST_BRIGHTNESS = 1e-4;
// A channel of the support counts as at least this share of the brightest, for its few bits.
const LEAST_CHANNEL = 1.0 / 256.0;

fn brightestChannel(support: vec4f) -> f32 {
    return max(max(support.r, support.g), max(support.b, LEAST_BRIGHTNESS));
}

fn supportedLight(support: vec4f) -> vec4f {
    return support.a * vec4f(support.rgb + LEAST_CHANNEL * brightestChannel(support), 1.0);
}

// A brighter cell counts no more than an equal one, or it would drown a dim tube's colour.
fn say(other: vec4f, own: vec4f) -> f32 {
    return min(brightestChannel(own) / brightestChannel(other), 1.0);
}

// `light`, which was found on the support `before`, on another. Alpha is coverage, and stays within 1.
fn carried(light: vec4f, before: vec4f, support: vec4f) -> vec4f {
    let moved = light * supportedLight(support) / max(before, vec4f(1e-30));
    return select(moved / max(moved.a, 1.0), vec4f(0.0), before.a == 0.0);
}
