// The sky, on the far plane, wherever no surface was drawn. With VELOCITY it moves with the
// camera, which lets thin things before it accumulate.

#include "std/fullscreen.wgsl"
#include "targets.wgsl"
#include "../lighting/environment.wgsl"

struct SkyPush {
    ray: mat3x3f,
    reprojection: mat3x3f,
    lightDirection: vec3f,
    farDepth: f32,
}

var<immediate> push: SkyPush;
@group(0) @binding(0) var<uniform> lighting: LightingHeader;

// The cosines of the angles between which the sun's disc fades out.
const SUN_DISC_OUTER: f32 = 0.99935;
const SUN_DISC_INNER: f32 = 0.99975;

@vertex
fn vertexMain(@builtin(vertex_index) index: u32) -> FullscreenVertex {
    return fullscreenVertex(index, 1.0);
}

@fragment
fn fragmentMain(in: FullscreenVertex) -> Targets {
    let ndc = vec3f(in.uv * 2.0 - 1.0, 1.0);
    let direction = normalize(push.ray * ndc);
    let disc = smoothstep(SUN_DISC_OUTER, SUN_DISC_INNER, dot(direction, push.lightDirection));
    let radiance = skyRadiance(direction, push.lightDirection) + disc * lighting.sunColor;

    var out: Targets;
    out.color = vec4f(encodeSrgb(toneMap(radiance)), 1.0);
#if VELOCITY
    out.velocity = encodeVelocity(ndc, push.reprojection * ndc, push.farDepth, 0.0);
#endif
    return out;
}
