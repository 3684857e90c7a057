//! Completion, in statements that are not finished.

use serde_json::json;

use crate::kit::*;

#[test]
fn each_place_offers_what_fits_there_and_not_what_does_not() {
    const GRAPH: &str = "use Inspect";
    const PASS: &str = "push { gain = 2 }";
    let mut editor = project();
    editor.open(PARTS);
    for (name, old, typed, offered, absent) in [
        (MAIN, "graph Main", "re$\ngraph Main", "record graph use", "compute"),
        (MAIN, GRAPH, "com$", "compute image import call", "dispatch record"),
        (MAIN, PASS, "$", "sample write dispatch", "compute image"),
        (MAIN, GRAPH, "raster R { pipeline { $ } }", "vertex blend", "dispatch"),
        (MAIN, GRAPH, "import $", "image buffer", "compute"),
        (MAIN, GRAPH, "image a: R8$", "R8_UNORM D32_SFLOAT", "half"),
        (MAIN, GRAPH, "image a: R8_UNORM @ $", "half output ceil TAPS", "Down R8_UNORM a"),
        (MAIN, GRAPH, "image a: R8_UNORM @ half $", "mips layers owner", "half"),
        (MAIN, GRAPH, "import image a: R8_UNORM @ half from $", "sampled undefined", "half"),
        (MAIN, GRAPH, "buffer b: $", "Light vec4 u32", "image"),
        (MAIN, GRAPH, "sampler s: $", "linear nearest", "clamp"),
        (MAIN, GRAPH, "sampler s: linear $", "clamp compare", "linear"),
        (MAIN, GRAPH, "param p: $", "ratio f32", "half"),
        (MAIN, GRAPH, "use $", "Inspect", "Blur"),
        (MAIN, GRAPH, "call C = $", "Blur", "Inspect"),
        (MAIN, GRAPH, "call C = Blur(src = small, $)", "dst filter", "small"),
        (MAIN, GRAPH, "if quality == $", "low high", "Down"),
        (MAIN, GRAPH, "assert Down before $", "Soften Down", "small"),
        (MAIN, GRAPH, "assert Down $", "before independent", "small"),
        (MAIN, GRAPH, "assert Down before Soften.$", "Up", "Down"),
        (MAIN, GRAPH, "const w = half.$", "width height", "Up"),
        (MAIN, GRAPH, "for turn in 0..2 { const k = t$ }; flag later", "turn", "later"),
        (MAIN, GRAPH, "if true { flag one } else { const k = $ }", "scale", "one"),
        (MAIN, GRAPH, "if false { compute P { sample $ } }", "small previous", "half src"),
        (MAIN, GRAPH, "raster R { color $\n}", "result", "half"),
        (MAIN, GRAPH, "raster R { color result $ }", "clear load", "result"),
        (MAIN, GRAPH, "raster R { pipeline { cull $ } }", "back none", "less"),
        (MAIN, GRAPH, "raster R { pipeline { depth $ } }", "less bias off", "back"),
        (MAIN, "sample source", "sample source $", "as only with", "small"),
        (MAIN, "sample source", "sample source.$", "mip layer", "small"),
        (MAIN, "as halved", "as $", "halved source", "small"),
        (
            MAIN,
            GRAPH,
            "if false { compute P { shader \"lib/blur.wgsl\"; write small as $ } }",
            "halved",
            "small",
        ),
        (MAIN, "entry blur", "entry $", "blur", "small"),
        (MAIN, "constant taps", "constant t$", "taps", "TAPS"),
        (MAIN, PASS, "push { $ = 2 }", "gain", "half"),
        (MAIN, PASS, "push { $ }", "gain", "half"),
        (MAIN, PASS, "constant $", "taps", "half"),
        (MAIN, "lib/blur.wgsl", "lib/$", "blur.wgsl common.wgsl", "main.rgraph"),
        (MAIN, "lib/blur.wgsl", "std/$", "fullscreen.wgsl temporal/", "lib/"),
        (MAIN, GRAPH, "// sample $", "", "small compute"),
        (MAIN, GRAPH, "image $", "", "small compute"),
        (PARTS, "sample src", "sample $", "src dst", "small"),
        (PARTS, "sample result", "sample $", "result small", "src"),
        (PARTS, "mode: const", "mode: $", "image extent const", "Light"),
        (PARTS, "const TAPS = 3", "set S { 0: $ }", "image uniform", "Light"),
    ] {
        let (start, plain) = (editor.text(name).find(old).unwrap(), typed.replace('$', ""));
        editor.splice(name, start..start + old.len(), &plain);
        let answer =
            editor.ask_at("completion", name, start + typed.find('$').unwrap(), json!({})).unwrap();
        let labels: Vec<_> = answer
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| it["label"].as_str().unwrap())
            .collect();
        assert!(
            offered.split_whitespace().all(|word| labels.contains(&word)),
            "{typed}: {labels:?}"
        );
        assert!(
            absent.split_whitespace().all(|word| !labels.contains(&word)),
            "{typed}: {labels:?}"
        );
        editor.splice(name, start..start + plain.len(), old);
    }
    assert_eq!(problems(&editor), [""; 0]);
}

#[test]
fn an_item_replaces_what_was_typed_of_it_and_carries_its_comment() {
    let mut editor = project();
    editor.replace(MAIN, "write small", "write sm");
    let answer = editor.ask("completion", MAIN, "write sm$");
    let item = answer.as_array().unwrap().iter().find(|it| it["label"] == "small").unwrap();
    assert_eq!(item["detail"], "image small: R16G16B16A16_SFLOAT @ half");
    assert_eq!(item["documentation"], "The *first* step.");
    editor.apply(&json!({ "changes": { editor.uri(MAIN): [item["textEdit"]] } }));
    assert_eq!(editor.text(MAIN), PROJECT[0].1);
}
