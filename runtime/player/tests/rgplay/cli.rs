//! `rgplay`, run as a user runs it.

use std::fs;
use std::path::Path;

use clap::ValueEnum;
use rgraph_player::scenes::BuiltIn;
use serde_json::json;

use crate::file::File;
use crate::tools::{assert_exits, profile, read_png, rgplay};

#[test]
fn it_writes_the_last_picture_and_a_line_for_each_frame() {
    let folder = tempfile::tempdir().unwrap();
    let arguments =
        "--mode upscale --size 320x240 --frames 3 --out a.png --profile a.jsonl --validate";
    assert_exits(&mut rgplay(folder.path(), arguments), 0, "rendered 3 frames");

    let rgba = picture(folder.path(), [320, 240]);
    assert!(rgba.chunks(4).collect::<std::collections::HashSet<_>>().len() > 5000);

    let lines = profile(folder.path());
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
        ("--profile ./old.png", 2, "same file"),
        ("old.png", 2, "names an input"),
        ("gone.glb", 1, "cannot load gone.glb"),
        ("--surface B8G8R8A8_SRGB", 2, "--window"),
        ("--camera orbit", 2, "for glTF files"),
        ("--set feedback", 2, "`=`"),
        ("--set feedbak=1", 2, "jitter_phases"),
        ("--set feedback=much", 2, "feedback=much"),
        ("--set feedback=2", 2, "from 0 to 0.98"),
        ("--set teleport_distance=nan", 2, "0 or more"),
        ("--profile missing/a.jsonl", 1, "cannot write missing/a.jsonl"),
        ("--size 60000x60000", 1, "60000"),
    ] {
        assert_exits(&mut command(arguments), status, message);
    }
    let no_driver =
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, folder.path().join("none.json")));
    assert_exits(command("").envs(no_driver), 3, "Vulkan");
    if cfg!(target_os = "linux") {
        let mut windowed = command("--window");
        assert_exits(windowed.env_clear(), 3, "cannot open a window: ");
    }
    assert_eq!(fs::read_to_string(folder.path().join("old.png")).unwrap(), "earlier");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

fn picture(folder: &Path, extent: [u32; 2]) -> Vec<u8> {
    let picture = read_png(&folder.join("a.png"));
    assert_eq!(picture.extent, extent);
    picture.rgba
}

#[test]
fn the_status_tells_whether_the_picture_is_a_capture() {
    let folder = tempfile::tempdir().unwrap();
    for (flag, capture) in [("", "capture none"), ("--capture", "capture known")] {
        let arguments = "yard --mode taa --size 32x32 --frames 2 --out a.png --status";
        let output = rgplay(folder.path(), &format!("{arguments} {flag}")).output().unwrap();
        assert!(String::from_utf8(output.stdout).unwrap().contains(capture));
    }
}

#[test]
fn help_lists_every_built_in_scene() {
    let output = rgplay(Path::new("."), "--help").output().unwrap();
    let help = String::from_utf8(output.stdout).unwrap();
    for scene in BuiltIn::value_variants() {
        assert!(help.contains(&format!("\n  {} ", scene.to_possible_value().unwrap().get_name())));
    }
}

#[test]
fn it_plays_a_gltf_file_with_the_settings_given() {
    let folder = tempfile::tempdir().unwrap();
    File::square().save(folder.path());
    let arguments = "scene.glb --camera Front --mode taa --visibility occlusion --size 64x48 \
        --frames 3 --set jitter_phases=2 --set shadow_size=64 --profile a.jsonl --validate";
    assert_exits(&mut rgplay(folder.path(), arguments), 0, "taa, occlusion");
    let lines = profile(folder.path());
    assert!(lines[0]["jitter"] == lines[2]["jitter"] && lines[0]["jitter"] != lines[1]["jitter"]);
    assert_eq!(lines[2]["objects"], 1);

    assert_exits(&mut rgplay(folder.path(), "scene.glb --camera Back"), 2, "it has \"Front\"");
    assert_exits(&mut rgplay(folder.path(), "scene.glb --animation Run"), 2, "it has none");
}

#[test]
fn a_bundle_replaces_the_graph_unless_it_is_damaged() {
    let folder = tempfile::tempdir().unwrap();
    // The square faces away, so only a graph that culls nothing shows it.
    File::square().set("nodes/0/rotation", [0, 1, 0, 0]).save(folder.path());
    let play =
        || rgplay(folder.path(), "scene.glb --size 32x32 --frames 1 --bundle a.rgplan --out a.png");
    assert_exits(&mut play(), 1, "cannot use the bundle a.rgplan");

    let mut graph = (*rgraph_graphs::off::graph().unwrap()).clone();
    for state in graph.pipelines.iter_mut().filter_map(|pipeline| pipeline.graphics.as_mut()) {
        state.cull = rgraph_plan::CullMode::None;
    }
    let bundle = graph.to_bundle();
    graph.passes[0].name = "Renamed".into();
    let foreign = graph.to_bundle();
    let mut altered = bundle.clone();
    altered[bundle.len() / 2] ^= 1;
    for (bytes, status, message) in [
        (&bundle[..bundle.len() - 1], 1, "cut short"),
        (&altered, 1, "damaged"),
        (&foreign, 1, "interface"),
        (&bundle, 0, "rendered"),
    ] {
        fs::write(folder.path().join("a.rgplan"), bytes).unwrap();
        assert_exits(&mut play(), status, message);
    }
    assert!(picture(folder.path(), [32, 32]).chunks(4).any(|pixel| pixel == [255, 0, 0, 255]));
}

#[test]
fn what_would_have_no_effect_is_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    let off = rgraph_graphs::off::graph().unwrap().to_bundle();
    let temporal = rgraph_graphs::temporal::graph().unwrap().to_bundle();
    fs::write(folder.path().join("off.rgplan"), off).unwrap();
    fs::write(folder.path().join("taa.rgplan"), temporal).unwrap();
    let play = |arguments: &str| {
        let small = "yard --size 16x16 --frames 1 --set shadow_size=64";
        rgplay(folder.path(), &format!("{small} {arguments}"))
    };
    for (arguments, status, message) in [
        ("--bundle taa.rgplan", 0, "replaces the Temporal graph, but this mode runs the Off"),
        ("--bundle off.rgplan --mode taa", 0, "but this mode runs the Temporal"),
        ("--bundle off.rgplan --bundle ./off.rgplan", 1, "has the graph `Off` too"),
        ("--set debug_view=velocity", 0, "has no debug view"),
    ] {
        assert_exits(&mut play(arguments), status, message);
    }
    for arguments in [
        "--bundle off.rgplan",
        "--bundle taa.rgplan --set dynamic_resolution=true --set debug_view=velocity",
    ] {
        let said = play(arguments).output().unwrap().stderr;
        assert!(said.starts_with(b"rendered"), "{}", String::from_utf8_lossy(&said));
    }
    assert_exits(&mut rgplay(folder.path(), "--self-test --status"), 2, "--status");
    if cfg!(target_os = "linux") {
        let full = fs::File::create("/dev/full").unwrap();
        assert_exits(play("--status").stdout(full), 1, "cannot write to standard output");
    }
}

#[test]
fn under_dynamic_resolution_the_label_shows_no_manual_scale() {
    let folder = tempfile::tempdir().unwrap();
    let [low, high] = ["0.5", "0.9"].map(|scale| {
        let arguments = format!(
            "sprites --mode upscale --scale {scale} --set dynamic_resolution=true \
            --set shadow_size=64 --size 900x300 --frames 1 --out a.png"
        );
        assert_exits(&mut rgplay(folder.path(), &arguments), 0, "rendered");
        picture(folder.path(), [900, 300])
    });
    let is_accent = |pixel: &[u8]| matches!(pixel, [0xf2, 0xb4, 0x41, _]);
    assert!(low.chunks(4).any(is_accent), "there is no label");
    assert!(low == high);
}
