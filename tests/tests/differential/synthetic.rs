//! The benchmark's graphs are those that the peers' figures were measured on.

use rgraph_tests::synthetic::{Shape, passes, source};

/// The lines are from a generator in Python, on `random.Random(seed)`.
#[test]
fn the_last_pass_of_a_long_graph_is_the_known_one() {
    for (shape, seed, image, pass) in [
        (Shape::Chain, 1, "R8G8B8A8_UNORM @ 960x540", "sample i998; sample i987; write i999; keep"),
        (
            Shape::Lanes,
            3,
            "R8_UNORM @ 240x135",
            "sample i991; sample i985; sample i987; write i999; keep",
        ),
    ] {
        let ending = format!("    image i999: {image}\n    compute P999 {{ {pass} }}\n}}\n");
        assert!(source(&passes(shape, 1000, seed)).ends_with(&ending), "{shape}");
    }
}
