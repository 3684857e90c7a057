// The push block and the vertices of a scene draw, and on the GPU paths set 2.

struct Push {
    lightViewProjection: mat4x4f,
    lightDirection: vec4f,
    eye: vec4f,
#if GPU
    drawInfo: vec4u,
#endif
}

var<immediate> push: Push;

#if GPU
#include "records.wgsl"

@group(2) @binding(0) var<storage, read> instances: array<Instance>;
@group(2) @binding(1) var<storage, read> visibleIds: array<u32>;
@group(2) @binding(2) var<storage, read> views: array<View>;

struct MeshVertex {
    @location(0) position: vec3f,
    @location(1) tint: vec4f,
    @location(2) uv: vec2f,
    @location(3) normal: vec4f,
}

// The index in `instances` of this draw's nth instance.
fn instanceId(n: u32) -> u32 {
    if push.drawInfo.y != 0u {
        return n;
    }
    return visibleIds[push.drawInfo.x + n];
}
#else
struct DirectVertex {
    @location(0) clip: vec4f,
    @location(1) previousClip: vec4f,
    @location(2) positionU: vec4f,
    @location(3) normalV: vec4f,
    @location(4) color: vec4f,
    @location(5) material: vec4f,
    @location(6) emissive: vec3f,
    @location(7) tint: vec4f,
}
#endif
