//! The self-test, and presentation's settings, from the command line.

use serde_json::json;

use crate::tools::{assert_exits, profile, rgplay};

#[test]
fn the_self_test_passes_before_and_after_recreating_the_device() {
    let folder = tempfile::tempdir().unwrap();
    let output = rgplay(folder.path(), "--self-test --validate").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{text}");
    assert_eq!(text.matches("36 of 36 fixtures passed").count(), 2, "{text}");
    assert_exits(&mut rgplay(folder.path(), "yard --self-test"), 2, "cannot be used with");
}

#[test]
fn settings_reach_the_controller_and_bad_ones_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let command = |settings: &str| {
        let settings: String = settings.split(' ').map(|it| format!(" --set {it}")).collect();
        rgplay(
            folder.path(),
            &format!(
                "domains --mode taa --size 200x100 --frames 9 --validate --profile a.jsonl{settings}"
            ),
        )
    };
    let settings = "shadow_size=64 dynamic_resolution=true max_percent=90 min_percent=70 budget_ms=1e-9 drop_points=15 alignment=4";
    assert_exits(&mut command(settings), 0, "rendered 9 frames");
    let lines = profile(folder.path());
    let mut extents: Vec<_> = lines.iter().map(|line| line["internal_extent"].clone()).collect();
    extents.dedup();
    assert_eq!(extents, [json!([180, 88]), json!([148, 72]), json!([140, 68])]);
    assert_eq!(lines[2]["presentation"]["controller"]["decision"], "drop");
    assert!(lines[1..].iter().all(|line| line["temporal_history_valid"] == true));

    for (setting, message) in [
        ("min_percent=0.5", "min_percent=0.5"),
        ("min_percent=49", "`min_percent` is 49, but must be from 50 to 100"),
        ("reactive_scale=3", "from 0 to 2"),
        ("budget_ms=nan", "`budget_ms` is NaN"),
        ("debug_view=depth", "one of none, velocity, reactivity, history_weight"),
        ("resolve=fxaa", "one of temporal, spatial"),
    ] {
        assert_exits(&mut command(setting), 2, message);
    }
}
