// A cell is one internal texel with the output pixels that are nearest to its jittered sample:
// one of them at scale 1, four at scale 0.5. They share all that the 3x3 around it has to say.

// The images' sizes are pushed, and their texels read through a sampler, since to ask an image for
// its size takes as long as to read it, and each `textureLoad` asks.
struct ResolvePush {
    sceneSize: vec2f,
    historySize: vec2f,
    historyValid: u32,
}

var<immediate> push: ResolvePush;

@group(0) @binding(9) var point: sampler;

// The fraction bits of a cell's borders. Two neighbours must agree on theirs exactly.
const BORDER_BITS: u32 = 16u;
// From the middle of three samples in a line to each of them.
const STEPS: vec3f = vec3f(-1.0, 0.0, 1.0);

// The places of 3x3 texels in the scene's images. None lies outside the internal rectangle.
struct Grid {
    columns: vec3f,
    rows: vec3f,
}

struct Cell {
    grid: Grid,
    // Its pixels, and its sample's place among them, from the corner of the output rectangle.
    first: vec2i,
    end: vec2i,
    sample: vec2f,
    // Output pixels for each internal one.
    magnification: vec2f,
}

fn middleOf(grid: Grid) -> vec2f {
    return vec2f(grid.columns.y, grid.rows.y);
}

fn gridAround(uv: vec2f) -> Grid {
    let texel = 1.0 / push.sceneSize;
    let rect = vec4f(settings.internalRect);
    let before = max(uv - texel, (rect.xy + 0.5) * texel);
    let after = min(uv + texel, (rect.xy + rect.zw - 0.5) * texel);
    return Grid(vec3f(before.x, uv.x, after.x), vec3f(before.y, uv.y, after.y));
}

// `texel` counts from the corner of the internal rectangle.
fn cellAt(texel: vec2i) -> Cell {
    let pixels = vec2i(settings.outputRect.zw);
    let magnification = vec2f(settings.outputRect.zw) / vec2f(settings.internalRect.zw);
    let one = f32(1u << BORDER_BITS);
    let side = vec2i(magnification * one + 0.5);
    let border = texel * side + vec2i((0.5 - settings.jitter * magnification) * one);
    let first = max(border >> vec2u(BORDER_BITS), vec2i(0));
    let end = min((border + side) >> vec2u(BORDER_BITS), pixels);
    let center = vec2f(texel) + 0.5;
    return Cell(
        gridAround((vec2f(settings.internalRect.xy) + center) * (1.0 / push.sceneSize)),
        select(first, vec2i(0), texel == vec2i(0)),
        select(end, pixels, texel + 1 == vec2i(settings.internalRect.zw)),
        (center - settings.jitter) * magnification,
        magnification,
    );
}
