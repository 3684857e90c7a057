// The one lighting function of both graphs.

#include "environment.wgsl"
#include "shadows.wgsl"

struct LocalLight {
    positionRange: vec4f,
    color: vec4f,
    direction: vec4f,
    cone: vec4f,
    shadow: vec4u,
}

@group(1) @binding(0) var<uniform> lighting: LightingHeader;
@group(1) @binding(1) var<storage, read> localLights: array<LocalLight>;

struct Surface {
    position: vec3f,
    // Not normalised: its length is the distance through the fog.
    toEye: vec3f,
    normal: vec3f,
    albedo: vec3f,
    roughness: f32,
    metalness: f32,
}

// The reflectance of a non-metal, seen head on.
const DIELECTRIC_REFLECTANCE: f32 = 0.04;
// Smoother surfaces would have highlights smaller than a pixel.
const MIN_ROUGHNESS: f32 = 0.15;
// The square of a local light's radius, in world units. It bounds the light next to it.
const LIGHT_RADIUS_SQUARED: f32 = 0.04;
// The least width of the horizon in a reflection, in units of a direction's y.
const HORIZON_BLUR: f32 = 0.02;

fn fresnel(surface: Surface, cosine: f32, grazing: f32) -> vec3f {
    let headOn = mix(vec3f(DIELECTRIC_REFLECTANCE), surface.albedo, surface.metalness);
    let tilt = saturate(1.0 - cosine);
    return mix(headOn, max(headOn, vec3f(grazing)), tilt * tilt * tilt * tilt * tilt);
}

// Lambert plus GGX, for a light that makes white paper facing it show radiance 1.
fn reflected(surface: Surface, toEye: vec3f, toLight: vec3f) -> vec3f {
    let halfway = normalize(toEye + toLight);
    let lightCosine = saturate(dot(surface.normal, toLight));
    let eyeCosine = saturate(dot(surface.normal, toEye));
    let halfCosine = saturate(dot(surface.normal, halfway));
    let roughness = max(surface.roughness, MIN_ROUGHNESS);
    let alpha = roughness * roughness;
    let lobe = alpha / (halfCosine * halfCosine * (alpha * alpha - 1.0) + 1.0);
    let masking = 0.5 / mix(2.0 * lightCosine * eyeCosine, lightCosine + eyeCosine, alpha);
    let specular = lobe * lobe * masking * fresnel(surface, dot(toEye, halfway), 1.0);
    return (surface.albedo * (1.0 - surface.metalness) + specular) * lightCosine;
}

fn ambientLight(surface: Surface, toEye: vec3f, toSun: vec3f) -> vec3f {
    let sky = 0.5 * (lighting.zenith + mix(lighting.zenith, lighting.horizon, 0.5));
    let diffuse = lighting.ambient * mix(lighting.ground, sky, surface.normal.y * 0.5 + 0.5);
    let mirror = reflect(-toEye, surface.normal);
    let blur = HORIZON_BLUR + surface.roughness * surface.roughness;
    let above = smoothstep(-blur, blur, mirror.y);
    let sharp = mix(lighting.ground, skyRadiance(mirror, toSun), above);
    let reflectance = fresnel(surface, dot(surface.normal, toEye), 1.0 - surface.roughness);
    return diffuse * surface.albedo * (1.0 - surface.metalness)
        + mix(sharp, diffuse, surface.roughness) * reflectance;
}

fn localLight(surface: Surface, toEye: vec3f, light: LocalLight) -> vec3f {
    let fromLight = surface.position - light.positionRange.xyz;
    let distanceSquared = dot(fromLight, fromLight);
    let toLight = -fromLight * inverseSqrt(distanceSquared);
    let reach = distanceSquared / (light.positionRange.w * light.positionRange.w);
    let fade = saturate(1.0 - reach * reach)
        * saturate(light.cone.x * dot(-toLight, light.direction.xyz) + light.cone.y);
    let cosine = dot(surface.normal, toLight);
    if !(fade * cosine > 0.0) {
        return vec3f(0.0);
    }
    let visible = localVisibility(surface.position, surface.normal, cosine, fromLight, light.shadow.xy);
    let strength = visible * fade * fade / (distanceSquared + LIGHT_RADIUS_SQUARED);
    return light.color.rgb * strength * reflected(surface, toEye, toLight);
}

// The radiance that reaches the eye from a surface.
fn shade(surface: Surface, toSun: vec3f, sunViewProjection: mat4x4f) -> vec3f {
    let distance = length(surface.toEye);
    let toEye = surface.toEye / distance;
    var radiance = ambientLight(surface, toEye, toSun);

    let sunCosine = dot(surface.normal, toSun);
    if sunCosine > 0.0 {
        let visible = sunVisibility(surface.position, surface.normal, sunCosine, sunViewProjection);
        radiance += lighting.sunColor * visible * reflected(surface, toEye, toSun);
    }
    for (var index = 0u; index < lighting.localLightCount; index++) {
        radiance += localLight(surface, toEye, localLights[index]);
    }

    let thickness = distance * lighting.fogDensity;
    return mix(skyRadiance(-toEye, toSun), radiance, exp(-thickness * thickness));
}
