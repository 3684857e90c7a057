//! Renaming changes a name and nothing else, or is refused.

use rgraph_compiler::editor::Kind;
use rgraph_compiler::{Code, Diagnostic};
use rgraph_editor_tests::Editor;
use rgraph_plan::Graph;
use serde_json::json;

use crate::kit::*;

#[track_caller]
fn rename(editor: &mut Editor, name: &str, marked: &str, new: &str) -> Result<(), String> {
    let answer =
        editor.ask_at("rename", name, editor.find(name, marked), json!({ "newName": new }));
    answer.map(|edit| editor.apply(&edit)).map_err(|(_, message)| message)
}

#[test]
fn an_access_keeps_its_shader_variable() {
    let mut editor = project();
    editor.replace(
        MAIN,
        "use Inspect",
        "if false { compute Never { shader \"x\"; sample source.mip(0) in compute } }",
    );
    let before = editor.text(MAIN);
    let range = editor.ask("prepareRename", MAIN, "image sou$rce");
    assert_eq!(shown(&editor, MAIN, &range), "main.rgraph:8 source");
    rename(&mut editor, MAIN, "image $source", "photo").unwrap();
    for kept in
        ["image photo:", "sample photo as source\n", "sample photo.mip(0) as source in compute"]
    {
        assert!(editor.text(MAIN).contains(kept), "{}", editor.text(MAIN));
    }
    rename(&mut editor, MAIN, "image $photo", "source").unwrap();
    assert_eq!(editor.text(MAIN), before);
    assert_eq!(problems(&editor), [""; 0]);
}

#[test]
fn taking_the_name_of_another_variable_binds_nothing_else() {
    let shader =
        "@group(0) @binding(0) var<storage> a: u32; @group(0) @binding(1) var<storage> b: u32;
        @compute @workgroup_size(1) fn main() {}";
    let graph = "graph G { import buffer a: u32; compute P { shader \"s.wgsl\"; read a; keep; dispatch 1x1 } }";
    let mut editor = Editor::with_files(&[(MAIN, graph), ("s.wgsl", shader)]);
    rename(&mut editor, MAIN, "buffer $a", "b").unwrap();
    assert!(editor.text(MAIN).contains("read b as a;"));
}

#[test]
fn a_name_that_a_section_uses_changes_in_every_graph_that_has_the_section() {
    let mut editor = project();
    rename(&mut editor, MAIN, "image $result", "größe").unwrap();
    assert!(editor.text("other.rgraph").contains("import image größe:"));
    assert!(editor.text(PARTS).contains("{ sample größe; keep }"), "no shader, so no `as`");
    assert!(editor.text(MAIN).contains("dst = größe"));
    rename(&mut editor, PARTS, "== $high", "best").unwrap();
    assert!(editor.text(MAIN).contains("low | best = best"));
    assert_eq!(problems(&editor), [""; 0]);
}

#[test]
fn what_would_change_more_than_the_name_is_refused_with_the_reason() {
    let mut editor = Editor::with_files(&[(MAIN, "")]);
    for (marked, new, reason) in [
        ("const $a = 1", "2b", "is no name"),
        ("const $a = 1", "b c", "is no name"),
        ("$const a = 1", "b", "only a name"),
        ("graph G { flag $a; flag b }", "b", "`b` is given twice"),
        ("graph G { flag $a; if false { flag b } }", "b", "would mean something else"),
        ("const b = 1; graph G { const $a = 1; assert b == 1 }", "b", "would mean something else"),
        (
            "graph G { const $a = 1; if false { compute P { when frame > 0 } } }",
            "frame",
            "something else",
        ),
        ("graph G { extent $a; if false { compute P { dispatch a } } }", "host", "something else"),
        (
            "graph G { option o: x | y; option $a: x | y; assert o == a || true }",
            "x",
            "something else",
        ),
        (
            "graph G { for i in 0..1 { flag $a }; for i in 0..1 { flag c } }",
            "c",
            "the plan would change",
        ),
        ("graph G { flag $a\n compute P { when a && } }", "b", "syntax error at main.rgraph:2"),
        ("use \"std/mips.rgraph\"\ngraph G { call M = $MipChain() }", "Chain", "built in"),
        (
            "record R { $k: u32 }; graph G { if false { compute P { push { k = 1 } } } }",
            "n",
            "the `push` at",
        ),
        (
            "graph G { import buffer a: u32; compute P { shader \"s\"; read a as $b } }",
            "c",
            "only a name",
        ),
    ] {
        editor.splice(MAIN, 0..editor.text(MAIN).len(), &marked.replace('$', ""));
        let before = problems(&editor);
        let refusal = rename(&mut editor, MAIN, marked, new).expect_err(marked);
        assert!(refusal.contains(reason), "{marked}: {refusal}");
        editor.splice(MAIN, 0..0, "");
        assert_eq!(problems(&editor), before, "the attempt leaves no trace");
    }
}

/// All of a plan that has no name of the graph's in it.
fn skeleton(graph: &Graph) -> impl PartialEq + use<> {
    let work = |pass: &rgraph_plan::Pass| {
        let descriptors =
            pass.pipelines().iter().map(|it| (it.descriptors.clone(), it.push.clone()));
        (pass.condition, pass.uses.clone(), descriptors.collect::<Vec<_>>())
    };
    let passes: Vec<_> = graph.passes.iter().map(work).collect();
    (
        passes,
        graph.modules.clone(),
        graph.exprs.clone(),
        graph.history_groups.len(),
        graph.variants.len(),
    )
}

/// The compiler is the judge of the server's idea of names: with one use too few or too many, a
/// graph no longer compiles to the same.
fn rename_all(folder: &str, one_in: usize) -> usize {
    let (root, mut renamed) = (repository().join(folder), 0);
    let settings = json!({ "initializationOptions": { "include": [case_shaders()] } });
    let (mut editor, mut compiler) = (Editor::in_folder(&root, settings), compiler());
    let plans = |compiler: &mut rgraph_compiler::Compiler| -> Vec<_> {
        let outputs = graph_files(folder).into_iter().map(|path| compiler.compile(path));
        // This warning compares the names of fields with the shader's.
        let faults =
            |all: &[Diagnostic]| all.iter().filter(|it| it.code != Code::FieldOrder).count();
        outputs
            .map(|it| (faults(&it.diagnostics), it.graphs.iter().map(skeleton).collect::<Vec<_>>()))
            .collect()
    };
    let before = plans(&mut compiler);
    let mut counter = 0;
    for path in graph_files(folder) {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        for nth in 0.. {
            let index = compiler.index(&path);
            let mut declared: Vec<_> =
                index.declarations.iter().filter(|it| it.0.file == 0).collect();
            declared.sort_by_key(|it| it.0);
            let Some(&(&span, declaration)) = declared.get(nth) else { break };
            counter += 1;
            if counter % one_in != 0 {
                continue;
            }
            let new = json!({ "newName": format!("ä{counter}_{}", index.text(span)) });
            let mark = if editor.text(&name).starts_with('\u{feff}') { 3 } else { 0 };
            match editor.ask_at("rename", &name, span.start as usize + mark, new) {
                Ok(edit) => editor.apply(&edit),
                Err((_, why)) if declaration.kind == Kind::Field && why.contains("`push`") => {
                    continue;
                }
                Err((_, why)) => panic!("{name}, {}: {why}", index.text(span)),
            }
            for (name, text) in editor.texts.clone() {
                compiler.edit(&root.join(&name), Some(&text));
            }
            renamed += 1;
        }
    }
    assert!(plans(&mut compiler) == before);
    println!("{folder}: {renamed} of {counter} names");
    renamed
}

#[test]
fn the_names_of_the_language_cases_can_all_be_renamed() {
    assert!(rename_all("tests/tests/language/cases/good", 1) > 600);
}

#[test]
fn so_can_those_of_the_projects_graphs() {
    assert!(rename_all("graphs", if is_thorough() { 1 } else { 40 }) > 8);
}
