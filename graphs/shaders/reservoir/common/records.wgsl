// The frame's view and its fields, as producers.rgraph lays them out and describes them.

struct View {
    toCells: mat4x4f,
    previousToCells: mat4x4f,
    toRay: mat4x4f,
    subpixels: array<vec4f, 4>,
    zenith: vec4f,
    horizon: vec4f,
    ground: vec4f,
    sunDirection: vec4f,
    sunColor: vec4f,
    lightPositions: array<vec4f, 8>,
    lightColors: array<vec4f, 8>,
    grid: vec2u,
    tileSide: u32,
    tileColumns: u32,
    candidateCount: u32,
    lightCount: u32,
    seed: u32,
    still: u32,
    cellAngle: f32,
    near: f32,
}

struct Field {
    fromLocal: mat4x4f,
    toLocal: mat4x4f,
    toPrevious: mat4x4f,
    ramp: array<vec4f, 4>,
    albedo: vec4f,
    gain: f32,
    core: f32,
    noise: f32,
    targetScale: f32,
    sourcePdf: f32,
    representedCandidateCount: u32,
    proposalKind: u32,
    explicitMotion: u32,
}

const NO_FIELD = 0u;
const SKY_FIELD = 1u;
// Packed words hold a field id in their low bits.
const FIELD_BITS = 22u;

// In world units. Nothing lies farther.
const SKY_TRAVEL = 1e9;

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> fields: array<Field>;
