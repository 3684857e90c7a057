//! Resizes, variant switches and reloads, with frames in flight.

use rgraph_host::Runner;
use rgraph_runtime::{Error, NoHostPasses, vk};
use rgraph_tests::gpu::*;

use crate::{assert_refused, graph, nothing};

pub const SWITCHED: &str = r#"
    option smooth: bool = true
    history buffer steady: u32[1]
    image scratch: R32_UINT @ output
    export image result: R32_UINT @ output
    compute Steady { shader "kit.wgsl" entry offset; read previous(steady) as numbers; write steady as sink; push { k = 1 }; dispatch count 1 }
    if smooth {
        history image trail: R32_UINT @ output group motion
        history buffer age: u32[1] group motion
        compute Age { shader "kit.wgsl" entry offset; read previous(age) as numbers; write age as sink; push { k = 1 }; dispatch count 1 }
        compute Trail { shader "kit.wgsl" entry add; sample previous(trail) as src; write trail as dst; push { k = 1000 }; dispatch output }
        transfer Take { copy trail to scratch }
    } else {
        compute Number { shader "kit.wgsl" entry number; write scratch as dst; dispatch output }
    }
    raster Clear { color result clear(0, 0, 0, 0); pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole }; draw fullscreen; keep }
    compute Show { shader "kit.wgsl" entry add; sample scratch as src; write result as dst; push { k = 5 }; dispatch output }
"#;

#[test]
fn a_resize_keeps_what_has_not_changed_size() {
    let graph = graph(SWITCHED);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 2]);
        for size in [[2, 2], [5, 3], [1, 1], [5, 3]] {
            runner.instance_mut().configure(&config(&graph, size, &[])).unwrap();
            assert!(!runner.instance().history_valid("motion").unwrap());
            for _ in 0..3 {
                frame(&mut runner, nothing);
            }
        }
        let version = runner.instance().version();
        runner.instance_mut().configure(&config(&graph, [5, 3], &[])).unwrap();
        assert_eq!(runner.instance().version(), version, "nothing changed, so nothing is replaced");
        assert_eq!(read(&mut runner, "result"), [3005; 15]);
        // `age` has the same size, but its group has not.
        assert_eq!([read(&mut runner, "steady"), read(&mut runner, "age")], [[12], [3]]);
    });
}

#[test]
fn another_variant_leaves_a_history_alone_until_it_is_released() {
    let graph = graph(SWITCHED);
    let [on, off] = ["true", "false"].map(|smooth| config(&graph, [2, 2], &[("smooth", smooth)]));
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 2]);
        let built = runner.instance().program().pipeline_count();
        frame(&mut runner, nothing);
        runner.instance_mut().configure(&off).unwrap();
        assert_eq!(runner.instance().program().pipeline_count(), built + 1);
        for _ in 0..3 {
            frame(&mut runner, nothing);
        }
        assert_eq!(read(&mut runner, "result"), [5, 6, 15, 16]);
        assert!(runner.instance().history_valid("motion").unwrap());
        runner.instance_mut().configure(&on).unwrap();
        frame(&mut runner, nothing);
        runner.instance_mut().configure(&off).unwrap();

        let kept = runner.instance().memory_bytes();
        runner.instance_mut().release_history("motion").unwrap();
        assert!(runner.instance().memory_bytes() < kept);
        assert_eq!(read(&mut runner, "result"), [2005; 4]);
        runner.instance_mut().configure(&on).unwrap();
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "result"), [1005; 4]);
    });
}

#[test]
fn a_reload_needs_the_same_interface_and_keeps_histories() {
    let first = graph(SWITCHED);
    let edited = graph(
        &SWITCHED
            .replace("k = 1000", "k = 20")
            .replace("image scratch", "image other: R32_UINT @ output\nimage scratch"),
    );
    let stranger = graph(&format!("flag new\n{SWITCHED}"));
    with_gpu(&first, |gpu| {
        let mut runner = runner(gpu, &first, [2, 1]);
        frame(&mut runner, nothing);
        assert!(matches!(
            runner.instance_mut().reload(&program(gpu.device(), &stranger)),
            Err(Error::Interface)
        ));
        frame(&mut runner, nothing);
        runner.instance_mut().reload(&program(gpu.device(), &edited)).unwrap();
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "result"), [2025; 2]);
    });
}

#[test]
fn going_back_on_a_reload_before_a_frame_is_submitted_loses_nothing() {
    let first = graph(SWITCHED);
    let resized = graph(&SWITCHED.replace("age: u32[1]", "age: u32[2]"));
    with_gpu(&first, |gpu| {
        let mut runner = runner(gpu, &first, [2, 1]);
        let [first, resized] = [&first, &resized].map(|graph| program(gpu.device(), graph));
        let mut after = |between: fn(&mut Runner)| {
            frame(&mut runner, nothing);
            runner.instance_mut().reload(&resized).unwrap();
            assert!(!runner.instance().history_valid("motion").unwrap());
            between(&mut runner);
            runner.instance_mut().reload(&first).unwrap();
            frame(&mut runner, nothing);
            [read(&mut runner, "age")[0], read(&mut runner, "result")[0]]
        };
        assert_eq!(after(|runner| drop(runner.begin())), [2, 2005]);
        assert_eq!(after(|it| it.instance_mut().reset_history("motion").unwrap()), [1, 1005]);
        assert_eq!(after(|runner| _ = frame(runner, nothing)), [1, 1005]);
    });
}

#[test]
fn what_the_device_cannot_hold_is_refused_and_changes_nothing() {
    let graph = graph(SWITCHED);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 1]);
        frame(&mut runner, nothing);
        assert_refused(
            runner.instance_mut().configure(&config(&graph, [65535, 1], &[])),
            "maxImageDimension",
        );
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "result"), [2005; 2]);
    });
}

#[test]
fn a_reload_may_leave_a_persistent_image_in_another_state() {
    let add = r#"compute Add { shader "kit.wgsl" entry add; sample kept as src; write result as dst; push { k = 1 }; dispatch output }"#;
    let keep = "transfer Keep { copy result to kept }";
    let declarations =
        "persistent image kept: R32_UINT @ output\nexport image result: R32_UINT @ output";
    let peek = "transfer Peek { copy kept to result; keep }";
    let graphs = ["", peek].map(|first| graph(&[declarations, first, add, keep].join("\n")));
    let [first, second] = graphs
        .each_ref()
        .map(|graph| graph.resources.iter().find(|it| it.name == "kept").unwrap().exit());
    assert_ne!(first, second);
    with_gpu(&graphs[0], |gpu| {
        let mut runner = runner(gpu, &graphs[0], [1, 1]);
        for at in 0..4 {
            runner.instance_mut().reload(&program(gpu.device(), &graphs[at % 2])).unwrap();
            frame(&mut runner, nothing);
        }
        assert_eq!(read(&mut runner, "kept"), [4]);
    });
}

#[test]
fn a_reload_that_uses_a_history_in_a_new_way_keeps_its_contents() {
    let more = r#"
        history buffer tally: u32[1] group motion
        transfer Tally { copy previous(steady) to tally }
    "#;
    let new_ways = r#"
        raster Touch { color trail load; pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole; push { value = 0, depth = 0 } }; draw 0 }
        raster Feed { color result load; pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole; push { value = 0, depth = 0 } }; indices steady; draw 0 }
    "#;
    let text = SWITCHED.replace("if smooth {", &format!("if smooth {{ {more}"));
    let (first, second) = (graph(&text), graph(&format!("{text}\nif smooth {{ {new_ways} }}")));
    for name in ["trail", "steady"] {
        let [before, after] = [&first, &second]
            .map(|graph| graph.resources.iter().find(|it| it.name == name).unwrap().usage);
        assert_ne!(before, after);
    }
    with_gpu(&second, |gpu| {
        let mut runner = runner(gpu, &first, [2, 1]);
        let reload = |runner: &mut Runner, graph| {
            runner.instance_mut().reload(&program(gpu.device(), graph)).unwrap();
        };
        frame(&mut runner, nothing);
        reload(&mut runner, &second);
        assert!(runner.instance().history_valid("motion").unwrap());
        frame(&mut runner, nothing);
        // Neither reloads with no frame between them nor a dropped frame lose anything.
        for graph in [&first, &second, &first] {
            reload(&mut runner, graph);
        }
        // SAFETY: there are no imports, and the commands are never submitted.
        unsafe {
            let (frame, commands) = (runner.begin().unwrap(), gpu.commands().unwrap());
            frame.prepare().unwrap().record(commands.raw(), &mut NoHostPasses).unwrap();
        }
        assert_eq!(read(&mut runner, "trail"), [2000; 2]);
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "result"), [3005; 2]);
        assert_eq!([read(&mut runner, "steady"), read(&mut runner, "age")], [[3], [3]]);
    });
}

#[test]
fn a_replaced_export_lasts_until_the_next_frame() {
    let graph = graph("export buffer result: u32[area(output)]\ntransfer Fill { fill result 7 }");
    with_gpu(&graph, |gpu| {
        let (mut runner, copy) = (runner(gpu, &graph, [1, 1]), gpu.buffer(4).unwrap());
        frame(&mut runner, nothing);
        runner.wait_idle().unwrap();
        let (result, commands) =
            (runner.instance().buffer("result").unwrap(), gpu.commands().unwrap());
        let region = [vk::BufferCopy::default().size(4)];
        // SAFETY: an export can be copied from until the next frame is submitted.
        unsafe {
            gpu.device().raw().cmd_copy_buffer(commands.raw(), result.buffer, copy.raw(), &region);
            gpu.submit([commands]).unwrap();
        }
        runner.instance_mut().configure(&config(&graph, [2, 1], &[])).unwrap();
        gpu.check_validation().unwrap();
        assert_eq!(words(&copy.read().unwrap()), [7]);
    });
}

#[test]
fn a_forerunner_is_not_asked_for_the_address_that_it_lacks() {
    let count = "persistent buffer kept: u32[1]\ntransfer Fill { fill kept 1; keep }";
    let reach = r#"compute Reach { shader "kit.wgsl" entry put; read kept unbound; write sums as sink; push { k = 0, extra = 0 }; dispatch count 1; keep }"#;
    let [first, second] =
        ["", reach].map(|more| graph(&format!("{count}\nbuffer sums: u32[1]\n{more}")));
    with_gpu(&second, |gpu| {
        let mut runner = runner(gpu, &first, [1, 1]);
        frame(&mut runner, nothing);
        runner.instance_mut().reload(&program(gpu.device(), &second)).unwrap();
        assert_eq!(runner.instance().buffer("kept").unwrap().address, None);
        frame(&mut runner, nothing);
        assert!(runner.instance().buffer("kept").unwrap().address.is_some());
    });
}

#[test]
fn an_import_is_not_taken_for_another_variants_history() {
    let graph = graph(
        "option own: bool = true
        if own {
            history image x: R32_UINT @ 1x1
            transfer Clear { clear x (1, 0, 0, 0); keep }
        } else {
            import image x: R32_UINT @ 64x64
            transfer Clear { clear x (2, 0, 0, 0) }
        }",
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        frame(&mut runner, nothing);
        runner.instance_mut().configure(&config(&graph, [1, 1], &[("own", "false")])).unwrap();
        assert_refused(runner.read("x"), "is not an export, a history or a persistent");
    });
}
