//! Faults that render graphs are known for. Each is handled, or refused.

use std::sync::Arc;

use rgraph_plan::*;
use rgraph_tests::gpu;

use crate::kit::{self, Case, SCHEDULES, judge, resource, wrapped};

fn planned(body: &str) -> Graph {
    kit::graph(&wrapped(body), Schedule::Ordered)
}

fn refused(text: String) {
    assert!(text.contains("//~"));
    judge(&[Case { path: "case.rgraph".into(), text }], &[Schedule::Balanced]);
}

fn step(graph: &Graph, pass: &str) -> usize {
    graph.variants[0].steps.iter().position(|step| graph[step.pass].name == pass).unwrap()
}

/// The barriers on a resource that the steps up to a pass's have, the latest first.
fn barriers(graph: &Graph, pass: &str, name: &str) -> Vec<Barrier> {
    let all =
        graph.variants[0].steps[..=step(graph, pass)].iter().rev().flat_map(|step| &step.barriers);
    all.filter(|barrier| barrier.slice.resource == resource(graph, name)).copied().collect()
}

fn placed(graph: &Graph) -> Placed {
    graph.resolve(&gpu::config(graph, [256, 256], &[])).unwrap().place(graph).unwrap()
}

/// A pass that runs an entry point of `kit.wgsl`.
fn kernel(name: &str, entry: &str, statements: &str) -> String {
    format!(
        "compute {name} {{ shader \"kit.wgsl\" entry {entry}; {statements}; dispatch output }}\n"
    )
}

/// Runs three frames at each size in turn, under each schedule, and compares `result`.
fn expect_texels(body: &str, sizes: &[[u32; 2]], texel: impl Fn([u32; 2], u32, u32) -> u32) {
    let text = wrapped(&format!("export image result: R32_UINT @ output\n{body}"));
    let graphs = SCHEDULES.map(|schedule| Arc::new(kit::graph(&text, schedule)));
    gpu::with_gpu(&graphs[0], |gpu| {
        for graph in &graphs {
            let mut runner = gpu::runner(gpu, graph, sizes[0]);
            for &size in sizes {
                runner.instance_mut().configure(&gpu::config(graph, size, &[])).unwrap();
                for _ in 0..3 {
                    gpu::frame(&mut runner, |_| Ok(()));
                }
                assert_eq!(
                    gpu::read(&mut runner, "result"),
                    gpu::texels(size, |x, y| texel(size, x, y))
                );
            }
        }
    });
}

const WRITE: Scope = Scope::new(Stages::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);

#[test]
fn a_depth_clear_waits_for_its_layout_transition() {
    let graph =
        planned("image depth: D32_SFLOAT @ output\nraster Draw { depth depth clear(1); keep }");
    let barrier = barriers(&graph, "Draw", "depth")[0];
    assert_eq!((barrier.old_layout, barrier.new_layout), (Layout::Undefined, Layout::Attachment));
    assert!(
        barrier.dst.stages.contains(Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS)
    );
    assert!(barrier.dst.access.contains(Access::DEPTH_STENCIL_ATTACHMENT_WRITE));
}

#[test]
fn a_read_never_races_a_write_to_one_slice() {
    let stack = "import image stack: R32_UINT @ output layers 4\n";
    refused(wrapped(&format!(
        "{stack}compute Both {{ sample stack; write stack.layer(2) }} //~ feedback"
    )));
    let graph = planned(&format!(
        "{stack}compute Write {{ write stack.layer(2) }}\ncompute Read {{ sample stack; keep }}"
    ));
    let waits = |barrier: &Barrier| {
        matches!(barrier.slice.region, Region::Image { layers, .. } if layers.overlaps(Interval::new(2, 3)))
            && barrier.src == Source::Scope(WRITE)
            && barrier.new_layout == Layout::ShaderRead
    };
    assert!(barriers(&graph, "Read", "stack").iter().any(waits));
}

#[test]
fn overlapping_read_only_ranges_are_no_conflict() {
    let graph = planned(
        "image chain: R32_UINT @ output mips 4
        compute Write { write chain }
        compute First { sample chain.mip(0..3), chain.mip(1..4); keep }
        compute Second { sample chain.mip(2..4); keep }",
    );
    assert_eq!(graph.variants[0].steps[step(&graph, "Second")].barriers, []);
}

#[test]
fn the_render_area_is_that_of_the_attachments_mip() {
    // Over a larger area, `uv` would not go from 0 to 1 along a row.
    let body = "image chain: R32_UINT @ output * 4 mips 3
        raster Draw {
            color chain.mip(2) clear(9)
            pipeline { vertex \"std/fullscreen.wgsl\" entry fullscreen; fragment \"more.wgsl\" entry across }
            draw fullscreen
        }
        transfer Out { copy chain.mip(2) to result }";
    expect_texels(body, &[[5, 3]], |_, x, _| 2 * x + 1);
}

#[test]
fn a_one_frame_buffer_gets_a_barrier_between_compute_passes() {
    let graph = planned(
        "buffer list: u32[64]\ncompute Write { write list }\ncompute Read { read list; keep }",
    );
    let barrier = barriers(&graph, "Read", "list")[0];
    assert_eq!(barrier.src, Source::Scope(WRITE));
    assert_eq!(barrier.dst, Scope::new(Stages::COMPUTE_SHADER, Access::SHADER_STORAGE_READ));
}

#[test]
fn shared_memory_is_ordered_against_the_previous_frame() {
    let graph = planned(
        "image early: R32_UINT @ output
        image late: R32_UINT @ output
        buffer list: u32[4]
        compute First { write early }
        compute Middle { sample early; write list }
        raster Last { color late clear(0); read list; keep }",
    );
    let placed = placed(&graph);
    let [early, late] = ["early", "late"].map(|name| placed.get(resource(&graph, name)).unwrap());
    assert_eq!((early.heap, early.offset), (late.heap, late.offset));
    let wait = placed.source(&barriers(&graph, "First", "early")[0]);
    assert!(wait.stages.contains(Stages::COLOR_ATTACHMENT_OUTPUT) && wait.is_write());
}

#[test]
fn one_pass_has_an_image_in_one_layout() {
    let color = "import image color: R32_UINT @ output\n";
    let graph = planned(&format!("{color}compute Both {{ sample color; read color; keep }}"));
    assert!(graph.passes[0].uses.iter().all(|used| used.view.layout == Layout::General));
    refused(wrapped(&format!(
        "{color}raster Both {{ color color load; sample color }} //~ feedback"
    )));
}

#[test]
fn a_later_pass_cannot_overwrite_history() {
    let total = "history image total: R32_UINT @ output owner Sum\n".to_owned()
        + &kernel("Sum", "offset", "sample previous(total) as a; write total as dst");
    refused(wrapped(&format!("{total}raster Overlay {{ color total load }} //~ owner")));
    refused(wrapped(&format!("{total}compute Reuse {{ write previous(total) }} //~ read_only")));
    // Nor does a later image take its memory.
    let body = "history image total: R32_UINT @ output\nimage later: R32_UINT @ output\n"
        .to_owned()
        + &kernel(
            "Sum",
            "offset",
            "sample previous(total) as a; write total as dst; push { k = 2 }",
        )
        + &kernel("Later", "offset", "sample total as a; write later as dst; push { k = 100 }")
        + "transfer Out { copy later to result }";
    expect_texels(&body, &[[5, 3]], |_, _, _| 106);
}

#[test]
fn the_inputs_of_a_kept_pass_live_until_it_has_run() {
    let graph = planned(
        "image input: R32_UINT @ output
        image other: R32_UINT @ output
        compute Make { write input }
        compute Between { write other; keep }
        compute Probe { sample input; keep }",
    );
    let placed = placed(&graph);
    let [input, other] = ["input", "other"].map(|name| placed.get(resource(&graph, name)).unwrap());
    assert!(graph.variants[0].culled.is_empty());
    assert!(input.offset.abs_diff(other.offset) >= input.size);
}

#[test]
fn two_writers_never_lose_a_result_silently() {
    let result = "export image result: R32_UINT @ output\n";
    refused(wrapped(&format!(
        "{result}compute First {{ write result }} //~ unused_pass\ncompute Second {{ write result }}"
    )));
    refused(wrapped(&format!(
        "{result}compute First {{ write result; keep }} //~ dead_write\ncompute Second {{ write result }}"
    )));
    let body = kernel("First", "ramp", "write result as dst")
        + &kernel("Second", "bump", "modify result as acc; push { k = 7 }");
    expect_texels(&body, &[[5, 3]], |_, x, y| x + 100 * y + 7);
}

#[test]
fn no_view_is_stale_after_a_resize() {
    let body = "image first: R32_UINT @ output\nhistory image old: R32_UINT @ output\n".to_owned()
        + &kernel("Ramp", "ramp", "write first as dst; push { k = output.width }")
        + &kernel("Keep", "offset", "sample first as a; write old as dst")
        + &kernel("Show", "offset", "sample previous(old) as a; write result as dst");
    expect_texels(&body, &[[5, 3], [17, 9], [1, 1], [5, 3]], |[width, _], x, y| {
        x + 100 * y + width
    });
}

#[test]
fn a_binding_that_only_one_stage_uses_is_accepted() {
    let graph = kit::graph(
        "set Images { 1: image }
        layout Pinned { set 0 = Images }
        graph Case {
            import image a: R32_UINT @ 4x4
            export image result: R32_UINT @ 4x4
            raster Draw {
                color result discard
                sample a
                pipeline { vertex \"kit.wgsl\" entry fullscreen; fragment \"kit.wgsl\" entry double; layout Pinned }
                draw fullscreen
            }
        }",
        Schedule::Ordered,
    );
    assert_eq!(barriers(&graph, "Draw", "a")[0].dst.stages, Stages::FRAGMENT_SHADER);
}

#[test]
fn a_device_address_counts_as_eight_aligned_bytes_of_push() {
    let pass = "compute Fill { shader \"address.comp\"; layout Pinned; keep; dispatch count 1 }";
    refused(format!("layout Pinned {{ push 12 }}\n{}", wrapped(&format!("{pass} //~ abi_push"))));
    assert_eq!(planned(&pass.replace("layout Pinned; ", "")).layouts[0].push_size, 16);
}

#[test]
fn a_history_has_the_usage_that_only_its_previous_side_needs() {
    let graph = planned(
        "option blur: bool = false
        history image old: R32_UINT @ output
        raster Draw { color old clear(0) }
        if blur { compute Blur { read previous(old); keep } }",
    );
    assert_eq!(graph.resources.len(), 1);
    assert!(graph.resources[0].usage.contains(Usage::COLOR_ATTACHMENT | Usage::STORAGE));
}

#[test]
fn a_culled_pass_leaves_no_trace_in_the_barriers() {
    let with = |between: &str| {
        planned(&format!(
            "image first: R32_UINT @ output
            image spare: R32_UINT @ output
            compute Write {{ write first }}
            {between}
            compute Read {{ sample first; keep }}"
        ))
    };
    let (graph, plain) = (with("transfer Culled { copy first to spare }"), with(""));
    assert_eq!(graph.variants[0].culled, ["Culled"]);
    assert_eq!(barriers(&graph, "Read", "first"), barriers(&plain, "Read", "first"));
    assert_eq!(graph.resources[0].usage, Usage::STORAGE | Usage::SAMPLED);
}
