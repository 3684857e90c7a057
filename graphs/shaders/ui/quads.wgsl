// Fills, lines and glyphs, six vertices for each. A glyph's texels land on pixels one to one.

#include "../scene/corner.wgsl"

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

// What a line has in place of a glyph's x.
const LINE: i32 = -2;

// A corner of the rectangle that holds a line, its round ends and its soft edge.
fn lineCorner(line: Quad, corner: vec2f) -> vec2f {
    let span = length(line.rect.zw);
    let along = select(vec2f(1.0, 0.0), line.rect.zw / span, span > 0.0);
    let outward = (corner * 2.0 - 1.0) * (line.radius + 1.0);
    return line.rect.xy + line.rect.zw * corner.x + along * outward.x + vec2f(-along.y, along.x) * outward.y;
}

@vertex
fn vertexMain(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Varyings {
    let quad = quads[index];
    let corner = quadCorner(vertex);
    var pixel = select(floor(quad.rect.xy), ceil(quad.rect.xy + quad.rect.zw), corner > vec2f(0.0));
    if quad.glyph.x == LINE {
        pixel = lineCorner(quad, corner);
    }
    return Varyings(vec4f(pixel / push.outputSize * 2.0 - 1.0, 0.0, 1.0), index);
}

@fragment
fn fragmentMain(in: Varyings) -> @location(0) vec4f {
    let quad = quads[in.quad];
    let local = in.position.xy - quad.rect.xy;
    var coverage: f32;
    if quad.glyph.x >= 0 {
        coverage = textureLoad(glyphs, quad.glyph + vec2i(local), 0).r;
    } else if quad.glyph.x == LINE {
        let spanSquared = dot(quad.rect.zw, quad.rect.zw);
        let share = select(0.0, saturate(dot(local, quad.rect.zw) / spanSquared), spanSquared > 0.0);
        coverage = saturate(0.5 + quad.radius - distance(local, quad.rect.zw * share));
    } else {
        let halfSize = 0.5 * quad.rect.zw;
        let radius = min(quad.radius, min(halfSize.x, halfSize.y));
        let beyond = abs(local - halfSize) - halfSize + radius;
        let outside = length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0) - radius;
        coverage = saturate(0.5 - outside);
    }
    return vec4f(quad.color.rgb, quad.color.a * coverage);
}
