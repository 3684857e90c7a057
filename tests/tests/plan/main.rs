//! The compiler against the verifier: random graphs, and mutants of compiled plans and bundles.

mod bundles;
mod generate;
mod mutation;
mod oracle;
mod random;

use std::ops::Range;
use std::path::Path;

use rgraph_compiler::{Compiler, Output, Settings};
use rgraph_plan::{Graph, Schedule};

/// The seeds of a test. `RGRAPH_SEEDS=1000..9000` gives a longer or another run.
fn seeds(count: u64) -> Range<u64> {
    let Ok(range) = std::env::var("RGRAPH_SEEDS") else { return 0..count };
    let (start, end) = range.split_once("..").expect("RGRAPH_SEEDS is a range");
    start.parse().unwrap()..end.parse().unwrap()
}

fn compile(text: &str, schedule: Schedule) -> Output {
    Compiler::new(Settings { include: Vec::new(), schedule })
        .compile_text(Path::new("random.rgraph"), text)
}

fn only_graph(mut output: Output, what: &str) -> Graph {
    if let Some(error) = output.diagnostics.iter().find(|it| !it.code.is_warning()) {
        panic!("{what}\n{}", error.render(false));
    }
    output.graphs.pop().unwrap()
}

/// The random graph of a seed, and its text.
fn random_graph(seed: u64, schedule: Schedule) -> (Graph, String) {
    let text = generate::Generator::new(seed).finish();
    let what = format!("seed {seed}, {schedule:?}:\n{text}");
    (only_graph(compile(&text, schedule), &what), what)
}

/// One of the graphs that the renderer uses.
fn shipped_graph(file: &str) -> Graph {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../graphs").join(file);
    let settings = Settings { include: Vec::new(), schedule: Schedule::Balanced };
    only_graph(Compiler::new(settings).compile(&path), file)
}
