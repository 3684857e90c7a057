// Unlit pictures, blended or added, six vertices for each.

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
    additive: f32,
    reactivity: f32,
    reactiveScale: f32,
}

@group(1) @binding(0) var<storage, read> sprites: array<SpriteQuad>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    // The quad's last three fields.
    @location(2) @interpolate(flat) effects: vec3f,
}

@vertex
fn vertexMain(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Varyings {
    let sprite = sprites[index];
    let corner = quadCorner(vertex);
    let position = sprite.topLeft + sprite.right * corner.x + sprite.down * corner.y;
    let effects = vec3f(sprite.additive, sprite.reactivity, sprite.reactiveScale);
    return Varyings(position, mix(sprite.uv.xy, sprite.uv.zw, corner), sprite.color, effects);
}

@fragment
fn fragmentMain(in: Varyings) -> Targets {
    let color = in.color * textureSample(colorTexture, colorSampler, in.uv);
    let alpha = saturate(color.a);
    let light = encodeSrgb(color.rgb) * alpha;
    let shown = mix(alpha, max(light.r, max(light.g, light.b)), in.effects.x);
    let reactivity = in.effects.z * max(in.effects.y, reactivityOf(shown));
    return blended(vec4f(light, alpha * (1.0 - in.effects.x)), reactivity);
}
