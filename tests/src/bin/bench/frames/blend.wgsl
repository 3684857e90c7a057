// Each entry point mixes as many images as its name says.

@group(0) @binding(0) var dst: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var src0: texture_2d<f32>;
@group(0) @binding(2) var src1: texture_2d<f32>;
@group(0) @binding(3) var src2: texture_2d<f32>;

@compute @workgroup_size(8, 8)
fn blend0(@builtin(global_invocation_id) id: vec3u) {
    textureStore(dst, id.xy, vec4f(0.5));
}

@compute @workgroup_size(8, 8)
fn blend1(@builtin(global_invocation_id) id: vec3u) {
    textureStore(dst, id.xy, textureLoad(src0, id.xy, 0));
}

@compute @workgroup_size(8, 8)
fn blend2(@builtin(global_invocation_id) id: vec3u) {
    textureStore(dst, id.xy, (textureLoad(src0, id.xy, 0) + textureLoad(src1, id.xy, 0)) / 2.0);
}

@compute @workgroup_size(8, 8)
fn blend3(@builtin(global_invocation_id) id: vec3u) {
    let sum = textureLoad(src0, id.xy, 0) + textureLoad(src1, id.xy, 0) + textureLoad(src2, id.xy, 0);
    textureStore(dst, id.xy, sum / 3.0);
}
