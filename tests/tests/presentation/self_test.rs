//! The numeric self-test must find the faults that it is there for. `rgplay`'s tests run it whole.

use rgraph_renderer::Visibility;

use crate::edited::compile_edited;
use crate::edited_library::bundle_with;
use crate::stage::{OFF, Stage};

#[test]
fn a_twentieth_of_a_pixel_and_motion_without_a_past_are_caught() {
    let encoded = "out.velocity = encodeVelocity(in.clip.xyw, in.previousClip.xyw, previousDepth, in.material.w);";
    // The smallest viewport is 34 pixels wide.
    let shifted = format!("{encoded} out.velocity.x += 0.05 / 34.0 * out.velocity.w;");
    let edits = [
        ("scene/scene.wgsl", encoded, shifted.as_str()),
        ("scene/scene.wgsl", "(instance.metadata.x & PREVIOUS_MODEL_VALID) != 0u", "true"),
    ];
    let bundle = compile_edited("temporal.rgraph", &edits).graphs[0].to_bundle();
    let mut stage = Stage::new(OFF, Visibility::Direct);
    let config = stage.renderer.config();
    // SAFETY: the compiler has just made the bundle.
    unsafe { stage.renderer.reload_shaders(&[&bundle]) }.unwrap();
    stage.renderer.begin_frame(false).unwrap();
    let results = stage.renderer.self_test().unwrap();
    assert_eq!((results.len(), stage.renderer.config()), (36, config));
    for result in results {
        let says = |words: &str| result.problems.iter().any(|problem| problem.contains(words));
        assert!(says("velocity is off"), "{result:?}");
        assert_eq!(says("the resolve is off"), !result.name.contains("negative"), "{result:?}");
        for fault in ["a new entity", "missing geometry"] {
            assert_eq!(says(fault), !result.name.contains("direct"), "{result:?}");
        }
    }
}

/// NVIDIA's filter has weights of 8 bits and rounds its result to 16, and lavapipe's does neither.
#[test]
fn a_filter_that_rounds_is_not_taken_for_a_shift() {
    let exact = "return textureSampleLevel(previousColor, bilinear, uv, 0.0);";
    let rounding = "
        let place = (round((uv * push.historySize - 0.5) * 256.0) / 256.0 + 0.5) / push.historySize;
        let tap = textureSampleLevel(previousColor, bilinear, place, 0.0);
        return vec4f(nearestHalf(tap.rgb * 1.00001), tap.a);";
    let mut stage = Stage::new(OFF, Visibility::Direct);
    // SAFETY: the compiler has just made the bundle.
    unsafe { stage.renderer.reload_shaders(&[&bundle_with(&[(exact, rounding)])]) }.unwrap();
    for result in stage.renderer.self_test().unwrap() {
        assert_eq!(result.problems, [""; 0], "{}", result.name);
    }
}
