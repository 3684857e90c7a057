// One bit for each of a quad's six vertices: whether it is on the right, and whether at the bottom.
const CORNER_BITS: vec2u = vec2u(0x32u, 0x2cu);

// From (0, 0) at the top left to (1, 1).
fn quadCorner(vertex: u32) -> vec2f {
    return vec2f((CORNER_BITS >> vec2u(vertex)) & vec2u(1u));
}
