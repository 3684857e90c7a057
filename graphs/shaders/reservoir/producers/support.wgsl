// The support of tubes: the share of each cell that their cores lie over, and their colour there,
// if each were a straight strip and overlapped the others by chance. It is no sample. It tells how
// the light of samples is spread when it moves into other cells, or into an output's finer pixels.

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

// One tube's colour times its coverage, and its coverage, of a rectangle of `size` cells.
fn strip(node: Node, place: vec2f, size: vec2f) -> vec4f {
    let direction = (view.toRay * vec4f(place, 1.0, 0.0)).xyz;
    let ray = normalize(direction);
    let passed = passing(node, ray);
    let aside = length(passed.aside);
    // On the axis itself, `aside` has no direction.
    let side = normalize(select(cross(ray, node.b.xyz - node.a.xyz) + 1e-12, passed.aside, aside > 1e-5 * passed.depth));
    let spans = abs(side * mat2x3f(view.toRay[0].xyz, view.toRay[1].xyz)) * size * passed.depth / length(direction) + 1e-12;
    let coverage = shareWithin(passed.radius - aside, spans) - shareWithin(-passed.radius - aside, spans);
    let ends = clamp((aside + vec2f(-0.5, 0.5) * length(spans)) / max(passed.radius, 1e-30), vec2f(-1.0), vec2f(1.0));
    let across = sqrt(saturate((dot(ends, ends) + ends.x * ends.y) / 3.0));
    return coverage * vec4f(shade(tubePoint(node, ray, passed, across), ray) / fields[node.field].sourcePdf, 1.0);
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
    var sum = vec4f(0.0);
    var depths = 0.0;
    var entry = tile.firstTube;
    while entry < tile.end {
        // Each field takes part with the piece that passes nearest.
        var nearest = entries[entry];
        let field = nodes[nearest].field;
        // Half the diagonal.
        var gap = 0.5 * length(size);
        var depth = 0.0;
        for (; entry < tile.end && nodes[entries[entry]].field == field; entry++) {
            let passed = passing(nodes[entries[entry]], ray);
            if passed.gap < gap && competes(passed.depth - passed.radius, farthest) {
                nearest = entries[entry];
                gap = passed.gap;
                depth = passed.depth;
            }
        }
        if depth > 0.0 {
            let tube = strip(nodes[nearest], place, size);
            let isBefore = depth * sum.a < depths;
            let shares = select(vec2f(1.0, 1.0 - sum.a), vec2f(1.0 - tube.a, 1.0), isBefore);
            depths = shares.x * depths + shares.y * tube.a * depth;
            sum = shares.x * sum + shares.y * tube;
        }
    }
    textureStore(tubeSupport, id.xy, vec4f(min(sum.rgb / max(sum.a, 1e-20), vec3f(MAX_LIGHT)), sum.a));
}
