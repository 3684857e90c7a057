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

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn watch_builds_again_and_outlives_an_error() {
    let project = Project::new();
    let mut command = project.command("build frame.rgraph --watch");
    let mut watcher = Watcher(command.stderr(Stdio::piped()).spawn().unwrap());
    let (sender, lines) = mpsc::channel();
    let stderr = BufReader::new(watcher.0.stderr.take().unwrap());
    std::thread::spawn(move || {
        stderr.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    // The limit only turns a hang into a failure.
    let wait_for =
        |text| while !lines.recv_timeout(Duration::from_secs(120)).unwrap().contains(text) {};

    wait_for("watching");
    let first = project.read("frame.rgplan");
    project.write("fill shader.wgsl", "fn main(");
    wait_for("rgc::shader");
    assert!(project.read("frame.rgplan") == first);
    project.write("fill shader.wgsl", SHADER.replace("id.x)", "id.x + 1)"));
    wait_for("wrote");
    assert!(project.read("frame.rgplan") != first);
}
