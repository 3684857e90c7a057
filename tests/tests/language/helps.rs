//! The help for slips that newcomers make: it says what to type.

use rgraph_plan::Schedule;

use crate::kit::{compiler, rendered, wrapped};

#[track_caller]
fn assert_help(text: &str, words: &str) {
    let output = compiler(Schedule::Balanced).compile_text("case.rgraph", text);
    let help = output.diagnostics.first().map_or("", |first| &first.help);
    assert!(help.contains(words), "no help says {words}:\n{}", rendered(&output));
}

#[test]
fn habits_from_elsewhere_get_the_graphs_own_spelling() {
    for (body, words) in [
        ("const size = true ? 1 : 2", "each branch of an `if`"),
        ("extent half = output >> 1", "floor(x / pow(2, n))"),
        ("const most = 1 << 4", "x * pow(2, n)"),
        ("export buffer sums: u32\ntransfer T { clear sums }", "`fill BUFFER 0`"),
        ("import buffer mesh: vec4[]", "`param`"),
        ("compute C { shader \"kit.wgsl\" entry ramp; dispatch(4, 3, 1) }", "dispatch groups("),
    ] {
        assert_help(&wrapped(body), words);
    }
}

#[test]
fn the_library_names_its_files() {
    assert_help("use \"std/upscaler.rgraph\"", "`std/temporal.rgraph`");
    assert_help(&wrapped("upload buffer b: TemporalFrame"), "use \"std/temporal.rgraph\"");
    assert_help(&wrapped("call M = MipChain()"), "use \"std/mips.rgraph\"");
}

#[test]
fn an_assertions_comment_is_its_help() {
    let passes = "compute A { keep }\ncompute B { keep }\nexport image x: R8_UNORM @ output\ntransfer T { clear x (0) }";
    for claim in ["1 == 2", "A before B", "x independent of output", "memory <= 1 B"] {
        let body = format!("{passes}\n/// ask\n/// Kim\nassert {claim}");
        assert_help(&wrapped(&body), "ask Kim");
    }
}

#[test]
fn a_material_leads_to_a_host_set_and_to_reflect() {
    let graph = |layout: &str| {
        let body = format!(
            "export image result: R32_UINT @ output
            compute C {{ shader \"material.wgsl\"; {layout}; write result; dispatch output }}"
        );
        format!("host set M {{ 0: image }}\nlayout L {{ set 1 = M }}\n{}", wrapped(&body))
    };
    assert_help(&graph(""), "`{ set 1 = Material, reflect }`");
    assert_help(&graph("layout L"), "`reflect`");
}
