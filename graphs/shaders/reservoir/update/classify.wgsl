// Whether the place that a sample came from held the same surface, and nothing in its way.

#include "rows.wgsl"
#include "same.wgsl"

// Motions that differ by more than these, in cells a frame, begin to show parallax, and uncover.
const LEAST_PARALLAX = 0.15;
const DISOCCLUDING_PARALLAX = 1.0;
// A cell that the shifted one overlaps by less than this share is not in its way.
const LEAST_OVERLAP = 0.1;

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
fn classify(
    past: texture_2d_array<u32>,
    cell: vec2i,
    layer: u32,
    own: FieldReservoirSample,
    anchor: FieldReservoirSample,
) -> Verdict {
    let place = vec2f(cell) + 0.5;
    let ray = rayThrough(place);
    let corner = vec2f(cell) + anchor.motion.offset;
    let middle = vec2i(round(corner));
    var verdict = Verdict(FIELD_MISMATCH, middle, 0.0, 0.0);
    var best = -1.0;
    var wasHidden = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let source = clampToGrid(middle + vec2i(tap % 3, tap / 3) - 1);
        let other = loadIdentity(past, source, layer);
        let sides = max(1.0 - abs(vec2f(middle + vec2i(tap % 3, tap / 3) - 1) - corner), vec2f(0.0));
        let overlap = sides.x * sides.y;
        let field = other.metadata.field;
        if field == anchor.metadata.field || field == own.metadata.field {
            var same = anchor;
            if field != anchor.metadata.field {
                same = own;
            }
            if isSameSurface(same, same.motion.previousTravel, other, ray) {
                verdict.support += overlap;
                wasHidden += overlap * f32(other.guide.rejection == OCCLUSION);
                if overlap > best {
                    best = overlap;
                    verdict.source = source;
                }
            } else {
                verdict.rejection = DISOCCLUSION;
            }
        } else if field != NO_FIELD && overlap > LEAST_OVERLAP {
            // A surface behind this one is in nobody's way, but every tube's light would come along.
            if layer == TUBES || other.colorTravel.travel < anchor.motion.previousTravel {
                let motion = motionOf(field, place, other.colorTravel.travel);
                let isKnown = motion.isSound && (motion.isExplicit || layer == SURFACES);
                let apart = select(MAX_MOTION, distance(motion.offset, anchor.motion.offset), isKnown);
                verdict.parallax = max(verdict.parallax, apart);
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
