//! Definitions and references.

use rgraph_editor_tests::Editor;
use serde_json::json;

use crate::kit::*;

#[track_caller]
fn found(editor: &mut Editor, feature: &str, name: &str, marked: &str) -> String {
    let answer = editor.ask(feature, name, marked);
    locations(editor, &answer).join(", ")
}

#[test]
fn names_lead_to_their_declarations_in_any_file() {
    let mut editor = project();
    for (name, marked, expected) in [
        (MAIN, "dispatch half$", "main.rgraph:7 half"),
        (MAIN, "= $TAPS", "parts.rgraph:1 TAPS"),
        (MAIN, "= Bl$ur", "parts.rgraph:4 Blur"),
        (MAIN, "$dst = result", "parts.rgraph:4 dst"),
        (MAIN, "before $Soften.Up", "main.rgraph:23 Soften"),
        (MAIN, "owner Soften.$Up", "parts.rgraph:5 Up"),
        (MAIN, "use $Inspect", "parts.rgraph:15 Inspect"),
        (MAIN, "use \"lib/$parts", "parts.rgraph:1"),
        (MAIN, "$graph Main", ""),
        (PARTS, "mode == $high", "main.rgraph:4 high"),
        (PARTS, "sample $result", "main.rgraph:11 result, other.rgraph:3 result"),
    ] {
        assert_eq!(found(&mut editor, "definition", name, marked), expected, "{marked}");
    }
}

#[test]
fn names_lead_into_shaders() {
    let mut editor = project();
    for (marked, expected) in [
        ("\"lib/$blur.wgsl", "blur.wgsl:1"),
        ("entry $blur", "blur.wgsl:10 blur"),
        ("$shader", "blur.wgsl:10 blur"),
        ("as $halved", "blur.wgsl:7 halved"),
        ("write $small", "main.rgraph:10 small"),
        ("sample $source", "blur.wgsl:6 source, main.rgraph:8 source"),
        ("sampler $bilinear\n", "common.wgsl:2 bilinear, main.rgraph:12 bilinear"),
        ("constant $taps", "blur.wgsl:5 taps"),
        ("{ $gain", "blur.wgsl:3 gain"),
    ] {
        assert_eq!(found(&mut editor, "definition", MAIN, marked), expected, "{marked}");
    }
    assert_eq!(found(&mut editor, "declaration", MAIN, "sample $source"), "main.rgraph:8 source");
    editor.replace(MAIN, "as halved", "at 0.2");
    assert_eq!(found(&mut editor, "definition", MAIN, "at 0$.2"), "blur.wgsl:7 halved");
}

#[test]
fn they_do_so_from_a_branch_that_no_variant_takes_and_into_glsl() {
    let glsl = "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer B { uint n; } counts;\nvoid main() { counts.n = 1; }";
    let mut editor = project();
    editor.write("a.comp", glsl);
    let passes = "if false { compute Never { shader \"lib/blur.wgsl\" entry blur ; write result as halved ; } }
        export buffer out: u32; compute Count { shader \"a.comp\"; write out as counts; dispatch 1x1 }";
    editor.replace(MAIN, "use Inspect", passes);
    for (marked, expected) in [
        ("entry $blur ;", "blur.wgsl:10 blur"),
        ("as $halved ;", "blur.wgsl:7 halved"),
        ("write $result as", "main.rgraph:11 result"),
        ("as $counts", "a.comp:3 counts"),
    ] {
        assert_eq!(found(&mut editor, "definition", MAIN, marked), expected, "{marked}");
    }
}

#[test]
fn the_built_in_library_opens_as_read_only_files() {
    let graph = "use \"std/mips.rgraph\"\ngraph G { import image a: R8_UNORM @ 8x8 mips all; call M = MipChain(image = a) }";
    let mut editor = Editor::with_files(&[(MAIN, graph)]);
    let answer = editor.ask("definition", MAIN, "$MipChain");
    let uri = answer[0]["uri"].as_str().unwrap();
    assert!(
        uri.ends_with("/std/mips.rgraph") && locations(&editor, &answer)[0].ends_with(" MipChain")
    );
    assert!(
        found(&mut editor, "references", uri, "subgraph $MipChain")
            .contains("main.rgraph:2 MipChain")
    );
}

#[test]
fn references_reach_files_that_are_not_open() {
    let mut editor = project();
    editor.write("deep/new.rgraph", "use \"../lib/parts.rgraph\"\nconst MORE = (TAPS)");
    assert_eq!(
        found(&mut editor, "references", MAIN, "= $TAPS"),
        "main.rgraph:19 TAPS, new.rgraph:2 TAPS, parts.rgraph:1 TAPS, parts.rgraph:10 TAPS"
    );
    let params = json!({ "context": { "includeDeclaration": false } });
    let answer =
        editor.ask_at("references", MAIN, editor.find(MAIN, "image $result"), params).unwrap();
    assert_eq!(locations(&editor, &answer), ["main.rgraph:23 result", "parts.rgraph:16 result"]);
}

/// In each text, `«…»` is around every occurrence of one symbol, and of no other.
#[test]
fn a_symbol_has_exactly_the_occurrences_that_the_compiler_gives_it() {
    let texts = [
        // A subgraph sees the file's constant, and a graph its own once that is declared.
        "const «N» = 1; subgraph S() { assert «N» == 1 }; graph G { const M = «N»; const N = 2; assert N == 2; call C = S() }",
        "const N = 1; graph G { const M = N; const «N» = 2; assert «N» == 2 }",
        // A branch doesn't see the others; what follows sees all of them.
        "const «N» = 1; graph G { option o: bool; if o { const N = 2; assert N == 2 } else { assert «N» == 1 } }",
        "const N = 1; graph G { option o: bool; if o { const «N» = 2 } else { const «N» = 3 }; assert «N» > 1 }",
        "const «N» = 1; graph G { option o: bool; if o { const «N» = 2 }; assert «N» > 0 }",
        "graph G { const «a» = 1; if false { assert «a» == 2 }; for i in 0..0 { assert «a» == 3 } }",
        "graph G { for «i» in 0..2 { assert «i» < 2 }; for i in 0..3 { assert i < 3 } }",
        "graph G { for i in 0..2 { if i > 0 { assert «e»[i - 1] == 1x1 }; extent «e»[i] = 1x1 } }",
        // Passes, values, records, lists and groups have names of their own.
        "record a { a: u32 }; uses a { keep }; graph a { import buffer «a»: a; compute a { read «a»; use a } }",
        "record «a» { a: u32 }; layout a { push «a» }; graph G { import buffer a: «a» }",
        "graph G { compute A { keep; after «B» }; compute «B» { keep }; const B = 1; assert «B» before A }",
        "graph G { history buffer a: u32 group «a»; history buffer b: u32 group «a» }",
        "graph G { history buffer «a»: u32; history buffer b: u32 group «a» }",
        "uses L { keep }; graph G { compute A { use L }; uses «L» { keep }; compute B { use «L» } }",
        // Words whose place gives them another meaning.
        "graph G { option o: «low» | high = «low»; const low = 1; const p = o; assert p == «low» || «low» != o || low == 1 }",
        "graph G { const «R8_UNORM» = 1; import image a: R8_UNORM @ 1x1; assert format(a) == R8_UNORM && «R8_UNORM» == 1 }",
        "subgraph S(«R8_UNORM»: format) { import image a: «R8_UNORM» @ 1x1 }; graph G { call C = S(«R8_UNORM» = R8_UNORM) }",
        "graph G { const «linear» = 2; sampler s: linear anisotropy «linear» mips linear }",
        "graph G { const «width» = 2; extent e; const w = e.width * ( // width\n «width») }",
        "graph G { const «alpha» = 0; if false { raster P { pipeline { blend «alpha» alpha; blend alpha; stencil less ref «alpha» } } } }",
        "graph G { const «k» = 1; if false { compute P { define k = «k»; push { k = «k», w[«k»] = 0 } } } }",
        // A set's binding means what the call has of that name, or else the graph.
        "set S { 0: buffer<u32> = «b» }; layout L { set 0 = S }; subgraph T() { compute P { layout L; keep } }
         graph G { import buffer «b»: u32; call C = T() }",
        "set S { 0: buffer<u32> = «b» }; layout L { set 0 = S }; subgraph T(«b»: buffer) { compute P { layout L; keep } }
         graph G { import buffer b: u32; call C = T(«b» = b) }",
        "subgraph Uncalled(«n»: u32, m: u32 = «n») { assert «n» > 0 }",
        "const N = 1; section S { assert «N» == 2 }; graph G { const «N» = 2; use S }",
    ];
    let mut editor = Editor::with_files(&[(MAIN, "")]);
    for marked in texts {
        let plain = |text: &str| text.replace(['«', '»'], "");
        let expected: Vec<_> =
            marked.match_indices('«').map(|(at, _)| plain(&marked[..at]).len()).collect();
        editor.splice(MAIN, 0..editor.text(MAIN).len(), &plain(marked));
        assert_eq!(problems(&editor), [""; 0], "{marked}");
        for &offset in &expected {
            let params = json!({ "context": { "includeDeclaration": true } });
            let answer = editor.ask_at("references", MAIN, offset, params).unwrap();
            let starts =
                answer.as_array().unwrap().iter().map(|it| editor.range(MAIN, &it["range"]).start);
            assert_eq!(starts.collect::<Vec<_>>(), expected, "{marked}");
        }
    }
}
