//! `rgc check`.

use serde_json::Value;

use crate::Project;

#[test]
fn a_syntax_error_shows_its_line() {
    let project = Project::new();
    project.write("bad.rgraph", "graph G {\n    buffer b u32[4]\n}");
    project.fails("check bad.rgraph", 1, "buffer b u32[4]");

    let ran = project.rgc("check bad.rgraph --format json");
    assert_eq!((ran.status, &*ran.stderr), (1, ""));
    let error: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((&error["code"], &error["severity"]), (&"rgc::syntax".into(), &"error".into()));
    assert_eq!(error["labels"][0]["line"], 2);
}

#[test]
fn warnings_fail_only_when_denied() {
    let project = Project::new();
    project.write("idle.rgraph", "graph G { buffer b: u32[4]; compute Idle { write b } }");
    project.fails("check idle.rgraph", 0, "rgc::unused_pass");
    project.fails("check idle.rgraph --deny-warnings", 1, "denied");
    assert_eq!(project.succeeds("check frame.rgraph --deny-warnings --format json"), "");
}

#[test]
fn a_folder_is_searched_and_a_shared_fault_is_reported_once() {
    let project = Project::new();
    project.write("all/common.rgraph", "record R { a: vec5 }");
    project.write("all/a.rgraph", "use \"common.rgraph\"\ngraph A { compute P { keep } }");
    project.write("all/deep/b.rgraph", "use \"../common.rgraph\"\ngraph B { compute P { keep } }");
    project.write("all/notes.txt", "not a graph");
    assert_eq!(project.rgc("check all --format json").stdout.lines().count(), 1);
    project.fails("check all all/a.rgraph", 1, "checked 3 files: 1 error");
    project.write("empty/notes.txt", "");
    project.fails("check empty", 1, "no .rgraph file");
}

#[test]
fn include_folders_are_searched() {
    let project = Project::new();
    project.write("elsewhere/frame.rgraph", crate::GRAPH);
    project.fails("check elsewhere", 1, "rgc::shader");
    project.succeeds("check elsewhere -I .");
}

#[test]
fn a_size_can_be_checked_too() {
    let project = Project::new();
    let graph =
        "graph G { extent e; image x: R32_UINT @ e mips 4; compute P { write x.mip(0); keep } }";
    project.write("mips.rgraph", graph);
    project.succeeds("check mips.rgraph --extent e=8x8");
    project.fails("check mips.rgraph --extent e=7x7", 1, "it can have 3 at most");
}

#[test]
fn a_folders_lock_and_attribute_files_are_no_graphs() {
    let project = Project::new();
    project.write("._frame.rgraph", b"\0\x05\x16\x07\xff");
    project.write(".#frame.rgraph", "someone@somewhere.1234");
    project.fails("check .", 0, "checked 1 file: no problems");
}

#[test]
fn a_shader_or_a_bundle_is_told_from_a_graph() {
    let project = Project::new();
    project.write("a.wgsl", crate::SHADER);
    project.succeeds("build frame.rgraph");
    for command in ["check", "build", "plan", "fmt"] {
        project.fails(&format!("{command} a.wgsl"), 1, "it is a shader");
    }
    for command in ["check", "build"] {
        project.fails(&format!("{command} frame.rgplan"), 1, "`rgc verify`");
    }
}

#[test]
fn habits_from_shader_languages_get_their_own_help() {
    let project = Project::new();
    let include = "#include \"std/temporal/velocity.wgsl\"";
    let head = "#version 450\n#extension GL_GOOGLE_include_directive : require";
    project.write("a.comp", format!("{head}\n{include}\nvoid main() {{}}"));
    for (statement, help) in [
        ("const a = 60.0f", "no suffix"),
        ("const a = (1e-3, 2)", "no exponent"),
        ("#include \"a.rgraph\"", "no preprocessor"),
        ("call A = Blur(lit, 2)", "`Blur(source = lit)`"),
        ("image a: rgba16f @ 4x4", "write `R16G16B16A16_SFLOAT`"),
        ("image a: bgra8unorm @ 4x4", "write `B8G8R8A8_UNORM`"),
        ("image a: r32ui @ 4x4", "write `R32_UINT`"),
        ("compute A { shader \"a.comp\"; dispatch count 1; keep }", "only WGSL can include WGSL"),
    ] {
        project.write("a.rgraph", format!("graph G {{\n{statement}\n}}"));
        project.fails("check a.rgraph", 1, help);
    }
}
