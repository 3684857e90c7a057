struct Item { turn: mat4x4f, color: vec4f }
@group(0) @binding(0) var<storage> turned: array<Item>;
@group(0) @binding(1) var<storage, read_write> result: array<f32>;
var<workgroup> tile: array<Item, 8>;

// Eight threads and no guards: some load past the end of `turned`, some store past `result`.
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    tile[i] = turned[i];
    workgroupBarrier();
    let item = tile[7u - i];
    result[i] = item.color.x;
}
