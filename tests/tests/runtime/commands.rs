//! Transfers, indirect dispatches, cubes and views in other formats.

use rgraph_runtime::bytemuck;
use rgraph_tests::gpu::*;

use crate::{graph, nothing};

#[test]
fn copies_blits_fills_and_clears() {
    let graph = graph(
        r#"
        image numbered: R32_UINT @ output
        buffer packed: u32[area(output)]
        image again: R32_UINT @ output
        image chain: R32_UINT @ output mips all
        export image large: R32_UINT @ 8x4
        export image copied: R32_UINT @ output mips all
        export buffer mixed: u32[6]
        compute Number { shader "kit.wgsl" entry number; write numbered as dst; dispatch output }
        transfer Move {
            copy numbered to packed
            copy packed to again
            blit again to large nearest
            clear chain (77, 0, 0, 0)
            copy again to chain.mip(0)
            copy chain to copied
            fill mixed 0xffffffff
            copy packed[3..5] to mixed[1..3]
            fill mixed[4..5] 9
        }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [4, 2]);
        for _ in 0..3 {
            frame(&mut runner, nothing);
        }
        assert_eq!(read(&mut runner, "large"), texels([8, 4], |x, y| x / 2 + 10 * (y / 2)));
        assert_eq!(read(&mut runner, "copied"), texels([4, 2], |x, y| x + 10 * y));
        assert_eq!(words(&runner.read_mip("copied", 2).unwrap()), [77]);
        assert_eq!(read(&mut runner, "mixed"), [u32::MAX, 3, 10, u32::MAX, 9, u32::MAX]);
    });
}

#[test]
fn an_indirect_dispatch_takes_its_size_from_a_buffer() {
    let graph = graph(
        r#"
        upload buffer given: u32[3]
        buffer groups: u32[3]
        export buffer result: u32[4]
        transfer Blank { fill result 0 }
        compute Size { shader "kit.wgsl" entry offset; read given as numbers; write groups as sink; push { k = 1 }; dispatch count 3 }
        compute Put { shader "kit.wgsl" entry put; write result partial as sink; push { k = 8 }; dispatch indirect groups }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        frame(&mut runner, |frame| frame.upload("given").map(|given| given[0] = 2_u32));
        assert_eq!(read(&mut runner, "result"), [8, 8, 8, 0]);
    });
}

#[test]
fn a_cube_is_rendered_by_face_and_sampled_whole() {
    let graph = graph(
        r#"
        image sky: R8G8B8A8_UNORM @ 4x4 cube
        export buffer result: u32[6]
        sampler point: nearest clamp
        for face in 0..6 {
            raster Face[face] {
                color sky.layer(face) discard
                pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry fraction }
                push { value = 10 * face + 5 }
                draw fullscreen
            }
        }
        compute Around { shader "kit.wgsl" entry around; sample sky as faces; sampler point; write result as sink; dispatch count 6 }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "result"), [5, 15, 25, 35, 45, 55]);
    });
}

#[test]
fn an_image_has_a_usage_that_only_its_view_allows() {
    let graph = graph(
        r#"
        export image result: R8G8B8A8_SRGB @ output
        compute Number { shader "kit.wgsl" entry number; write result.view(R32_UINT) as dst; push { k = 0x04030200 }; dispatch output }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 1]);
        frame(&mut runner, nothing);
        assert_eq!(
            runner.read("result").unwrap(),
            bytemuck::bytes_of(&[[0_u8, 2, 3, 4], [1, 2, 3, 4]])
        );
    });
}

#[test]
fn one_frame_resources_share_memory() {
    let graph = graph(
        r#"
        export image result: R32_UINT @ output
        for step in 0..9 { image link[step]: R32_UINT @ output }
        compute First { shader "kit.wgsl" entry number; write link[0] as dst; dispatch output }
        for step in 1..9 {
            compute Next[step] { shader "kit.wgsl" entry add; sample link[step - 1] as src; write link[step] as dst; push { k = step }; dispatch output }
        }
        transfer Last { copy link[8] to result }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [128, 128]);
        assert!(runner.instance().heap_bytes() < 3 * 128 * 128 * 4);
        for _ in 0..3 {
            frame(&mut runner, nothing);
        }
        assert_eq!(read(&mut runner, "result"), texels([128, 128], |x, y| x + 10 * y + 36));
    });
}

#[test]
fn a_stencil_image_starts_with_its_initial_value() {
    let graph = graph(
        "persistent image mask: S8_UINT @ 2x2 initial(7)
        export buffer result: u32[1]
        transfer Look { copy mask to result }",
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        frame(&mut runner, nothing);
        assert_eq!(read(&mut runner, "result"), [0x0707_0707]);
    });
}

#[test]
fn a_fill_has_the_type_of_the_elements() {
    let text = "record Exposure { now: f32, mean: vec2 @ 4 }
        graph Test {
            persistent buffer exposure: Exposure initial(0.18)
            export buffer halves: f16[2]
            export buffer shorts: i16[2]
            export buffer bits: f32[1]
            export buffer copied: Exposure
            transfer Fill { fill halves 1.5; fill shorts -2; fill bits 0x7; copy exposure to copied }
        }";
    let graph = compile(text, &[], Default::default());
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        try_submit(&mut runner, nothing).unwrap();
        assert_eq!(read(&mut runner, "copied")[..3], [0.18_f32.to_bits(); 3]);
        assert_eq!(read(&mut runner, "halves"), [0x3e00_3e00]);
        assert_eq!(read(&mut runner, "shorts"), [0xfffe_fffe]);
        assert_eq!(read(&mut runner, "bits"), [7]);
    });
}
