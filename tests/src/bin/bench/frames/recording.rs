//! What the CPU spends on a frame, between the beginning and the end of its command buffer.

use rgraph_host::Gpu;
use rgraph_tests::allocations;
use rgraph_tests::synthetic::Shape;

use super::by_hand::ByHand;
use super::ours::{Extras, Ours};
use super::peer::{self, Mode, Peer};
use super::{Contender, Then, Workload, describe};
use crate::report::{Bound::AtMost, Report};
use crate::{Arguments, Benchmark, callgrind, median, timed};

const PASSES: [usize; 3] = [20, 100, 1000];
/// How many passes each contender records for a median, in frames of whatever length.
const PASSES_TIMED: usize = 300_000;
/// Frames that one contender records in a row. They take turns, to meet the same noise.
const TURN: usize = 10;
/// Frames that fill pools and caches first.
const WARM_UP: usize = 3;

type Contenders = [Box<dyn Contender>; 6];

fn for_each_length(seed: u32, mut visit: impl FnMut(&Gpu, usize, Contenders)) {
    let workloads = PASSES.map(|passes| Workload::new(Shape::Chain, passes, seed));
    let gpu = workloads[0].gpu();
    let device = peer::open(&gpu);
    for workload in &workloads {
        let ours = |extras| Box::new(Ours::new(&gpu, workload, extras));
        let peer = |mode| Box::new(Peer::new(&device, &gpu, workload, mode));
        let mut contenders: Contenders = [
            Box::new(ByHand::new(&gpu, workload)),
            ours(Extras::Default),
            ours(Extras::Labels),
            ours(Extras::Timestamps),
            peer(Mode::Stream),
            peer(Mode::Graph),
        ];
        for contender in &mut contenders {
            (0..WARM_UP).for_each(|_| contender.frame(&mut |_, record| record(), Then::Drop));
        }
        visit(&gpu, workload.passes.len(), contenders);
    }
}

pub fn probe(arguments: &Arguments) {
    for_each_length(arguments.seed, |_, _, contenders| {
        for mut contender in contenders {
            // A frame finds the driver's heap as its own last frame left it.
            (0..WARM_UP).for_each(|_| contender.frame(&mut |_, record| record(), Then::Drop));
            contender.frame(&mut |_, record| callgrind::counted(record), Then::Drop);
        }
    });
}

pub fn measure(arguments: &Arguments, report: &mut Report) {
    let mut counts = arguments.instructions(Benchmark::Recording).into_iter().flatten();
    for_each_length(arguments.seed, |gpu, passes, mut contenders| {
        let mut samples = contenders.each_ref().map(|_| (Vec::new(), 0));
        for _ in 0..PASSES_TIMED / passes / TURN {
            for (contender, (times, most)) in contenders.iter_mut().zip(&mut samples) {
                let mut around = |_, record: &mut dyn FnMut()| {
                    let (time, allocations) = allocations::counted(|| timed(record));
                    times.push(time.as_secs_f64() * 1e6);
                    *most = allocations.max(*most);
                };
                (0..TURN).for_each(|_| contender.frame(&mut around, Then::Drop));
            }
        }
        let rows = Vec::from_iter(contenders.iter().zip(samples).map(|(it, (times, most))| {
            let thousands = counts.next().map(|count| count / 1e3);
            (it.name().to_owned(), [Some(median(times)), thousands, Some(most as f64)])
        }));
        let title = format!("Recording chain {passes} on {}", describe(gpu));
        report.table(&title, ["µs", "k instructions", "allocations"], &rows);
        let name = format!("recording {passes}");
        for (column, what) in ["time", "instructions"].into_iter().enumerate() {
            let [floor, ours, _, _, stream, graph] = std::array::from_fn(|at| rows[at].1[column]);
            let over = |other: Option<f64>| Some(ours? / other?);
            let best = stream.zip(graph).map(|(stream, graph)| stream.min(graph));
            report.target(&format!("{name}: {what} over ash's"), over(floor), AtMost(1.25));
            report.target(&format!("{name}: {what} over vk-graph's"), over(best), AtMost(0.1));
        }
        report.target(&format!("{name}: heap allocations"), rows[1].1[2], AtMost(0.0));
    });
}
