// The test of a box against the HZB. The includer has `Box`.

@group(0) @binding(6) var hzb: texture_2d<f32>;
@group(0) @binding(8) var hzbSampler: sampler;

// Pixels by which a box's outline grows, for the rasteriser's snapping of vertices.
const SNAP_MARGIN: f32 = 0.125;
// Device depth by which a box must lie behind: eight steps of a float just below 1.
const DEPTH_MARGIN: f32 = 4.8e-7;
// The level is the finest at which a box is at most this many texels wide. Up to one more is read.
const TEXELS_ACROSS: u32 = 4u;

// Not `textureLoad`: its bounds check asks for the level's size, and Mesa's software driver gives
// every thread of a group the size of the first one's level.
fn farthestAt(texel: vec2u, level: u32) -> f32 {
    let uv = (vec2f(texel) + 0.5) / vec2f(textureDimensions(hzb) >> vec2u(level));
    return textureSampleLevel(hzb, hzbSampler, uv, f32(level)).r;
}

// Whether every pixel that the box may cover holds something nearer. `size` is the viewport's.
fn occluded(box: Box, viewProjection: mat4x4f, size: vec2f, levels: u32) -> bool {
    var least = vec3f(1.0);
    var greatest = vec2f(-1.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let side = vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0;
        let clip = viewProjection * vec4f(box.center + side * box.halfSize, 1.0);
        // A box that crosses the near plane has no outline.
        if !(clip.z > 0.0 && clip.w > 0.0) {
            return false;
        }
        least = min(least, clip.xyz / clip.w);
        greatest = max(greatest, clip.xy / clip.w);
    }
    let first = vec2u(clamp((least.xy * 0.5 + 0.5) * size - SNAP_MARGIN, vec2f(0.0), size - 1.0));
    let last = vec2u(clamp((greatest * 0.5 + 0.5) * size + SNAP_MARGIN, vec2f(0.0), size - 1.0));

    // A texel of level n covers 2^(n + 1) pixels a side.
    let span = max(last.x - first.x, last.y - first.y);
    let level = min(firstLeadingBit((span / TEXELS_ACROSS) | 1u), levels - 1u);
    let shift = level + 1u;
    for (var y = first.y >> shift; y <= last.y >> shift; y++) {
        for (var x = first.x >> shift; x <= last.x >> shift; x++) {
            if least.z <= farthestAt(vec2u(x, y), level) + DEPTH_MARGIN {
                return false;
            }
        }
    }
    return true;
}
