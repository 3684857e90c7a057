//! Positions in any encoding, half-typed text, and an editor that misbehaves.

use fastrand::Rng;
use rgraph_editor_tests::Editor;
use serde_json::{Value, json};

use crate::kit::*;

#[test]
fn positions_are_right_in_each_encoding_and_way_of_saving() {
    let graph = "const größe = 1; const 𝔘 = größe // 🙂\ngraph 图 { // 🙂\n  const 𝔘𝔘 =𝔘 + größe; assert 𝔘𝔘 == 2 }\n";
    for encoding in [None, Some("utf-8"), Some("utf-16"), Some("utf-32")] {
        for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
            let text = mark.to_owned() + &graph.replace('\n', end);
            let general = json!({ "general": { "positionEncodings": Vec::from_iter(encoding) } });
            let mut editor =
                Editor::with_settings(&[(MAIN, &text)], json!({ "capabilities": general }));
            assert_eq!(editor.capabilities["positionEncoding"], encoding.unwrap_or("utf-16"));
            let answer = editor.ask("references", MAIN, "+ grö$ße");
            assert_eq!(
                locations(&editor, &answer),
                ["main.rgraph:1 größe", "main.rgraph:1 größe", "main.rgraph:3 größe"]
            );
            editor.replace(MAIN, "𝔘𝔘 ==", "𝔘𝔘𝔘 ==");
            assert_eq!(problems(&editor), ["unknown_name main.rgraph:3 𝔘𝔘𝔘"]);
            let fixes = editor.ask("codeAction", MAIN, "𝔘𝔘$𝔘");
            editor.apply(&fixes[0]["edit"]);
            let edit = editor.ask_at(
                "rename",
                MAIN,
                editor.find(MAIN, "=$𝔘 +"),
                json!({ "newName": "é" }),
            );
            editor.apply(&edit.unwrap());
            let renamed = text.replace("const 𝔘 =", "const é =").replace("=𝔘 +", "=é +");
            assert_eq!(editor.text(MAIN), renamed);
            let edits = editor.ask("formatting", MAIN, "$const");
            editor.apply(&json!({ "changes": { editor.uri(MAIN): edits } }));
            assert_eq!(editor.text(MAIN), rgraph_compiler::format(MAIN, &renamed).unwrap());
            assert_eq!(editor.ask("formatting", MAIN, "$const"), json!([]));
        }
    }
}

#[test]
fn a_file_that_is_open_by_two_paths_has_the_text_that_was_touched_last() {
    const OTHER: &str = "lib/../main.rgraph";
    let mut editor = Editor::with_files(&[(MAIN, "const A = 1"), ("lib/b.rgraph", "")]);
    editor.replace(MAIN, "const", "const B = 2\nconst");
    editor.open(OTHER);
    editor.replace(OTHER, "1", "other");
    assert_eq!(problems(&editor), ["unknown_name main.rgraph:1 other"]);
    editor.replace(MAIN, "1", "first");
    assert_eq!(problems(&editor), ["unknown_name main.rgraph:2 first"]);
    assert!(editor.ask("hover", OTHER, "const $A").to_string().contains("A = other"));
    editor.close(OTHER);
    editor.replace(MAIN, "first", "B + last");
    assert_eq!(problems(&editor), ["unknown_name main.rgraph:2 last"]);
}

#[test]
fn options_are_announced_only_to_an_editor_that_knows_them() {
    let plain = Editor::with_files(&[(MAIN, "")]).capabilities;
    assert_eq!([&plain["renameProvider"], &plain["codeActionProvider"]], [true, true]);
    let known = json!({ "textDocument": {
        "rename": { "prepareSupport": true },
        "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } },
    } });
    let rich = Editor::with_settings(&[(MAIN, "")], json!({ "capabilities": known })).capabilities;
    assert_eq!(rich["renameProvider"]["prepareProvider"], true);
    assert_eq!(rich["codeActionProvider"]["codeActionKinds"], json!(["quickfix"]));
}

#[test]
fn a_half_typed_file_still_has_its_names() {
    let mut editor = project();
    editor.replace(
        MAIN,
        "use Inspect\n    assert Down before Soften.Up\n}\n",
        "transfer T {\n copy small to",
    );
    assert!(
        problems(&editor).iter().all(|it| it.starts_with("syntax main.rgraph:25")),
        "{:?}",
        problems(&editor)
    );
    for marked in ["copy $small", "write $small"] {
        let answer = editor.ask("definition", MAIN, marked);
        assert_eq!(locations(&editor, &answer), ["main.rgraph:10 small"]);
        assert!(editor.ask("hover", MAIN, marked).to_string().contains("960x540"));
    }
    editor.replace(MAIN, "small to", "small to ");
    assert!(editor.ask("completion", MAIN, "small to $").to_string().contains("\"result\""));
    assert!(editor.ask("formatting", MAIN, "$use").is_null());
}

/// Asks all that can be asked, and checks each range of each answer against the text.
fn ask_all(editor: &mut Editor, name: &str, offset: usize) {
    const REFUSED: i32 = -32803;
    let params = json!({ "newName": "fresh", "context": { "includeDeclaration": true } });
    for feature in
        ["definition", "references", "hover", "completion", "codeAction", "rename", "formatting"]
    {
        match editor.ask_at(feature, name, offset, params.clone()) {
            Ok(Value::Array(all)) if all.first().is_some_and(|it| it["uri"].is_string()) => {
                locations(editor, &all.into());
            }
            Ok(_) | Err((REFUSED, _)) => {}
            Err(error) => panic!("{feature} at {offset}: {error:?}\n{}", editor.text(name)),
        }
    }
    problems(editor);
}

#[test]
fn every_request_is_answered_while_a_file_is_typed_and_mauled() {
    let (mut editor, mut rng) = (project(), Rng::with_seed(7));
    let (stride, maulings) = if is_thorough() { (1, 3000) } else { (9, 80) };
    editor.open(PARTS);
    for (name, text) in &PROJECT[..2] {
        for end in (0..text.len()).step_by(stride).chain([text.len()]) {
            editor.splice(name, 0..editor.text(name).len(), &text[..end]);
            ask_all(&mut editor, name, end);
        }
        for _ in 0..maulings {
            let start = rng.usize(..text.len());
            let end = text.len().min(start + rng.usize(..12));
            let junk = rng
                .choice(["", "{", "}", "(", "\"", "🙂", "é", "\n", "//", ".", ",", " if "])
                .unwrap();
            editor.splice(name, start..end, junk);
            ask_all(&mut editor, name, start + junk.len());
            editor.splice(name, start..start + junk.len(), &text[start..end]);
        }
    }
    assert_eq!(problems(&editor), [""; 0]);
}

#[test]
fn text_that_splices_itself_without_end_is_refused_for_renaming() {
    let doubling: String =
        (0..40).map(|n| format!("section S{n} {{ use S{0}; use S{0} }}\n", n + 1)).collect();
    let text = format!(
        "{doubling} section S40 {{ use S0 }}\n graph G {{ flag f; if false {{ use S0 }} }}"
    );
    let mut editor = Editor::with_files(&[(MAIN, &text)]);
    let answer =
        editor.ask_at("rename", MAIN, editor.find(MAIN, "flag $f"), json!({ "newName": "g" }));
    assert!(answer.unwrap_err().1.contains("past a limit"));
}

#[test]
fn wrong_messages_get_errors_and_end_nothing() {
    let mut editor = project();
    let document = json!({ "uri": editor.uri(MAIN) });
    let code = |editor: &mut Editor, method, params| editor.request(method, params).unwrap_err().0;
    assert_eq!(code(&mut editor, "workspace/nothing", json!({})), -32601);
    assert_eq!(
        code(&mut editor, "textDocument/nothing", json!({ "textDocument": document })),
        -32601
    );
    assert_eq!(code(&mut editor, "textDocument/hover", Value::Null), -32602);
    assert_eq!(
        code(&mut editor, "textDocument/hover", json!({ "textDocument": document })),
        -32602
    );
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": { "uri": "file:///absent.rgraph" } }),
    );
    editor.notify("textDocument/didOpen", json!(3));
    for uri in [editor.uri(MAIN), editor.uri("absent.rgraph"), editor.uri(SHADER)] {
        let far = json!({ "textDocument": { "uri": uri }, "position": { "line": 9999, "character": 9999 } });
        assert_eq!(editor.request("textDocument/hover", far), Ok(Value::Null));
    }
    assert!(!editor.ask("hover", MAIN, "image $small").is_null());
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(code(&mut editor, "textDocument/hover", Value::Null), -32600);
}
