//! The files for editors. `./x test` installs the packages that their script needs.

use std::collections::BTreeSet;
use std::process::Command;

use crate::kit::{graph_files, repository};

const EXTENSION: &str = "compiler/lsp/editors/vscode";

#[test]
fn the_extension_starts_the_server_and_its_grammar_colours_every_graph() {
    let mut node = Command::new("node");
    node.current_dir(repository().join(EXTENSION)).arg("test.js").args(graph_files("graphs"));
    let output = node.output().expect("node is on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_textmate_grammar_has_each_keyword_of_the_parsers() {
    let read = |path: &str| std::fs::read_to_string(repository().join(path)).unwrap();
    let (pest, textmate) = (
        read("compiler/core/src/syntax/rgraph.pest"),
        read(&format!("{EXTENSION}/rgraph.tmLanguage.json")),
    );
    let known: BTreeSet<_> = textmate.split(|c: char| !c.is_alphabetic() && c != '_').collect();
    let is_keyword =
        |word: &&str| word.len() > 1 && word.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let keywords: Vec<_> = pest.split('"').filter(is_keyword).collect();
    assert!(keywords.len() > 100);
    assert_eq!(
        keywords.into_iter().filter(|word| !known.contains(word)).collect::<Vec<_>>(),
        [""; 0]
    );
}
