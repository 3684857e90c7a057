//! Each stated limit refuses what is past it, and what is within them fits a small stack.

use rgraph_compiler::{Code, Output};
use rgraph_plan::Schedule;

use crate::kit::{compiler, graph, rendered, wrapped};

/// `pattern` for each number below `count`, with `#` as that number and `%` as the next.
fn many(count: usize, pattern: &str) -> String {
    (0..count)
        .map(|at| pattern.replace('#', &at.to_string()).replace('%', &(at + 1).to_string()))
        .collect()
}

/// Compiles on a thread with Rust's default stack, whatever the test runner's has.
fn compile(text: &str) -> Output {
    std::thread::scope(|scope| {
        let work = || compiler(Schedule::Balanced).compile_text("case.rgraph", text);
        std::thread::Builder::new()
            .stack_size(2 << 20)
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
            .unwrap()
    })
}

#[track_caller]
fn expect_limit(what: &str, output: Output) {
    let is_it = matches!(&output.diagnostics[..], [only] if only.code == Code::Limit && only.message.contains(what));
    assert!(is_it, "{what}: {:.2000}", rendered(&output));
}

#[track_caller]
fn refuses(what: &str, text: &str) {
    expect_limit(what, compile(text));
}

#[track_caller]
fn refuses_body(what: &str, body: &str) {
    refuses(what, &wrapped(body));
}

#[test]
fn text() {
    refuses("bytes of text", &" ".repeat((16 << 20) + 1));
    for dense in ["?\n?\n", "1,", "use \"a\"\n"] {
        refuses("words and symbols", &dense.repeat(1_000_001));
    }
    refuses("words and symbols", &format!("/* // */{}", ";".repeat(2_000_001)));
    let remarks = format!("// {}\nconst A = 1", "a ".repeat(2_000_001));
    assert!(compile(&remarks).diagnostics.is_empty());
    refuses("bytes in a name", &format!("const {} = 1", "a".repeat(256)));
    refuses("graphs in one file", &many(257, "graph G# { }\n"));
    for opening in ["(", "[", "{", "a<"] {
        refuses("brackets", &format!("const A = {}", opening.repeat(100_000)));
    }
    refuses("operators in one", &format!("const A = 1{}", " + 1".repeat(129)));
    refuses("operators in one", &format!("const A = {}1", "-".repeat(100_000)));
    refuses("dimensions", &format!("record R {{ a: u32{} }}", "[1]".repeat(33)));
    let folder = tempfile::tempdir().unwrap();
    for at in 0..=1024 {
        std::fs::write(folder.path().join(format!("{at}.rgraph")), "").unwrap();
    }
    let output = compiler(Schedule::Balanced)
        .compile_text(folder.path().join("root.rgraph"), &many(1025, "use \"#.rgraph\"\n"));
    expect_limit("files", output);
    // No file is read after the one that passes a limit.
    std::fs::write(folder.path().join("0.rgraph"), ";".repeat(2_000_000)).unwrap();
    let output = compiler(Schedule::Balanced)
        .compile_text(folder.path().join("root.rgraph"), "use \"0.rgraph\"\nuse \"none.rgraph\"");
    expect_limit("words and symbols", output);
}

#[test]
fn declarations() {
    refuses("declarations waiting", &(many(40, "const A# = A%\n") + "const A40 = 1"));
    let sum = " + 1".repeat(128);
    refuses("operators waiting", &(many(30, &format!("const A# = A%{sum}\n")) + "const A30 = 1"));
    refuses(
        "types inside",
        &("record R0 { a: u32 }\n".to_owned() + &many(40, "record R% { a: R# }\n")),
    );
    refuses(
        "fields in one record",
        &("record R0 { a: u32 }\n".to_owned() + &many(20, "record R% { a: R#, b: R# }\n")),
    );
    refuses("bytes in one type", "record R { a: mat4[1024][65536] }");
    refuses_body(
        "numbers in a list",
        &("const A0 = (1, 1)\n".to_owned() + &many(20, "const A% = (A#, A#)\n")),
    );
    refuses_body(
        "run-time value",
        &("const A0 = frame\n".to_owned() + &many(600, "const A% = A# * frame\n")),
    );
    refuses_body("flags, params", &many(4096, "flag f#\n"));
}

#[test]
fn recursion() {
    refuses("inside one another", &format!("section S {{ use S }}\n{}", wrapped("use S")));
    refuses_body("inside one another", "uses L { use L }\ncompute P { use L }");
    refuses(
        "inside one another",
        &format!("subgraph S() {{ call A = S(); call B = S() }}\n{}", wrapped("call A = S()")),
    );
}

#[test]
fn unrolling() {
    refuses_body("after unrolling", "for i in 0..4000000000 { }");
    refuses_body(
        "after unrolling",
        "for i in 0..4000 { for j in 0..4000 { if 1 + 1 + 1 + 1 + 1 + 1 == 0 { } } }",
    );
    refuses_body("samplers and calls", "for i in 0..200001 { sampler point: nearest }");
    refuses_body("passes after unrolling", "for i in 0..100001 { compute P[i] { } }");
}

#[test]
fn order_assertions() {
    let chain = "compute P[0] { keep }\nfor i in 1..7000 { compute P[i] { after P[i - 1]; keep }; assert P[0] before P[i] }";
    refuses_body("order assertions", chain);
}

#[test]
fn variants() {
    refuses_body("variants", &many(13, "option o#: bool = false\n"));
    refuses_body("options", &many(65, "option o#: only = only\n"));
    refuses_body(
        "variants of options and mip counts",
        &many(4, "extent e#\nfor i in 0..mips(e#) { }\n"),
    );
    refuses_body(
        "over all variants",
        &(many(12, "option o#: bool = false\n") + "for i in 0..20000 { }"),
    );
}

#[test]
fn passes() {
    let list = "import buffer list: u32[1000000]\n";
    refuses_body(
        "conditions",
        &(list.to_owned() + &many(11, "flag f#\ncompute P# { modify list; when f# }\n")),
    );
    refuses_body(
        "accesses in one pass",
        &format!("{list}compute P {{ for i in 0..1025 {{ read list }} }}"),
    );
    refuses_body(
        "tracked ranges",
        &format!("{list}for i in 0..3000 {{ transfer P[i] {{ fill list[i..9000] 0 }} }}"),
    );
    refuses_body(
        "colour attachments",
        "export image a: R8_UNORM @ output layers 9\nraster P { for i in 0..9 { color a.layer(i) discard } }",
    );
}

#[test]
fn shaders() {
    let folder = tempfile::tempdir().unwrap();
    for (what, declaration, value) in [
        ("push block", "layout(push_constant) uniform P { uint a[1025]; };", "a[0]"),
        ("sets or bindings", "layout(set = 32, binding = 0) buffer B { uint a[]; };", "a[0]"),
        (
            "descriptors in one array",
            "layout(binding = 1, r32ui) uniform uimage2D a[2049];",
            "imageSize(a[0]).x",
        ),
    ] {
        let shader = format!(
            "#version 460\n{declaration}\nshared uint sink;\nvoid main() {{ sink = {value}; }}"
        );
        std::fs::write(folder.path().join("a.comp"), shader).unwrap();
        let given = match what {
            "push block" => "",
            "sets or bindings" => "read list as a",
            _ => "read chain.mips as a",
        };
        let text = wrapped(&format!(
            "import buffer list: u32[4]\nimport image chain: R32_UINT @ 4x4 mips 2\ncompute P {{ shader \"a.comp\"; {given}; dispatch count 1 }}"
        ));
        expect_limit(
            what,
            compiler(Schedule::Balanced).compile_text(folder.path().join("a.rgraph"), &text),
        );
    }
}

#[test]
fn a_number_that_is_too_large_for_its_place_is_out_of_range() {
    let bodies =
        ["image a: R8_UNORM @ 65536x1", "image a: R8_UNORM @ output layers 2049"].map(wrapped);
    let declarations = [
        "layout L { push 4100 }",
        "set S { 0: image[2049] }",
        "set S { 0: image }\nlayout L { set 32 = S }",
    ];
    for text in bodies.iter().map(String::as_str).chain(declarations) {
        let codes: Vec<_> = compile(text).diagnostics.iter().map(|it| it.code).collect();
        assert_eq!(codes, [Code::Range], "{text}");
    }
}

#[test]
fn only_so_many_diagnostics_are_given() {
    for line in ["const A# = B#\n", "?\n", "compute P# { }\n", "/**/"] {
        assert_eq!(compile(&wrapped(&many(3000, line))).diagnostics.len(), 500, "{line}");
    }
    let output = compile(&wrapped("for i in 0..90000 { compute P[i] { read nothing } }"));
    assert_eq!(output.diagnostics.len(), 1);
    let output =
        compile(&wrapped(&(many(12, "option o#: bool = false\n") + &many(400, "const A# = B#\n"))));
    assert_eq!(output.diagnostics.len(), 400);
}

#[test]
fn the_deepest_graph_that_is_allowed_fits_a_small_stack() {
    let sizes = "dynamic extent inner = output\nconst A0 = inner.width\n".to_owned()
        + &many(160, "const A% = ceil(A# / 2) + 1\n");
    let (open, close) = ("if true {".repeat(28), "}".repeat(28));
    let sum =
        format!("{}allocated(n){}{}", "min(1, ".repeat(30), " + 1".repeat(128), ")".repeat(30));
    let text = many(30, "subgraph S#(n: const) { call C = S%(n = n) }\n")
        + &format!(
            "subgraph S30(n: const) {{ {open} buffer b: u32[{sum}]; compute P {{ write b; keep }} {close} }}\n"
        )
        + &wrapped(&(sizes + "call C = S0(n = A160)"));
    let output = compile(&text);
    assert!(output.diagnostics.is_empty(), "{}", rendered(&output));
}

#[test]
fn long_lines_are_no_nesting() {
    let set = format!("set Wide {{ {} }}\n", many(100, "#: buffer<u32>, "));
    let output = compile(&(set + &wrapped(&format!("assert ({}true)", many(40, "# < % && ")))));
    assert!(output.diagnostics.is_empty(), "{}", rendered(&output));
}

#[test]
fn fifty_thousand_passes_compile_and_verify() {
    let body = "export buffer list: u32[64]
        compute First { write list }
        for i in 1..50000 { compute Next[i] { modify list } }
        assert First before Next";
    assert_eq!(graph(&wrapped(body), Schedule::Balanced).variants[0].steps.len(), 50_000);
}
