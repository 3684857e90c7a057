// The temporal resolve: one thread for each cell.

#include "velocity.wgsl"
#include "frame.wgsl"
#include "color.wgsl"
#include "cell.wgsl"
#include "samples.wgsl"
#include "estimate.wgsl"
#include "motion.wgsl"
#include "surfaces.wgsl"
#include "marks.wgsl"
#include "history.wgsl"
#include "hold.wgsl"
#include "clip.wgsl"
#include "policy.wgsl"
#include "blend.wgsl"

#if COMPOSITES && HDR
@group(0) @binding(11) var picture: texture_storage_2d<rgba16float, write>;
#elif COMPOSITES
@group(0) @binding(11) var picture: texture_storage_2d<rgba8unorm, write>;
#endif

// Between these heights of a cell, in pixels, rows of one and of two come by turns for long.
const TURNS_FROM: f32 = 1.45;
const TURNS_TO: f32 = 1.53;

// A thread's cell. Two workgroups share 16 rows. Threads run down columns, which GPUs store together.
fn texelOf(group: vec2u, thread: u32) -> vec2u {
    let height = f32(settings.outputRect.w) / f32(settings.internalRect.w);
    // There each takes every other row, so that no thread waits for another's second one.
    let row = (thread & 1u) + 2u * (thread >> 4u);
    let byTurns = vec2u((thread >> 1u) & 7u, 16u * (group.y / 2u) + 2u * row + group.y % 2u);
    let plain = vec2u(thread >> 3u, 8u * group.y + (thread & 7u));
    return vec2u(8u * group.x, 0u) + select(plain, byTurns, height > TURNS_FROM && height < TURNS_TO);
}

@compute @workgroup_size(8, 8)
fn temporalResolveMain(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let texel = texelOf(group.xy, thread);
    if any(texel >= settings.internalRect.zw) {
        return;
    }
    let cell = cellAt(vec2i(texel));
    let past = pastSurfaceAt(clamp(cell.sample, vec2f(0.5), vec2f(settings.outputRect.zw) - 0.5));
    // The colours are on their way while depth and motion are looked into.
    let colors = colorRows(cell.grid);
    let surfaces = gatherSurfaces(cell.grid);
    let samples = summarize(cell.grid, colors);
    let policy = policyOf(cell, surfaces, samples, past);
    let scene = Scene(cell.magnification, samples, surfaces, policy, boundsOf(samples, policy.moving), cubicFor(policy.motion));
    let density = sampleDensity(cell, samples, policy.moving, surfaces.thin);
    let pixelSize = 1.0 / cell.magnification;

    for (var y = cell.first.y; y < cell.end.y; y++) {
        let down = (cell.sample.y - (f32(y) + 0.5)) * pixelSize.y;
        let rows = sampleWeights(down, density.y);
        let row = samples.top * rows.x + samples.middle * rows.y + samples.bottom * rows.z;
        for (var x = cell.first.x; x < cell.end.x; x++) {
            let center = vec2f(vec2i(x, y)) + 0.5;
            let offset = vec2f((cell.sample.x - center.x) * pixelSize.x, down);
            let columns = sampleWeights(offset.x, density.x);
            let weights = vec2f(columns.x + columns.y + columns.z, rows.x + rows.y + rows.z);
            let shares = 1.0 / (weights + NO_WEIGHT);
            let centroid = offset + vec2f(columns.z - columns.x, rows.z - rows.x) * shares;
            let sum = vec4f(row * columns, weights.x * weights.y);
            let blended = blend(scene, Fresh(center, offset, centroid, sum, sum.x * shares.x * shares.y));
            let pixel = settings.outputRect.xy + vec2u(vec2i(x, y));
            storeHistory(pixel, blended.color, blended.weight, blended.surface);
#if COMPOSITES
            textureStore(picture, pixel, vec4f(blended.color, 1.0));
#endif
        }
    }
    clearOutside(texel);
}
