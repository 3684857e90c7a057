//! Host-recorded passes, host sets, and the host crate's own objects.

use rgraph_host::ImageShape;
use rgraph_plan::{State, Usage};
use rgraph_runtime::{self as rt, Error, HostPass, NoHostPasses, vk};
use rgraph_tests::gpu::*;

use crate::imports::filled;
use crate::{assert_refused, format, graph, graph_with, nothing};

const CALLBACKS: &str = r#"
    export image result: R32_UINT @ output
    export buffer sums: u32[2]
    image depths: D32_SFLOAT @ output
    raster Scene {
        color result clear(1, 0, 0, 0)
        depth depths clear(0.5)
        pipeline near { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole; push { depth = 0.25 } }
        pipeline far { vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole; push { depth = 0.75 } }
        draw host
    }
    compute Sum { shader "kit.wgsl" entry put; write sums as sink; push { k = 20 }; dispatch host }
"#;

fn record(pass: &mut HostPass<'_>) -> rt::Result<()> {
    let (device, commands) = (pass.device(), pass.command_buffer());
    assert_refused(pass.push("Sum", &[0_u32; 2]), "none of its pipelines is bound");
    if pass.name() == "Sum" {
        assert_eq!(pass.buffer("sums")?.size, 8);
        assert_refused(pass.image("result"), "it has no image `result`");
        pass.bind_pipeline("")?;
        assert_refused(pass.push("Scene/near", &[0_u32, 3]), "doesn't take the push block");
        assert_refused(pass.push("Sum", &3_u32), "takes a type of 8 bytes");
        pass.push("Sum", &[0_u32, 3])?;
        // SAFETY: the pipeline is bound with its set.
        unsafe { device.cmd_dispatch(commands, 2, 1, 1) };
        return Ok(());
    }
    assert_eq!(pass.image("depths")?.layout, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
    assert_eq!(pass.area().map(|area| area.extent.width), Some(2));
    assert_refused(pass.bind_pipeline("nearr"), "did you mean `near`");
    for (pipeline, value) in [("near", 5_u32), ("far", 6)] {
        pass.bind_pipeline(pipeline)?;
        pass.push("Scene/near", &[value, 0])?;
        // SAFETY: the pipeline is bound, and reads no buffer.
        unsafe { device.cmd_draw(commands, 3, 1, 0, 0) };
    }
    Ok(())
}

#[test]
fn callbacks_bind_the_graphs_pipelines() {
    let graph = graph(CALLBACKS);
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 1]);
        assert_refused(try_submit(&mut runner, nothing), "host-recorded pass");
        let mut failing = |_: &mut HostPass<'_>| Err(Error::Host("no mesh".into()));
        // SAFETY: there are no imports, and the callbacks record valid commands.
        unsafe {
            assert_refused(runner.begin().unwrap().submit(&mut failing), "no mesh");
            assert_eq!(runner.begin().unwrap().submit(&mut record).unwrap().number(), 1);
        }
        assert_eq!([read(&mut runner, "result"), read(&mut runner, "sums")], [[5; 2], [23; 2]]);
    });
}

#[test]
fn a_layout_with_reflect_pins_only_the_hosts_set() {
    let graph = graph_with(
        "host set Material { 0: image, 1: image }\nlayout Hosted { set 1 = Material, reflect }",
        r#"
        export image result: R32_UINT @ output
        compute Mix { shader "kit.wgsl" entry hosted; layout Hosted; write result as dst; push { k = 7 }; dispatch output }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [2, 1]);
        let textures = [500, 30].map(|value| filled(gpu, [2, 1], value));
        let own = [(0, textures[0].descriptor()), (1, textures[1].descriptor())];
        // SAFETY: it is given none of the graph's descriptors.
        let set = unsafe { gpu.descriptor_set(runner.instance().program(), "Material", &own, []) };
        let set = set.unwrap();
        frame(&mut runner, |frame| frame.host_set("Material", set.raw()));
        assert_eq!(read(&mut runner, "result"), [537; 2]);
    });
}

#[test]
fn a_host_set_names_a_graph_image() {
    let graph = graph_with(
        "set Target { 0: storage_image }\nhost set Material { 0: image, 1: image = numbered }\nlayout Hosted { set 0 = Target, set 1 = Material, push 8 }",
        r#"
        image numbered: R32_UINT @ output
        export image result: R32_UINT @ output
        compute Number { shader "kit.wgsl" entry number; write numbered as dst; dispatch output }
        compute Mix { shader "kit.wgsl" entry hosted; layout Hosted; write result as dst; dispatch output }
    "#,
    );
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        let program = runner.instance().program().clone();
        assert_ne!(program.pipeline_layout("Hosted").unwrap(), vk::PipelineLayout::null());
        assert_refused(try_submit(&mut runner, nothing), "host set `Material`");
        let mut versions = vec![runner.instance().version()];
        for size in [[2, 1], [3, 2]] {
            runner.instance_mut().configure(&config(&graph, size, &[])).unwrap();
            assert!(!versions.contains(&runner.instance().version()));
            versions.push(runner.instance().version());
            let own = filled(gpu, size, 500);
            // SAFETY: the descriptors are the instance's current ones.
            let set = unsafe {
                gpu.descriptor_set(
                    &program,
                    "Material",
                    &[(0, own.descriptor())],
                    runner.instance().host_bindings("Material").unwrap(),
                )
            }
            .unwrap();
            frame(&mut runner, |frame| frame.host_set("Material", set.raw()));
            drop((set, own));
            assert_eq!(read(&mut runner, "result"), texels(size, |x, y| 500 + x + 10 * y));
        }
        let buffer = gpu.buffer(4).unwrap();
        // SAFETY: it is given none of the graph's descriptors.
        assert_refused(
            unsafe { gpu.descriptor_set(&program, "Material", &[(0, buffer.descriptor())], []) },
            "can't hold",
        );
    });
}

#[test]
fn textures_and_buffers_take_bytes_and_make_mips() {
    with_device(Default::default(), Default::default(), |gpu| {
        let shape = ImageShape { mips: 2, ..ImageShape::new(format("R8_UNORM"), [2, 2]) };
        let texture = gpu.texture_in(&shape, State::Sampled).unwrap();
        assert_eq!(texture.read(0).unwrap(), [0; 4]);
        texture.write(0, &[10, 30, 50, 70]).unwrap();
        texture.generate_mips().unwrap();
        assert_eq!(texture.read(1).unwrap(), [40]);
        assert_refused(texture.write(0, &[1]), "takes 4 bytes, not 1");
        assert_refused(texture.read(2), "no mip level 2");
        assert_refused(gpu.texture(&ImageShape { mips: 3, ..shape.clone() }), "more mips");
        assert_refused(gpu.texture(&ImageShape { extent: [0, 1, 1], ..shape }), "is empty");

        let buffer = gpu.buffer(5).unwrap();
        buffer.write(3, &[8, 9]).unwrap();
        assert_eq!(buffer.read().unwrap(), [0, 0, 0, 8, 9]);
        assert_refused(buffer.write(u64::MAX, &[1]), "don't fit");
        assert_refused(gpu.buffer(u64::MAX), "maxBufferSize");
    });
}

#[test]
fn validation_catches_a_missing_barrier() {
    let graph = graph("export buffer result: u32[1]\ntransfer Fill { fill result 1 }");
    with_gpu(&graph, |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        let (buffer, commands) = (gpu.buffer(4).unwrap(), gpu.commands().unwrap());
        // SAFETY: the commands are never submitted.
        unsafe {
            runner
                .begin()
                .unwrap()
                .prepare()
                .unwrap()
                .record(commands.raw(), &mut NoHostPasses)
                .unwrap();
            gpu.device().raw().cmd_fill_buffer(commands.raw(), buffer.raw(), 0, 4, 1);
            gpu.check_validation().unwrap();
            gpu.device().raw().cmd_fill_buffer(commands.raw(), buffer.raw(), 0, 4, 2);
        }
        assert_refused(gpu.check_validation(), "WRITE-AFTER-WRITE");
    });
}

#[test]
fn a_reload_keeps_the_attachments_that_the_hosts_pipelines_are_built_for() {
    let drawn = |shape: &str, clear: u32| {
        let body = format!(
            "image scene: {shape}\nraster Draw {{ color scene clear({clear}, 0, 0, 0); keep }}"
        );
        graph(&body).interface_fingerprint()
    };
    let first = drawn("R8G8B8A8_UNORM @ output", 0);
    assert_eq!(first, drawn("R8G8B8A8_UNORM @ 64x64", 1));
    assert_ne!(first, drawn("R16G16B16A16_SFLOAT @ output", 0));
    assert_ne!(first, drawn("R8G8B8A8_UNORM @ output samples 4", 0));
}

#[test]
fn a_host_sets_image_has_one_layout() {
    let shader = "@group(0) @binding(0) var named: texture_2d<u32>;
        @group(1) @binding(0) var stored: texture_storage_2d<r32uint, read>;
        @compute @workgroup_size(1) fn one() { _ = textureLoad(named, vec2u(), 0); }
        @compute @workgroup_size(1) fn both() { _ = textureLoad(named, vec2u(), 0) + textureLoad(stored, vec2u()); }";
    let text = r#"set Material { 0: image = x }
        set Own { 0: storage_image }
        layout Hosted { set 0 = Material, set 1 = Own }
        graph Test {
            image x: R32_UINT @ 1x1
            transfer Clear { clear x (1, 1, 1, 1) }
            compute One { shader "own.wgsl" entry one; layout Hosted; dispatch count 1; keep }
            compute Both { shader "own.wgsl" entry both; layout Hosted; read x as stored; dispatch count 1; keep }
        }"#;
    let mut graph = compile(text, &[("own.wgsl", shader)], Default::default());
    // The compiler refuses this of a host set, so the plan is altered to say it.
    for set in &mut std::sync::Arc::make_mut(&mut graph).set_layouts {
        set.host = set.name == "Material";
    }
    with_gpu(&graph, |gpu| {
        let (program, config) = (program(gpu.device(), &graph), config(&graph, [1, 1], &[]));
        assert_refused(rt::Instance::new(&program, &config, Default::default()), "in two layouts");
    });
}

#[test]
fn validation_catches_a_hazard_between_submissions() {
    with_device(Default::default(), Default::default(), |gpu| {
        let buffer = gpu.buffer(4).unwrap();
        // Both are begun first, since beginning one looks at fences, which orders submissions.
        for (value, commands) in [0, 1].map(|value| (value, gpu.commands().unwrap())) {
            gpu.check_validation().unwrap();
            // SAFETY: the buffer outlives both fills, and nothing reads what their race leaves.
            unsafe {
                gpu.device().raw().cmd_fill_buffer(commands.raw(), buffer.raw(), 0, 4, value);
                gpu.submit([commands]).unwrap();
            }
        }
        assert_refused(gpu.check_validation(), "WRITE-AFTER-WRITE");
    });
}

#[test]
fn what_vulkan_forbids_of_an_image_is_refused() {
    with_device(Default::default(), Default::default(), |gpu| {
        let shape = |name| ImageShape::new(format(name), [4, 4]);
        for (own, view) in [
            ("R32G32_UINT", "BC1_RGB_UNORM_BLOCK"),
            ("BC4_UNORM_BLOCK", "BC1_RGB_UNORM_BLOCK"),
            ("D32_SFLOAT", "X8_D24_UNORM_PACK32"),
        ] {
            let viewed = ImageShape { view_formats: vec![format(view)], ..shape(own) };
            assert_refused(gpu.texture(&viewed), "of another size or kind");
        }
        let stored = ImageShape { samples: 4, usage: Usage::STORAGE, ..shape("R8G8B8A8_UNORM") };
        assert_refused(gpu.texture(&stored), "shaderStorageImageMultisample");
        let depth = gpu.texture(&shape("D32_SFLOAT")).unwrap();
        depth.write(0, rt::bytemuck::bytes_of(&[1.0_f32; 16])).unwrap();
        assert_refused(depth.write(0, rt::bytemuck::bytes_of(&[1.5_f32; 16])), "from 0 to 1");
    });
}

#[test]
fn a_runner_refuses_an_instance_of_another_device() {
    let graph = graph("persistent buffer kept: u32[1]\ntransfer Fill { fill kept 1 }");
    with_gpu(&graph, |gpu| {
        let other = rgraph_host::Gpu::new(&Default::default()).unwrap();
        let [mut ours, mut theirs] = [gpu, &other].map(|gpu| runner(gpu, &graph, [1, 1]));
        theirs.write("kept", &[0; 4]).unwrap();
        std::mem::swap(ours.instance_mut(), theirs.instance_mut());
        assert_refused(ours.read("kept"), "another device");
        assert_refused(ours.write("kept", &[0; 4]), "another device");
        assert_refused(ours.begin(), "another device");
    });
}

#[test]
fn tables_that_fit_one_by_one_may_not_fit_together() {
    let graph = graph_with(
        "host set First { 0: image[] }\nhost set Second { 0: image[] }\nlayout Both { set 0 = First, set 1 = Second, push 8 }",
        r#"export image result: R32_UINT @ output
        raster Draw { color result clear(0, 0, 0, 0); pipeline { layout Both; vertex "draw.wgsl" entry cover; mask 0 none }; draw host }"#,
    );
    with_gpu(&graph, |gpu| {
        let most = gpu.device().limits().max_per_stage_descriptor_sampled_images;
        let layout = |lengths: [u32; 2]| {
            let array_sizes =
                vec![("First".into(), 0, lengths[0]), ("Second".into(), 0, lengths[1])];
            let settings = rt::ProgramSettings { array_sizes, ..Default::default() };
            // SAFETY: the graph is the compiler's.
            let program = unsafe { rt::Program::new(gpu.device(), graph.clone(), settings) };
            program.unwrap().pipeline_layout("Both")
        };
        layout([8, 8]).unwrap();
        assert_refused(layout([most / 2 + 1; 2]), "maxPerStageDescriptorSampledImages");
    });
}
