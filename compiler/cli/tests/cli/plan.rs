//! `rgc plan`.

use rgraph_plan::Graph;
use serde_json::{Value, json};

use crate::Project;

#[test]
fn json_has_the_fixed_fields() {
    let project = Project::new();
    let arguments = "--format json --extent output=512x256 --set scale=0.5";
    let text = project.succeeds(&format!("plan frame.rgraph {arguments}"));
    let plan: Value = serde_json::from_str(&text).unwrap();
    let names: Vec<_> = plan["passes"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["Fill", "Finish"]);
    assert_eq!([&plan["barrier_batches"], &plan["image_barriers"]], [3, 4]);
    let index = plan["passes"][0]["barriers"][0]["dependency"].as_u64().unwrap();
    assert_eq!(plan["dependencies"][index as usize]["hazard"], "first_use");
    let (memory, size) = (&plan["memory"], 256 * 128 * 4);
    assert_eq!([&memory["heap_bytes"], &memory["peak_live_bytes"]], [size; 2]);
    let place = ["resource", "heap", "offset", "size"].map(|key| &memory["placements"][0][key]);
    assert_eq!(json!(place), json!(["first", 0, 0, size]));

    project.succeeds("build frame.rgraph");
    assert_eq!(project.succeeds(&format!("plan frame.rgplan {arguments}")), text);
}

#[test]
fn text_gives_reasons_and_says_what_it_assumes() {
    let project = Project::new();
    let text = project.succeeds("plan frame.rgraph");
    for expected in [
        "extent output = 1920x1080 (assumed",
        "first: Finish reads what Fill wrote",
        "GENERAL -> SHADER_READ_ONLY",
        "format R32_UINT",
    ] {
        assert!(text.contains(expected), "{expected}:\n{text}");
    }
    assert!(!project.succeeds("plan frame.rgraph --extent output=8x8").contains("assumed"));
}

#[test]
fn dot_shows_the_flow_and_keeps_names_as_text() {
    let project = Project::new();
    project.succeeds("build frame.rgraph");
    let mut graph = Graph::from_bundle(&project.read("frame.rgplan")).unwrap();
    graph.passes[0].name = "a\"];\n\\N".to_owned();
    project.write("odd.rgplan", graph.to_bundle());
    let dot = project.succeeds("plan odd.rgplan --format dot");
    assert!(dot.contains("pass0 -> pass1 [label=\"first\"];"), "{dot}");
    assert!(dot.contains(r#"[label="a\"]; \\N\ncompute""#), "{dot}");

    project.succeeds("plan odd.rgplan --format dot -o odd.dot");
    let drawn = project.tool("dot", &["-Tsvg", "odd.dot"]);
    assert_eq!(drawn.matches("class=\"node\"").count(), 3);
    assert!(drawn.contains(">a&quot;]; \\N</text>"), "{drawn}");
    project.fails("plan frame.rgraph -o frame.rgraph", 2, "a source of this build");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::new();
    let output = project.command("plan frame.rgraph").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_ending_of_the_output_picks_the_format_unless_one_is_given() {
    let project = Project::new();
    for (output, format) in [
        ("a.HTML", "html"),
        ("a.json", "json"),
        ("a.dot", "dot"),
        ("a.txt", "text"),
        ("a.html --format json", "json"),
    ] {
        project.succeeds(&format!("plan frame.rgraph -o {output}"));
        let printed = project.succeeds(&format!("plan frame.rgraph --format {format} -o -"));
        assert!(project.read(output.split(' ').next().unwrap()) == printed.as_bytes(), "{output}");
    }
}
