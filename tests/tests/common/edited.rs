//! Compiles the shipped graphs with faults planted in their shaders.

use std::fs;
use std::path::{Path, PathBuf};

use rgraph_compiler::{Compiler, Output, Settings};

/// Found from the working folder, so that the test also runs away from where it was built.
fn shipped_graphs() -> PathBuf {
    let here = std::env::current_dir().unwrap();
    let mut candidates = here.ancestors().map(|folder| folder.join("graphs"));
    candidates
        .find(|graphs| graphs.join("abi.rgraph").is_file())
        .expect("run inside the repository")
}

fn copy_tree(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_tree(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// Compiles `graph` in a copy of the folder, after each (shader, old text, new text) edit.
/// One with no old text adds a file.
pub fn compile_edited(graph: &str, edits: &[(&str, &str, &str)]) -> Output {
    let copy = tempfile::tempdir().unwrap();
    copy_tree(&shipped_graphs(), copy.path());
    for (shader, old, new) in edits {
        let path = copy.path().join("shaders").join(shader);
        let text = if old.is_empty() { String::new() } else { fs::read_to_string(&path).unwrap() };
        assert!(text.contains(old), "{shader} no longer has `{old}`");
        fs::write(path, text.replace(old, new)).unwrap();
    }
    Compiler::new(Settings::default()).compile(copy.path().join(graph))
}
