// Set 0 is the graph's, and set 1 an engine's.

@group(0) @binding(0) var result: texture_storage_2d<r32uint, write>;
@group(1) @binding(0) var albedo: texture_2d<u32>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    textureStore(result, id.xy, textureLoad(albedo, id.xy, 0));
}
