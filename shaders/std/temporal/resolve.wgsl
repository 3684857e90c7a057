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

// Two workgroups share 16 rows of cells by turns. At the usual scale of 2/3, cells are one and two
// pixels high by turns too, so no thread waits for another's second row.
@compute @workgroup_size(8, 8)
fn temporalResolveMain(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let texel = vec2u(8u * group.x + thread.x, 16u * (group.y / 2u) + 2u * thread.y + group.y % 2u);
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
