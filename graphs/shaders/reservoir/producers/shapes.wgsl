// Sphere-traced evidence of signed distances, which competes with the meshes'.

#include "gather.wgsl"

struct Part { turn: vec4f, center: vec4f, size: vec4f, ring: u32, carves: u32 }

@group(0) @binding(5) var<storage> parts: array<Part>;
@group(0) @binding(6) var meshEvidence: texture_2d_array<u32>;
@group(0) @binding(7) var sceneEvidence: texture_storage_2d_array<rgba32uint, write>;

const MAX_STEPS = 128;
// In cells: how near to a surface a ray stops, and how far apart the normal's taps are.
const CONTACT = 0.02;
const NORMAL_REACH = 0.25;

fn partDistance(part: Part, position: vec3f) -> f32 {
    let offset = position - part.center.xyz;
    let local = offset + 2.0 * cross(part.turn.xyz, cross(part.turn.xyz, offset) + part.turn.w * offset);
    if part.ring != 0u {
        return length(vec2f(length(local.xz) - part.size.x, local.y)) - part.size.w;
    }
    let beyond = abs(local) - part.size.xyz;
    return length(max(beyond, vec3f(0.0))) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0) - part.size.w;
}

fn shapeDistance(node: Node, position: vec3f) -> f32 {
    var distance = SKY_TRAVEL;
    for (var index = 0u; index < node.partCount; index++) {
        let part = parts[node.firstPart + index];
        // Carving is a union with the outside.
        let side = select(1.0, -1.0, part.carves != 0u);
        let own = partDistance(part, position);
        let blend = part.center.w;
        let overlap = max(blend - abs(side * distance - own), 0.0);
        distance = side * (min(side * distance, own) - overlap * overlap / max(4.0 * blend, 1e-20));
    }
    return distance;
}

fn shapeNormal(node: Node, position: vec3f, reach: f32) -> vec3f {
    var slope = vec3f(0.0);
    for (var tap = 0u; tap < 4u; tap++) {
        // The corners of a tetrahedron.
        let corner = 2.0 * vec3f((vec3u(3u, 5u, 9u) >> vec3u(tap)) & vec3u(1u)) - 1.0;
        slope += corner * shapeDistance(node, position + reach * corner);
    }
    return (vec4f(slope, 0.0) * fields[node.field].toLocal).xyz;
}

fn probe(node: Node, ray: vec3f) -> Hit {
    let middle = dot(node.a.xyz, ray);
    let aside = node.a.xyz - middle * ray;
    let squared = node.a.w * node.a.w - dot(aside, aside);
    if squared <= 0.0 || middle + sqrt(squared) <= 0.0 {
        return MISS;
    }
    var travel = max(middle - sqrt(squared), view.near);
    if node.partCount == 0u {
        return Hit(Point(node.field, travel, travel * ray - node.a.xyz, vec2f(0.5, 0.0)), 0.0, 0.0);
    }
    let toLocal = fields[node.field].toLocal;
    let direction = (toLocal * vec4f(ray, 0.0)).xyz;
    let scale = length(direction);
    for (var step = 1; travel <= middle + sqrt(squared); step++) {
        let position = toLocal[3].xyz + travel * direction;
        let ahead = abs(shapeDistance(node, position)) / scale;
        let cell = view.cellAngle * travel;
        // A ray that runs out of steps is creeping along a surface.
        if ahead < CONTACT * cell || step == MAX_STEPS {
            let normal = shapeNormal(node, position, NORMAL_REACH * cell * scale);
            let level = (position.y - node.levels.x) / (node.levels.y - node.levels.x);
            return Hit(Point(node.field, travel, faceForward(normal, ray, normal), vec2f(level, 0.0)), 0.0, 0.0);
        }
        travel += ahead;
    }
    return MISS;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !inGrid(cell) {
        return;
    }
    seedRandom(cell, SHAPE_STREAM + id.z);
    var mesh = unpackEvidence(textureLoad(meshEvidence, cell, id.z, 0)).point;
    if mesh.field == NO_FIELD {
        mesh = NOTHING;
    }
    let tile = tileOf(cell);
    let evidence = gather(tile.firstShape, tile.firstTube, rayThrough(candidatePlace(cell, id.z)), mesh);
    textureStore(sceneEvidence, cell, id.z, packEvidence(evidence));
}
