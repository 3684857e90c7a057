//! What the host gives a frame, and gets back from it.

use rgraph_host::Runner;
use rgraph_runtime::{Error, InstanceSettings, Rect};
use rgraph_tests::gpu::*;

use crate::{assert_refused, graph, nothing};

const RELAY: &str = r#"
    param length: u32 = 3
    param bonus: u32 in 0..=9 = 1
    flag wanted
    upload buffer given: u32[length]
    buffer middle: u32[length]
    readback buffer answer: u32[length]
    compute Offset { shader "kit.wgsl" entry offset; read given as numbers; write middle as sink; push { k = bonus }; dispatch count length }
    transfer Back { when wanted; fill answer 0; copy middle to answer }
"#;

#[test]
fn an_upload_that_only_another_variant_reads_can_be_filled_to_no_effect() {
    let graph = graph(
        r#"
        option echo: bool = false
        upload buffer given: u32[output.width]
        export buffer sums: u32[output.width]
        transfer Make { if echo { copy given to sums } else { fill sums 1 } }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        for (echo, sum) in [("false", 1), ("true", 7), ("false", 1)] {
            runner.instance_mut().configure(&config(&graph, [3, 1], &[("echo", echo)])).unwrap();
            frame(&mut runner, |frame| {
                assert_refused(frame.upload::<u64>("given"), "takes a type of 4 bytes");
                frame.upload("given").map(|given| given.copy_from_slice(&[7_u32; 3]))
            });
            assert_eq!(read(&mut runner, "sums"), [sum; 3]);
        }
    });
}

#[test]
fn each_frame_in_flight_has_its_own_uploads_and_readbacks() {
    let graph = graph(RELAY);
    with_gpu(&graph, |gpu| {
        let settings = InstanceSettings { frames_in_flight: 3, ..InstanceSettings::default() };
        let mut runner = Runner::new(
            gpu,
            &program(gpu.device(), &graph),
            &config(&graph, [1, 1], &[]),
            settings,
        )
        .unwrap();
        let ids = [10, 20, 30, 40].map(|base: u32| {
            frame(&mut runner, |frame| {
                frame.upload("given")?.copy_from_slice(&[base, base + 1, base + 2]);
                frame.set_flag("wanted", base != 30)?;
                if base == 20 { frame.set_param("bonus", 5) } else { Ok(()) }
            })
        });
        assert!(
            matches!(runner.instance_mut().begin().err(), Some(Error::Busy(id)) if id == ids[1])
        );
        assert_refused(runner.instance().readback::<u32>(ids[1], "answer"), "has not been retired");
        // They outlive the buffers' replacement.
        runner.instance_mut().configure(&config(&graph, [1, 1], &[("length", "9")])).unwrap();
        runner.wait_idle().unwrap();
        let answer = |at: usize| runner.instance().readback::<u32>(ids[at], "answer");
        assert_refused(answer(0), "has taken its slot");
        assert_eq!(answer(1).unwrap(), [25, 26, 27]);
        assert_refused(answer(2), "no pass has written `answer`");
        assert_eq!(answer(3).unwrap(), [41, 42, 43]);
    });
}

#[test]
fn bad_inputs_are_refused_by_name() {
    let graph = graph(RELAY);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        let mut frame = runner.begin().unwrap();
        assert_refused(frame.set_param("bonus", 10), "param `bonus` cannot be 10");
        assert_refused(frame.set_param("bonus", f32::NAN), "param `bonus` cannot be");
        assert_refused(frame.set_param("length", 4), "sizes a resource");
        assert_refused(frame.set_flag("wantd", true), "did you mean `wanted`");
        assert_refused(frame.upload::<u64>("given"), "takes a type of 4 bytes, not 8");
        assert_refused(frame.upload::<u32>("middle"), "is not an upload buffer");
        assert_refused(frame.push("Offset", &0_u32), "takes a type of 8 bytes, not 4");
    });
}

#[test]
fn every_pass_that_ran_is_timed_once_its_frame_retires() {
    let graph = graph(RELAY);
    with_gpu(&graph, |gpu| {
        let mut runner = timed_runner(gpu, &graph, [1, 1]);
        let ids = [true, false]
            .map(|wanted| frame(&mut runner, |frame| frame.set_flag("wanted", wanted)));
        assert_eq!(runner.instance().timings().count(), 0);
        for (id, names) in ids.into_iter().zip([&["Offset", "Back"][..], &["Offset"]]) {
            runner.wait(id).unwrap();
            let timings: Vec<_> = runner.instance().timings().collect();
            assert_eq!(timings.iter().map(|it| it.name).collect::<Vec<_>>(), names);
            assert!(
                timings.iter().all(|it| it.gpu_ms.is_some_and(|ms| (0.0..60_000.0).contains(&ms))),
                "{timings:?}"
            );
            assert_eq!(runner.instance().timed_frame(), Some(id));
        }
    });
}

#[test]
fn the_host_fills_the_rest_of_a_push_block_for_one_frame() {
    let graph = graph(
        r#"
        export buffer result: u32[1]
        compute Put { shader "kit.wgsl" entry put; write result as sink; push { k = 3 }; dispatch count 1 }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        frame(&mut runner, |frame| frame.push("Put", &[999_u32, 40]));
        assert_eq!(read(&mut runner, "result"), [43]);
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "result"), [3]);
    });
}

#[test]
fn work_follows_the_active_size_and_the_rect() {
    let graph = graph(
        r#"
        dynamic extent inner = output
        rect scene in inner
        export image numbered: R32_UINT @ output
        export buffer painted: u32[area(output)]
        export buffer sizes: u32[1]
        image canvas: R32_UINT @ inner
        transfer Blank { clear numbered (99, 0, 0, 0); fill painted 99 }
        compute Number { shader "kit.wgsl" entry number; write numbered partial as dst; dispatch inner }
        raster Paint {
            color canvas clear(1, 0, 0, 0)
            area scene
            pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole }
            push { value = 2 }
            draw fullscreen
        }
        transfer Pack { copy canvas to painted }
        compute Sizes { shader "kit.wgsl" entry put; write sizes as sink; push { k = 100 * previous(inner).width + 10 * inner.width + scene.width }; dispatch count 1 }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [4, 3]);
        frame(&mut runner, |frame| {
            frame.set_active("inner", &[3, 2])?;
            frame.set_rect("scene", Rect { x: 1, y: 1, width: 2, height: 1 })
        });
        assert_eq!(
            read(&mut runner, "numbered"),
            texels([4, 3], |x, y| if x < 3 && y < 2 { x + 10 * y } else { 99 })
        );
        assert_eq!(read(&mut runner, "painted")[..6], [1, 1, 1, 1, 2, 2]);
        assert_eq!(read(&mut runner, "sizes"), [332]);

        assert_refused(
            try_submit(&mut runner, |frame| frame.set_active("inner", &[5, 3])),
            "the allocated 4x3",
        );
        assert_refused(
            try_submit(&mut runner, |frame| frame.set_active("inner", &[0, 3])),
            "the allocated 4x3",
        );
        let outside = try_submit(&mut runner, |frame| {
            frame.set_active("inner", &[2, 2])?;
            frame.set_rect("scene", Rect { x: 1, y: 0, width: 2, height: 1 })
        });
        assert_refused(outside, "not inside 2x2");
        // It isn't committed, so `previous` passes over it.
        try_submit(&mut runner, |frame| frame.set_active("inner", &[1, 1])).unwrap();
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "painted"), [2; 12]);
        assert_eq!(read(&mut runner, "sizes"), [344]);
    });
}

#[test]
fn a_dispatch_past_the_limit_is_an_error() {
    let graph = graph(
        r#"
        param rows: u32 = 1
        export buffer result: u32[1]
        compute Put { shader "kit.wgsl" entry put; write result as sink; dispatch groups(1, rows, 1) }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        assert_refused(
            try_submit(&mut runner, |frame| frame.set_param("rows", u32::MAX)),
            "maxComputeWorkGroupCount",
        );
        frame(&mut runner, nothing);
    });
}
