//! A keystroke in the temporal graph, through the protocol, against a cold `rgc check`.

use std::path::Path;

use rgraph_editor_tests::Editor;

use crate::check::check;
use crate::report::{Bound::AtMost, Report};
use crate::{Arguments, Benchmark, callgrind, median, timed};

const GRAPH: &str = "temporal.rgraph";
const RUNS: usize = 41;
const TARGET: f64 = 0.2;

/// Where a key is typed and then deleted: one that leaves the graph sound, so that every stage
/// runs for every variant, and one that breaks a statement.
const KEYS: [(&str, &str, &str); 2] =
    [("keystroke", "in 0.5$..", "1"), ("keystroke that is an error", "extent output$", "(")];

/// The graph is open, and has been checked once.
fn editor() -> Editor {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("graphs");
    let mut editor = Editor::in_folder(&folder, serde_json::json!({}));
    editor.open(GRAPH);
    editor
}

/// `measure` gets the work from sending the change to receiving its diagnostics.
fn keystroke<T>(editor: &mut Editor, key: usize, measure: impl FnOnce(&mut dyn FnMut()) -> T) -> T {
    let (at, text) = (editor.find(GRAPH, KEYS[key].1), KEYS[key].2);
    let measured = measure(&mut || editor.splice(GRAPH, at..at, text));
    assert_eq!(editor.diagnostics[GRAPH].is_empty(), key == 0);
    editor.splice(GRAPH, at..at + text.len(), "");
    measured
}

pub fn probe() {
    callgrind::counted(&mut || drop(check()));
    let mut editor = editor();
    (0..KEYS.len()).for_each(|key| keystroke(&mut editor, key, callgrind::counted));
}

pub fn measure(arguments: &Arguments, report: &mut Report) {
    let mut editor = editor();
    // They take turns, so that they meet the same noise.
    let runs = [(); RUNS].map(|()| {
        let [sound, broken] = [0, 1].map(|key| keystroke(&mut editor, key, |work| timed(work)));
        [timed(|| drop(check())), sound, broken]
    });
    let ms = [0, 1, 2].map(|at| median(runs.iter().map(|run| run[at].as_secs_f64() * 1e3)));
    let counts = arguments.instructions(Benchmark::Editor);
    let names = ["cold rgc check", KEYS[0].0, KEYS[1].0];
    let rows = [0, 1, 2]
        .map(|at| (names[at].to_owned(), [counts.as_ref().map(|it| it[at] / 1e6), Some(ms[at])]));
    report.table("The temporal graph in an editor", ["M instructions", "ms"], &rows);
    let worst = |all: &[f64]| all[1].max(all[2]) / all[0];
    report.target("keystroke: time over a cold check's", Some(worst(&ms)), AtMost(TARGET));
    report.target(
        "keystroke: instructions over a cold check's",
        counts.as_deref().map(worst),
        AtMost(TARGET),
    );
}
