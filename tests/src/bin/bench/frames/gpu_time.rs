//! What the GPU spends on a frame, between two timestamps around it.

use rgraph_runtime::vk;
use rgraph_tests::synthetic::Shape;

use super::ours::{Extras, Ours};
use super::peer::{self, Mode, Peer};
use super::{Contender, Then, Workload, describe};
use crate::report::{Bound::AtMost, Report};
use crate::{Arguments, median};

const PASSES: usize = 100;
const SEEDS: u32 = 3;
/// Frames for a median. A software device gets few, since its figure is not judged.
const FRAMES: usize = 301;
const SOFTWARE_FRAMES: usize = 3;

/// The ticks that one frame takes.
fn ticks(contender: &mut dyn Contender) -> f64 {
    let (device, mut stamps) = (contender.device().clone(), [0_u64; 2]);
    let info =
        vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
    let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
    // SAFETY: the queries are reset before they are written, and read after the frame has ended.
    unsafe {
        let pool = device.create_query_pool(&info, None).unwrap();
        let mut around = |commands, record: &mut dyn FnMut()| {
            device.cmd_reset_query_pool(commands, pool, 0, 2);
            device.cmd_write_timestamp2(commands, stage, pool, 0);
            record();
            device.cmd_write_timestamp2(commands, stage, pool, 1);
        };
        contender.frame(&mut around, Then::SubmitAndWait);
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        device.get_query_pool_results(pool, 0, &mut stamps, flags).unwrap();
        device.destroy_query_pool(pool, None);
    }
    stamps[1].wrapping_sub(stamps[0]) as f64
}

pub fn measure(arguments: &Arguments, report: &mut Report) {
    let gpu = Workload::new(Shape::Lanes, PASSES, arguments.seed).gpu();
    let device = peer::open(&gpu);
    let frames = if gpu.is_software() { SOFTWARE_FRAMES } else { FRAMES };
    let microseconds = f64::from(gpu.device().limits().timestamp_period) / 1e3;
    let (mut rows, mut worst) = (Vec::new(), 0.0_f64);
    for seed in (0..SEEDS).map(|at| arguments.seed.wrapping_add(at)) {
        let workload = Workload::new(Shape::Lanes, PASSES, seed);
        let contenders: [Box<dyn Contender>; 4] = [
            Box::new(Ours::new(&gpu, &workload, Extras::Default)),
            Box::new(Ours::new(&gpu, &workload, Extras::Timestamps)),
            Box::new(Peer::new(&device, &gpu, &workload, Mode::Stream)),
            Box::new(Peer::new(&device, &gpu, &workload, Mode::Graph)),
        ];
        let times @ [ours, _, stream, graph] =
            contenders.map(|mut it| median((0..frames).map(|_| ticks(&mut *it))) * microseconds);
        worst = worst.max(ours / stream.min(graph));
        rows.push((format!("seed {seed}"), times.map(Some)));
    }
    let title = format!("GPU µs of lanes {PASSES} on {}", describe(&gpu));
    report.table(&title, ["rgraph", "with timestamps", "vk-graph stream", "vk-graph graph"], &rows);
    let name = format!("GPU time of lanes {PASSES} over vk-graph's, on a real GPU");
    report.target(&name, (!gpu.is_software()).then_some(worst), AtMost(0.5));
}
