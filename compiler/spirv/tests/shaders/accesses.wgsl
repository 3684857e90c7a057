// Each way to reach each kind of memory, with signed and unsigned indices.
enable f16;
enable dual_source_blending;
enable clip_distances;

struct Item { turn: mat3x3f, flat: mat2x2f, @align(16) list: array<vec4f, 3>, small: vec2h }
struct Counts { total: atomic<u32>, each: array<atomic<i32>> }
struct Push { turn: mat4x4f, eye: vec3f }

@group(0) @binding(0) var line: texture_1d<f32>;
@group(0) @binding(1) var layers: texture_2d_array<i32>;
@group(0) @binding(2) var samples: texture_depth_multisampled_2d;
@group(0) @binding(3) var volume: texture_storage_3d<rgba16float, read_write>;
@group(0) @binding(4) var heads: texture_storage_2d<r32uint, atomic>;
@group(0) @binding(5) var shadows: texture_depth_2d_array;
@group(0) @binding(6) var compare: sampler_comparison;
@group(1) @binding(0) var<uniform> first: Item;
@group(1) @binding(1) var<storage, read_write> items: array<Item>;
@group(1) @binding(2) var<storage, read_write> counts: Counts;
var<workgroup> grid: array<array<Item, 2>, 2>;
var<workgroup> seen: array<bool, 4>;
var<private> pair: array<Item, 2>;
var<immediate> push: Push;

@compute @workgroup_size(4)
fn images(@builtin(global_invocation_id) id: vec3u) {
    let at = vec3i(id);
    let whole = textureLoad(layers, id.xy, at.z, 0u) + textureLoad(layers, at.xy, id.z, 1);
    let depth = textureLoad(samples, id.xy, id.z) + textureLoad(shadows, at.xy, 1u, 0);
    let sum = textureLoad(line, id.x, at.y) + textureLoad(volume, id) + textureLoad(volume, at);
    textureStore(volume, id, sum + vec4f(whole) + depth);
    textureAtomicMax(heads, id.xy, 1u);
}

fn touch(item: ptr<function, Item>) { (*item).turn[1].x = modf(push.eye.x).fract; }

@compute @workgroup_size(4)
fn memory(@builtin(global_invocation_id) id: vec3u) {
    grid[id.x][id.y] = items[id.z];
    pair[id.x] = grid[0][1];
    var copy = pair[id.y];
    touch(&copy);
    grid[1] = array(copy, first);
    items[id.y].list = grid[1][id.x].list;
    items[id.x].flat[id.y] = first.flat[id.z];
    seen[id.x] = atomicCompareExchangeWeak(&counts.each[id.x], 1, 2).exchanged;
    atomicStore(&counts.total, u32(push.turn[id.x][id.y]));
}

struct Corner {
    @builtin(position) @invariant at: vec4f,
    @builtin(clip_distances) clip: array<f32, 2>,
    @location(0) small: vec2h,
}

@vertex
fn corner(@builtin(instance_index) index: u32) -> Corner {
    return Corner(first.list[index], array(1.0, 2.0), first.small);
}

struct Targets {
    @location(0) @blend_src(0) color: vec4f,
    @location(0) @blend_src(1) weight: vec4f,
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) mask: u32,
}

@fragment
fn paint(@location(0) small: vec2h, @builtin(sample_mask) mask: u32) -> Targets {
    if mask == 1u { discard; }
    let color = textureGatherCompare(shadows, compare, vec2f(small), 1, 0.5);
    return Targets(color, color, 0.5, mask >> 1u);
}
