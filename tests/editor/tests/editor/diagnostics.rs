//! Diagnostics follow the unsaved text of graphs and shaders, and the disk.

use rgraph_editor_tests::Editor;
use serde_json::json;

use crate::kit::*;

#[test]
fn an_error_comes_and_goes_with_the_keys() {
    let mut editor = project();
    editor.replace(MAIN, "dispatch half", "dispatch hafl");
    assert_eq!(problems(&editor), ["unknown_name main.rgraph:21 hafl"]);
    let diagnostic = &editor.diagnostics[MAIN][0];
    assert_eq!(diagnostic["message"], "there is no name `hafl`\nhelp: did you mean `half`?");
    assert_eq!(diagnostic["severity"], 1);
    editor.replace(MAIN, "hafl", "half");
    assert_eq!(problems(&editor), [""; 0]);
    editor.replace(MAIN, "use Inspect", "compute Idle { sample small }");
    assert_eq!(problems(&editor), ["unused_pass main.rgraph:24 Idle"]);
    assert_eq!(editor.diagnostics[MAIN][0]["severity"], 2);
}

#[test]
fn an_unsaved_include_of_a_shader_is_checked_though_no_graph_is_open() {
    let mut editor = project();
    editor.close(MAIN);
    editor.open(COMMON);
    editor.replace(COMMON, "0.5", "halve");
    let found = problems(&editor);
    assert!(found.contains(&"shader common.wgsl:1 halve".to_owned()), "{found:?}");
    assert!(found.iter().any(|it| it.starts_with("shader main.rgraph:15")), "{found:?}");
    editor.replace(COMMON, "halve", "0.25");
    assert_eq!(problems(&editor), [""; 0]);
}

#[test]
fn a_slip_between_graph_and_shader_shows_at_both_ends_until_the_edit_is_dropped() {
    let mut editor = project();
    editor.open(SHADER);
    editor.replace(SHADER, "rgba16float", "rgba32float");
    let found = problems(&editor);
    for end in ["format_mismatch main.rgraph:18 small as halved", "format_mismatch blur.wgsl:7"] {
        assert!(found.iter().any(|it| it.starts_with(end)), "{found:?}");
    }
    let related = editor.diagnostics[SHADER][0]["relatedInformation"].as_array().unwrap();
    assert!(related.iter().any(|it| it["location"]["uri"].as_str().unwrap().ends_with(".rgraph")));
    editor.close(SHADER);
    editor.splice(MAIN, 0..0, "");
    assert_eq!(problems(&editor), [""; 0]);
}

#[test]
fn unsaved_glsl_is_checked_too() {
    let shader = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() { int a; }\n";
    let graph = "graph G { compute P { shader \"a.comp\"; keep; dispatch 1x1 } }";
    let mut editor = Editor::with_files(&[("a.comp", shader), (MAIN, graph)]);
    assert_eq!(problems(&editor), [""; 0]);
    editor.replace("a.comp", "int a", "int a = missing");
    assert!(problems(&editor)[0].starts_with("shader a.comp:3"), "{:?}", problems(&editor));
}

#[test]
fn a_section_is_checked_in_the_graphs_that_use_it_by_any_path() {
    let mut editor = project();
    editor.replace(MAIN, "lib/parts", "lib/../lib/parts");
    editor.open(PARTS);
    editor.replace(PARTS, "sample result", "sample small");
    assert_eq!(problems(&editor), ["unknown_name parts.rgraph:16 small"], "only Other lacks it");
    editor.replace(PARTS, "sample small", "sample result");
    editor.replace(PARTS, "const TAPS = 3", "");
    assert!(problems(&editor).contains(&"unknown_name main.rgraph:19 TAPS".to_owned()));
}

#[test]
fn what_other_programs_write_is_noticed_without_a_word_from_the_editor() {
    let mut editor = project();
    let until = |editor: &mut Editor, is_clean: bool| {
        while editor.diagnostics[MAIN].is_empty() != is_clean {
            editor.receive();
        }
    };
    let common = editor.text(COMMON);
    editor.write(COMMON, &common.replace("0.5", "x.5"));
    until(&mut editor, false);
    editor.write(COMMON, &common);
    until(&mut editor, true);
    std::fs::remove_file(editor.folder.join(COMMON)).unwrap();
    until(&mut editor, false);
    editor.write(COMMON, &common);
    until(&mut editor, true);
}

#[test]
fn a_graph_that_another_program_makes_or_moves_is_checked_against_an_open_shader() {
    let shader = "@compute @workgroup_size(1) fn main() { typo(); }";
    let mut editor = Editor::with_files(&[("s.wgsl", shader)]);
    let until_shown = |editor: &mut Editor, name: &str| {
        while editor.diagnostics.get(name).is_none_or(Vec::is_empty) {
            editor.receive();
        }
    };
    editor.write("a/g.rgraph", "graph G { compute P { shader \"../s.wgsl\"; dispatch 1x1 } }");
    until_shown(&mut editor, "a/g.rgraph");
    std::fs::rename(editor.folder.join("a"), editor.folder.join("b")).unwrap();
    until_shown(&mut editor, "b/g.rgraph");
    editor.splice("s.wgsl", 0..0, "");
    assert!(editor.diagnostics["a/g.rgraph"].is_empty());
}

#[test]
fn a_file_that_could_not_be_read_counts_once_the_editor_has_decoded_it() {
    let mut editor = Editor::with_files(&[(MAIN, "")]);
    let path = editor.folder.join("latin.rgraph");
    std::fs::write(&path, b"const A = 1 // \xe9").unwrap();
    let file = std::fs::File::options().write(true).open(path).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    editor.splice(MAIN, 0..0, "use \"latin.rgraph\"\nconst B = A");
    assert_eq!(problems(&editor), ["io main.rgraph:1 \"latin.rgraph\""]);
    editor.open_with("latin.rgraph", "const A = 1 // é");
    assert_eq!(problems(&editor), [""; 0]);
}

#[test]
fn include_folders_and_files_that_were_never_saved_are_found() {
    let files = [
        (MAIN, "use \"shared.rgraph\"\nuse \"new.rgraph\"\nconst B = A + C"),
        ("lib/shared.rgraph", "const A = 1"),
    ];
    let mut editor =
        Editor::with_settings(&files, json!({ "initializationOptions": { "include": ["lib"] } }));
    assert_eq!(problems(&editor), ["unknown_name main.rgraph:2 \"new.rgraph\""]);
    editor.open_with("new.rgraph", "const C = 1");
    assert_eq!(problems(&editor), [""; 0]);
    editor.open_with("untitled:Untitled-1", "use \"main.rgraph\"\nconst D = B + missing");
    assert_eq!(problems(&editor), ["unknown_name untitled:Untitled-1:2 missing"]);
}

#[test]
fn each_case_gets_the_errors_that_rgc_check_gives() {
    let folder = repository().join("tests/tests/language/cases");
    let mut editor = Editor::in_folder(
        &folder,
        json!({ "initializationOptions": { "include": [case_shaders()] } }),
    );
    let (mut compiler, name) = (compiler(), "bad/typed.rgraph");
    editor.open_with(name, "");
    for path in graph_files("tests/tests/language/cases/bad") {
        let text = std::fs::read_to_string(path).unwrap();
        editor.splice(name, 0..editor.text(name).len(), &text);
        let expected = compiler.compile_text(folder.join(name), &text).diagnostics;
        let messages =
            editor.diagnostics.values().flatten().map(|it| it["message"].as_str().unwrap());
        let found: std::collections::BTreeSet<_> = messages.map(str::to_owned).collect();
        assert_eq!(
            found,
            expected.iter().map(|it| format!("{}\nhelp: {}", it.message, it.help)).collect()
        );
    }
}
