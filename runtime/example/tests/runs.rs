//! Runs the engine under the validation layer, which prints what it finds among the pictures.

use std::process::Command;

#[test]
fn both_cameras_draw_with_no_validation_message() {
    let output = Command::new(env!("CARGO_BIN_EXE_rgraph-example-engine"))
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_LOADER_DEBUG", "layer")
        // Older and newer layers each know one of these, and pass over the other.
        .env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT")
        .env("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true")
        .output()
        .unwrap();
    let [pictures, log] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{log}");
    assert!(
        log.contains("Insert instance layer \"VK_LAYER_KHRONOS_validation\""),
        "no layer: {log}"
    );
    assert!(!pictures.contains("VUID") && !pictures.contains("SYNC-"), "{pictures}");

    let row = |camera: &str, y: usize| {
        pictures.lines().skip_while(|line| *line != camera).nth(y + 1).unwrap().as_bytes()
    };
    // Red hides green, which hides the background. The mirror sees the red further to the right.
    assert_eq!([0, 13, 24].map(|x| row("main", 10)[x]), *b".o#", "{pictures}");
    assert_eq!([0, 11, 18].map(|x| row("mirror", 4)[x]), *b".o#", "{pictures}");
    assert!(row("main", 10).contains(&b'+'), "edges are resolved from several samples");
}
