//! `rgc diff`.

use serde_json::{Value, json};

use crate::{GRAPH, Project, SHADER};

/// The project, with `old.rgplan` of `old`, and `frame.rgraph` as that with `edits`.
fn edited(old: &str, edits: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("frame.rgraph", old);
    project.succeeds("build frame.rgraph -o old.rgplan");
    let edit = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    };
    project.write("frame.rgraph", edits.iter().fold(old.to_owned(), edit));
    project
}

#[track_caller]
fn has(text: &str, lines: &[&str]) {
    for line in lines {
        assert!(text.lines().any(|it| it.trim_start().starts_with(line)), "{line}:\n{text}");
    }
}

const DIFF: &str = "diff old.rgplan frame.rgraph --deny-abi-change";

#[test]
fn comments_and_layout_of_the_text_are_no_change() {
    let project = edited(GRAPH, &[("Fills a picture", "Paints"), ("; ", "\n")]);
    assert_eq!(
        project.succeeds(DIFF),
        "ABI: the same\nPasses: 2\nBarriers: 4; batches: 3\nMemory: 15.9 MiB\n"
    );
}

#[test]
fn private_changes_are_reported_and_keep_the_abi() {
    let more = "buffer tally: u32[4]; transfer Count { fill tally 0; keep }\n    compute Finish";
    let project = edited(
        GRAPH,
        &[
            ("compute Finish", more),
            ("@ inner", "@ inner layers 2"),
            ("write first", "write first.layer(0)"),
            ("sample first", "sample first.layer(0)"),
        ],
    );
    project.write("fill shader.wgsl", SHADER.replace("id.x)", "id.y)"));
    has(
        &project.succeeds(DIFF),
        &[
            "ABI: the same",
            "Passes: 2 -> 3",
            "+ Count: transfer",
            "~ Fill: other accesses, shaders",
            "~ Inspect: other accesses (when debug = true)",
            "Barriers: 4 -> 5",
            "- first, as Finish reads what Fill wrote: COMPUTE_SHADER",
            "+ tally, as Count takes over its memory",
            "Memory: 15.9 MiB -> 23.9 MiB",
            "~ first: one-frame R32_UINT 1920x1080, 7.9 MiB -> one-frame R32_UINT 1920x1080 layers 2",
        ],
    );
    assert!(!project.succeeds(&format!("{DIFF} --set debug=false")).contains("Inspect"));
    let text = project.succeeds(&format!("{DIFF} --format json --extent output=128x128"));
    let found: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(found["abi_changed"], false);
    assert_eq!([0, 1].map(|side| &found["totals"][side]["heap_bytes"]), [1 << 16, 3 << 16]);
    assert_eq!(found["passes"][0], json!({ "name": "Count", "old": null, "new": "transfer" }));
}

#[test]
fn a_change_of_order_is_reported() {
    let old = "graph G { compute A { keep }; compute B { keep } }";
    let text = edited(old, &[("A { keep }", "A { keep; after B }")]).succeeds(DIFF);
    has(&text, &["~ (the order): A before B -> B before A", "+ all memory, before A"]);
}

#[test]
fn each_abi_change_fails_and_names_its_cause() {
    let old = "record Light { at: vec4 }
        host set Material { 0: sampler }
        set Own { 0: storage_image }
        layout Pinned { set 0 = Own, set 1 = Material }
        graph G {
            option mode: a | b = a
            flag shot
            import image source: R32_UINT @ 8x8
            import buffer lights: Light[4]
            image first: R32_UINT @ 8x8
            compute Fill { shader \"fill shader.wgsl\"; layout Pinned; write first as dst; dispatch 8x8 }
            compute Own { sample first, source; modify lights }
        }";
    for (from, to, causes) in [
        ("at: vec4", "at: uvec4", &["interface", "import lights", "record Light"][..]),
        ("0: sampler", "0: image", &["interface", "layout Pinned", "host set Material"]),
        ("storage_image }", "storage_image, 1: image }", &["layout Pinned"]),
        ("source: R32_UINT", "source: R16_UINT", &["interface", "import source"]),
        ("first, source", "first", &["interface", "host pass Own"]),
        ("a | b", "a | b | c", &["interface", "options"]),
        ("flag shot", "", &["interface", "flags"]),
    ] {
        let project = edited(old, &[(from, to)]);
        project.fails(DIFF, 1, "the ABI changed");
        let text = project.succeeds("diff old.rgplan frame.rgraph --format json");
        let found: Value = serde_json::from_str(&text).unwrap();
        let names: Vec<_> = found["abi"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
        assert_eq!(names, causes, "{from}");
    }
}

#[test]
fn a_value_may_be_for_one_side_but_not_for_neither() {
    let project = edited(GRAPH, &[("debug", "inspect")]);
    let text = project.succeeds("diff old.rgplan frame.rgraph --set inspect=true");
    has(&text, &["Passes: 2 -> 3", "~ options: debug: false | true -> inspect: false | true"]);
    project.fails("diff old.rgplan frame.rgraph --set other=1", 2, "no option or param `other`");
    project.fails("diff old.rgplan absent.rgraph", 1, "absent.rgraph");
}
