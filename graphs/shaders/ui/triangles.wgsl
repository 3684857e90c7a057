// Textured triangles. Texels and colours are display-referred, with their alpha multiplied in.

struct UiCorner {
    position: vec2f,
    uv: vec2f,
    color: u32,
}

struct UiPush {
    outputSize: vec2f,
}

var<immediate> push: UiPush;
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var imageSampler: sampler;
@group(1) @binding(0) var<storage, read> uiCorners: array<UiCorner>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn vertexMain(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = uiCorners[index];
    let position = vec4f(corner.position / push.outputSize * 2.0 - 1.0, 0.0, 1.0);
    return Varyings(position, corner.uv, unpack4x8unorm(corner.color));
}

@fragment
fn fragmentMain(in: Varyings) -> @location(0) vec4f {
    return in.color * textureSample(image, imageSampler, in.uv);
}
