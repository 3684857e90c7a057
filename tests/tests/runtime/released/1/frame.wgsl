struct Push { amount: u32 }
var<immediate> push: Push;
struct Step { size: u32 }

@group(0) @binding(0) var dst: texture_storage_2d<r32uint, write>;
@group(0) @binding(1) var src: texture_2d<u32>;
@group(0) @binding(2) var<storage, read> steps: array<Step>;

@compute @workgroup_size(8, 8)
fn add(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(dst)) {
        textureStore(dst, id.xy, textureLoad(src, id.xy, 0) + steps[0].size + push.amount);
    }
}

@fragment
fn double(@builtin(position) at: vec4f) -> @location(0) vec4u {
    return 2 * textureLoad(src, vec2u(at.xy), 0);
}
