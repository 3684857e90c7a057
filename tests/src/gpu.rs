//! Compiles a graph from text, and runs it on a validating device. Everything here panics on
//! failure, a missing driver or layer included.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rgraph_compiler::{Compiler, Settings};
use rgraph_host::{Gpu, GpuSettings, HostFrame, Runner};
use rgraph_plan::{Config, Graph, Requirements, Schedule};
use rgraph_runtime::{
    self as rt, Device, FrameId, InstanceSettings, NoHostPasses, Program, bytemuck,
};

/// The one graph in `text`, which may name `files` (name, contents). Warnings are let pass.
pub fn compile(text: &str, files: &[(&str, &str)], schedule: Schedule) -> Arc<Graph> {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files.iter().chain(&[("test.rgraph", text)]) {
        std::fs::write(folder.path().join(name), contents).unwrap();
    }
    let mut output = Compiler::new(Settings { include: Vec::new(), schedule })
        .compile(folder.path().join("test.rgraph"));
    let diagnostics: Vec<_> = output.diagnostics.iter().map(|it| it.render(false)).collect();
    assert!(!output.has_errors(), "{}", diagnostics.join("\n"));
    Arc::new(output.graphs.remove(0))
}

/// Waits until no other test of this process has a device. Hold the guard for as long as the
/// device lives.
pub fn take_turn() -> MutexGuard<'static, ()> {
    // Older layers keep their devices in a table that threads must not change side by side.
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `test` on a device of its own that meets `required`, and has what it can of `optional`.
/// Fails on any validation message, those on leaked objects included.
pub fn with_device(required: Requirements, optional: Requirements, test: impl FnOnce(&Gpu)) {
    let _turn = take_turn();
    let gpu = Gpu::new(&GpuSettings { required, optional, validate: true })
        .unwrap_or_else(|error| panic!("{error}"));
    test(&gpu);
    gpu.close().unwrap_or_else(|error| panic!("{error}"));
}

/// [`with_device`], for all that `graph` needs.
pub fn with_gpu(graph: &Graph, test: impl FnOnce(&Gpu)) {
    with_device(Requirements::of(graph), Requirements::default(), test);
}

/// The graph's defaults, with every host extent at `size` and these options and params.
pub fn config(graph: &Graph, size: [u32; 2], values: &[(&str, &str)]) -> Config {
    let mut config = Config::new(graph);
    config.default_extents(size);
    values.iter().for_each(|(name, value)| config.set(graph, name, value).unwrap());
    config
}

/// A program of a graph from [`compile`].
pub fn program(device: &Device, graph: &Arc<Graph>) -> Program {
    // SAFETY: tests take their graphs from the compiler.
    unsafe { Program::new(device, graph.clone(), Default::default()) }.unwrap()
}

/// A runner with the graph's defaults, and every host extent at `size`.
pub fn runner(gpu: &Gpu, graph: &Arc<Graph>, size: [u32; 2]) -> Runner {
    runner_with(gpu, graph, size, InstanceSettings::default())
}

/// The same, with timestamps.
pub fn timed_runner(gpu: &Gpu, graph: &Arc<Graph>, size: [u32; 2]) -> Runner {
    runner_with(gpu, graph, size, InstanceSettings { timestamps: true, ..Default::default() })
}

fn runner_with(
    gpu: &Gpu,
    graph: &Arc<Graph>,
    size: [u32; 2],
    settings: InstanceSettings,
) -> Runner {
    let program = program(gpu.device(), graph);
    Runner::new(gpu, &program, &config(graph, size, &[]), settings)
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Submits a frame with no host-recorded pass, after `give` has given it its inputs, and doesn't
/// commit it. Its imports must be alive, and in their `from` states.
pub fn try_submit(
    runner: &mut Runner,
    give: impl FnOnce(&mut HostFrame<'_>) -> rt::Result<()>,
) -> rgraph_host::Result<FrameId> {
    let mut frame = runner.begin()?;
    give(&mut frame)?;
    // SAFETY: tests import the host crate's objects, and the validation layer is watching.
    unsafe { frame.submit(&mut NoHostPasses) }
}

/// Submits a frame as [`try_submit`] does, and commits it.
pub fn frame(
    runner: &mut Runner,
    give: impl FnOnce(&mut HostFrame<'_>) -> rt::Result<()>,
) -> FrameId {
    let id = try_submit(runner, give).unwrap_or_else(|error| panic!("{error}"));
    runner.instance_mut().commit_all();
    id
}

/// Bytes as 32-bit words.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect()
}

/// An export, a history or a persistent resource as 32-bit words.
pub fn read(runner: &mut Runner, name: &str) -> Vec<u32> {
    words(&runner.read(name).unwrap_or_else(|error| panic!("{error}")))
}

/// A word for each texel, row by row.
pub fn texels([width, height]: [u32; 2], texel: impl Fn(u32, u32) -> u32) -> Vec<u32> {
    (0..width * height).map(|at| texel(at % width, at / width)).collect()
}
