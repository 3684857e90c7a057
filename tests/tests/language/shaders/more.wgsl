// Integer kernels on buffers, arrays of images and attachments.

enable wgpu_binding_array;

struct Push { k: u32 }
var<immediate> push: Push;

#ifndef EXTRA
const EXTRA = 0;
#endif
override gain: u32 = 1;

@group(0) @binding(0) var dst: texture_storage_2d<r32uint, write>;
@group(0) @binding(1) var<storage, read> numbers: array<u32>;
@group(0) @binding(2) var<storage, read_write> sink: array<u32>;
@group(0) @binding(3) var<storage, read_write> counter: atomic<u32>;
@group(0) @binding(4) var<uniform> settings: vec4u;
@group(0) @binding(5) var depths: texture_depth_2d;
@group(0) @binding(6) var slices: texture_2d_array<u32>;
@group(0) @binding(7) var volume: texture_3d<u32>;
@group(0) @binding(8) var sky: texture_cube<f32>;
@group(0) @binding(9) var colors: texture_2d<f32>;
@group(0) @binding(10) var lookup: sampler;
@group(0) @binding(11) var shadow: sampler_comparison;
@group(0) @binding(12) var levels: binding_array<texture_storage_2d<r32uint, write>, 2>;
@group(0) @binding(13) var chain: texture_2d<u32>;
@group(0) @binding(14) var lit: texture_2d<u32>;

fn put(at: vec3u, value: u32) {
    if all(at.xy < textureDimensions(dst)) {
        textureStore(dst, at.xy, vec4u(value));
    }
}

@compute @workgroup_size(8)
fn number(@builtin(global_invocation_id) id: vec3u) { sink[id.x] = id.x + push.k; }

@compute @workgroup_size(1)
fn tally() { atomicAdd(&counter, push.k); }

@compute @workgroup_size(8, 8)
fn show(@builtin(global_invocation_id) id: vec3u) { put(id, numbers[id.x % arrayLength(&numbers)]); }

@compute @workgroup_size(8, 8)
fn show_uniform(@builtin(global_invocation_id) id: vec3u) { put(id, settings.y); }

@compute @workgroup_size(8, 8)
fn show_settings(@builtin(global_invocation_id) id: vec3u) { put(id, 10u * gain + EXTRA); }

@compute @workgroup_size(8, 8)
fn show_depth(@builtin(global_invocation_id) id: vec3u) {
    put(id, u32(round(100.0 * textureLoad(depths, id.xy, 0))));
}

@compute @workgroup_size(8, 8)
fn show_layer(@builtin(global_invocation_id) id: vec3u) { put(id, textureLoad(slices, id.xy, push.k, 0).x); }

@compute @workgroup_size(8, 8)
fn show_level(@builtin(global_invocation_id) id: vec3u) { put(id, textureLoad(chain, id.xy, push.k).x); }

@compute @workgroup_size(8, 8)
fn show_volume(@builtin(global_invocation_id) id: vec3u) {
    put(id, textureLoad(volume, vec3u(0u), 0).x + textureDimensions(volume).z);
}

@compute @workgroup_size(8, 8)
fn show_sky(@builtin(global_invocation_id) id: vec3u) {
    put(id, u32(textureSampleLevel(sky, lookup, vec3f(0.0, 1.0, 0.0), 0.0).x));
}

// Samples well outside the image, where the address mode decides.
@compute @workgroup_size(8, 8)
fn show_color(@builtin(global_invocation_id) id: vec3u) {
    put(id, u32(round(100.0 * textureSampleLevel(colors, lookup, vec2f(2.5), 0.0).x)));
}

@compute @workgroup_size(8, 8)
fn show_shadow(@builtin(global_invocation_id) id: vec3u) {
    put(id, u32(textureSampleCompareLevel(depths, shadow, vec2f(0.5), 0.5)));
}

@compute @workgroup_size(1)
fn mark_levels() {
    textureStore(levels[0], vec2u(0u), vec4u(5u));
    textureStore(levels[1], vec2u(0u), vec4u(6u));
}

@vertex
fn placed(@location(0) position: vec2f) -> @builtin(position) vec4f { return vec4f(position, 0.5, 1.0); }

@fragment
fn flat() -> @location(0) vec4u { return vec4u(push.k); }

@fragment
fn quarter() -> @location(0) vec4f { return vec4f(0.25); }

struct Pair { @location(0) first: vec4u, @location(1) second: vec4u }

@fragment
fn pair() -> Pair { return Pair(vec4u(1u), vec4u(2u)); }

@fragment
fn relay(@builtin(position) at: vec4f) -> @location(0) vec4u { return textureLoad(lit, vec2u(at.xy), 0); }

@fragment
fn under_depth(@builtin(position) at: vec4f) -> @location(0) vec4u {
    return vec4u(u32(round(100.0 * textureLoad(depths, vec2u(at.xy), 0))));
}

@fragment
fn across(@location(0) uv: vec2f) -> @location(0) vec4u { return vec4u(u32(round(10.0 * uv.x))); }
