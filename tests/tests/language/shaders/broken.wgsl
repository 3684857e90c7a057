@compute @workgroup_size(1)
fn main() {
    let half: u32 = 0.5;
}
