// Copies what the resolve is given to buffers that the host reads, row by row, bit for bit.

struct InspectPush {
    size: vec2u,
}

var<immediate> push: InspectPush;
@group(0) @binding(0) var sceneVelocity: texture_2d<f32>;
@group(0) @binding(1) var sceneColor: texture_2d<f32>;
@group(0) @binding(2) var sceneDepth: texture_2d<f32>;
@group(0) @binding(3) var<storage, read_write> velocities: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> scenePixels: array<u32>;
@group(0) @binding(5) var<storage, read_write> sceneDepths: array<f32>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.y * push.size.x + thread.x;
    if all(thread.xy < push.size) && index < arrayLength(&velocities) {
        let velocity = textureLoad(sceneVelocity, thread.xy, 0);
        velocities[index] = vec2u(pack2x16float(velocity.xy), pack2x16float(velocity.zw));
        scenePixels[index] = pack4x8unorm(textureLoad(sceneColor, thread.xy, 0));
        sceneDepths[index] = textureLoad(sceneDepth, thread.xy, 0).r;
    }
}
