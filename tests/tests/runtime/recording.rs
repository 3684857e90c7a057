//! Recording from several threads, and without allocating.

use rgraph_runtime::{HostPass, Instance, InstanceSettings, NoHostPasses, Rect};
use rgraph_tests::allocations::{Counting, counted};
use rgraph_tests::gpu::*;

use crate::graph;
use crate::imports::filled;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn chunks_from_several_threads_make_one_frame() {
    let graph = graph(
        r#"
        persistent buffer sum: u32[1] initial(1000)
        export buffer result: u32[1]
        for step in 1..11 { compute Grow[step] { shader "kit.wgsl" entry grow; modify sum as sink; push { k = step }; dispatch count 1 } }
        transfer Out { copy sum to result }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = timed_runner(gpu, &graph, [1, 1]);
        for count in [3, 1, 16] {
            let chunks: Vec<_> = (0..count).map(|_| gpu.commands().unwrap()).collect();
            // SAFETY: each thread has a command buffer of its own, and all are submitted in order.
            unsafe {
                let frame = runner.begin().unwrap().prepare().unwrap();
                std::thread::scope(|scope| {
                    for (index, commands) in chunks.iter().enumerate().rev() {
                        let frame = &*frame;
                        scope.spawn(move || {
                            frame
                                .record_chunk(commands.raw(), index, count, &mut NoHostPasses)
                                .unwrap()
                        });
                    }
                });
                frame.submit_chunks(chunks).unwrap();
            }
        }
        assert_eq!(read(&mut runner, "result"), [1000 + 3 * 55]);
        assert!(runner.instance().timings().map(|it| it.gpu_ms.is_some()).eq([true; 11]));
    });
}

#[test]
fn a_frame_never_allocates() {
    let graph = graph(
        r#"
        param gain: f32 = 1.0
        flag shot
        dynamic extent inner = output
        rect scene in inner
        import image source: R32_UINT @ output
        upload buffer given: u32[4]
        readback buffer answer: u32[4]
        history image trail: R32_UINT @ inner
        export image result: R32_UINT @ inner
        compute Trail { shader "kit.wgsl" entry add; sample source as src; write trail as dst; push { k = frame * gain }; dispatch inner }
        transfer Take { copy previous(trail) to result }
        raster Paint { color result load; area scene; pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole }; draw host }
        compute Back { when shot; shader "kit.wgsl" entry offset; read given as numbers; write answer as sink; dispatch count 4 }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut instance = Instance::new(
            &program(gpu.device(), &graph),
            &config(&graph, [4, 4], &[]),
            InstanceSettings { timestamps: true, ..InstanceSettings::default() },
        )
        .unwrap();
        assert_eq!(counted(|| Box::new(1)).1, 1, "the counter works");
        for at in 0..14 {
            let (source, commands) = (filled(gpu, [4, 4], at), gpu.commands().unwrap());
            let (frame, recording) = counted(|| {
                let mut frame = instance.begin().unwrap();
                frame.set_param("gain", 0.37_f32 * at as f32).unwrap();
                frame.set_flag("shot", true).unwrap();
                frame.set_active("inner", &[2 + at % 3, 4]).unwrap();
                frame.set_rect("scene", Rect { x: 1, y: 1, width: 1, height: 2 }).unwrap();
                frame.import_image("source", source.import()).unwrap();
                frame.upload("given").unwrap()[0] = at;
                frame.push("Trail", &[0, at]).unwrap();
                let mut paint = |pass: &mut HostPass<'_>| {
                    pass.image("result")
                        .and(pass.bind_pipeline(""))
                        .and(pass.push(pass.name(), &[at, 0]))
                };
                // SAFETY: the texture outlives the frame, and the command buffer is submitted next.
                unsafe {
                    let frame = frame.prepare().unwrap();
                    frame.record(commands.raw(), &mut paint).unwrap();
                    frame
                }
            });
            // SAFETY: the frame is submitted whole, and waited for before it retires.
            let (answer, finishing) = unsafe {
                gpu.wait(gpu.submit([commands]).unwrap()).unwrap();
                let (id, submitting) = counted(|| frame.submitted());
                let (answer, retiring) = counted(|| {
                    instance.commit_all();
                    instance.retire(id);
                    instance.readback::<u32>(id, "answer").unwrap()[0]
                });
                (answer, submitting + retiring)
            };
            assert_eq!((answer, recording, finishing), (at, 0, 0));
        }
    });
}
