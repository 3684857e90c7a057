// Whether two samples are of one surface.

#include "sample.wgsl"

// Travels may differ by this share, and by what the surface's slope gives over SLOPE_CELLS.
const TRAVEL_TOLERANCE = 0.03;
const SLOPE_CELLS = 3.0;
// The cosine of the largest angle between normals.
const LEAST_ALIGNMENT = 0.5;

// `travel` is what `own` expects of `other`.
fn isSameSurface(own: FieldReservoirSample, travel: f32, other: FieldReservoirSample, ray: vec3f) -> bool {
    let slope = 1.0 / max(abs(dot(own.metadata.normal, ray)), view.cellAngle);
    let tolerance = travel * (TRAVEL_TOLERANCE + SLOPE_CELLS * view.cellAngle * slope);
    return other.metadata.field == own.metadata.field
        && abs(other.colorTravel.travel - travel) <= tolerance
        && dot(other.metadata.normal, own.metadata.normal) >= LEAST_ALIGNMENT;
}
