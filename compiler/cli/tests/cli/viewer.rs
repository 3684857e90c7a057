//! `rgc plan --format html`. This makes the pages, and `tests/node/viewer.mjs` uses them in Chromium.

use std::fmt::Write;

use rgraph_plan::Graph;
use serde_json::{Value, json};

use crate::{Project, script};

const FRAME: &str = "\
/// A small frame.
graph Frame {
    option bloom: bool = true
    option size: fits | vast = fits
    extent output
    image depth: D32_SFLOAT @ output
    image lit: R16G16B16A16_SFLOAT @ output
    image glow: R16G16B16A16_SFLOAT @ ceil(output / 2)
    export image color: R8G8B8A8_UNORM @ output
    raster Depth { depth depth clear(1) }
    /// Shades é.
    compute Light { sample depth; write lit }
    call Glow = Blur(source = lit, result = glow)
    compute Tonemap {
        sample lit
        if bloom { sample glow }
        write color
    }
    if size == vast { import image wide: R8_UNORM @ output * 64; compute Wide { write wide } }
}
subgraph Blur(source: image, result: image) {
    image across: format(result) @ extent(result)
    compute Across { sample source; write across }
    compute Down { sample across; write result }
}
";

const MARKUP: &str = "</script><img src=x onerror=alert(1)><!--<script>&lt;\u{2028}'\"";

/// `count` passes, each of which reads the passes that `reads` gives for it.
fn large(count: usize, reads: impl Fn(usize) -> Vec<usize>) -> String {
    let mut text = String::from("graph Large {\n");
    for pass in 0..count {
        let samples: String = reads(pass).iter().map(|it| format!("sample i{it}; ")).collect();
        writeln!(text, "image i{pass}: R8G8B8A8_UNORM @ {}x512", 256 << (pass % 3)).unwrap();
        writeln!(text, "compute P{pass} {{ {samples}write i{pass}; keep }}").unwrap();
    }
    text + "}"
}

fn frame_of(times: Value) -> String {
    let passes =
        times.as_object().unwrap().iter().map(|(name, ms)| json!({ "name": name, "gpu_ms": ms }));
    format!("{}\r\n", json!({ "cpu_ms": 1, "graph_passes": Value::from_iter(passes) }))
}

#[test]
fn line_ends_do_not_change_the_page() {
    let project = Project::new();
    let [plain, others @ ..] = ["\n", "\r\n", "\r"].map(|end| {
        project.write("frame.rgraph", FRAME.replace('\n', end));
        project.succeeds("plan frame.rgraph --format html")
    });
    assert!(plain.contains("\"line\":12") && others.iter().all(|page| *page == plain));
}

#[test]
fn the_page_works_in_a_browser() {
    let project = Project::new();
    project.write("frame.rgraph", format!("\u{feff}{}", FRAME.replace('\n', "\r\n")));
    let frames =
        [0.25, 9.0, 0.5].map(|ms| frame_of(json!({ "Light": ms, "Glow": 2, "Depth": null })));
    project.write("times.jsonl", format!("\u{feff}{}\r\n", frames.concat()));
    project.succeeds("plan frame.rgraph --format html --profile times.jsonl -o frame.html");
    project.succeeds("plan frame.rgraph --format json -o frame.json");

    let comments = FRAME
        .replace("Shades é.", MARKUP)
        .replace("write lit }", &format!("write lit }} // {MARKUP}"));
    project.write("comments.rgraph", comments);
    project.succeeds("plan comments.rgraph --format html -o comments.html");
    project.succeeds("build comments.rgraph");
    let mut graph = Graph::from_bundle(&project.read("comments.rgplan")).unwrap();
    let option = &mut graph.options[0];
    let names = (graph.passes.iter_mut().map(|it| &mut it.name))
        .chain(graph.resources.iter_mut().map(|it| &mut it.name))
        .chain([&mut graph.name, &mut graph.doc, &mut option.name, &mut option.values[1]]);
    names.for_each(|name| *name += MARKUP);
    project.write("names.rgplan", graph.to_bundle());
    project.succeeds("plan names.rgplan --format html -o names.html");
    project.write("markup.txt", MARKUP);

    let back = |pass: usize, steps: [usize; 3]| {
        steps.iter().filter_map(|it| pass.checked_sub(*it)).collect()
    };
    for (name, text) in [
        ("lanes", large(1000, |pass| back(pass, [8, 9 + pass * 7 % 11, 21 + pass * 5 % 13]))),
        ("fan", large(1000, |pass| if pass == 999 { (0..999).collect() } else { Vec::new() })),
        (
            "mirror",
            large(1000, |pass| back(pass, [1, if pass > 500 { 2 * pass - 999 } else { 2 }, 1000])),
        ),
        ("empty", large(0, |_| Vec::new())),
    ] {
        project.write("large.rgraph", text);
        project.succeeds(&format!("plan large.rgraph --format html -o {name}.html"));
    }
    project.tool("node", &[&script("viewer.mjs")]);
}

#[test]
fn the_scripts_keep_to_their_types() {
    let compiler = script("node_modules/typescript/bin/tsc");
    Project::new().tool("node", &[&compiler, "--project", &script("tsconfig.json")]);
}

#[test]
fn a_run_writes_the_profile_that_the_page_shows() {
    let project = Project::new();
    let run = "run frame.rgraph --extent output=16x16 --frames 3 --validate --profile";
    project.succeeds(&format!("{run} times.jsonl"));
    let page = project.succeeds("plan frame.rgraph --format html --profile times.jsonl");
    let data = page.lines().find_map(|line| line.split_once("id=\"page\">")).unwrap().1;
    let data: Value = serde_json::from_str(data.trim_end_matches("</script>")).unwrap();
    let times =
        data["profile"].as_array().unwrap().iter().map(|it| json!([it["name"], it["frames"]]));
    assert_eq!(Value::from_iter(times), json!([["Fill", 3], ["Finish", 3]]));
    assert!(data["profile"][0]["most"].as_f64().unwrap() > 0.0);
    project.fails(&format!("{run} frame.rgraph"), 2, "a source of this build");
}

#[test]
fn a_wrong_profile_is_refused() {
    let project = Project::new();
    let plan = "plan frame.rgraph --format html -o out.html --profile times.jsonl";
    project.fails(plan, 1, "times.jsonl");
    project.write("times.jsonl", frame_of(json!({ "Fill": 1 })) + "{\"graph_passes\": [");
    project.fails(plan, 1, "line 2 is not a frame");
    project.write("times.jsonl", frame_of(json!({ "Other": 1, "Fill": null })));
    project.fails(plan, 1, "no `gpu_ms` for any pass of the graph `Frame`");
    project.fails("plan frame.rgraph --profile times.jsonl", 2, "--format html");
    assert!(!project.path("out.html").exists());
}
