// Raster evidence of meshes, at one candidate's place in each cell.

#include "../common/proposal.wgsl"

struct Push { candidate: u32 }
var<immediate> push: Push;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) level: f32,
    @location(2) normal: vec3f,
    @location(3) @interpolate(flat) field: u32,
}

@vertex
fn vertexMain(
    @location(0) local: vec3f,
    @location(1) level: f32,
    @location(2) normal: vec3f,
    @builtin(instance_index) field: u32,
) -> Corner {
    let position = fields[field].fromLocal * vec4f(local, 1.0);
    let projected = view.toCells * position;
    let place = projected.xy + (0.5 - view.subpixels[push.candidate].xy) * projected.w;
    // This depth has no far end, and keeps its precision.
    let clip = vec4f(2.0 * place / vec2f(view.grid) - projected.w, view.near, projected.w);
    return Corner(clip, position.xyz, level, (vec4f(normal, 0.0) * fields[field].toLocal).xyz, field);
}

@fragment
fn fragmentMain(corner: Corner) -> @location(0) vec4u {
    let face = cross(dpdx(corner.position), dpdy(corner.position));
    let given = select(corner.normal, face, all(corner.normal == vec3f(0.0)));
    // Both sides are drawn, each with the normal on its own side.
    let normal = select(given, -given, dot(given, face) * dot(face, corner.position) > 0.0);
    let level = select(corner.level, fract(corner.level), corner.level != 1.0);
    return packEvidence(Evidence(Point(corner.field, length(corner.position), normal, vec2f(level, 0.0)), 1u));
}
