//! Faults planted in the resolve must fail the conditions that are there to catch them.

use rgraph_player::scenes::BuiltIn;
use rgraph_renderer::{Renderer, Visibility};

use crate::edited_library::bundle_with;
use crate::studio::{OFF, Studio, config};
use crate::{accuracy, contact, framing, trails};

/// With the edits, `test` must find fault with each of `conditions`.
fn assert_caught(edits: &[(&str, &str)], test: fn(&mut Studio<'_>), conditions: &[&str]) {
    let _turn = rgraph_tests::gpu::take_turn();
    let mut renderer = Renderer::new(config(OFF, Visibility::Direct)).unwrap();
    // SAFETY: the compiler has just made the bundle.
    unsafe { renderer.reload_shaders(&[&bundle_with(edits)]) }.unwrap();
    let failures = Studio::run(&mut renderer, &[Visibility::Direct], test).join("\n");
    renderer.close().unwrap();
    for condition in conditions {
        assert!(
            failures.contains(&format!(": {condition}")),
            "{condition} still holds:\n{failures}"
        );
    }
}

#[test]
fn jitter_left_in_the_reprojection() {
    let edit = ("velocity.xy - settings.jitterVelocity", "velocity.xy");
    assert_caught(&[edit], accuracy::still_wires, &["flicker over", "the gain in PSNR"]);
}

#[test]
fn flicker_hidden_by_dimming_and_blurring() {
    let dim = ("vec4f(row * columns,", "vec4f(0.9 * row * columns,");
    let blur = ("abs(offset + STEPS) *", "abs(offset + STEPS) / 1.8 *");
    assert_caught(&[dim, blur], accuracy::still_wires, &["the energy", "sharpness"]);
}

#[test]
fn history_that_is_neither_rejected_nor_clipped() {
    let unrejected = ("accepts(scene.policy, scene.surfaces, surface)", "true");
    let unclipped = ("clipHistory(past.color, scene.bounds)", "past.color");
    let unclamped = ("held, believed > 0.0)", "mean, true)");
    let unwary = ("VIGILANCE * policy.moving", "0.0");
    let unhalted = ("scene.policy.resting &&", "false &&");
    let door = |studio: &mut Studio<'_>| drop(trails::leaves_no_trail(studio, BuiltIn::Door));
    assert_caught(
        &[unrejected, unclipped, unclamped, unwary, unhalted],
        door,
        &["the trail", "the error where it was"],
    );
}

#[test]
fn a_plain_box_of_colours_square_pixels_and_no_memory_of_motion() {
    let boxed = ("hue - clamp(hue, -bounds.reach, bounds.reach)", "vec2f(0.0)");
    let square = ("even * f32(!thin)", "vec2f(0.0)");
    let forgetful = ("scene.policy.resting &&", "false &&");
    assert_caught(
        &[boxed, square, forgetful],
        contact::sliding_cube,
        &["the stained area", "the comb", "PSNR in motion"],
    );
}

#[test]
fn reactivity_that_is_all_or_nothing() {
    let edit = ("saturate(velocity.w)", "ceil(velocity.w)");
    assert_caught(&[edit], accuracy::reactivity, &["the growth of flicker"]);
}

#[test]
fn a_scene_out_of_place_that_spills_from_its_rectangle() {
    let spill = ("xy < settings.outputRect.zw)", "xy <= settings.outputRect.zw)");
    let shift =
        ("let pixel = settings.outputRect.xy +", "let pixel = settings.outputRect.xy + 1u +");
    assert_caught(
        &[spill, shift],
        framing::offset_rectangle,
        &["the number of pixels outside", "the error is"],
    );
}
