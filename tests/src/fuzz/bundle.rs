//! Feeds arbitrary bytes to the bundle reader, and what it accepts to all that follows it.

use rgraph_plan::{
    BUNDLE_HEADER_BYTES, Config, DEFAULT_EXTENT, Graph, MAX_SIDE, Requirements, VerifyError,
    seal_bundle,
};

/// Reads `data` as a bundle, as it is and with its header made right, so that a change to the
/// payload gets past the hash.
///
/// # Panics
/// If anything in `rgraph-plan` does, or if a graph changes on its way through a bundle.
pub fn run(data: &[u8]) {
    let payload = data.get(BUNDLE_HEADER_BYTES..).unwrap_or_default();
    match Graph::from_bundle(data).or_else(|_| Graph::from_bundle(&seal_bundle(payload))) {
        Ok(graph) => exercise(&graph),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

fn exercise(graph: &Graph) {
    let bundle = graph.to_bundle();
    assert!(Graph::from_bundle(&bundle).expect("its own output reads").to_bundle() == bundle);
    assert!(!matches!(graph.verify_all(), Err(VerifyError::Invalid(_))));
    Requirements::of(graph);
    for extent in [None, Some([1, 1]), Some(DEFAULT_EXTENT), Some([MAX_SIDE; 2])] {
        let mut config = Config::new(graph);
        extent.inspect(|&size| config.default_extents(size));
        let Ok(sizes) = graph.resolve(&config) else { continue };
        let Ok(placed) = sizes.place(graph) else { continue };
        assert!(placed.peak_live_bytes <= sizes.owned_bytes(graph, &placed));
        assert!(!matches!(graph.verify(sizes.variant, &placed), Err(VerifyError::Invalid(_))));
    }
}
