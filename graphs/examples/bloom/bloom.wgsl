struct Tonemap { strength: f32, levels: f32 }
var<immediate> push: Tonemap;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var scene: texture_2d<f32>;

// A 3x3 tent filter whose taps lie `spread` texels apart.
fn tent(uv: vec2f, spread: f32) -> vec3f {
    let texel = spread / vec2f(textureDimensions(source));
    var sum = vec3f(0.0);
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let weight = f32((2 - abs(x)) * (2 - abs(y))) / 16.0;
            sum += weight * textureSampleLevel(source, bilinear, uv + texel * vec2f(vec2(x, y)), 0.0).rgb;
        }
    }
    return sum;
}

// Taps this far apart, in source texels, cover all that a smaller level's texel stands for.
const DOWN_SPREAD = 1.5;

@fragment
fn down(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(tent(uv, DOWN_SPREAD), 1.0);
}

@fragment
fn up(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(tent(uv, 1.0), 0.0);
}

@fragment
fn tonemap(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    // Each level holds all the light once.
    let glow = tent(uv, 1.0) / push.levels;
    let light = mix(textureLoad(scene, vec2u(at.xy), 0).rgb, glow, push.strength);
    return vec4f(1.0 - exp(-light), 1.0);
}
