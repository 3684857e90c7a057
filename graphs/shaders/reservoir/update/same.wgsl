// Whether two samples are of one surface.

#include "sample.wgsl"

// Travels may differ by this share, and by what the surface's slope gives over SLOPE_CELLS.
const TRAVEL_TOLERANCE = 0.03;
const SLOPE_CELLS = 3.0;
// The cosine of the largest angle between normals.
const LEAST_ALIGNMENT = 0.5;

// What a sample expects of others on its surface.
struct Surface { field: u32, normal: vec3f, travel: f32, tolerance: f32 }

fn surfaceOf(sample: FieldReservoirSample, travel: f32, ray: vec3f) -> Surface {
    let slope = 1.0 / max(abs(dot(sample.metadata.normal, ray)), view.cellAngle);
    let tolerance = travel * (TRAVEL_TOLERANCE + SLOPE_CELLS * view.cellAngle * slope);
    return Surface(sample.metadata.field, sample.metadata.normal, travel, tolerance);
}

fn isOn(surface: Surface, other: FieldReservoirSample) -> bool {
    return other.metadata.field == surface.field
        && abs(other.colorTravel.travel - surface.travel) <= surface.tolerance
        && dot(other.metadata.normal, surface.normal) >= LEAST_ALIGNMENT;
}
