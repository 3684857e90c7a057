//! Writes that fail, or are killed halfway. A limit on the size of files brings both about.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};

use walkdir::WalkDir;

use crate::{GRAPH, Project, SHADER};

const FOLDER: &str = "mes données";

/// Each writes more than 512 bytes. Where it writes two files, the first is less.
const CALLS: [&str; 5] = [
    "build frame.rgraph -o big.bin --depfile small.bin",
    "plan frame.rgraph --format html -o big.bin",
    "run two.rgraph --output small=small.bin --output big=big.bin",
    "fmt long.rgraph",
    "new empty",
];

fn project() -> Project {
    let project = Project::new();
    let two = "graph Two { export buffer small: u32[1]; export buffer big: u32[999]
        transfer Fill { fill small 1; fill big 2 } }";
    let long = format!("const   A = 1 // {}", "long ".repeat(200));
    for (name, text) in [
        ("frame.rgraph", GRAPH),
        ("fill shader.wgsl", SHADER),
        ("two.rgraph", two),
        ("long.rgraph", &long),
        ("small.bin", "earlier"),
        ("big.bin", "earlier"),
    ] {
        project.write(&format!("{FOLDER}/{name}"), text);
    }
    std::fs::create_dir(project.path(FOLDER).join("empty")).unwrap();
    project
}

fn everything(project: &Project) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = WalkDir::new(project.path("")).into_iter().map(|it| it.unwrap().into_path());
    paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
}

fn limited(project: &Project, before: &str, call: &str) -> Output {
    let script = format!("{before}; ulimit -c 0; ulimit -f 1; exec \"$0\" {call}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_rgc")]).current_dir(project.path(FOLDER));
    shell.env("MESA_SHADER_CACHE_DISABLE", "true").output().unwrap()
}

#[test]
fn a_full_disk_is_named_and_changes_nothing() {
    let project = project();
    let before = everything(&project);
    // The limit would also hit Mesa 26's lavapipe, whose memory is a file, so `run` gets a device.
    let elsewhere = tempfile::TempDir::with_prefix("full").unwrap();
    let full = elsewhere.path().join("full.bin");
    std::os::unix::fs::symlink("/dev/full", &full).unwrap();
    for call in CALLS.iter().chain(&["new deep/er"]) {
        let (output, cause) = if call.starts_with("run") {
            let mut run = Command::new(env!("CARGO_BIN_EXE_rgc"));
            run.args(call.split(' ').map(|it| it.replace("big.bin", full.to_str().unwrap())));
            (run.current_dir(project.path(FOLDER)).output().unwrap(), "No space left")
        } else {
            (limited(&project, "trap '' XFSZ", call), "too large")
        };
        let said = String::from_utf8_lossy(&output.stderr);
        let is_clear = said.contains("cannot write") && said.contains(cause);
        assert!(output.status.code() == Some(1) && is_clear, "{call}: {said}");
        assert!(!said.contains(".tmp") && everything(&project) == before, "{call}: {said}");
    }
}

#[test]
fn a_command_that_is_killed_while_it_writes_changes_nothing() {
    let project = project();
    let before = everything(&project);
    for call in CALLS {
        assert_eq!(limited(&project, "true", call).status.code(), None, "{call}");
        assert!(everything(&project) == before, "{call}");
    }
}
