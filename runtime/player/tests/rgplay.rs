//! `rgplay`, run as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

fn rgplay(folder: &Path, arguments: &str) -> Command {
    // Found beside the test, so that the two also run away from where they were built.
    let test = std::env::current_exe().unwrap();
    let name = Path::new(env!("CARGO_BIN_EXE_rgplay")).file_name().unwrap();
    let beside = test.ancestors().map(|folder| folder.join(name)).find(|path| path.is_file());
    let mut command = Command::new(beside.unwrap_or(env!("CARGO_BIN_EXE_rgplay").into()));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

fn assert_exits(command: &mut Command, status: i32, message: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && said.contains(message),
        "{command:?}: {}\n{said}",
        output.status
    );
}

#[test]
fn it_writes_the_last_picture_and_a_line_for_each_frame() {
    let folder = tempfile::tempdir().unwrap();
    let arguments =
        "--mode upscale --size 320x240 --frames 3 --out a.png --profile a.jsonl --validate";
    assert_exits(&mut rgplay(folder.path(), arguments), 0, "rendered 3 frames");

    let file = std::io::Cursor::new(fs::read(folder.path().join("a.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut rgba = vec![0; 320 * 240 * 4];
    let info = reader.next_frame(&mut rgba).unwrap();
    assert_eq!((info.width, info.height), (320, 240));
    assert!(rgba.chunks(4).collect::<std::collections::HashSet<_>>().len() > 5000);

    let profile = fs::read_to_string(folder.path().join("a.jsonl")).unwrap();
    let lines: Vec<Value> =
        profile.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 3);
    for (line, reason) in lines.iter().zip(["first_frame", "none", "none"]) {
        let expected = json!({
            "requested_temporal_mode": "upscale", "effective_temporal_mode": "upscale", "fallback_reason": null,
            "temporal_history_valid": reason == "none", "temporal_reset_reason": reason,
            "internal_extent": [215, 161], "output_extent": [320, 240],
        });
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(line.get(key), Some(value), "{key}"));
        let passes = line["graph_passes"].as_array().unwrap();
        let resolve = passes.iter().find(|pass| pass["name"] == "TemporalResolve").unwrap();
        for positive in [&resolve["gpu_ms"], &line["cpu_ms"], &line["memory_bytes"]] {
            assert!(positive.as_f64().unwrap() > 0.0);
        }
    }
    assert_ne!(lines[0]["jitter"], lines[1]["jitter"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn each_failure_has_its_status_and_leaves_earlier_files_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.png"), "earlier").unwrap();
    let command = |arguments: &str| rgplay(folder.path(), &format!("--out old.png {arguments}"));
    for (arguments, status, message) in [
        ("nowhere", 2, "orrery"),
        ("--mode taa --scale 0.67", 2, "exactly 1"),
        ("--mode upscale --scale 1", 2, "from 0.5"),
        ("--mode upscale --scale nan", 2, "NaN"),
        ("--size 0x4", 2, "0x4"),
        ("--frames 0", 2, "--frames"),
        ("--profile old.png", 2, "same file"),
        ("--profile missing/a.jsonl", 1, "cannot write missing/a.jsonl"),
        ("--size 60000x60000", 1, "60000"),
    ] {
        assert_exits(&mut command(arguments), status, message);
    }
    let no_driver =
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, folder.path().join("none.json")));
    assert_exits(command("").envs(no_driver), 3, "Vulkan");
    assert_eq!(fs::read_to_string(folder.path().join("old.png")).unwrap(), "earlier");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
