struct Amount { k: u32, extra: u32 }
var<immediate> amount: Amount;

@group(0) @binding(0) var dst: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(1)
fn number(@builtin(global_invocation_id) id: vec3u) {
    textureStore(dst, id.xy, vec4u(id.x + amount.k + amount.extra));
}
