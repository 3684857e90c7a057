//! Feeds arbitrary text to the compiler.

use std::cell::RefCell;

use rgraph_compiler::{Compiler, Settings};
use rgraph_plan::Schedule;

/// The text is taken to lie beside the language tests' shaders, so that it can name them.
const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language/shaders/fuzz.rgraph");
/// Texts after which a compiler, and all that it remembers, is dropped.
const TEXTS_PER_COMPILER: u32 = 1000;

thread_local! {
    /// A compiler, which keeps its shaders, and the number of texts so far.
    static COMPILER: RefCell<(Option<Compiler>, u32)> = const { RefCell::new((None, 0)) };
}

/// Compiles `data` as a graph file.
///
/// # Panics
/// If the compiler does, if a diagnostic can't be drawn or has no help, or if the verifier
/// refuses what the compiler let through.
pub fn run(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    // Other files of this machine are not for the fuzzer to name.
    let paths = text.split('"').skip(1).filter_map(|rest| rest.split_whitespace().next());
    if paths.into_iter().any(|path| path.starts_with('/') || path.contains("../")) {
        return;
    }
    let output = COMPILER.with_borrow_mut(|(compiler, texts)| {
        let schedules = [Schedule::Balanced, Schedule::Memory, Schedule::Ordered];
        let schedule = schedules[(*texts / TEXTS_PER_COMPILER) as usize % schedules.len()];
        compiler.take_if(|_| texts.is_multiple_of(TEXTS_PER_COMPILER));
        *texts = texts.wrapping_add(1);
        let fresh = || Compiler::new(Settings { include: Vec::new(), schedule });
        compiler.get_or_insert_with(fresh).compile_text(PATH, &text)
    });
    for diagnostic in &output.diagnostics {
        assert!(!diagnostic.help.is_empty() && !diagnostic.labels.is_empty(), "{diagnostic}");
        assert!(diagnostic.render(false).contains(diagnostic.code.name()));
        assert!(diagnostic.to_json().contains(diagnostic.code.name()));
    }
    assert!(output.graphs.is_empty() || !output.has_errors());
    for graph in &output.graphs {
        graph.verify_all().unwrap_or_else(|error| panic!("{error}"));
    }
}
