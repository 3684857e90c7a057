// Whether the place that a sample came from held the same surface, and nothing in its way.

#include "rows.wgsl"
#include "same.wgsl"

// Motions that differ by more than these, in cells a frame, begin to show parallax, and uncover.
const LEAST_PARALLAX = 0.15;
const DISOCCLUDING_PARALLAX = 1.0;
// A cell that the shifted one overlaps by less than this share is not in its way.
const LEAST_OVERLAP = 0.1;
// Two bits for each of nine taps, the first lowest: 1 is the middle, 2 towards and 0 away.
const TAP_COLUMNS = 0x24099u;
const TAP_ROWS = 0x009a5u;

struct Verdict {
    rejection: u32,
    // The last frame's cell of the same surface that the shifted cell overlaps most.
    source: vec2i,
    // The share of the shifted cell that lies on that surface.
    support: f32,
    // The most by which another field there moves apart from this one.
    parallax: f32,
}

// `anchor` gives the motion. At an edge it is a nearer surface than the cell's `own`.
fn classify(past: texture_2d_array<u32>, cell: vec2i, layer: u32, own: Surface, anchor: Surface, offset: vec2f) -> Verdict {
    let place = vec2f(cell) + 0.5;
    let corner = vec2f(cell) + offset;
    let middle = vec2i(round(corner));
    // Towards the other cells that the shifted one overlaps.
    let towards = select(vec2i(-1), vec2i(1), corner >= vec2f(middle));
    var verdict = Verdict(FIELD_MISMATCH, middle, 0.0, 0.0);
    var best = -1.0;
    var wasHidden = 0.0;
    // Those four come first. Each reservoir selected just one of its fields, so the other five
    // around are asked if none of them is of this surface.
    for (var tap = 0u; tap < select(9u, 4u, best >= 0.0); tap++) {
        let step = vec2i(vec2u(extractBits(TAP_COLUMNS, 2u * tap, 2u), extractBits(TAP_ROWS, 2u * tap, 2u))) - 1;
        let part = overlap(middle + step * towards, corner);
        let source = clampToGrid(middle + step * towards);
        let other = loadIdentity(past, source, layer);
        let field = other.metadata.field;
        if isOn(own, other) || isOn(anchor, other) {
            verdict.support += part;
            wasHidden += part * f32(other.guide.rejection == OCCLUSION);
            if part > best {
                best = part;
                verdict.source = source;
            }
        } else if field == own.field || field == anchor.field {
            verdict.rejection = DISOCCLUSION;
        } else if field != NO_FIELD && part > LEAST_OVERLAP {
            // A surface behind this one is in nobody's way, but every tube's light would come along.
            if layer == TUBES || other.colorTravel.travel < anchor.travel {
                let motion = motionOf(field, place, other.colorTravel.travel);
                let isKnown = motion.isSound && (motion.isExplicit || layer == SURFACES);
                verdict.parallax = max(verdict.parallax, select(MAX_MOTION, distance(motion.offset, offset), isKnown));
            }
        }
    }
    if verdict.parallax > DISOCCLUDING_PARALLAX || wasHidden > LEAST_OVERLAP {
        verdict.rejection = DISOCCLUSION;
    } else if best >= 0.0 {
        verdict.rejection = ACCEPTED;
    }
    return verdict;
}
