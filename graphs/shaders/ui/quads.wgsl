// Fills and glyphs, six vertices for each. A glyph's texels land on pixels one to one.

struct Quad {
    rect: vec4f,
    color: vec4f,
    glyph: vec2i,
    radius: f32,
}

struct UiPush {
    outputSize: vec2f,
}

var<immediate> push: UiPush;
@group(0) @binding(0) var<storage, read> quads: array<Quad>;
@group(0) @binding(1) var glyphs: texture_2d<f32>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) quad: u32,
}

// One bit for each of the six vertices: whether it is on the right, and whether at the bottom.
const CORNER_BITS: vec2u = vec2u(0x32u, 0x2cu);

@vertex
fn vertexMain(@builtin(vertex_index) vertex: u32, @builtin(instance_index) quad: u32) -> Varyings {
    let rect = quads[quad].rect;
    let far = ((CORNER_BITS >> vec2u(vertex)) & vec2u(1u)) == vec2u(1u);
    let pixel = select(floor(rect.xy), ceil(rect.xy + rect.zw), far);
    return Varyings(vec4f(pixel / push.outputSize * 2.0 - 1.0, 0.0, 1.0), quad);
}

@fragment
fn fragmentMain(in: Varyings) -> @location(0) vec4f {
    let quad = quads[in.quad];
    let local = in.position.xy - quad.rect.xy;
    var coverage: f32;
    if quad.glyph.x >= 0 {
        coverage = textureLoad(glyphs, quad.glyph + vec2i(local), 0).r;
    } else {
        let halfSize = 0.5 * quad.rect.zw;
        let radius = min(quad.radius, min(halfSize.x, halfSize.y));
        let beyond = abs(local - halfSize) - halfSize + radius;
        let outside = length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0) - radius;
        coverage = saturate(0.5 - outside);
    }
    return vec4f(quad.color.rgb, quad.color.a * coverage);
}
