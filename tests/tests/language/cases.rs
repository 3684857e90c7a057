//! The cases' marks and runs.

use std::sync::Arc;

use rgraph_compiler::Diagnostic;
use rgraph_host::{Gpu, Runner};
use rgraph_plan::{Graph, Requirements, Schedule, parse_extent};
use rgraph_runtime::{InstanceSettings, Rect};
use rgraph_tests::gpu;

use crate::kit::{Case, SCHEDULES, compiler, judge, wrapped};

#[test]
fn good_graphs_compile_and_verify_under_each_schedule() {
    judge(&Case::all(&["good"]), &SCHEDULES);
}

#[test]
fn bad_graphs_get_exactly_their_marks() {
    judge(&Case::all(&["bad"]), &[Schedule::Balanced]);
}

#[test]
fn a_syntax_error_hides_no_other_error_and_causes_none() {
    judge(&Case::all(&["syntax"]), &[Schedule::Balanced]);
}

#[test]
fn foreign_shaders_are_checked_like_wgsl() {
    judge(&Case::all(&["foreign"]), &[Schedule::Balanced]);
}

#[test]
fn checking_finds_all_that_compiling_does() {
    let mut compiler = compiler(Schedule::Balanced);
    let json = |all: Vec<Diagnostic>| all.iter().map(Diagnostic::to_json).collect::<Vec<_>>();
    for Case { path, .. } in Case::all(&["good", "bad"]) {
        assert_eq!(json(compiler.check(&path)), json(compiler.compile(&path).diagnostics));
    }
}

#[test]
fn wrong_marks_fail_a_case() {
    for body in [
        "export buffer out: u32",
        "export buffer out: u32 //~ range",
        "export buffer out: u32\nflag shot //~ read_before_write",
    ] {
        let case = Case { path: "case.rgraph".into(), text: wrapped(body) };
        assert!(case.fault(&case.compile(&mut compiler(Schedule::Balanced))).is_some(), "{body}");
    }
}

#[test]
fn runs_give_exact_texels() {
    let mut compiler = compiler(Schedule::Balanced);
    let (mut needs, mut runs) = (Requirements::default(), Vec::new());
    let cases = Case::all(&["good", "foreign"]);
    for case in cases.iter().filter(|case| case.text.contains("//@")) {
        let graph = Arc::new(case.compile(&mut compiler).graphs.pop().expect("it compiles"));
        needs.merge(&Requirements::of(&graph));
        let directives = case.text.lines().filter_map(|line| line.strip_prefix("//@ run "));
        runs.extend(directives.map(|directive| (case, graph.clone(), directive)));
    }
    assert!(runs.len() > 70);
    gpu::with_device(needs, Requirements::default(), |gpu| {
        let mut wrong = Vec::new();
        for (case, graph, directive) in runs {
            let name = format!("{}: {directive}", case.path.display());
            println!("{name}");
            let [found, expected] = run(gpu, &graph, directive);
            if found != expected {
                wrong.push(format!("{name}\n  found {found:?}"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    });
}

/// The texels found, and those that the directive expects.
fn run(gpu: &Gpu, graph: &Arc<Graph>, directive: &str) -> [Vec<u32>; 2] {
    let (arguments, formula) = directive.split_once(" => ").unwrap();
    let (mut size, mut frames, mut settings) = ([0; 2], 1, Vec::new());
    for pair in arguments.split(' ').collect::<Vec<_>>().chunks(2) {
        match (pair[0], pair[1].split_once('=')) {
            ("--extent", Some(("output", sides))) => size = parse_extent(sides).unwrap(),
            ("--frames", None) => frames = pair[1].parse().unwrap(),
            ("--set", Some(setting)) => settings.push(setting),
            _ => panic!("no such argument: {pair:?}"),
        }
    }
    let (fixed, each_frame): (Vec<_>, Vec<_>) = settings
        .into_iter()
        .partition(|(name, _)| graph.option_id(name).is_ok() || graph.param_id(name).is_ok());
    let (program, config) = (gpu::program(gpu.device(), graph), gpu::config(graph, size, &fixed));
    let mut runner = Runner::new(gpu, &program, &config, InstanceSettings::default()).unwrap();
    for _ in 0..frames {
        gpu::frame(&mut runner, |frame| {
            each_frame.iter().try_for_each(|&(name, value)| {
                let numbers: Vec<u32> = value.split(['x', ',']).flat_map(str::parse).collect();
                match numbers[..] {
                    [] => frame.set_flag(name, value == "true"),
                    [x, y, width, height] => frame.set_rect(name, Rect { x, y, width, height }),
                    _ => frame.set_active(name, &numbers),
                }
            })
        });
    }
    let texel = |x, y| {
        let terms = formula.split(" + ");
        terms.map(|term| term.split(" * ").map(|word| factor(word, x, y)).product::<u32>()).sum()
    };
    let found = gpu::read(&mut runner, "result");
    gpu.check_validation().unwrap_or_else(|error| panic!("{error}"));
    [found, gpu::texels(size, texel)]
}

/// `x`, `y`, a number, or `min` of these.
fn factor(word: &str, x: u32, y: u32) -> u32 {
    match (word, word.strip_prefix("min(")) {
        (_, Some(list)) => {
            list.trim_end_matches(')').split(", ").map(|word| factor(word, x, y)).min().unwrap()
        }
        ("x", _) => x,
        ("y", _) => y,
        (number, _) => number.parse().unwrap(),
    }
}
