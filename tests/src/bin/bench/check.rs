//! `rgc check` of the temporal graph, against naga alone on the same shaders.

use std::hint::black_box;

use naga::back::{pipeline_constants::process_overrides, spv};
use naga::valid::{ValidationFlags, Validator};
use rgraph_compiler::{Compiler, Settings};
use rgraph_spirv::WgslText;

use crate::report::{Bound::AtMost, Report};
use crate::{Arguments, Benchmark, callgrind, median, timed};

const GRAPH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../graphs/temporal.rgraph");
const RUNS: usize = 9;

/// All that `rgc check` does, but for starting a process and printing a line.
pub fn check() -> Compiler {
    let mut compiler = Compiler::new(Settings::default());
    let diagnostics = compiler.check(GRAPH);
    assert!(diagnostics.is_empty(), "{}", diagnostics[0].render(false));
    compiler
}

/// Parses and validates each distinct text once, and writes each entry point that is used.
fn naga_alone(texts: &[WgslText<'_>]) {
    let options = spv::Options { lang_version: (1, 4), ..Default::default() };
    for text in texts {
        let module = naga::front::wgsl::parse_str(text.code).unwrap();
        let mut validator = Validator::new(ValidationFlags::all(), spv::supported_capabilities());
        let info = validator.validate(&module).unwrap();
        for (name, overrides) in &text.entries {
            let shader_stage =
                module.entry_points.iter().find(|it| it.name == *name).unwrap().stage;
            let values = overrides.iter().cloned().collect();
            let (module, info) =
                process_overrides(&module, &info, Some((shader_stage, name)), &values).unwrap();
            let entry = spv::PipelineOptions { shader_stage, entry_point: name.to_string() };
            black_box(spv::write_vec(&module, &info, &options, Some(&entry)).unwrap());
        }
    }
}

pub fn probe() {
    let compiler = check();
    let texts = compiler.shaders().wgsl();
    callgrind::counted(&mut || drop(check()));
    callgrind::counted(&mut || naga_alone(&texts));
}

pub fn measure(arguments: &Arguments, report: &mut Report) {
    let compiler = check();
    let texts = compiler.shaders().wgsl();
    // The two take turns, so that they meet the same noise.
    let runs = [(); RUNS].map(|()| [timed(|| drop(check())), timed(|| naga_alone(&texts))]);
    let ms = [0, 1].map(|at| median(runs.iter().map(|run| run[at].as_secs_f64() * 1e3)));
    let counts = arguments.instructions(Benchmark::Check);
    let row = |name: &str, at: usize| {
        (name.to_owned(), [counts.as_ref().map(|it| it[at] / 1e6), Some(ms[at])])
    };
    let entries: usize = texts.iter().map(|text| text.entries.len()).sum();
    let title = format!("The temporal graph: {} shader texts, {entries} entry points", texts.len());
    report.table(&title, ["M instructions", "ms"], &[row("rgc check", 0), row("naga alone", 1)]);
    report.target("rgc check: time over naga's", Some(ms[0] / ms[1]), AtMost(2.0));
    report.target(
        "rgc check: instructions over naga's",
        counts.map(|it| it[0] / it[1]),
        AtMost(2.0),
    );
}
