// This frame's colour: the 3x3 samples around a cell, and what each of its pixels takes of them.

@group(0) @binding(1) var sceneColor: texture_2d<f32>;

// A sample counts towards the pixels whose squares hold it. Their borders are soft, over this
// share of their side each way, and its shares always add up to 1.
const BORDER_SOFTNESS: f32 = 0.37;
// How far a moving pixel's square grows towards an internal pixel's. Its history is too short to
// even out the frames in which no sample falls in it.
const MOVING_WIDENING: f32 = 0.25;
// An edge is level, or upright, if the squares of its steps differ by this factor between the axes.
const EDGE_ANISOTROPY: f32 = 1.2;
// The squares of nine colours in range add up to less than this.
const MAX_SQUARES: f32 = 64.0;

struct Samples {
    // Each holds a row's three colours.
    top: mat3x3f,
    middle: mat3x3f,
    bottom: mat3x3f,
    least: vec3f,
    greatest: vec3f,
    mean: vec3f,
    variance: vec3f,
    // Of each chroma with luma.
    covariance: vec2f,
}

fn colorAt(uv: vec2f) -> vec3f {
    let color = textureSampleLevel(sceneColor, point, uv, 0.0).rgb;
#if HDR
    return color;
#else
    return inRange(color);
#endif
}

// Colour that is not finite counts as black.
fn checkedColorAt(uv: vec2f) -> vec3f {
    let color = colorAt(uv);
    return toWorking(inRange(select(vec3f(0.0), color, allFinite(vec4f(color, 0.0)))));
}

fn colorRow(columns: vec3f, row: f32) -> mat3x3f {
    return mat3x3f(toWorking(colorAt(vec2f(columns.x, row))), toWorking(colorAt(vec2f(columns.y, row))), toWorking(colorAt(vec2f(columns.z, row))));
}

fn checkedColorRow(columns: vec3f, row: f32) -> mat3x3f {
    return mat3x3f(checkedColorAt(vec2f(columns.x, row)), checkedColorAt(vec2f(columns.y, row)), checkedColorAt(vec2f(columns.z, row)));
}

fn leastOf(row: mat3x3f) -> vec3f {
    return min(row[0], min(row[1], row[2]));
}

fn greatestOf(row: mat3x3f) -> vec3f {
    return max(row[0], max(row[1], row[2]));
}

fn addSquares(sum: vec3f, row: mat3x3f) -> vec3f {
    return sum + row[0] * row[0] + row[1] * row[1] + row[2] * row[2];
}

fn addProducts(sum: vec2f, row: mat3x3f) -> vec2f {
    return sum + row[0].x * row[0].yz + row[1].x * row[1].yz + row[2].x * row[2].yz;
}

fn colorRows(grid: Grid) -> array<mat3x3f, 3> {
    return array(colorRow(grid.columns, grid.rows.x), colorRow(grid.columns, grid.rows.y), colorRow(grid.columns, grid.rows.z));
}

fn summarize(grid: Grid, colors: array<mat3x3f, 3>) -> Samples {
    var top = colors[0];
    var middle = colors[1];
    var bottom = colors[2];
    var squares = addSquares(addSquares(addSquares(vec3f(0.0), top), middle), bottom);
    // One test for all nine: by their bits, NaN and infinity are larger than any number.
    if bitcast<u32>(squares.x + squares.y + squares.z) > bitcast<u32>(MAX_SQUARES) {
        top = checkedColorRow(grid.columns, grid.rows.x);
        middle = checkedColorRow(grid.columns, grid.rows.y);
        bottom = checkedColorRow(grid.columns, grid.rows.z);
        squares = addSquares(addSquares(addSquares(vec3f(0.0), top), middle), bottom);
    }
    let columns = top + middle + bottom;
    let mean = (columns[0] + columns[1] + columns[2]) * (1.0 / 9.0);
    let products = addProducts(addProducts(addProducts(vec2f(0.0), top), middle), bottom);
    return Samples(
        top,
        middle,
        bottom,
        min(leastOf(top), min(leastOf(middle), leastOf(bottom))),
        max(greatestOf(top), max(greatestOf(middle), greatestOf(bottom))),
        mean,
        max(squares * (1.0 / 9.0) - mean * mean, vec3f(0.0)),
        products * (1.0 / 9.0) - mean.x * mean.yz,
    );
}

// Each holds a row's three lumas.
fn lumas(samples: Samples) -> mat3x3f {
    return mat3x3f(transpose(samples.top)[0], transpose(samples.middle)[0], transpose(samples.bottom)[0]);
}

// The squares of the steps from the middle line of a 3x3 to the two beside it.
fn change(lines: mat3x3f) -> f32 {
    return dot(lines[0] - lines[1], lines[0] - lines[1]) + dot(lines[2] - lines[1], lines[2] - lines[1]);
}

// The reciprocals of the sides, in internal pixels, of the square from which a pixel takes its
// samples. It is stretched along an edge that is about level or upright, where pixels side by side
// would otherwise take theirs from different frames and make a comb. A `thin` thing looks level
// between its steps, and would be blurred.
fn sampleDensity(cell: Cell, samples: Samples, moving: f32, thin: bool) -> vec2f {
    let changes = vec2f(change(transpose(lumas(samples))), change(lumas(samples)));
    let even = saturate((changes.yx - EDGE_ANISOTROPY * changes) / (changes.yx + COLOR_NOISE * COLOR_NOISE));
    let square = mix(min(1.0 / cell.magnification, vec2f(1.0)), vec2f(1.0), MOVING_WIDENING * moving);
    return 1.0 / mix(square, vec2f(1.0), even * f32(!thin));
}

// Along one axis, the weights of three samples, of which the middle one is `offset` internal
// pixels from a pixel's centre. Over a cycle of jitter their sum is 1 on average.
fn sampleWeights(offset: f32, density: f32) -> vec3f {
    let steepness = 0.5 / BORDER_SOFTNESS;
    let inside = saturate(0.5 + 0.5 * steepness - abs(offset + STEPS) * (density * steepness));
    return inside * inside * (3.0 * density - 2.0 * density * inside);
}

// About the range of luma in the background, if a thin thing of one colour is before it.
fn strayTones(samples: Samples) -> f32 {
    let range = samples.greatest.x - samples.least.x;
    // The variance reaches this bound only if every sample is at one end of the range.
    let bound = (samples.greatest.x - samples.mean.x) * (samples.mean.x - samples.least.x);
    return 2.0 * (bound - samples.variance.x) / (range + COLOR_NOISE);
}
