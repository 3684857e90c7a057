// The host's part of set 0.

@group(0) @binding(2) var colorTexture: texture_2d<f32>;
@group(0) @binding(3) var colorSampler: sampler;

// A masked surface's opacity comes divided by its cutoff.
fn isHole(alpha: f32) -> bool {
    return alpha < 1.0;
}
