#include "value.wgsl"

@fragment
fn main() -> @location(0) u32 { return VALUE; }
