//! `rgc explain`.

use std::collections::BTreeSet;

use rgraph_compiler::Code;
use serde_json::Value;

use crate::{Project, blocks};

/// The codes that an example gives. A block whose first line is `// NAME` is that file.
fn codes_of(example: &str) -> BTreeSet<String> {
    let (project, mut command) = (Project::new(), "check example.rgraph");
    for (language, text) in blocks(example) {
        let first = text.lines().next().unwrap();
        match language {
            "sh" => command = first.strip_prefix("rgc ").unwrap(),
            _ => project.write(first.strip_prefix("// ").unwrap_or("example.rgraph"), text),
        }
    }
    let found = project.rgc(&format!("{command} --format json --deny-warnings"));
    assert_eq!(found.status, i32::from(!found.stdout.is_empty()), "{}", found.stderr);
    let code = |line| serde_json::from_str::<Value>(line).unwrap()["code"].as_str().unwrap().into();
    found.stdout.lines().map(code).collect()
}

#[test]
fn each_wrong_example_gives_its_code_alone_and_each_right_one_is_clean() {
    let mut faults = Vec::new();
    for code in Code::ALL {
        let text = Project::new().succeeds(&format!("explain {code}"));
        let (shared, examples) = text.split_once("\nWrong:").unwrap_or_else(|| panic!("{code}"));
        let (wrong, right) = examples.split_once("\nRight:").unwrap();
        let found = [wrong, right].map(|example| codes_of(&format!("{shared}{example}")));
        if found != [[code.to_string()].into(), [].into()] {
            faults.push((code, found));
        }
    }
    assert_eq!(faults, []);
}

#[test]
fn codes_are_listed_suggested_and_pointed_to() {
    let project = Project::new();
    let list = project.succeeds("explain");
    assert_eq!(list.lines().filter(|line| line.ends_with('.')).count(), Code::ALL.len());
    assert_eq!(project.succeeds("explain abi_push"), project.succeeds("explain rgc::abi_push"));
    project.fails("explain abi_psuh", 2, "did you mean `abi_push`?");
    project.fails("check absent.rgraph", 1, "`rgc explain io`");
}
