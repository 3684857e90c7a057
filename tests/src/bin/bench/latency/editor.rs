//! The language server, from a message to its answer.

use rgraph_editor_tests::Editor;
use serde_json::json;

use super::project::{GRAPH, Project, WGSL};
use super::{Table, sample};
use crate::timed;

fn open(project: &Project) -> Editor {
    let mut editor = Editor::in_folder(project.folder(), json!({}));
    editor.open(GRAPH);
    assert!(editor.diagnostics[GRAPH].is_empty());
    editor
}

/// Types a digit at the `$` of `marked`, and deletes it again.
fn keystroke(editor: &mut Editor, file: &str, marked: &str) -> f64 {
    let at = editor.find(file, marked);
    sample(|| {
        let time = timed(|| editor.splice(file, at..at, "1"));
        assert!(editor.diagnostics.values().all(Vec::is_empty));
        editor.splice(file, at..at + 1, "");
        time
    })
}

/// Asks about the `$` of `marked`. An edit comes first, so that nothing is known already.
fn request(editor: &mut Editor, feature: &str, marked: &str) -> f64 {
    let at = editor.find(GRAPH, marked);
    sample(|| {
        editor.replace(GRAPH, "graph", "graph");
        timed(|| {
            let answer = editor.ask_at(feature, GRAPH, at, json!({ "newName": "renamed" }));
            assert!(answer.unwrap().to_string().len() > "null".len());
        })
    })
}

pub fn measure(table: &mut Table) {
    let projects = Project::all(&WGSL, 0);
    table.add("editor: open", projects.each_ref().map(|it| sample(|| timed(|| drop(open(it))))));
    let mut editors = projects.each_ref().map(open);
    let mut add = |name: &str, measure: &dyn Fn(&mut Editor) -> f64| {
        table.add(&format!("editor: {name}"), editors.each_mut().map(measure));
    };
    add("key", &|editor| keystroke(editor, GRAPH, "gain * 0.5$"));
    add("completion", &|editor| request(editor, "completion", "sample $i3"));
    add("hover", &|editor| request(editor, "hover", "sample $i3"));
    add("rename", &|editor| request(editor, "rename", "extent $output"));
    let shader = projects[0].shader(0);
    add("key in a shader", &|editor| {
        editor.open(&shader);
        keystroke(editor, &shader, "+ 0.5$")
    });
}
