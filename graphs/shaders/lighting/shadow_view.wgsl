// One tile of the local shadow atlas, as abi.rgraph lays it out.

struct ShadowView {
    viewProjection: mat4x4f,
    tile: vec4f,
    limits: vec4f,
    texel: vec4f,
}
