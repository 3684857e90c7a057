//! The host's images and buffers in a frame.

use rgraph_host::{Gpu, ImageShape, Runner, Texture};
use rgraph_plan::{Access, Layout, Requirements, Scope, Source, Stages, State, Usage};
use rgraph_runtime::{ImportBuffer, ImportImage, InstanceSettings, bytemuck, raw, vk};
use rgraph_tests::gpu::*;

use crate::{assert_refused, format, graph, nothing};

const THROUGH: &str = r#"
    import image source: R32_UINT @ output
    import image target: R32_UINT @ output
    compute Add { shader "kit.wgsl" entry add; sample source as src; write target as dst; push { k = 1 }; dispatch output }
"#;

pub fn filled(gpu: &Gpu, size: [u32; 2], value: u32) -> Texture {
    let texture = gpu.texture(&ImageShape::new(format("R32_UINT"), size)).unwrap();
    texture.write(0, bytemuck::cast_slice(&texels(size, |_, _| value))).unwrap();
    texture
}

fn pass_through(
    runner: &mut Runner,
    source: ImportImage,
    target: ImportImage,
) -> rgraph_host::Result<()> {
    try_submit(runner, |frame| {
        frame.import_image("source", source).and(frame.import_image("target", target))
    })
    .map(drop)
}

#[test]
fn imports_may_be_new_in_every_frame() {
    let graph = graph(THROUGH);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 2]);
        // More than the cache holds, and destroyed as they go, so that handles come back.
        for value in 0..30 {
            let (source, target) = (filled(gpu, [2, 2], value), filled(gpu, [2, 2], 0));
            pass_through(&mut runner, source.import(), target.import()).unwrap();
            assert_eq!(words(&target.read(0).unwrap()), [value + 1; 4]);
        }
        let ring = [0; 3].map(|value| filled(gpu, [2, 2], value));
        for at in 0..9 {
            pass_through(&mut runner, ring[at % 3].import(), ring[(at + 1) % 3].import()).unwrap();
        }
        assert_eq!(words(&ring[0].read(0).unwrap()), [9; 4]);
    });
}

#[test]
fn wrong_missing_and_overlapping_images_are_refused() {
    let graph = graph(THROUGH);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 2]);
        let (good, small) = (filled(gpu, [2, 2], 0), filled(gpu, [2, 1], 0));
        let float = gpu.texture(&ImageShape::new(format("R32_SFLOAT"), [2, 2])).unwrap();
        let sampled_only = good.import().usage(vk::ImageUsageFlags::SAMPLED);
        assert_refused(try_submit(&mut runner, nothing), "has not given");
        assert_refused(
            pass_through(&mut runner, good.import(), small.import()),
            "has the size [2, 1, 1]",
        );
        assert_refused(
            pass_through(&mut runner, good.import(), float.import()),
            "has the format R32_SFLOAT",
        );
        assert_refused(pass_through(&mut runner, good.import(), sampled_only), "needs STORAGE");
        let elsewhere = good.import().layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        assert_refused(pass_through(&mut runner, elsewhere, small.import()), "has the layout");
        assert_refused(pass_through(&mut runner, good.import(), good.import()), "overlap");

        // Two parts of one image don't overlap.
        let shape = ImageShape {
            mips: 2,
            layers: 2,
            view_type: rgraph_plan::ViewType::D2Array,
            ..ImageShape::new(format("R32_UINT"), [4, 4])
        };
        let atlas = gpu.texture(&shape).unwrap();
        pass_through(
            &mut runner,
            atlas.import().starting_at(1, 0),
            atlas.import().starting_at(1, 1),
        )
        .unwrap();
        assert_eq!(words(&atlas.read(1).unwrap()), [0, 0, 0, 0, 1, 1, 1, 1]);
        assert_refused(
            pass_through(&mut runner, good.import(), atlas.import().starting_at(1, 2)),
            "layer count",
        );
    });
}

#[test]
fn an_index_buffer_in_the_state_vertex_needs_no_other_usage() {
    let graph = graph(
        r#"
        import buffer order: u16[3] from vertex to vertex
        export image result: R32_UINT @ output
        raster Draw {
            color result clear(0)
            indices order
            pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole }
            push { value = 9 }
            draw 3
        }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 1]);
        let order = gpu.buffer_with(bytemuck::cast_slice(&[0_u16, 1, 2, 0])).unwrap();
        let mut draw = |usage| {
            try_submit(&mut runner, |frame| {
                frame.import_buffer("order", order.import().usage(usage))
            })
        };
        assert_refused(draw(vk::BufferUsageFlags::VERTEX_BUFFER), "needs INDEX_BUFFER");
        draw(vk::BufferUsageFlags::INDEX_BUFFER).unwrap();
        assert_eq!(read(&mut runner, "result"), [9; 2]);
    });
}

#[test]
fn ranges_of_one_buffer_are_imports_of_their_own() {
    let graph = graph(
        r#"
        import buffer source: u32[2]
        import buffer target: u32[2]
        compute Offset { shader "kit.wgsl" entry offset; read source as numbers; write target as sink; push { k = 100 }; dispatch count 2 }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        let buffer =
            gpu.buffer_with(bytemuck::cast_slice(&(0..256).collect::<Vec<u32>>())).unwrap();
        let mut run = |source: u64, target: u64, size: u64| {
            try_submit(&mut runner, |frame| {
                frame.import_buffer("source", ImportBuffer::new(buffer.raw(), source, size))?;
                frame.import_buffer("target", ImportBuffer::new(buffer.raw(), target, size))
            })
        };
        run(256, 512, 8).unwrap();
        assert_refused(run(256, 256, 8), "overlap");
        assert_refused(run(256, 512, 4), "has the size 4");
        assert_refused(run(256, 513, 8), "a multiple of");
        assert_eq!(words(&buffer.read().unwrap())[127..131], [127, 164, 165, 130]);
    });
}

#[test]
fn a_swapchain_has_the_hosts_format_and_may_be_absent_while_it_is_skipped() {
    let graph = graph(
        r#"
        flag show
        import image screen: swapchain @ output from undefined to present
        raster Show {
            when show
            color screen discard
            pipeline { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry fraction; mask r }
            push { value = 51 }
            draw fullscreen
        }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let (program, config) = (program(gpu.device(), &graph), config(&graph, [1, 1], &[]));
        assert_refused(
            Runner::new(gpu, &program, &config, InstanceSettings::default()),
            "has the format `swapchain`",
        );
        let whole = (config.clone(), vk::Format::R8G8B8A8_UINT);
        assert_refused(Runner::new(gpu, &program, &whole, Default::default()), "whole numbers");
        for (name, red) in [("R8G8B8A8_UNORM", 0), ("B8G8R8A8_UNORM", 2)] {
            let configure = (config.clone(), raw::format(format(name)));
            let mut runner =
                Runner::new(gpu, &program, &configure, InstanceSettings::default()).unwrap();
            frame(&mut runner, nothing);
            let screen = gpu.texture(&ImageShape::new(format(name), [1, 1])).unwrap();
            frame(&mut runner, |frame| {
                frame.set_flag("show", true).and(frame.import_image("screen", screen.import()))
            });
            // SAFETY: the frame imported it `to present`.
            unsafe { screen.restore(State::Present) }.unwrap();
            assert_eq!(screen.read(0).unwrap()[red], 51);
        }
    });
}

#[test]
fn passes_use_parts_of_an_imported_image() {
    let graph = graph(
        r#"
        import image chain: R32_UINT @ output mips 2 from sampled to sampled
        compute Down { shader "kit.wgsl" entry add; sample chain.mip(0) as src; write chain.mip(1) as dst; push { k = 1 }; dispatch extent(chain.mip(1)) }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 2]);
        let chain = gpu
            .texture_in(runner.instance().image_shape("chain").unwrap(), State::Sampled)
            .unwrap();
        chain.write(0, bytemuck::cast_slice(&[6_u32; 4])).unwrap();
        frame(&mut runner, |frame| frame.import_image("chain", chain.import()));
        assert_eq!(words(&chain.read(1).unwrap()), [7]);
    });
}

#[test]
fn an_imports_first_transition_chains_with_its_semaphore() {
    let mut graph =
        (*graph(&THROUGH.replacen("@ output", "@ output from transfer_dst", 1))).clone();
    assert_eq!(graph.verify_all(), Ok(()));
    let mut barriers = graph.variants[0].steps[0].barriers.iter_mut();
    let first = barriers.find(|it| it.old_layout == Layout::TransferDst).unwrap();
    let written = |stages| Source::Scope(Scope::new(stages, Access::TRANSFER_WRITE));
    assert_eq!(first.src, written(Stages::ALL_TRANSFER | Stages::COMPUTE_SHADER));
    first.src = written(Stages::ALL_TRANSFER);
    assert!(graph.verify_all().is_err());
}

#[test]
fn an_import_in_the_read_only_depth_layout_is_an_attachment() {
    let graph = graph(
        "import image depths: D32_SFLOAT @ output to depth_read
        transfer Far { clear depths (1) }",
    );
    assert_eq!(
        Requirements::of(&graph).imports["depths"].usage,
        Usage::TRANSFER_DST | Usage::DEPTH_STENCIL_ATTACHMENT
    );
}
