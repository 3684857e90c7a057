//! `rgc`, `rgplay` and a build script, each from the start of its process to its end.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::project::{GLSL, GRAPH, Project, WGSL};
use super::{Table, sample, scene};
use crate::timed;

/// A row's name, and the arguments of `rgc`. `build` comes before those that read its bundle.
const CALLS: [(&str, &str); 10] = [
    ("rgc check", "check frame.rgraph"),
    ("rgc build", "build frame.rgraph"),
    ("rgc plan", "plan frame.rgraph"),
    ("rgc plan, JSON", "plan frame.rgraph --format json"),
    ("rgc plan, DOT", "plan frame.rgraph --format dot"),
    ("rgc plan, HTML", "plan frame.rgraph --format html"),
    ("rgc diff, bundle and source", "diff frame.rgplan frame.rgraph"),
    ("rgc verify", "verify frame.rgplan"),
    ("rgc fmt", "fmt --check frame.rgraph"),
    ("rgc run, one frame of 64x64", "run frame.rgraph --extent output=64x64"),
];

/// What the process of [`run_build_script`] does.
pub fn build_script() {
    let status = rgraph_compiler::Build::new().file(GRAPH).run();
    assert!(status == std::process::ExitCode::SUCCESS);
}

fn run(command: &mut Command) -> Duration {
    let mut output = None;
    let time = timed(|| output = command.output().ok());
    let output = output.unwrap_or_else(|| panic!("cannot run {command:?}: `./x bench` builds it"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    time
}

/// Runs a program that is beside this one.
fn call(program: &str, folder: &Path, arguments: &str) -> Duration {
    let program = std::env::current_exe().unwrap().with_file_name(program);
    run(Command::new(program).args(arguments.split(' ')).current_dir(folder))
}

/// Leaves out a first run, in which the driver compiles shaders that it then keeps.
fn sample_call(program: &str, folder: &Path, arguments: &str) -> f64 {
    if program == "rgplay" || arguments.starts_with("run") {
        call(program, folder, arguments);
    }
    sample(|| call(program, folder, arguments))
}

fn run_build_script(project: &Project) -> Duration {
    let mut script = Command::new(std::env::current_exe().unwrap());
    let folder = project.folder();
    run(script.args(["--probe", "latency"]).current_dir(folder).env("OUT_DIR", folder))
}

fn build_after_edit(project: &Project) -> f64 {
    run_build_script(project);
    sample(|| {
        project.edit_shader(0);
        run_build_script(project)
    })
}

pub fn measure(table: &mut Table) {
    let (wgsl, glsl) = (Project::all(&WGSL, 0), Project::all(&GLSL, 0));
    let rgc = |project: &Project, arguments: &str| sample_call("rgc", project.folder(), arguments);
    for (name, arguments) in CALLS {
        table.add(name, wgsl.each_ref().map(|project| rgc(project, arguments)));
    }
    table.add("rgc check, GLSL", glsl.each_ref().map(|project| rgc(project, CALLS[0].1)));
    let graphs = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("graphs");
    table.add_one("rgc check of lanterns", sample_call("rgc", &graphs, "check examples/lanterns"));
    for (name, project) in [("rgc reflect", &wgsl[0]), ("rgc reflect, GLSL", &glsl[0])] {
        table.add_one(name, rgc(project, &format!("reflect {}", project.shader(0))));
    }
    table.add_one("rgc new", sample(|| call("rgc", tempfile::tempdir().unwrap().path(), "new a")));
    table.add_one("rgc explain", rgc(&wgsl[0], "explain unbound"));

    table.add("Build, after a shader edit", wgsl.each_ref().map(build_after_edit));
    table.add("Build, after a shader edit, GLSL", glsl.each_ref().map(build_after_edit));

    let arguments = format!("{} --mode taa --size 320x240 --frames 1 --out a.png", scene::FILE);
    let play = |folder: tempfile::TempDir| sample_call("rgplay", folder.path(), &arguments);
    table.add("rgplay, one frame of a glTF file", scene::all().map(play));
}
