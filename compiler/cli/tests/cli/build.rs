//! `rgc build` and `rgc verify`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rgraph_plan::Graph;

use crate::{GRAPH, Project, SHADER};

#[test]
fn a_bundle_does_not_depend_on_folders_or_line_ends() {
    let project = Project::new();
    project.succeeds("build frame.rgraph -o a.rgplan");
    let verdict = project.succeeds("verify a.rgplan");
    assert!(verdict.starts_with("graph Frame: no hazard in 2 variants\n  interface "), "{verdict}");

    let as_saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let other = Project::new();
    other.write("deep/er/frame.rgraph", as_saved(GRAPH).replace("    ", "\t"));
    other.write("deep/er/fill shader.wgsl", as_saved(SHADER));
    other.succeeds("build deep/er/frame.rgraph");
    assert!(other.read("deep/er/frame.rgplan") == project.read("a.rgplan"));
}

#[test]
fn a_failed_build_leaves_everything_as_it_was() {
    let project = Project::new();
    let build = "build frame.rgraph -o out.rgplan --depfile out.d";
    project.succeeds(build);
    let state = || {
        let files = std::fs::read_dir(project.path("")).unwrap().count();
        (files, ["out.rgplan", "out.d", "frame.rgraph"].map(|name| project.read(name)))
    };
    let before = state();
    project.fails("build frame.rgraph -o frame.rgraph", 2, "a source of this build");
    project.fails("build frame.rgraph -o frame.rgraph/out.rgplan", 1, "cannot write");
    project.write("fill shader.wgsl", "fn main(");
    project.fails(build, 1, "rgc::shader");
    assert!(state() == before);
}

#[test]
fn the_depfile_lists_every_source() {
    let project = Project::new();
    project.succeeds("build frame.rgraph -o out.rgplan --depfile out.d");
    let rule = String::from_utf8(project.read("out.d")).unwrap();
    assert!(rule.starts_with("out.rgplan:"), "{rule}");
    assert!(rule.contains("frame.rgraph") && rule.contains("fill\\ shader.wgsl"), "{rule}");
}

#[test]
fn set_changes_the_defaults_of_a_bundle() {
    let project = Project::new();
    project.succeeds("build frame.rgraph --set debug=true --schedule memory");
    assert!(project.succeeds("plan frame.rgplan").contains("Inspect"));
    assert!(!project.succeeds("plan frame.rgplan --set debug=false").contains("Inspect"));
    project.fails("plan frame.rgplan --schedule ordered", 2, "built with `--schedule memory`");
}

#[test]
fn each_kind_of_damage_has_its_own_message() {
    let project = Project::new();
    project.succeeds("build frame.rgraph");
    let bundle = project.read("frame.rgplan");
    let changed = |index: usize| {
        let mut bytes = bundle.clone();
        bytes[index] ^= 2;
        bytes
    };
    let mut racing = Graph::from_bundle(&bundle).unwrap();
    racing.variants[0].steps[1].barriers.clear();
    for (bytes, message) in [
        (Vec::new(), "not a plan bundle"),
        (GRAPH.into(), "not a plan bundle"),
        (bundle[..bundle.len() / 2].to_vec(), "cut short"),
        (changed(8), "format version 3"),
        (changed(bundle.len() / 2), "don't match its hash"),
        (racing.to_bundle(), "at pass `Finish`"),
    ] {
        project.write("damaged.rgplan", bytes);
        project.fails("verify damaged.rgplan", 1, message);
        project.fails("plan damaged.rgplan", 1, message);
    }
}

struct Watcher(Child, mpsc::Receiver<String>);

impl Watcher {
    fn start(project: &Project, arguments: &str) -> Self {
        let mut command = project.command(&format!("build frame.rgraph --watch {arguments}"));
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self(child, lines)
    }

    /// Waits for a build that says `text`, and for its end.
    #[track_caller]
    fn says(&self, text: &str) {
        for text in [text, "watching"] {
            // The limit only turns a hang into a failure.
            while !self.1.recv_timeout(Duration::from_secs(120)).unwrap().contains(text) {}
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn watch_builds_again_and_outlives_an_error() {
    let project = Project::new();
    project.fails("build frame.rgraph --watch --set nothing=1", 2, "nothing");
    let watcher = Watcher::start(&project, "--set debug=true");
    watcher.says("wrote");
    let first = project.read("frame.rgplan");
    project.write("fill shader.wgsl", "fn main(");
    watcher.says("rgc::shader");
    assert!(project.read("frame.rgplan") == first);
    project.write("fill shader.wgsl", SHADER.replace("id.x)", "id.x + 1)"));
    watcher.says("wrote");
    assert!(project.read("frame.rgplan") != first);
    project.write("frame.rgraph", GRAPH.replace("debug", "inspect"));
    watcher.says("`debug`");
    project.write("frame.rgraph", GRAPH);
    watcher.says("wrote");
}

#[test]
fn watch_sees_a_file_that_is_named_first_and_written_later() {
    let project = Project::new();
    project.write("frame.rgraph", format!("use \"new/more.rgraph\"\n{GRAPH}"));
    project.write("lib/value.wgsl", "const VALUE = 1u;");
    std::fs::remove_file(project.path("fill shader.wgsl")).unwrap();
    let watcher = Watcher::start(&project, "-I lib");
    watcher.says("more.rgraph");
    project.write("new/more.rgraph", "const N = 1");
    watcher.says("there is no shader file");
    let includes = "#include \"value.wgsl\"\n#include \"last.wgsl\"\n";
    project.write("fill shader.wgsl", includes.to_owned() + &SHADER.replace("id.x)", "VALUE)"));
    watcher.says("last.wgsl");
    project.write("lib/last.wgsl", "const LAST = 1u;");
    watcher.says("wrote");
    // This one hides the library's.
    project.write("value.wgsl", "const VALUE = ;");
    watcher.says("rgc::shader");
}

#[test]
fn watch_sees_a_header_that_hides_another_from_a_file_further_out() {
    let project = Project::new();
    let graph = r#"graph G { compute P { keep; shader "idle.comp"; dispatch count 1 } }"#;
    let include = "#extension GL_GOOGLE_include_directive : require\n#include \"inner/a.h\"";
    project.write("frame.rgraph", graph);
    project.write("idle.comp", format!("#version 450\n{include}\nvoid main() {{}}"));
    project.write("inner/a.h", "#include \"b.h\"\n");
    project.write("lib/b.h", "\n");
    let watcher = Watcher::start(&project, "-I lib");
    watcher.says("wrote");
    // Whether this one is taken depends on the compiler, so it must be asked again.
    project.write("b.h", "\n");
    watcher.says("wrote");
}

#[test]
fn files_that_would_replace_each_other_are_refused_by_any_spelling() {
    let project = Project::new();
    project.write("sub/keep", "");
    let run = "run frame.rgraph --extent output=4x4 --output result=a.bin";
    for call in [
        "build frame.rgraph -o a.bin --depfile sub/../a.bin",
        "build frame.rgraph --depfile ./frame.rgplan",
        &format!("{run} --profile sub/../a.bin"),
    ] {
        project.fails(call, 2, "name the same file");
    }
    project.fails(&format!("{run} --output result=./a.bin"), 2, "more than one `--output`");
    project.fails("build frame.rgraph -o gone/a.rgplan --depfile a.d", 1, "cannot write gone");
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 3);
}
