//! What follows from a shader's code, and not from its declarations alone.

use rgraph_plan::{Config, Limit, Requirements, Schedule};

use crate::kit::{compiler, graph, wrapped};

fn pass(buffer: &str, entry: &str, accesses: &str) -> String {
    wrapped(&format!(
        "export buffer {buffer}\ncompute P {{ shader \"conduct.wgsl\" entry {entry}; {accesses}; dispatch count 1 }}"
    ))
}

#[test]
fn the_workgroup_memory_in_use_is_a_requirement() {
    let needed = |text: String| {
        Requirements::of(&graph(&text, Schedule::Balanced))
            .limits
            .get(&Limit::WorkgroupBytes)
            .copied()
    };
    assert_eq!(needed(pass("four: u32[4]", "tiled", "write four")), Some(1600));
    assert_eq!(needed(pass("sums: u32[4]", "add_if_asked", "write sums")).unwrap_or(0), 0);
}

#[test]
fn a_buffer_sized_at_run_time_must_hold_the_shaders_array() {
    let graph = graph(&pass("four: u32[output.width]", "tiled", "write four"), Schedule::Balanced);
    let resolve = |width| {
        let mut config = Config::new(&graph);
        config.set_named_extent(&graph, "output", [width, 1]).unwrap();
        graph.resolve(&config).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(resolve(4), Ok(()));
    assert_eq!(resolve(3), Err("pass `P` needs 16 bytes of `four`, but has 12".to_owned()));
}

#[test]
fn a_variable_under_an_if_hints_at_its_define() {
    let text = pass(
        "sums: u32[4]\nimport image extra: R8_UNORM @ output",
        "add_if_asked",
        "write sums; sample extra",
    );
    let output = compiler(Schedule::Balanced).compile_text("case.rgraph", &text);
    assert!(output.diagnostics[0].help.contains("`define`"));
}

#[test]
fn two_variables_in_one_binding_are_named_as_such() {
    let folder = tempfile::tempdir().unwrap();
    let shader = "@group(0) @binding(0) var<storage, read_write> a: u32;
        @group(0) @binding(0) var<storage> b: u32;
        @compute @workgroup_size(1) fn main() { a = b; }";
    std::fs::write(folder.path().join("twice.wgsl"), shader).unwrap();
    let text = wrapped("compute P { shader \"twice.wgsl\"; dispatch count 1 }");
    let output =
        compiler(Schedule::Balanced).compile_text(folder.path().join("case.rgraph"), &text);
    assert!(
        output.diagnostics[0]
            .message
            .ends_with("`main` uses two variables with the same group and binding")
    );
}
