//! Random graphs give the same bytes under every schedule as in a serial run. Software Vulkan runs
//! commands in order, so races show only in the `differential` binary on a real GPU; here the
//! validation layer watches instead.

mod synthetic;

use rgraph_plan::Requirements;
use rgraph_tests::differential::{Case, Compilers, Fault, Plans, Rig, Scale, generate};
use rgraph_tests::gpu::with_device;

const SMALL: Scale = Scale { passes: 30, side: 128, delay: 4, frames: 4 };

fn for_each_case(seeds: &[u64], mut test: impl FnMut(&Rig, &Case, &Plans)) {
    let mut compilers = Compilers::default();
    with_device(compilers.requirements(), Requirements::default(), |gpu| {
        // SAFETY: it is this thread's only one, and each graph's plans are dropped before it.
        let rig = unsafe { Rig::new(gpu, SMALL) };
        for case in seeds.iter().map(|&seed| generate(seed, SMALL)) {
            test(&rig, &case, &rig.plans(&mut compilers, &case));
        }
    });
}

#[test]
fn every_schedule_gives_the_bytes_of_a_serial_run() {
    let mut shared_memory = false;
    for_each_case(&[0, 1, 2, 3, 4, 5, 14, 42], |rig, case, plans| {
        for program in &plans.programs {
            let (outcome, schedule) = (rig.run(case, program, None), program.graph().schedule);
            assert_eq!(outcome.difference(&plans.reference), None, "{schedule:?}\n{}", case.text);
            assert!(outcome.counts.batches < plans.reference.counts.batches);
            shared_memory |= outcome.heap_bytes < plans.reference.heap_bytes;
        }
    });
    assert!(shared_memory);
}

#[test]
fn a_lost_dispatch_changes_the_bytes() {
    for_each_case(&[0], |rig, case, plans| {
        let dispatches = plans.reference.counts.dispatches;
        let missed = (0..dispatches).step_by(3).filter(|&number| {
            let outcome = rig.run(case, &plans.programs[0], Some(Fault::Dispatch(number)));
            outcome.difference(&plans.reference).is_none()
        });
        assert!(dispatches > 10);
        assert_eq!(missed.collect::<Vec<_>>(), [0_usize; 0]);
    });
}
