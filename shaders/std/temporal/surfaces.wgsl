// This frame's depth and motion around a cell.

@group(0) @binding(2) var sceneDepth: texture_2d<f32>;

// Slower motion, in output pixels a frame, is rounding: the pixel maps to itself.
const STILL_SPEED: f32 = 0.004;
// A step in depth is a silhouette if it is this many times the one on the other side.
const SILHOUETTE_STEP: f32 = 2.0;
// A smaller share of depth between the nearest and the farthest sample is no silhouette.
const LEAST_DEPTH_STEP: f32 = 0.005;
// The share by which history's linear depth may lie outside the range expected of it.
const DEPTH_TOLERANCE: f32 = 0.02;
// A difference of depth names its sample in these bits: left, right, above and below.
const TAG_BITS: u32 = 0xfu;

struct Surfaces {
    // Linear depths: of the cell's own sample, and the range of the 3x3.
    depth: f32,
    nearest: f32,
    farthest: f32,
    // The range that history's depth must lie in.
    expected: vec2f,
    // The nearest surface's motion, in output pixels, without jitter.
    motion: vec2f,
    // The greatest speed of the nearest sample, the farthest and the cell's own.
    topSpeed: f32,
    // How fast it slides over the farthest one, in output pixels a frame.
    parallax: f32,
    // How fast a third surface passes between a thin one and that background.
    crossing: f32,
    // A place on the background in the scene's images, clear of the silhouette.
    beside: vec2f,
    // As in `Motion`.
    trust: f32,
    reactivity: f32,
    // Whether there is a silhouette, and whether what is before it is at most one sample wide.
    stepped: bool,
    thin: bool,
    // The share of the cell that it covers, from 0 to 1.
    cover: f32,
}

// 1 if device depth grows with distance, and -1 if it is reversed.
fn depthDirection() -> f32 {
    return sign(settings.linearDepth.x * settings.linearDepth.w - settings.linearDepth.y * settings.linearDepth.z);
}

fn deviceDepth(uv: vec2f) -> f32 {
    return textureSampleLevel(sceneDepth, point, uv, 0.0).r;
}

// How much farther than `device` a row's samples are, in device depth, which is linear on a plane.
fn depthRow(columns: vec3f, row: f32, device: f32) -> vec3f {
    let depths = vec3f(deviceDepth(vec2f(columns.x, row)), deviceDepth(vec2f(columns.y, row)), deviceDepth(vec2f(columns.z, row)));
    return (depths - device) * depthDirection();
}

fn depthRows(grid: Grid, device: f32) -> mat3x3f {
    return mat3x3f(depthRow(grid.columns, grid.rows.x, device), depthRow(grid.columns, grid.rows.y, device), depthRow(grid.columns, grid.rows.z, device));
}

fn taggedRow(row: vec3f, tag: u32) -> vec3f {
    return bitcast<vec3f>((bitcast<vec3u>(row) & vec3u(~TAG_BITS)) | (vec3u(1u, 0u, 2u) + tag));
}

// The least and the greatest of 3x3 numbers, each tagged with its place.
fn taggedRange(rows: mat3x3f) -> vec2f {
    let tagged = mat3x3f(taggedRow(rows[0], 4u), taggedRow(rows[1], 0u), taggedRow(rows[2], 8u));
    let least = leastOf(tagged);
    let greatest = greatestOf(tagged);
    return vec2f(min(least.x, min(least.y, least.z)), max(greatest.x, max(greatest.y, greatest.z)));
}

fn placeOf(grid: Grid, tagged: f32) -> vec2f {
    let sides = (vec4u(bitcast<u32>(tagged)) & vec4u(1u, 4u, 2u, 8u)) != vec4u(0u);
    let early = select(middleOf(grid), vec2f(grid.columns.x, grid.rows.x), sides.xy);
    return select(early, vec2f(grid.columns.z, grid.rows.z), sides.zw);
}

// Whether no two samples side by side, of the eight around `uv`, are nearer than `device`. That
// holds on a wire, and not at the corner of something large.
fn isThin(uv: vec2f, device: f32) -> bool {
    let rows = depthRows(gridAround(uv), device);
    // Clockwise, and each corner follows the side with its index.
    let sides = vec4f(rows[1].z, rows[2].y, rows[1].x, rows[0].y);
    let corners = vec4f(rows[2].z, rows[2].x, rows[0].x, rows[0].z);
    return all(max(corners, min(sides, sides.yzwx)) >= vec4f(0.0));
}

// The motion of the sample whose depth is farthest from both ends of their `range`.
fn thirdMotion(grid: Grid, rows: mat3x3f, range: vec2f) -> vec2f {
    let half = vec3f(0.5 * (range.x + range.y));
    let third = placeOf(grid, taggedRange(mat3x3f(abs(rows[0] - half), abs(rows[1] - half), abs(rows[2] - half))).x);
    return motionAt(third, deviceDepth(third)).shift;
}

fn gatherSurfaces(grid: Grid) -> Surfaces {
    let device = deviceDepth(middleOf(grid));
    let own = motionAt(middleOf(grid), device);
    let rows = depthRows(grid, device);
    let tagged = taggedRange(rows);
    let range = bitcast<vec2f>(bitcast<vec2u>(tagged) & vec2u(~TAG_BITS));
    let devices = device + range * depthDirection();
    let front = placeOf(grid, tagged.x);
    let nearest = motionAt(front, devices.x);

    var surfaces: Surfaces;
    surfaces.depth = linearDepth(device);
    surfaces.nearest = linearDepth(devices.x);
    surfaces.farthest = linearDepth(devices.y);
    // On one sloping surface the nearest sample is always on the same side, and its motion would
    // push history further astray in every frame.
    let inFront = -range.x <= SILHOUETTE_STEP * range.y;
    let motion = select(nearest.shift, own.shift, inFront);
    surfaces.motion = select(motion, vec2f(0.0), dot(motion, motion) < STILL_SPEED * STILL_SPEED);
    var topSquare = max(dot(nearest.shift, nearest.shift), dot(own.shift, own.shift));
    surfaces.reactivity = max(own.reactivity, regionalReactivity(middleOf(grid)));
    let known = allFinite(vec4f(dot(rows[0] + rows[1] + rows[2], vec3f(1.0))));
    surfaces.trust = select(0.0, min(min(nearest.trust, own.trust), 1.0 - surfaces.reactivity), known);

    if surfaces.farthest > surfaces.nearest * (1.0 + LEAST_DEPTH_STEP) {
        let back = placeOf(grid, tagged.y);
        let behind = motionAt(back, devices.y).shift;
        // Under reversed depth, a difference has lost most of a far background's digits.
        surfaces.farthest = linearDepth(deviceDepth(back));
        topSquare = max(topSquare, dot(behind, behind));
        surfaces.stepped = !inFront || range.y > SILHOUETTE_STEP * -range.x;
        if surfaces.stepped {
            surfaces.thin = isThin(front, 0.5 * (devices.x + devices.y));
            let half = 0.5 * (range.x + range.y);
            let near = vec4f(vec4f(rows[1].x, rows[1].z, rows[0].y, rows[2].y) < vec4f(half));
            surfaces.cover = 0.5 * f32(0.0 < half) + 0.125 * dot(near, vec4f(1.0));
        }
        if surfaces.thin {
            let third = thirdMotion(grid, rows, range);
            surfaces.crossing = min(distance(third, nearest.shift), distance(third, behind));
        }
        let around = gridAround(back);
        surfaces.beside = select(select(back, vec2f(around.columns.x, around.rows.x), back < front), vec2f(around.columns.z, around.rows.z), back > front);
        // At an object's foot, both the nearest and the farthest sample may be the floor's.
        surfaces.parallax = max(max(distance(nearest.shift, behind), distance(nearest.shift, own.shift)), surfaces.crossing);
    }
    let farthest = surfaces.farthest + max(nearest.previousDepth.y - surfaces.nearest, 0.0);
    surfaces.expected = vec2f(nearest.previousDepth.x * (1.0 - DEPTH_TOLERANCE), farthest * (1.0 + DEPTH_TOLERANCE));
    surfaces.topSpeed = sqrt(topSquare);
    return surfaces;
}
