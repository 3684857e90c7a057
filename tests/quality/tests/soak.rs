//! A short soak, with a change before every frame.

use std::process::Command;

#[test]
fn a_short_soak_is_flat_and_silent_under_validation() {
    let arguments = "--validate --frames 96 --calm 1 --side 48 --checks 1 --reloads 1";
    let output =
        Command::new(env!("CARGO_BIN_EXE_soak")).args(arguments.split(' ')).output().unwrap();
    let [said, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success() && errors.is_empty(), "{said}{errors}");
    for done in ["96 of 96 frames", "good reload 1", "dropped frame", "no memory", "was silent"] {
        assert!(said.contains(done), "{done}: {said}");
    }
}
