struct Push { k: u32 }
var<immediate> push: Push;

@group(0) @binding(0) var<storage, read_write> sums: array<u32>;
@group(0) @binding(1) var<storage, read_write> four: array<u32, 4>;
@group(0) @binding(2) var color: texture_2d<f32>;
@group(0) @binding(3) var ids: texture_2d<u32>;
@group(0) @binding(4) var depth: texture_depth_2d;
@group(0) @binding(5) var plain: sampler;
@group(0) @binding(6) var shadow: sampler_comparison;
#ifdef EXTRA
@group(0) @binding(7) var extra: texture_2d<f32>;
#endif
var<workgroup> tile: array<vec4f, 100>;

@compute @workgroup_size(1)
fn add() {
    sums[push.k] += 1u;
}

@compute @workgroup_size(1)
fn add_if_asked() {
    var sum = 1u;
    if push.k > 0u {
        sum += sums[push.k];
    }
    sums[push.k] = sum;
}

fn start() {
    sums[push.k] = 0u;
}

@compute @workgroup_size(1)
fn start_and_add() {
    start();
    sums[push.k] += 1u;
}

@compute @workgroup_size(1)
fn shade() {
    let lit = textureSampleCompareLevel(depth, shadow, vec2f(), 0.5);
    sums[0] = u32(lit * textureSampleLevel(color, plain, vec2f(), 0.0).x);
}

@compute @workgroup_size(1)
fn pick() {
    sums[0] = textureGather(0, ids, plain, vec2f()).x;
}

@compute @workgroup_size(1)
fn tiled() {
    four[push.k] = u32(tile[push.k].x);
}
