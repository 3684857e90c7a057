// Builds every level of the HZB. A thread takes 4x4 pixels, and a workgroup 64x64.

struct PyramidPush {
    // x, y, width and height in `sceneDepth`.
    viewport: vec4u,
}

var<immediate> push: PyramidPush;
@group(0) @binding(0) var sceneDepth: texture_depth_2d;
@group(0) @binding(1) var level0: texture_storage_2d<r32float, write>;
@group(0) @binding(2) var level1: texture_storage_2d<r32float, write>;
@group(0) @binding(3) var level2: texture_storage_2d<r32float, write>;
@group(0) @binding(4) var level3: texture_storage_2d<r32float, write>;
@group(0) @binding(5) var level4: texture_storage_2d<r32float, write>;
@group(0) @binding(6) var level5: texture_storage_2d<r32float, write>;

// Threads along each side of a workgroup.
const SIDE: u32 = 16u;

var<workgroup> tile: array<array<f32, SIDE>, SIDE>;

// Which of the four parts of a square.
fn quarter(index: u32) -> vec2u {
    return vec2u(index & 1u, index >> 1u);
}

// Writes a texel of level 0, and gives it. Pixels past the viewport repeat its edge, so that
// they change no maximum that culling reads.
fn reducePixels(texel: vec2u) -> f32 {
    var farthest = 0.0;
    for (var index = 0u; index < 4u; index++) {
        let pixel = min(texel * 2u + quarter(index), push.viewport.zw - 1u);
        farthest = max(farthest, textureLoad(sceneDepth, push.viewport.xy + pixel, 0));
    }
    textureStore(level0, texel, vec4f(farthest));
    return farthest;
}

// Has one thread in each `step` x `step` join the four results before it. True for those threads.
fn reduceTile(at: vec2u, step: u32) -> bool {
    workgroupBarrier();
    if any(at % step != vec2u(0u)) {
        return false;
    }
    let far = at + step / 2u;
    tile[at.y][at.x] = max(max(tile[at.y][at.x], tile[at.y][far.x]), max(tile[far.y][at.x], tile[far.y][far.x]));
    return true;
}

@compute @workgroup_size(SIDE, SIDE)
fn buildHzbMain(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let at = local.xy;
    var farthest = 0.0;
    for (var index = 0u; index < 4u; index++) {
        farthest = max(farthest, reducePixels(thread.xy * 2u + quarter(index)));
    }
    textureStore(level1, thread.xy, vec4f(farthest));
    tile[at.y][at.x] = farthest;

    if reduceTile(at, 2u) {
        textureStore(level2, thread.xy / 2u, vec4f(tile[at.y][at.x]));
    }
    if reduceTile(at, 4u) {
        textureStore(level3, thread.xy / 4u, vec4f(tile[at.y][at.x]));
    }
    if reduceTile(at, 8u) {
        textureStore(level4, thread.xy / 8u, vec4f(tile[at.y][at.x]));
    }
    if reduceTile(at, 16u) {
        textureStore(level5, thread.xy / 16u, vec4f(tile[at.y][at.x]));
    }
}
