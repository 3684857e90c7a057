@group(0) @binding(0) var dst: texture_storage_2d<r32uint, write>;
@group(0) @binding(1) var chain: texture_2d_array<u32>;

// Neighbouring threads read different levels, the smallest first, each at its last texel.
@compute @workgroup_size(8, 8)
fn last_texels(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(dst)) { return; }
    let level = 3 - i32(id.x % 4);
    let last = textureDimensions(chain, level) - 1;
    textureStore(dst, id.xy, vec4u(firstLeadingBit(textureLoad(chain, last, 1, level).x / 101 + 1) + 10 * firstLeadingBit(last.x + 1)));
}
