// Depth as a light sees it. The light's matrix is in the push block.

#include "inputs.wgsl"
#include "material.wgsl"

struct Varyings {
    @builtin(position) position: vec4f,
#if MASKED
    @location(0) @interpolate(flat) alpha: f32,
    @location(1) uv: vec2f,
#endif
}

fn caster(world: vec4f, uv: vec2f, alpha: f32) -> Varyings {
    var out: Varyings;
    out.position = push.lightViewProjection * world;
#if MASKED
    out.alpha = alpha;
    out.uv = uv;
#endif
    return out;
}

#if GPU
@vertex
fn gpuVertexMain(vertex: MeshVertex, @builtin(instance_index) n: u32) -> Varyings {
    let instance = &instances[instanceId(n)];
    let world = instance.model * vec4f(vertex.position, 1.0);
    return caster(world, vertex.uv, instance.color.a);
}
#else
@vertex
fn vertexMain(vertex: DirectVertex) -> Varyings {
    let world = vec4f(vertex.positionU.xyz, 1.0);
    return caster(world, vec2f(vertex.positionU.w, vertex.normalV.w), vertex.color.a);
}
#endif

#if MASKED
@fragment
fn fragmentMain(@location(0) @interpolate(flat) alpha: f32, @location(1) uv: vec2f) {
    if isHole(alpha * textureSample(colorTexture, colorSampler, uv).a) {
        discard;
    }
}
#endif
