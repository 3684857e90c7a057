//! What AMD's Render Pipeline Shaders 1.1.1 gives for the synthetic graphs, on its null device,
//! with sizes rounded to 64 KiB, one heap and culling off.

use rgraph_tests::synthetic::Shape::{self, Chain, Lanes};

/// The instructions of its first update of a `chain` of 10,000 passes, by callgrind.
pub const PLANNING_INSTRUCTIONS: f64 = 1463e6;

/// Shape, passes and seed; heap in MiB and barrier batches under its default schedule; and heap
/// under its memory-saving one.
pub const PLANS: [(Shape, usize, u32, f64, usize, f64); 24] = [
    (Chain, 20, 1, 63.9, 21, 63.9),
    (Chain, 20, 2, 41.0, 21, 41.0),
    (Chain, 20, 3, 56.9, 21, 56.9),
    (Chain, 100, 1, 75.2, 101, 75.2),
    (Chain, 100, 2, 131.1, 101, 131.1),
    (Chain, 100, 3, 98.8, 101, 98.8),
    (Chain, 1_000, 1, 133.9, 1001, 133.9),
    (Chain, 1_000, 2, 171.1, 1001, 171.1),
    (Chain, 1_000, 3, 137.8, 1001, 137.8),
    (Chain, 10_000, 1, 163.9, 10001, 163.9),
    (Chain, 10_000, 2, 202.7, 10001, 202.7),
    (Chain, 10_000, 3, 177.1, 10001, 177.1),
    (Lanes, 20, 1, 54.2, 9, 35.2),
    (Lanes, 20, 2, 90.2, 12, 50.2),
    (Lanes, 20, 3, 118.3, 11, 73.7),
    (Lanes, 100, 1, 142.3, 22, 109.5),
    (Lanes, 100, 2, 199.9, 24, 140.5),
    (Lanes, 100, 3, 145.6, 24, 135.3),
    (Lanes, 1_000, 1, 257.9, 168, 224.1),
    (Lanes, 1_000, 2, 235.0, 176, 215.5),
    (Lanes, 1_000, 3, 269.9, 165, 250.1),
    (Lanes, 10_000, 1, 302.4, 1653, 255.7),
    (Lanes, 10_000, 2, 331.7, 1655, 244.5),
    (Lanes, 10_000, 3, 283.9, 1655, 250.1),
];
