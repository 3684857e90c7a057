// Depth as a light sees it. The light's matrix is in the push block.

#include "inputs.wgsl"

#if GPU
@vertex
fn gpuVertexMain(vertex: MeshVertex, @builtin(instance_index) n: u32) -> @builtin(position) vec4f {
    let world = instances[instanceId(n)].model * vec4f(vertex.positionU.xyz, 1.0);
    return push.lightViewProjection * world;
}
#else
@vertex
fn vertexMain(vertex: DirectVertex) -> @builtin(position) vec4f {
    return push.lightViewProjection * vec4f(vertex.positionU.xyz, 1.0);
}
#endif
