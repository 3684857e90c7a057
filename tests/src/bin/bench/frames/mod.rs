//! One frame of small dispatches, recorded by rgraph, by hand and by vk-graph.

mod by_hand;
mod dispatches;
pub mod gpu_time;
mod ours;
mod peer;
pub mod recording;

use std::sync::Arc;

use rgraph_host::{Gpu, GpuSettings};
use rgraph_plan::{Graph, Requirements, Schedule};
use rgraph_runtime::{ash, vk};
use rgraph_tests::synthetic::{self, Pass, Shape};

/// The shader's workgroups are this many texels wide and high.
const GROUP_SIDE: u32 = 8;
/// A synthetic graph's images are this many times as wide and high as those here.
const SHRINK: u32 = 15;
const FORMAT: (&str, vk::Format) = ("R8G8B8A8_UNORM", vk::Format::R8G8B8A8_UNORM);

/// A synthetic graph with real shaders, and images of 128x72 texels at most.
struct Workload {
    passes: Vec<Pass>,
    graph: Arc<Graph>,
}

impl Workload {
    fn new(shape: Shape, count: usize, seed: u32) -> Self {
        let mut passes = synthetic::passes(shape, count, seed);
        for pass in &mut passes {
            (pass.size, pass.format) = (pass.size.map(|side| side / SHRINK), FORMAT.0);
        }
        let text = synthetic::source_with(&passes, |at, Pass { reads, .. }| {
            let samples =
                (0..).zip(reads).map(|(slot, read)| format!("sample i{read} as src{slot}; "));
            format!(
                r#"shader "blend.wgsl" entry blend{}; {}write i{at} as dst; dispatch extent(i{at}); keep"#,
                reads.len(),
                samples.collect::<String>()
            )
        });
        let files = [("blend.wgsl", include_str!("blend.wgsl"))];
        Self { passes, graph: rgraph_tests::gpu::compile(&text, &files, Schedule::default()) }
    }

    /// A device with default settings.
    fn gpu(&self) -> Gpu {
        let required = Requirements::of(&self.graph);
        Gpu::new(&GpuSettings { required, ..GpuSettings::default() })
            .unwrap_or_else(|error| panic!("{error}"))
    }
}

/// Is given a command buffer that has just been begun, and what records a frame into it, to call
/// once.
type Around<'a> = &'a mut dyn FnMut(vk::CommandBuffer, &mut dyn FnMut());

/// What becomes of a recorded frame.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Then {
    Drop,
    SubmitAndWait,
}

/// One way to record the frame.
trait Contender {
    fn name(&self) -> &'static str;
    fn device(&self) -> &ash::Device;
    fn frame(&mut self, around: Around<'_>, then: Then);
}

pub fn describe(gpu: &Gpu) -> String {
    format!("{} ({})", gpu.name(), gpu.driver())
}
