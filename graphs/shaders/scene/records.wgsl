// The GPU scene's records, as abi.rgraph lays them out.

struct Instance {
    model: mat4x4f,
    normalX: vec4f,
    normalY: vec4f,
    normalZ: vec4f,
    color: vec4f,
    material: vec4f,
    boundsCenter: vec4f,
    boundsHalfSize: vec4f,
    previousBoundsCenter: vec4f,
    previousBoundsHalfSize: vec4f,
    metadata: vec4u,
    previousModel: mat4x4f,
}

struct View {
    viewProjection: mat4x4f,
    previousViewProjection: mat4x4f,
    viewport: vec4f,
    previousViewport: vec4f,
    hzbSize: vec4u,
    previousHzbSize: vec4u,
    flags: vec4u,
}

// Bits of Instance.metadata.x.
const PREVIOUS_BOUNDS_VALID: u32 = 1u;
const PREVIOUS_MODEL_VALID: u32 = 2u;
const VIEW_MODEL: u32 = 4u;
// Bits of View.flags.x.
const PREVIOUS_VIEW_VALID: u32 = 1u;
const PREVIOUS_HZB_VALID: u32 = 2u;
