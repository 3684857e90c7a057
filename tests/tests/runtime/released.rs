//! Graphs and bundles of every released format open and run. Never rebuild the files in
//! `released/`: add a folder for a new format.

use std::sync::Arc;

use ciborium::Value;
use rgraph_compiler::Compiler;
use rgraph_host::{Gpu, ImageShape, Runner};
use rgraph_plan::{Graph, Requirements};
use rgraph_runtime::{self as rt, HostPass, Rect, bytemuck, vk};
use rgraph_tests::gpu::*;

use crate::imports::filled;
use crate::{format, nothing};

const FRAME: &[u8] = include_bytes!("released/1/frame.rgplan");
const BROAD: &[u8] = include_bytes!("released/1/broad/broad.rgplan");

#[test]
fn format_1_opens_and_runs() {
    let stored = Graph::from_bundle(FRAME).unwrap();
    stored.verify_all().unwrap();
    let shaders = [("frame.wgsl", include_str!("released/1/frame.wgsl"))];
    let compiled = compile(include_str!("released/1/frame.rgraph"), &shaders, Default::default());
    for graph in [Arc::new(stored), compiled] {
        with_gpu(&graph, |gpu| {
            let mut runner = runner(gpu, &graph, [5, 3]);
            for _ in 0..3 {
                frame(&mut runner, nothing);
            }
            assert_eq!(read(&mut runner, "result"), [2 * 3 * 7; 15]);
        });
    }
}

/// The path to the first value of `stored` that `read` lacks, or has otherwise.
fn first_loss(stored: &Value, read: &Value) -> Option<String> {
    match (stored, read) {
        (Value::Map(stored), Value::Map(read)) => stored.iter().find_map(|(key, value)| {
            let kept = read.iter().find(|(other, _)| other == key);
            let below = kept.map_or(Some(String::new()), |(_, kept)| first_loss(value, kept))?;
            Some(format!(".{}{below}", key.as_text().unwrap_or("?")))
        }),
        (Value::Array(stored), Value::Array(read)) if stored.len() == read.len() => {
            stored.iter().zip(read).find_map(|(stored, read)| first_loss(stored, read))
        }
        _ => (stored != read).then(String::new),
    }
}

/// The reader passes over fields that it doesn't know, so a renamed one would be lost in silence.
#[test]
fn no_field_of_format_1_is_lost() {
    let payload = |bundle: &[u8]| -> Value { ciborium::from_reader(&bundle[52..]).unwrap() };
    let loss = |bundle: &[u8]| {
        first_loss(&payload(bundle), &payload(&Graph::from_bundle(bundle).unwrap().to_bundle()))
    };
    assert_eq!([loss(FRAME), loss(BROAD)], [None, None]);

    let (mut planted, mut bytes) = (payload(BROAD), Vec::new());
    planted.as_map_mut().unwrap().push(("forgotten".into(), 1.into()));
    ciborium::into_writer(&planted, &mut bytes).unwrap();
    assert_eq!(loss(&rgraph_plan::seal_bundle(&bytes)).as_deref(), Some(".forgotten"));
}

fn stamp(pass: &mut HostPass<'_>) -> rt::Result<()> {
    if pass.name() == "Stamp" {
        pass.bind_pipeline("stamp")?;
        pass.push("Stamp/stamp", &[20_u32, 0])?;
        // SAFETY: the pipeline is bound with its set, and reads no vertex buffer.
        unsafe { pass.device().cmd_draw(pass.command_buffer(), 3, 1, 0, 0) };
    }
    Ok(())
}

fn run_broad(gpu: &Gpu, graph: &Arc<Graph>, samples: &str, covered: u32) {
    const SIZE: [u32; 2] = [8, 2];
    let program = program(gpu.device(), graph);
    let settings = (config(graph, SIZE, &[("samples", samples)]), vk::Format::B8G8R8A8_UNORM);
    let mut runner = Runner::new(gpu, &program, &settings, Default::default()).unwrap();
    let [source, albedo] = [500, 300].map(|value| filled(gpu, SIZE, value));
    let screen = gpu.texture(&ImageShape::new(format("B8G8R8A8_UNORM"), SIZE)).unwrap();
    let order = gpu.buffer_with(bytemuck::cast_slice(&[0_u16, 1, 2, 0, 2, 3])).unwrap();
    // SAFETY: it is given none of the graph's descriptors.
    let material =
        unsafe { gpu.descriptor_set(&program, "Material", &[(0, albedo.descriptor())], []) };
    let material = material.unwrap();
    let corners = [[-1.0_f32, -1.0], [0.0, -1.0], [0.0, 1.0], [-1.0, 1.0]]
        .map(|[x, y]| [x.to_bits(), y.to_bits(), u32::from_le_bytes([102, 0, 51, 255])]);
    let mut submit = |width: u32| -> rgraph_host::Result<_> {
        let mut frame = runner.begin()?;
        frame.import_image("source", source.import())?;
        frame.import_image("screen", screen.import())?;
        frame.import_buffer("order", order.import())?;
        frame.upload("corners")?.copy_from_slice(&corners);
        frame.host_set("Material", material.raw())?;
        frame.set_flag("bonus", width == 2)?;
        frame.set_active("internal", &[width, 1])?;
        frame.set_rect("window", Rect { x: 4, y: 0, width: 4, height: 2 })?;
        // SAFETY: the imports and the set are the host crate's, and outlive the frame.
        let id = unsafe { frame.submit(&mut stamp) }?;
        runner.instance_mut().commit_all();
        Ok(id)
    };
    let [.., last] = [4, 3, 2].map(|width| submit(width).unwrap());
    runner.wait(last).unwrap();
    assert_eq!(
        runner.instance().readback::<u32>(last, "answers").unwrap(),
        [100 + 2 * 3 + 2, 10 + 3, 102, 1000, u32::MAX, 3, 500 - 3, 77, 2, 3]
    );
    assert_eq!(read(&mut runner, "stamped")[..2], [300 + 20 + 2; 2]);
    let texel = |x, _| if matches!(x, 4 | 5) { covered } else { 0xff00_0033 };
    assert_eq!(words(&screen.read(0).unwrap()), texels(SIZE, texel));
}

#[test]
fn a_broad_graph_of_format_1_opens_and_runs() {
    let mut output =
        Compiler::new(Default::default()).compile("tests/runtime/released/1/broad/broad.rgraph");
    assert!(!output.has_errors(), "{:?}", output.diagnostics);
    for graph in [Graph::from_bundle(BROAD).unwrap(), output.graphs.remove(0)].map(Arc::new) {
        graph.verify_all().unwrap();
        assert!(Requirements::of(&graph).extensions.contains("VK_EXT_mesh_shader"));
        let usual = graph.resolve(&config(&graph, [1, 1], &[])).unwrap().variant;
        let needs =
            Requirements::of_variant(&graph, usual).with_swapchain(format("B8G8R8A8_UNORM"));
        with_device(needs, Requirements::default(), |gpu| {
            run_broad(gpu, &graph, "4", 0xff33_3333);
            run_broad(gpu, &graph, "1", 0xff66_6633);
        });
    }
}
