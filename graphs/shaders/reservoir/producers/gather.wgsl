// Walks a tile's nodes in the host's order, so that no proposal races another or is dropped. The
// shader that includes this defines `fn probe(node: Node, ray: vec3f) -> Hit`.

#include "../common/proposal.wgsl"
#include "../common/random.wgsl"
#include "nodes.wgsl"

// With a `gap`, the ray passes that many cells from the field, inside its proxy.
struct Hit { point: Point, gap: f32 }

const NOTHING = Point(NO_FIELD, SKY_TRAVEL, vec3f(0.0, 0.0, 1.0), vec2f(0.0));

// Draws one of the fields at near-equal depths, each by the candidates that it represents. Only
// its nearest point takes part.
fn drawRival(first: u32, end: u32, ray: vec3f, known: Point, nearest: f32) -> Evidence {
    var drawn = Evidence(known, 0u);
    var rival = known;
    for (var entry = first; entry <= end; entry++) {
        let node = nodes[entries[min(entry, end - 1u)]];
        if entry == end || node.field != rival.field {
            if rival.field != NO_FIELD && competes(rival.travel, nearest) {
                let votes = fields[rival.field].representedCandidateCount;
                drawn.votes += votes;
                if random() * f32(drawn.votes) < f32(votes) {
                    drawn.point = rival;
                }
            }
            rival = NOTHING;
        }
        let hit = probe(node, ray);
        if hit.gap == 0.0 && hit.point.travel < rival.travel {
            rival = hit.point;
        }
    }
    return drawn;
}

// The nearest of `known` and these entries; failing that, the proxy that the ray missed by least.
fn gather(first: u32, end: u32, ray: vec3f, known: Point) -> Evidence {
    var nearest = known;
    var runnerUp = SKY_TRAVEL;
    var missed = Hit(NOTHING, SKY_TRAVEL);
    for (var entry = first; entry < end; entry++) {
        let hit = probe(nodes[entries[entry]], ray);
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
        if hit.point.travel < nearest.travel {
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
