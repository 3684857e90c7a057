// Unlit, blended pictures, six vertices for each.

#include "corner.wgsl"
#include "material.wgsl"
#include "targets.wgsl"
#include "../lighting/srgb.wgsl"

struct SpriteQuad {
    topLeft: vec4f,
    right: vec4f,
    down: vec4f,
    uv: vec4f,
    color: vec4f,
}

@group(1) @binding(0) var<storage, read> sprites: array<SpriteQuad>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

@vertex
fn vertexMain(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Varyings {
    let sprite = sprites[index];
    let corner = quadCorner(vertex);
    let position = sprite.topLeft + sprite.right * corner.x + sprite.down * corner.y;
    return Varyings(position, mix(sprite.uv.xy, sprite.uv.zw, corner), sprite.color);
}

@fragment
fn fragmentMain(in: Varyings) -> Targets {
    let color = in.color * textureSample(colorTexture, colorSampler, in.uv);
    return blended(encodeSrgb(color.rgb), color.a);
}
