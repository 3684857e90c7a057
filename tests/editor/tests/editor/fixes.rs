//! Each quick fix mends the fault that it is offered for.

use rgraph_editor_tests::Editor;
use serde_json::Value;

use crate::kit::*;

/// Takes the fix with this title at the `$`, after which nothing may be wrong.
#[track_caller]
fn fix(editor: &mut Editor, marked: &str, title: &str) {
    let actions = editor.ask("codeAction", MAIN, marked);
    let titles: Vec<&Value> = actions.as_array().unwrap().iter().map(|it| &it["title"]).collect();
    let chosen = titles.iter().position(|it| *it == title);
    let chosen =
        chosen.unwrap_or_else(|| panic!("{marked}: {titles:?} for {:?}", problems(editor)));
    editor.apply(&actions[chosen]["edit"]);
    assert_eq!(problems(editor), [""; 0], "{marked}");
}

#[test]
fn a_slip_is_undone() {
    let mut editor = project();
    let sound = editor.text(MAIN);
    for (right, wrong, title) in [
        ("dispatch half", "dispatch h$afl", "Change to `half`"),
        ("dispatch half", "disp$tach half", "Change to `dispatch`"),
        ("R8G8B8A8_UNORM", "$R8G8B8A8_UNROM", "Change to `R8G8B8A8_UNORM`"),
        ("linear clamp", "linear cl$mp", "Change to `clamp`"),
        ("before Soften.Up", "before Sofetn.$Up", "Change to `Soften.Up`"),
        ("gain = 2", "g$ian = 2", "Change to `gain`"),
        ("src = small", "s$cr = small", "Change to `src`"),
        ("entry blur", "entry b$lurred", "Use the entry point `blur`"),
        ("\" entry blur", "$\"", "Use the entry point `blur`"),
        ("small as halved", "small as $hlaved", "Bind it as `halved`"),
        ("write small as halved", "write $small", "Bind it as `halved`"),
        ("write small", "read $small", "Declare `write`"),
        ("sample source", "read $source", "Declare `sample`"),
        ("ceil(output * scale)", "$output * scale", "Round up"),
        ("image small:", "image small$", "Insert `:`"),
        ("SFLOAT @ half", "SFLOAT $half", "Insert `@`"),
    ] {
        editor.replace(MAIN, right, &wrong.replace('$', ""));
        let marked = match wrong {
            "$\"" => "blur.wgsl$\"",
            "image small$" => "image small $R",
            "$output * scale" => "= $output * scale",
            _ => wrong,
        };
        fix(&mut editor, marked, title);
        assert_eq!(editor.text(MAIN), sound);
    }
}

#[test]
fn a_missing_statement_is_added_in_the_manner_of_its_pass() {
    let mut editor = project();
    editor.splice(MAIN, 0..editor.text(MAIN).len(), &PROJECT[0].1.replace('\n', "\r\n"));
    editor.replace(MAIN, "sample source", "");
    fix(&mut editor, "shader $\"", "Add `sample source`");
    assert!(editor.text(MAIN).contains("Down {\r\n        sample source\r\n        shader"));
    editor.replace(MAIN, "use Inspect", "compute Idle { sample small }");
    fix(&mut editor, "$Idle", "Add `keep`");
    assert!(editor.text(MAIN).contains("Idle { keep; sample small }"));
    editor.replace(MAIN, "keep; sample small", "keep; sample previous(small)");
    fix(&mut editor, "$previous", "Make `small` a history");
    assert!(editor.text(MAIN).contains("step.\r\n    history image small"));
}

#[test]
fn one_access_of_a_list_changes_alone_and_a_typo_is_mended_everywhere() {
    let shader = "@group(0) @binding(0) var<storage> a: u32; @group(0) @binding(1) var<storage, read_write> b: u32;
        @group(0) @binding(2) var<storage> c: u32; @compute @workgroup_size(1) fn main() { b += a + c; }";
    let graph =
        "graph G { import buffer a: u32; import buffer b: u32; import buffer c: u32; extent size
        compute P { shader \"s.wgsl\"; read a, b, c; dispatch size }
        assert size == size }";
    let mut editor = Editor::with_files(&[(MAIN, graph), ("s.wgsl", shader)]);
    fix(&mut editor, "a, $b", "Declare `modify`");
    assert!(editor.text(MAIN).contains("read a; modify b; read c;"));
    editor.replace(MAIN, "read c", "write c");
    fix(&mut editor, "write $c", "Declare `read`");
    editor.replace(MAIN, "extent size", "extent sizes");
    editor.replace(MAIN, "size == size", "size == sizes");
    fix(&mut editor, "dispatch $size", "Change to `sizes`");
    assert_eq!(editor.ask("codeAction", MAIN, "$graph G"), serde_json::json!([]));
}
