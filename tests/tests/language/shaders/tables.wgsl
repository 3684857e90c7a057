@group(0) @binding(0) var dst: texture_storage_2d<r32uint, write>;
@group(0) @binding(1) var raw: texture_storage_2d<r32uint, read>;
@group(1) @binding(0) var table: texture_2d<u32>;

@compute @workgroup_size(1)
fn sampled(@builtin(global_invocation_id) id: vec3u) {
    textureStore(dst, id.xy, textureLoad(table, id.xy, 0));
}

@compute @workgroup_size(1)
fn both(@builtin(global_invocation_id) id: vec3u) {
    textureStore(dst, id.xy, textureLoad(table, id.xy, 0) + textureLoad(raw, id.xy));
}
