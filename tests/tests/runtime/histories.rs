//! The three outcomes of a frame, history groups and persistent resources.

use rgraph_runtime::NoHostPasses;
use rgraph_tests::gpu::*;

use crate::{assert_refused, graph, nothing};

const COUNTERS: &str = r#"
    flag rest
    history image color: R32_UINT @ output initial(100) group picture
    history buffer sums: u32[2] initial(7) group picture
    history image depth: R32_UINT @ output
    persistent buffer runs: u32[1] initial(50)
    export buffer seen: u32[1]
    compute Color { shader "kit.wgsl" entry add; sample previous(color) as src; write color as dst; push { k = 1 }; dispatch output }
    compute Sums { when !rest; shader "kit.wgsl" entry offset; read previous(sums) as numbers; write sums as sink; push { k = 2 }; dispatch count 2 }
    compute Depth { shader "kit.wgsl" entry add; sample previous(depth) as src; write depth as dst; push { k = 3 }; dispatch output }
    compute Runs { shader "kit.wgsl" entry grow; modify runs as sink; push { k = 1 }; dispatch count 1 }
    compute Seen { shader "kit.wgsl" entry put; write seen as sink; push { k = 1000 * frame }; dispatch count 1 }
    compute HasColor { when valid(color); shader "kit.wgsl" entry grow; modify seen as sink; push { k = 100 }; dispatch count 1 }
    compute HasDepth { when valid(depth); shader "kit.wgsl" entry grow; modify seen as sink; push { k = 10 }; dispatch count 1 }
    compute HasRuns { when valid(runs); shader "kit.wgsl" entry grow; modify seen as sink; push { k = 1 }; dispatch count 1 }
"#;

fn state(runner: &mut rgraph_host::Runner) -> [u32; 5] {
    ["color", "sums", "depth", "runs", "seen"].map(|name| read(runner, name)[0])
}

#[test]
fn a_frame_is_dropped_submitted_or_committed() {
    let graph = graph(COUNTERS);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [3, 2]);
        let record_and_drop = |runner: &mut rgraph_host::Runner| {
            let commands = gpu.commands().unwrap();
            // SAFETY: there are no imports, and the commands are never submitted.
            unsafe {
                runner.begin().unwrap().prepare().unwrap().record(commands.raw(), &mut NoHostPasses)
            }
            .unwrap();
        };
        // Not even the initial contents, which the dropped frame recorded, count as given.
        record_and_drop(&mut runner);
        runner.instance_mut().commit_all();
        assert_refused(runner.read("runs"), "no pass has written `runs`");

        try_submit(&mut runner, nothing).unwrap();
        assert_eq!(state(&mut runner), [100, 7, 0, 51, 0]);
        frame(&mut runner, nothing);
        assert_eq!(state(&mut runner), [101, 9, 3, 52, 1]);

        // A commit reaches back over a dropped frame, and a second one does nothing.
        try_submit(&mut runner, nothing).unwrap();
        record_and_drop(&mut runner);
        runner.instance_mut().commit_all();
        runner.instance_mut().commit_all();
        assert_eq!(state(&mut runner), [102, 11, 6, 53, 1111]);
        assert_eq!(runner.instance().committed_frames(), 2);
    });
}

#[test]
fn groups_commit_and_reset_apart() {
    let graph = graph(COUNTERS);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [3, 2]);
        for _ in 0..3 {
            try_submit(&mut runner, nothing).unwrap();
            runner.instance_mut().commit("picture").unwrap();
        }
        assert_eq!(state(&mut runner), [103, 13, 0, 53, 2101]);
        assert_eq!(
            ["picture", "depth"].map(|group| runner.instance().history_valid(group).unwrap()),
            [true, false]
        );

        frame(&mut runner, nothing);
        runner.instance_mut().reset_history("picture").unwrap();
        assert!(!runner.instance().history_valid("picture").unwrap());
        frame(&mut runner, nothing);
        assert_eq!(state(&mut runner), [101, 9, 6, 55, 4011]);
        assert_refused(runner.instance_mut().commit("pictur"), "did you mean `picture`");
    });
}

#[test]
fn a_frames_own_reset_counts_only_if_it_is_submitted() {
    let graph = graph(COUNTERS);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [3, 2]);
        frame(&mut runner, nothing);
        runner.begin().unwrap().reset_history("picture").unwrap();
        frame(&mut runner, nothing);
        assert_eq!(state(&mut runner), [102, 11, 6, 52, 1111]);
        frame(&mut runner, |frame| frame.reset_history("picture"));
        assert_eq!(state(&mut runner), [101, 9, 9, 53, 2011]);
        try_submit(&mut runner, |frame| frame.reset_history("picture")).unwrap();
        assert!(!runner.instance().history_valid("picture").unwrap());
    });
}

#[test]
fn a_history_whose_writer_was_skipped_keeps_its_side() {
    let graph = graph(COUNTERS);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        for rest in [false, true, false, true, true, true] {
            frame(&mut runner, |frame| frame.set_flag("rest", rest));
        }
        assert_eq!(state(&mut runner)[..2], [106, 11]);
    });
}

#[test]
fn the_host_can_fill_a_persistent_resource() {
    let graph = graph(COUNTERS);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        runner.write("runs", &900_u32.to_le_bytes()).unwrap();
        assert_refused(runner.write("color", &[0; 4]), "is not a persistent resource");
        frame(&mut runner, nothing);
        assert_eq!(state(&mut runner)[3..], [901, 1]);
    });
}

#[test]
fn a_fill_that_is_never_submitted_leaves_the_resource_as_it_was() {
    let graph = graph(
        "persistent buffer kept: u32[1] initial(7)
        export buffer seen: u32[1]
        transfer Look { copy kept to seen }",
    );
    with_gpu(&graph, |gpu| {
        let (mut runner, commands) = (runner(gpu, &graph, [1, 1]), gpu.commands().unwrap());
        // SAFETY: the commands are recording, and are dropped.
        let failed = unsafe {
            runner.instance_mut().initialize_with(commands.raw(), "kept", |instance| {
                instance.buffer("kept").unwrap();
                Err::<(), _>(rgraph_host::Error::Transfer("planted".into()))
            })
        };
        drop(commands);
        assert_refused(failed, "planted");
        assert!(runner.instance().buffer("kept").is_err());
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "seen"), [7]);
    });
}

#[test]
fn a_depth_history_gets_its_first_contents() {
    let graph = graph(
        r#"
        history image depth: D32_SFLOAT @ output initial(0.25)
        export buffer old: f32[area(output)]
        transfer Keep { copy previous(depth) to old; clear depth (0.5) }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 1]);
        for depth in [0.25_f32, 0.5] {
            frame(&mut runner, nothing);
            assert_eq!(read(&mut runner, "old"), [depth.to_bits(); 2]);
        }
    });
}

#[test]
fn a_persistent_resource_is_valid_only_once_it_is_written() {
    let graph = graph(
        "flag bake
        persistent buffer baked: u32[1]
        export buffer seen: u32[1]
        transfer Bake { when bake; fill baked 7 }
        transfer Look { copy baked to seen }
        transfer Excuse { when !valid(baked); fill seen 404 }",
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        assert!(runner.write("baked", &[0; 8]).is_err(), "and that leaves it invalid");
        let seen = [false, false, true, false].map(|bake| {
            frame(&mut runner, |frame| frame.set_flag("bake", bake));
            read(&mut runner, "seen")[0]
        });
        assert_eq!(seen, [404, 404, 404, 7]);
    });
}
