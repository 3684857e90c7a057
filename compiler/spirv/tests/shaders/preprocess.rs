//! Includes, conditions and defines in WGSL.

use crate::support::*;

#[test]
fn each_file_is_included_once_and_becomes_a_dependency() {
    let mut project = Project::new(&[
        (
            "a.wgsl",
            "#include \"sub/b.wgsl\"\n  # include \"side.wgsl\" // searched for\nenable f16;\n\
             /* /* */\n#include \"commented.wgsl\"\n*/\n\
             @compute @workgroup_size(SIDE, HALF) fn main() { var h = 1h; }",
        ),
        (
            "sub/b.wgsl",
            "#include \"../a.wgsl\"\n#include \"../lib/side.wgsl\"\nconst HALF = SIDE / 2;",
        ),
        ("lib/side.wgsl", "const SIDE = 8; // no last newline"),
    ]);
    assert_eq!(valid(project.main("a.wgsl", &[])).module.entry.workgroup_size, Some([8, 4, 1]));
    assert_eq!(project.dependencies(), ["a.wgsl", "sub/../lib/side.wgsl", "sub/b.wgsl"]);
}

#[test]
fn conditions_select_text_and_defines_are_constants() {
    let source = "#ifndef N\nconst N = 5;\n#endif
        #if MODE == 2 && !FLAT
            #ifdef FLAT
                const X = 1;
            #else
                const X = 2;
            #endif
        #elif MODE >= 3 || FLAT
            const X = u32(GAIN * 4.0) + select(0u, 10u, FLAT);
        #else
            const X = 4;
        #endif
        @compute @workgroup_size(X, N) fn main() {}";
    let mut project = Project::new(&[("a.wgsl", source)]);
    let mut size = |defines| project.main("a.wgsl", defines).unwrap().module.entry.workgroup_size;
    assert_eq!(size(&[]), Some([4, 5, 1]));
    assert_eq!(size(&["MODE=2", "N=3"]), Some([2, 3, 1]));
    assert_eq!(size(&["MODE=2", "FLAT=false"]), Some([1, 5, 1]));
    assert_eq!(size(&["MODE=2", "FLAT=true", "GAIN=0.75"]), Some([13, 5, 1]));
    assert_eq!(size(&["MODE=3", "FLAT=false", "GAIN=1.5"]), Some([6, 5, 1]));
}

#[test]
fn errors_point_into_the_file_that_has_them() {
    for (included, label, cause) in [
        ("\nfn f() { let é = missing; }", "b.wgsl:2:missing", "missing"),
        ("\nfn f() -> u32 { return vec2(1u) + vec3(1u); }", "b.wgsl:2:vec2(1u) + vec3(1u)", ""),
        ("#include \"none.wgsl\"", "b.wgsl:1:#include \"none.wgsl\"", "no file `none.wgsl`"),
        ("#include <c>", "b.wgsl:1:#include <c>", "quoted"),
        ("\n#if A\n", "b.wgsl:2:#if A", "never ends"),
        ("#endif", "b.wgsl:1:#endif", "no `#if`"),
        ("#if A\n#else\n#else\n#endif", "b.wgsl:3:#else", "no `#if`"),
        ("#if A = 1\n#endif", "b.wgsl:1:#if A = 1", "not a condition"),
        ("#define A 1", "b.wgsl:1:#define A 1", "not a directive"),
        ("/* open", "b.wgsl:1:/*", "never ends"),
        ("const N = 1;", "b.wgsl:1:N", "redefinition"),
    ] {
        let main = "// A comment.\n#include \"b.wgsl\"\n@compute @workgroup_size(1) fn main() {}";
        let mut project = Project::new(&[("a.wgsl", main), ("b.wgsl", included)]);
        let error = project.main("a.wgsl", &["N=2"]).unwrap_err();
        assert_eq!(labels(&error)[0], label, "{error}");
        assert!(error.message.starts_with("`b.wgsl`") && error.message.contains(cause), "{error}");
    }
}

#[test]
fn an_unfinished_file_is_labelled_at_its_end() {
    for defines in [&[][..], &["N=1"]] {
        let mut project = Project::new(&[("a.wgsl", "fn f() {\n    let a = N +\n")]);
        assert!(labels(&project.main("a.wgsl", defines).unwrap_err())[0].starts_with("a.wgsl:"));
    }
}

#[test]
fn includes_nest_only_so_deep() {
    let mut project = Project::new(&[]);
    (0..99)
        .for_each(|n| project.write(&format!("{n}.wgsl"), format!("#include \"{}.wgsl\"", n + 1)));
    assert!(project.main("0.wgsl", &[]).unwrap_err().message.contains("64 nested includes"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = "#include \"b.wgsl\"\n#if !A\n// Secret words.\n@compute @workgroup_size(N)\n\
                 fn main() {}\n#endif\n";
    let saved = |text: &str| {
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace(' ', "\t"))
    };
    let compile = |a: &str, b: &str| {
        Project::new(&[("a.wgsl", a), ("b.wgsl", b)]).main("a.wgsl", &[]).unwrap().module.clone()
    };
    let included = "enable f16;\nconst N = 2;\n";
    let module = compile(clean, included);
    assert_eq!(module, compile(&saved(clean), &saved(included)));
    assert!(["wgsl", "Secret", "shaders"].iter().all(|text| !contains(&module.spirv, text)));
}
