//! Faults planted in copies of the shipped shaders must fail the check, and point at both ends.

use std::fs;
use std::path::{Path, PathBuf};

use rgraph_compiler::{Compiler, Diagnostic, Settings};

/// Found from the working folder, so that the test also runs away from where it was built.
fn shipped_graphs() -> PathBuf {
    let here = std::env::current_dir().unwrap();
    let mut candidates = here.ancestors().map(|folder| folder.join("graphs"));
    candidates
        .find(|graphs| graphs.join("abi.rgraph").is_file())
        .expect("run inside the repository")
}

fn copy_tree(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_tree(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// Checks `graph` in a copy of the folder, after each (shader, old text, new text) edit.
fn check_edited(graph: &str, edits: &[(&str, &str, &str)]) -> Vec<Diagnostic> {
    let copy = tempfile::tempdir().unwrap();
    copy_tree(&shipped_graphs(), copy.path());
    for (shader, old, new) in edits {
        let path = copy.path().join("shaders").join(shader);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{shader} no longer has `{old}`");
        fs::write(path, text.replace(old, new)).unwrap();
    }
    Compiler::new(Settings::default()).compile(copy.path().join(graph)).diagnostics
}

fn assert_refused(code: &str, edits: &[(&str, &str, &str)]) {
    for graph in ["off.rgraph", "temporal.rgraph"] {
        let diagnostics = check_edited(graph, edits);
        assert!(!diagnostics.is_empty(), "{graph} still passes");
        for diagnostic in diagnostics {
            let shown = diagnostic.render(false);
            assert_eq!(diagnostic.code.to_string(), code, "{shown}");
            for extension in ["rgraph", "wgsl"] {
                let mut files =
                    diagnostic.labels.iter().map(|label| label.location.file.name.path());
                assert!(
                    files.any(|file| file.extension().unwrap() == extension),
                    "no label in a .{extension}:\n{shown}"
                );
            }
        }
    }
}

#[test]
fn the_shipped_graphs_are_clean() {
    for graph in ["abi.rgraph", "scene.rgraph", "off.rgraph", "temporal.rgraph"] {
        let shown: String =
            check_edited(graph, &[]).iter().map(|diagnostic| diagnostic.render(false)).collect();
        assert_eq!(shown, "");
    }
}

#[test]
fn a_stride_of_224_is_refused() {
    let without_field = ("scene/records.wgsl", "previousModel: mat4x4f,", "");
    assert_refused(
        "rgc::abi_record",
        &[without_field, ("scene/scene.wgsl", "instance.previousModel", "instance.model")],
    );
}

#[test]
fn a_field_at_another_offset_is_refused() {
    let moved = [
        ("scene/records.wgsl", "metadata: vec4u,", ""),
        (
            "scene/records.wgsl",
            "previousModel: mat4x4f,",
            "previousModel: mat4x4f, metadata: vec4u,",
        ),
    ];
    assert_refused("rgc::abi_record", &moved);
}

#[test]
fn a_push_block_of_another_size_is_refused() {
    assert_refused(
        "rgc::abi_push",
        &[("scene/inputs.wgsl", "eye: vec4f,", "eye: vec4f, extra: vec4f,")],
    );
}

#[test]
fn the_scene_in_another_set_is_refused() {
    assert_refused("rgc::abi_set", &[("scene/inputs.wgsl", "@group(2)", "@group(3)")]);
}

#[test]
fn both_graphs_pin_the_same_scene_layouts() {
    let fingerprints = |graph: &rgraph_plan::Graph| {
        ["DirectGraphics", "GpuGraphics"].map(|name| {
            let index = graph.layouts.iter().position(|layout| layout.name == name).unwrap();
            graph.layout_fingerprint(rgraph_plan::LayoutId(index as u32))
        })
    };
    let off = fingerprints(&rgraph_graphs::off::graph().unwrap());
    assert_eq!(off, fingerprints(&rgraph_graphs::temporal::graph().unwrap()));
    assert_ne!(off[0], off[1]);
}
