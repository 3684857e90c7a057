// Holds history's colour against this frame's samples.

// How many standard deviations history may lie from the neighbourhood's mean.
const STILL_DEVIATIONS: f32 = 3.0;
const MOVING_DEVIATIONS: f32 = 1.4;
// The same from a line that is fitted to their colours. None of nine can lie beyond 2.83.
const CHROMA_DEVIATIONS: f32 = 4.0;
// Mixtures of two encoded colours stray from a line by about this share of their range of luma.
const MIXTURE_BEND: f32 = 0.02;
// How surely a colour beyond the range, and a foreign hue, show that history is stale.
const RANGE_STALENESS: f32 = 0.6;
const HUE_STALENESS: f32 = 3.75;
// Errors are measured against the samples' range plus this, so that faint ones count for little.
const RANGE_FLOOR: f32 = 0.03;

// The colours that history may have in a cell.
struct Bounds {
    least: vec3f,
    greatest: vec3f,
    // The box around two colours holds many that are no mixture of them: blue and white span dark
    // red. So chroma is kept about as near to a line over luma as the samples are.
    slope: vec2f,
    intercept: vec2f,
    reach: vec2f,
    // The reciprocal of the square of the samples' range, which is the unit of history's errors.
    strictness: f32,
}

fn boundsOf(samples: Samples, moving: f32) -> Bounds {
    let deviation = sqrt(samples.variance);
    let spread = mix(STILL_DEVIATIONS, MOVING_DEVIATIONS, moving) * deviation;
    let slope = samples.covariance / (samples.variance.x + COLOR_NOISE * COLOR_NOISE);
    let scatter = sqrt(max(samples.variance.yz - slope * samples.covariance, vec2f(0.0)));
    let range = samples.greatest - samples.least;
    let unit = length(range) + RANGE_FLOOR;
    return Bounds(
        max(samples.least, samples.mean - spread),
        min(samples.greatest, samples.mean + spread),
        slope,
        samples.mean.yz - slope * samples.mean.x,
        CHROMA_DEVIATIONS * scatter + MIXTURE_BEND * range.x + COLOR_NOISE,
        1.0 / (unit * unit),
    );
}

// What is left of history's weight if its colour has this squared error.
fn doubted(weight: f32, error: f32) -> f32 {
    return weight / (1.0 + error * weight);
}

fn square(vector: vec3f) -> f32 {
    return dot(vector, vector);
}

// Brings history's colour within the bounds, and lowers its weight by how far outside it was.
fn clipHistory(past: vec4f, bounds: Bounds) -> vec4f {
    let boxed = min(max(past.rgb, bounds.least), bounds.greatest);
    let hue = boxed.yz - (bounds.intercept + bounds.slope * boxed.x);
    let foreign = hue - clamp(hue, -bounds.reach, bounds.reach);
    let outside = RANGE_STALENESS * RANGE_STALENESS * square(boxed - past.rgb) + HUE_STALENESS * HUE_STALENESS * dot(foreign, foreign);
    return vec4f(boxed.x, boxed.yz - foreign, doubted(past.a, outside * bounds.strictness));
}
