//! `rgc build --depfile`, under the build tools that read it.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::{Project, SHADER};

const CMAKE: &str = r#"cmake_minimum_required(VERSION 3.21)
project(Game NONE)
find_program(RGC rgc REQUIRED)
add_custom_command(
    OUTPUT frame.rgplan
    COMMAND "${RGC}" build "${CMAKE_CURRENT_SOURCE_DIR}/frame.rgraph"
            -o "${CMAKE_CURRENT_BINARY_DIR}/frame.rgplan" --depfile frame.d
    DEPFILE frame.d
    VERBATIM)
add_custom_target(graphs ALL DEPENDS frame.rgplan)
"#;

/// Builds, then changes and removes a file that only the shader names.
fn follows_includes(project: &Project, tool: &str, arguments: &[&str]) {
    let shader = "fill shader.wgsl";
    // CMake 3.25 drops the escape of `#` when it rewrites the rule for Ninja.
    let included = if tool == "cmake" { "my lib/value.wgsl" } else { "my lib/value #1.wgsl" };
    let builds = || project.tool(tool, arguments).contains("wrote ");
    project.write(included, "const VALUE = 1u;");
    project
        .write(shader, format!("#include \"{included}\"\n{}", SHADER.replace("id.x)", "VALUE)")));
    assert!(builds());
    assert!(!builds(), "nothing changed");

    // File times move in ticks, so a write right after the build could seem as old as its result.
    let save = |name: &str, text: &str| {
        project.write(name, text);
        let later = SystemTime::now() + Duration::from_secs(2);
        File::options().write(true).open(project.path(name)).unwrap().set_modified(later).unwrap();
    };
    save(included, "const VALUE = 2u;");
    assert!(builds(), "an included file changed");
    fs::remove_file(project.path(included)).unwrap();
    project.write(shader, SHADER);
    assert!(builds(), "an included file is gone");
    assert!(!builds(), "nothing changed since");
}

#[test]
fn ninja_rebuilds_exactly_when_a_source_changes() {
    let project = Project::new();
    let rule = "rule rgc\n  command = rgc build $in -o $out --depfile $out.d\n  depfile = $out.d\n  deps = gcc\n";
    project.write("build.ninja", format!("{rule}build out/frame.rgplan: rgc frame.rgraph\n"));
    follows_includes(&project, "ninja", &[]);
}

#[test]
fn cmake_rebuilds_exactly_when_a_source_changes() {
    let project = Project::new();
    project.write("CMakeLists.txt", CMAKE);
    project.tool("cmake", &["-G", "Ninja", "-B", "out dir"]);
    follows_includes(&project, "cmake", &["--build", "out dir"]);
}

#[cfg(unix)]
#[test]
fn make_rebuilds_exactly_when_a_source_changes() {
    let project = Project::new();
    let rule = "frame.rgplan: frame.rgraph\n\trgc build $< -o $@ --depfile frame.d\n";
    project.write("Makefile", format!("{rule}-include frame.d\n"));
    follows_includes(&project, "make", &[]);
}

#[cfg(unix)]
#[test]
fn a_folder_may_have_makes_own_signs_in_its_name() {
    for folder in ["a:b", "a=b", "a;b", "a|b", "a%b", "a$b"] {
        let project = Project::new();
        let shader = format!("{folder}/fill.wgsl");
        project.write("frame.rgraph", crate::GRAPH.replace("fill shader.wgsl", &shader));
        project.write(&shader, SHADER);
        let call = "rgc build frame.rgraph --depfile frame.d";
        project.write("Makefile", format!("frame.rgplan:\n\t{call}\n-include frame.d\n"));
        let builds = |tool| project.tool(tool, &[]).contains("wrote ");
        assert!(builds("make") && !builds("make"), "{folder}");

        let rule = format!("rule rgc\n  command = {call}\n  depfile = frame.d\n");
        project.write("build.ninja", rule + "build frame.rgplan: rgc\n");
        assert!(builds("ninja"));
        assert_eq!(builds("ninja"), folder.contains([';', '|']), "{folder}");

        let later = SystemTime::now() + Duration::from_secs(60);
        let file = File::options().write(true).open(project.path(&shader)).unwrap();
        file.set_modified(later).unwrap();
        assert!(builds("make") && builds("ninja"), "{folder}");
    }
}
