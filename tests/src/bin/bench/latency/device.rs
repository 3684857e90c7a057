//! The calls of the runtime and the renderer that are not made in every frame.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use rgraph_compiler::{Compiler, Settings};
use rgraph_host::{Gpu, GpuSettings};
use rgraph_plan::{Graph, Requirements};
use rgraph_player::gltf::{AnimationChoice, CameraChoice, Model};
use rgraph_player::scenes::Scene;
use rgraph_renderer::{Renderer, RendererConfig, TemporalMode};
use rgraph_runtime::{Instance, InstanceSettings};
use rgraph_tests::gpu::{config, program};

use super::project::{Project, WGSL};
use super::{Table, milliseconds, sample, scene};
use crate::timed;

const EXTENT: [u32; 2] = [1920, 1080];
/// A software device takes long over a larger picture.
const PICTURE: [u32; 2] = [320, 240];

/// The work's result, and its milliseconds.
fn once<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), milliseconds(start.elapsed()))
}

fn bundle(project: &Project) -> Vec<u8> {
    Compiler::new(Settings::default()).compile(project.graph()).graphs[0].to_bundle()
}

fn load(bundle: &[u8]) -> Arc<Graph> {
    rgraph_runtime::load(bundle).unwrap()
}

/// Goes from one size and set of options to another, and back, once both have been had.
fn switch(instance: &mut Instance, extent: [u32; 2], values: &[(&str, &str)]) -> f64 {
    let configs = [config(instance.program().graph(), extent, values), instance.config().clone()];
    let mut there_and_back = || configs.iter().for_each(|it| instance.configure(it).unwrap());
    there_and_back();
    sample(|| timed(&mut there_and_back) / 2)
}

fn reload(gpu: &Gpu, project: &Project, instance: &mut Instance) -> Duration {
    project.edit_shader(0);
    let bundle = bundle(project);
    timed(|| instance.reload(&program(gpu.device(), &load(&bundle))).unwrap())
}

/// Gives the name of the device.
pub fn measure_runtime(table: &mut Table) -> String {
    // Shaders of an earlier run would be in the driver's cache.
    let seed = SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_nanos();
    let projects = Project::all(&WGSL, seed);
    let bundles = projects.each_ref().map(bundle);
    table.add("load a bundle", bundles.each_ref().map(|it| sample(|| timed(|| drop(load(it))))));

    let graphs = bundles.map(|bundle| load(&bundle));
    let settings = GpuSettings { required: Requirements::of(&graphs[0]), ..Default::default() };
    let (gpu, ms) = once(|| Gpu::new(&settings).unwrap_or_else(|error| panic!("{error}")));
    table.add_one("open a device", ms);

    let instantiate = |program: &_| {
        let config = config(rgraph_runtime::Program::graph(program), EXTENT, &[]);
        Instance::new(program, &config, InstanceSettings::default()).unwrap()
    };
    let firsts = graphs.map(|graph| once(|| instantiate(&program(gpu.device(), &graph))));
    table.add("first instance, with new shaders", firsts.each_ref().map(|(_, ms)| *ms));
    let mut instances = firsts.map(|(instance, _)| instance);
    let another = |first: &Instance| sample(|| timed(|| drop(instantiate(first.program()))));
    table.add("another instance", instances.each_ref().map(another));
    table.add("resize", instances.each_mut().map(|it| switch(it, [1600, 900], &[])));
    let variant = [("sharp", "true"), ("debug", "true")];
    table.add("switch variant", instances.each_mut().map(|it| switch(it, EXTENT, &variant)));
    let reloads = [0, 1, 2].map(|at| sample(|| reload(&gpu, &projects[at], &mut instances[at])));
    table.add("load and reload, after a shader edit", reloads);
    crate::frames::describe(&gpu)
}

fn first_frame(renderer: &mut Renderer, mut scene: Box<dyn Scene>) {
    let snapshot = scene.frame(renderer, 0).unwrap();
    renderer.render(&snapshot).unwrap();
    renderer.finish().unwrap();
}

pub fn measure_renderer(table: &mut Table) {
    let folders = scene::all();
    let read = |at: usize| {
        let path = folders[at].path().join(scene::FILE);
        Model::read(&path, &CameraChoice::default(), &AnimationChoice::default()).unwrap()
    };
    table.add("read a glTF file", [0, 1, 2].map(|at| sample(|| timed(|| drop(read(at))))));

    let config =
        RendererConfig { temporal_mode: TemporalMode::Taa, ..RendererConfig::new(PICTURE) };
    let (mut renderer, ms) = once(|| Renderer::new(config).unwrap());
    table.add_one("Renderer::new", ms);
    let mut show = |at: usize| {
        let model = read(at);
        let ((), ms) = once(|| {
            let scene = model.load(&mut renderer).unwrap();
            first_frame(&mut renderer, scene);
        });
        ms
    };
    table.add_one("its first frame, with its pipelines", show(0));
    table.add("upload a glTF file, and a frame", [0, 1, 2].map(show));
}
