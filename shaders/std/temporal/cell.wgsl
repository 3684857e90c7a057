// A cell is one internal texel with the output pixels that are nearest to its jittered sample:
// one of them at scale 1, four at scale 0.5. They share all that the 3x3 around it has to say.

// The fraction bits of a cell's borders. Two neighbours must agree on theirs exactly.
const BORDER_BITS: u32 = 16u;
// From the middle of three samples in a line to each of them.
const STEPS: vec3f = vec3f(-1.0, 0.0, 1.0);

struct Cell {
    // From the corner of the internal rectangle.
    texel: vec2i,
    // Where the 3x3 is in the scene's images.
    columns: vec3i,
    rows: vec3i,
    // Its pixels, and its sample's place among them, from the corner of the output rectangle.
    first: vec2i,
    end: vec2i,
    sample: vec2f,
    // Output pixels for each internal one.
    magnification: vec2f,
}

// Where a texel of the internal rectangle is in the images. None lies outside the rectangle.
fn internalTexel(texel: vec2i) -> vec2i {
    let rect = vec4i(settings.internalRect);
    return rect.xy + clamp(texel, vec2i(0), rect.zw - 1);
}

fn cellAt(texel: vec2i) -> Cell {
    let texels = vec2i(settings.internalRect.zw);
    let pixels = vec2i(settings.outputRect.zw);
    let magnification = vec2f(pixels) / vec2f(texels);
    let one = f32(1u << BORDER_BITS);
    let side = vec2i(magnification * one + 0.5);
    let border = texel * side + vec2i((0.5 - settings.jitter * magnification) * one);
    let first = clamp(border >> vec2u(BORDER_BITS), vec2i(0), pixels);
    let end = clamp((border + side) >> vec2u(BORDER_BITS), vec2i(0), pixels);

    let middle = vec2i(settings.internalRect.xy) + texel;
    let before = internalTexel(texel - 1);
    let after = internalTexel(texel + 1);
    return Cell(
        texel,
        vec3i(before.x, middle.x, after.x),
        vec3i(before.y, middle.y, after.y),
        select(first, vec2i(0), texel == vec2i(0)),
        select(end, pixels, texel == texels - 1),
        (vec2f(texel) + 0.5 - settings.jitter) * magnification,
        magnification,
    );
}
