// Walks a tile's nodes in the host's order, so that no proposal races another or is dropped. The
// shader that includes this defines `fn probe(node: Node, ray: vec3f) -> Hit`.

#include "../common/proposal.wgsl"
#include "../common/random.wgsl"
#include "nodes.wgsl"

struct Hit {
    point: Point,
    // If not zero, the ray passes this many cells from the field, inside its proxy.
    gap: f32,
    // A tube's diameter there.
    thickness: f32,
}

const NOTHING = Point(NO_FIELD, SKY_TRAVEL, vec3f(0.0, 0.0, 1.0), vec2f(0.0));
const MISS = Hit(NOTHING, 0.0, 0.0);

// Where pieces of a tube join, that whose axis is nearest is seen, or their round ends would show as ribs.
fn hides(hit: Hit, other: Point) -> bool {
    let joins = hit.point.field == other.field && abs(hit.point.travel - other.travel) < hit.thickness;
    return select(hit.point.travel < other.travel, hit.point.coordinates.y < other.coordinates.y, joins);
}

// Draws one of the fields at near-equal depths, each by the candidates that it represents. Only
// its nearest point takes part.
fn drawRival(first: u32, end: u32, ray: vec3f, known: Point, nearest: f32) -> Evidence {
    var drawn = Evidence(known, 0u);
    if known.field != NO_FIELD && competes(known.travel, nearest) {
        drawn.votes = fields[known.field].representedCandidateCount;
    }
    var rival = NOTHING;
    var walk = walkOf(first, end);
    while !isOver(walk) {
        let node = takeNode(&walk);
        let hit = probe(node, ray);
        if hit.gap == 0.0 && hides(hit, rival) {
            rival = hit.point;
        }
        if isOver(walk) || walk.node.field != node.field {
            if rival.field != NO_FIELD && competes(rival.travel, nearest) {
                let votes = fields[rival.field].representedCandidateCount;
                drawn.votes += votes;
                if random() * f32(drawn.votes) < f32(votes) {
                    drawn.point = rival;
                }
            }
            rival = NOTHING;
        }
    }
    return drawn;
}

// The nearest of `known` and these entries; failing that, the proxy that the ray missed by least.
fn gather(first: u32, end: u32, ray: vec3f, known: Point) -> Evidence {
    var nearest = known;
    var runnerUp = SKY_TRAVEL;
    var missed = Hit(NOTHING, SKY_TRAVEL, 0.0);
    var walk = walkOf(first, end);
    while !isOver(walk) {
        let hit = probe(takeNode(&walk), ray);
        if hit.point.field == NO_FIELD {
            continue;
        }
        if hit.gap > 0.0 {
            if hit.gap < missed.gap {
                missed = hit;
            }
            continue;
        }
        if hit.point.field != nearest.field {
            runnerUp = min(runnerUp, max(hit.point.travel, nearest.travel));
        }
        if hides(hit, nearest) {
            nearest = hit.point;
        }
    }
    if nearest.field == NO_FIELD {
        return Evidence(missed.point, 0u);
    }
    if competes(runnerUp, nearest.travel) {
        return drawRival(first, end, ray, known, nearest.travel);
    }
    return Evidence(nearest, fields[nearest.field].representedCandidateCount);
}
