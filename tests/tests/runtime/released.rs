//! Graphs and bundles of every released format open and run. Never rebuild the files in
//! `released/`: add a folder for a new format.

use std::sync::Arc;

use rgraph_plan::Graph;
use rgraph_tests::gpu::*;

use crate::nothing;

#[test]
fn format_1_opens_and_runs() {
    let stored = Graph::from_bundle(include_bytes!("released/1/frame.rgplan")).unwrap();
    stored.verify_all().unwrap();
    let shaders = [("frame.wgsl", include_str!("released/1/frame.wgsl"))];
    let compiled = compile(include_str!("released/1/frame.rgraph"), &shaders, Default::default());
    for graph in [Arc::new(stored), compiled] {
        with_gpu(&graph, |gpu| {
            let mut runner = runner(gpu, &graph, [5, 3]);
            for _ in 0..3 {
                frame(&mut runner, nothing);
            }
            assert_eq!(read(&mut runner, "result"), [2 * 3 * 7; 15]);
        });
    }
}
