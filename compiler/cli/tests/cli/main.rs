//! `rgc` as its users call it.

mod build;
mod check;
mod ci;
mod depfile;
mod diff;
mod explain;
#[cfg(target_os = "linux")]
mod faults;
mod fmt;
mod lsp;
mod new;
mod plan;
mod run;
#[cfg(unix)]
mod shell;
mod viewer;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const SHADER: &str = "\
@group(0) @binding(0) var dst: texture_storage_2d<r32uint, write>;
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    textureStore(dst, id.xy, vec4u(id.x));
}
";

const GRAPH: &str = r#"/// Fills a picture.
graph Frame {
    extent output
    option debug: bool = false
    param scale: ratio in 0.5..=1 = 1
    extent inner = ceil(output * scale)
    image first: R32_UINT @ inner
    export image result: R32_UINT @ output
    compute Fill { shader "fill shader.wgsl"; write first as dst; dispatch inner }
    compute Finish { sample first; write result }
    if debug { compute Inspect { sample first; keep } }
}
"#;

/// A folder with `frame.rgraph` and its shader.
struct Project(TempDir);

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("frame.rgraph", GRAPH);
        project.write("fill shader.wgsl", SHADER);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().map(Path::to_owned).unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rgc"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    fn rgc(&self, arguments: &str) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(!stdout.contains('\x1b') && !stderr.contains('\x1b'), "colour in a pipe");
        Ran { status: output.status.code().unwrap(), stdout, stderr }
    }

    /// Runs another program in the folder, with `rgc` on its `PATH`.
    #[track_caller]
    fn tool(&self, program: &str, arguments: &[&str]) -> String {
        let own = Path::new(env!("CARGO_BIN_EXE_rgc")).parent().unwrap().to_owned();
        let others = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&others)));
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).args(arguments).env("PATH", path.unwrap());
        let output = command.output().unwrap_or_else(|error| panic!("{program}: {error}"));
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{program} {arguments:?}: {text}");
        text
    }

    #[track_caller]
    fn succeeds(&self, arguments: &str) -> String {
        let ran = self.rgc(arguments);
        assert_eq!(ran.status, 0, "rgc {arguments}: {}", ran.stderr);
        ran.stdout
    }

    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, message: &str) {
        let ran = self.rgc(arguments);
        assert_eq!(ran.status, status, "rgc {arguments}: {}", ran.stderr);
        assert!(ran.stderr.contains(message), "rgc {arguments}: {}", ran.stderr);
    }
}

/// The path of a script in `tests/node`, whose packages `./x test` installs.
fn script(name: &str) -> String {
    format!("{}/tests/node/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The language and the text of each fenced block of some Markdown.
fn blocks(markdown: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = markdown.split("```").skip(1).step_by(2);
    fenced.map(|block| block.split_once('\n').unwrap()).map(|(kind, text)| (kind.trim(), text))
}

#[test]
fn a_missing_file_is_wrong_input() {
    let project = Project::new();
    for command in ["check", "build", "plan", "verify"] {
        project.fails(&format!("{command} absent.rgraph"), 1, "absent.rgraph");
    }
    project.fails("verify absent.rgplan", 1, "cannot read absent.rgplan");
}

#[test]
fn a_wrong_call_has_status_two() {
    let project = Project::new();
    project.fails("", 2, "Usage");
    project.fails("check", 2, "PATH");
    project.fails("plan frame.rgraph --format png", 2, "text, json, dot");
    project.fails("plan frame.rgraph --set scale", 2, "`=` is missing");
    project.fails("plan frame.rgraph --set scael=1", 2, "did you mean `scale`?");
    project.fails("plan frame.rgraph --set scale=2", 2, "0.5..=1");
    project.fails("plan frame.rgraph --extent output=0x4", 2, "1 to 65535");
    project.fails("plan frame.rgraph --extent output=big", 2, "like 1920x1080");
    project.fails("plan frame.rgraph --graph Fame", 2, "did you mean `Frame`?");
}

#[test]
fn one_of_several_graphs_must_be_picked() {
    let project = Project::new();
    project.write("two.rgraph", "graph A { compute P { keep } }\ngraph B { compute Q { keep } }");
    project.succeeds("check two.rgraph");
    project.fails("plan two.rgraph", 2, "--graph A|B");
    assert!(project.succeeds("plan two.rgraph --graph B").contains("compute Q"));
    project.write("none.rgraph", "const N = 1");
    project.succeeds("check none.rgraph");
    project.fails("build none.rgraph", 1, "declares no graph");
}
