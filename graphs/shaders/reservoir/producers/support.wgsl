// The support of tubes: the share of each cell that their cores lie over, and their colour there,
// if each were a straight strip. It is no sample. It tells how the light of samples is spread when
// it moves into other cells, or into an output's finer pixels.

#include "../common/proposal.wgsl"
#include "piece.wgsl"

struct Push { onlyIfFiner: u32 }
var<immediate> push: Push;

@group(0) @binding(5) var sceneEvidence: texture_2d_array<u32>;
@group(0) @binding(6) var tubeSupport: texture_storage_2d<rgba16float, write>;

// The share of a cell that is less than `reach` past its middle, in a direction in which its two
// sides span `spans`.
fn shareWithin(reach: f32, spans: vec2f) -> f32 {
    let long = max(spans.x, spans.y);
    let short = max(min(spans.x, spans.y), 1e-3 * long);
    let left = max(0.5 * (long + short) - abs(reach), 0.0);
    let beyond = select(left - 0.5 * short, left * left / (2.0 * short), left < short) / long;
    return select(beyond, 1.0 - beyond, reach > 0.0);
}

struct Cover {
    // The colour times the coverage, and the coverage.
    light: vec4f,
    // The mean depth times the coverage.
    depths: f32,
    // A bit for each point of a lattice that it lies over. They tell only how covers overlap.
    points: u32,
}

// The points that lie within `radius` of the axis, which is `aside` from the middle along `slopes`.
fn pointsWithin(aside: f32, radius: f32, slopes: vec2f) -> u32 {
    var points = 0u;
    for (var first = 0u; first < 32u; first += 4u) {
        let index = first + vec4u(0u, 1u, 2u, 3u);
        let reach = (vec4f(index) - 15.5) * slopes.x + (vec4f((7u * index) & vec4u(31u)) - 15.5) * slopes.y;
        points |= dot(vec4u(abs(reach / 32.0 - aside) < vec4f(radius)), vec4u(1u) << index);
    }
    return points;
}

// What is seen of two covers. Where few points tell, they overlap by chance.
fn together(old: Cover, added: Cover) -> Cover {
    let areas = vec2f(old.light.a, added.light.a);
    let fewer = min(countOneBits(old.points), countOneBits(added.points));
    let share = (f32(countOneBits(old.points & added.points)) + max(areas.x, areas.y)) / (f32(fewer) + 1.0);
    let both = max(share * min(areas.x, areas.y), areas.x + areas.y - 1.0);
    let isBefore = added.depths * areas.x < old.depths * areas.y;
    let seen = saturate(1.0 - select(vec2f(0.0, both), vec2f(both, 0.0), isBefore) / max(areas, vec2f(1e-20)));
    return Cover(seen.x * old.light + seen.y * added.light, dot(seen, vec2f(old.depths, added.depths)), old.points | added.points);
}

// One strand's cover of a rectangle of `size` cells.
fn strip(node: Node, place: vec2f, size: vec2f) -> Cover {
    let direction = (view.toRay * vec4f(place, 1.0, 0.0)).xyz;
    let ray = normalize(direction);
    let passed = passing(node, ray);
    let aside = length(passed.aside);
    // On the axis itself, `aside` has no direction.
    let side = normalize(select(cross(ray, node.b.xyz - node.a.xyz) + 1e-12, passed.aside, aside > 1e-5 * passed.depth));
    let slopes = side * mat2x3f(view.toRay[0].xyz, view.toRay[1].xyz) * size * passed.depth / length(direction);
    let spans = abs(slopes) + 1e-12;
    let coverage = shareWithin(passed.radius - aside, spans) - shareWithin(-passed.radius - aside, spans);
    let ends = clamp((aside + vec2f(-0.5, 0.5) * length(spans)) / max(passed.radius, 1e-30), vec2f(-1.0), vec2f(1.0));
    let across = sqrt(saturate((dot(ends, ends) + ends.x * ends.y) / 3.0));
    let point = tubePoint(node, ray, passed, across);
    let color = shade(point, ray) / fields[node.field].sourcePdf;
    return Cover(coverage * vec4f(color, 1.0), coverage * point.travel, pointsWithin(aside, passed.radius, slopes));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let texels = textureDimensions(tubeSupport);
    if any(id.xy >= texels) || (push.onlyIfFiner != 0u && all(texels <= view.grid)) {
        return;
    }
    let size = select(vec2f(view.grid) / vec2f(texels), vec2f(1.0), texels == view.grid);
    let place = (vec2f(id.xy) + 0.5) * size;
    let cell = clampToGrid(vec2i(place));
    var farthest = 0.0;
    for (var candidate = 0u; candidate < view.candidateCount; candidate++) {
        let scene = unpackEvidence(textureLoad(sceneEvidence, cell, candidate, 0)).point;
        farthest = max(farthest, select(scene.travel, SKY_TRAVEL, scene.field == NO_FIELD));
    }
    let ray = rayThrough(place);
    let tile = tileOf(cell);
    // Half the diagonal.
    let reach = 0.5 * length(size);
    var sum: Cover;
    var walk = walkOf(tile.firstTube, tile.end);
    while !isOver(walk) {
        // Each strand that passes takes part with its nearest piece. A tube may cross itself.
        var nearest = walk.node;
        var gap = reach;
        while !isOver(walk) {
            let node = takeNode(&walk);
            let passed = passing(node, ray);
            let isNear = passed.gap < reach && competes(passed.depth - passed.radius, farthest);
            if isNear && passed.gap < gap {
                nearest = node;
                gap = passed.gap;
            }
            let goesOn = isNear && walk.node.field == node.field && all(walk.node.a == node.b);
            if gap < reach && !goesOn {
                break;
            }
        }
        if gap < reach {
            sum = together(sum, strip(nearest, place, size));
        }
    }
    let color = min(sum.light.rgb / max(sum.light.a, 1e-20), vec3f(MAX_LIGHT));
    textureStore(tubeSupport, id.xy, vec4f(color, sum.light.a));
}
