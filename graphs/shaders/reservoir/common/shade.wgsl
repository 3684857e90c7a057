// The light that a field sends to the eye: what producers propose, and reuse evaluates again.

#include "records.wgsl"

// It fits a 16-bit float.
const MAX_LIGHT = 60000.0;
// Of a dielectric, seen head on.
const LEAST_REFLECTANCE = 0.08;
const HIGHLIGHT_POWER = 90.0;
const LUMINANCE = vec3f(0.2126, 0.7152, 0.0722);

// All that shading needs to know of a point. Producers find it, and reservoirs keep it.
struct Point {
    field: u32,
    travel: f32,
    normal: vec3f,
    // The producer's coordinates: the place on the field's ramp, and from a tube's axis to its rim.
    coordinates: vec2f,
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, LUMINANCE);
}

fn skyLight(direction: vec3f) -> vec3f {
    let height = abs(direction.y);
    let beyond = select(view.ground.rgb, view.zenith.rgb, direction.y > 0.0);
    let towardsSun = 1.0 - dot(direction, view.sunDirection.xyz);
    let halo = view.sunColor.rgb * 0.5 * exp(-40.0 * towardsSun - 9.0 * height);
    return mix(beyond, view.horizon.rgb, exp(-12.0 * height)) + halo;
}

fn reflected(albedo: vec4f, normal: vec3f, ray: vec3f, toLight: vec3f) -> vec3f {
    let facing = max(dot(normal, toLight), 0.0);
    let highlight = pow(max(dot(reflect(ray, normal), toLight), 1e-6), HIGHLIGHT_POWER);
    return facing * (albedo.rgb + 2.0 * albedo.w * highlight);
}

fn litColor(point: Point, ray: vec3f) -> vec3f {
    let albedo = fields[point.field].albedo;
    if all(albedo == vec4f(0.0)) {
        return vec3f(0.0);
    }
    var color = albedo.rgb * mix(view.ground.rgb, view.horizon.rgb + view.zenith.rgb, 0.5 + 0.5 * point.normal.y);
    color += view.sunColor.rgb * reflected(albedo, point.normal, ray, view.sunDirection.xyz);
    for (var light = 0u; light < view.lightCount; light++) {
        let toLight = view.lightPositions[light].xyz - ray * point.travel;
        let squared = dot(toLight, toLight) + 1e-4;
        color += view.lightColors[light].rgb / squared * reflected(albedo, point.normal, ray, toLight * inverseSqrt(squared));
    }
    let grazing = saturate(1.0 + dot(ray, point.normal));
    let fresnel = mix(LEAST_REFLECTANCE, 1.0, grazing * grazing * grazing);
    return color + albedo.w * fresnel * skyLight(reflect(ray, point.normal));
}

fn emittedColor(point: Point) -> vec3f {
    let place = 3.0 * saturate(point.coordinates.x);
    let stop = min(u32(place), 2u);
    let color = mix(fields[point.field].ramp[stop], fields[point.field].ramp[stop + 1u], place - f32(stop));
    let across = point.coordinates.y;
    return color.rgb * (1.0 - fields[point.field].core * across * across);
}

// The mean of what the field proposes at this point.
fn shade(point: Point, ray: vec3f) -> vec3f {
    let sky = skyLight(ray);
    if point.field == SKY_FIELD {
        return min(sky, vec3f(MAX_LIGHT));
    }
    let color = fields[point.field].gain * (litColor(point, ray) + emittedColor(point));
    let clear = exp(-view.horizon.w * point.travel);
    return min(color * clear + sky * (1.0 - clear), vec3f(MAX_LIGHT));
}
