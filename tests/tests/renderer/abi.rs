//! Faults planted in copies of the shipped shaders must fail the check, and point at both ends.

use std::collections::BTreeMap;

use rgraph_plan::LayoutId;

use crate::edited::compile_edited;

fn assert_refused(code: &str, edits: &[(&str, &str, &str)]) {
    for graph in ["off.rgraph", "temporal.rgraph"] {
        let diagnostics = compile_edited(graph, edits).diagnostics;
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
    for graph in [
        "abi.rgraph",
        "culling.rgraph",
        "ui.rgraph",
        "scene.rgraph",
        "off.rgraph",
        "temporal.rgraph",
    ] {
        let shown: String = compile_edited(graph, &[])
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.render(false))
            .collect();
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
fn temporal_shaders_leave_the_off_layouts_as_they_are() {
    let fingerprints = |graph: &rgraph_plan::Graph| -> BTreeMap<_, _> {
        let layouts = graph.layouts.iter().zip(0..).filter(|(layout, _)| !layout.name.is_empty());
        layouts
            .map(|(layout, id)| (layout.name.clone(), graph.layout_fingerprint(LayoutId(id))))
            .collect()
    };
    let off = fingerprints(&rgraph_graphs::off::graph().unwrap());
    let temporal = fingerprints(&rgraph_graphs::temporal::graph().unwrap());
    for (name, fingerprint) in &off {
        assert_eq!(temporal.get(name), Some(fingerprint), "{name}");
    }
    assert_ne!(off["DirectGraphics"], off["GpuGraphics"]);
    assert!(temporal.contains_key("TemporalResolveLayout") && off.len() < temporal.len());
}
