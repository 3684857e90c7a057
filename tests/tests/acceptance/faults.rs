//! Faults planted in the resolve must fail the conditions that are there to catch them.

use std::fs;

use rgraph_compiler::{Compiler, Settings};
use rgraph_player::scenes::BuiltIn;
use rgraph_renderer::{Renderer, Visibility};

use crate::studio::{OFF, Studio, config};
use crate::{accuracy, contact, framing, trails};

/// The shipped temporal graph, built with each (old, new) edit made in the `std/` library.
fn bundle_with(edits: &[(&str, &str)]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    for (old, _) in edits {
        let places = rgraph_shaders::FILES.iter().map(|(_, text)| text.matches(old).count());
        assert_eq!(places.sum::<usize>(), 1, "`{old}` must stand once in the library");
    }
    for (name, text) in rgraph_shaders::FILES {
        let path = folder.path().join(name.replacen("std", "faulty", 1));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let edited = edits.iter().fold(text.to_string(), |text, (old, new)| text.replace(old, new));
        fs::write(path, edited).unwrap();
    }
    // From the working folder, so that the test also runs away from where it was built.
    let here = std::env::current_dir().unwrap();
    let mut graphs = here.ancestors().map(|folder| folder.join("graphs/temporal.rgraph"));
    let graph = graphs.find(|graph| graph.is_file()).expect("run inside the repository");
    let text = fs::read_to_string(&graph).unwrap().replace("\"std/temporal", "\"faulty/temporal");
    let settings = Settings { include: vec![folder.path().to_owned()], ..Settings::default() };
    let output = Compiler::new(settings).compile_text(graph, &text);
    let shown: String = output.diagnostics.iter().map(|it| it.render(false)).collect();
    assert!(!output.has_errors(), "{shown}");
    output.graphs[0].to_bundle()
}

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
