//! Files as editors save them.

use std::path::Path;

use rgraph_plan::Schedule;

use crate::kit::{Case, compiler, files_below, rendered};

type Change = fn(&str) -> String;

const CHANGES: [Change; 4] = [
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| text.replace("    ", "\t"),
    |text| text.trim_end().to_owned(),
];

const LONE_CR: Change = |text| text.replace('\n', "\r");

#[test]
fn a_bom_crlf_tabs_and_no_last_newline_give_the_same_bundle() {
    for example in ["bloom", "deferred", "indirect"] {
        let bundle = |change: Change| {
            let folder = tempfile::tempdir().unwrap();
            for path in files_below(&Path::new("../graphs/examples").join(example)) {
                let text = change(&std::fs::read_to_string(&path).unwrap());
                std::fs::write(folder.path().join(path.file_name().unwrap()), text).unwrap();
            }
            let output = compiler(Schedule::Balanced)
                .compile(folder.path().join(format!("{example}.rgraph")));
            assert!(output.diagnostics.is_empty(), "{}", rendered(&output));
            output.graphs[0].to_bundle()
        };
        let all: Change =
            |text| CHANGES.iter().rev().fold(text.to_owned(), |text, change| change(&text));
        let clean = bundle(str::to_owned);
        assert!(bundle(all) == clean, "{example}");
        // What a lone CR means in GLSL is up to its compiler.
        assert!(example == "indirect" || bundle(LONE_CR) == clean, "{example}");
    }
}

#[test]
fn nor_do_they_change_a_diagnostic() {
    let mut compiler = compiler(Schedule::Balanced);
    for case in Case::all(&["bad", "syntax"]) {
        let mut summary = |text: &str| -> Vec<_> {
            let diagnostics = compiler.compile_text(&case.path, text).diagnostics;
            diagnostics.into_iter().map(|it| (it.labels[0].line_column().0, it.message)).collect()
        };
        let clean = summary(&case.text);
        for change in CHANGES.into_iter().chain([LONE_CR]) {
            assert_eq!(summary(&change(&case.text)), clean, "{}", case.path.display());
        }
    }
}
