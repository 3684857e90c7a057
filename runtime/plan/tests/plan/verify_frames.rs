//! Hazards between frames, with the host, and between holders of the same memory.

use rgraph_plan::Layout::{General, Present, ShaderRead, Undefined};
use rgraph_plan::{Access as A, Stages as S, *};

use crate::kit::*;

#[test]
fn both_sides_of_a_history_rest_as_promised() {
    let rest = Boundary { layout: ShaderRead, scope: SAMPLE };
    let with = |src, exit: Option<Scope>| {
        let mut kit = Kit::new();
        let x = kit.image(Ownership::History { group: GroupId(0), rest }, "R32_UINT");
        kit.read(Slice { side: Side::Previous, ..x }, SAMPLE);
        kit.transition(x, src, WRITE, [Undefined, General]).write(x, WRITE);
        exit.map(|dst| kit.transition(x, WRITE, dst, [General, ShaderRead]));
        kit.fault()
    };
    assert_eq!(with(stages(SAMPLE), Some(SAMPLE)), None);
    // The last frame read this side, if it was committed.
    assert_eq!(with(Scope::NONE, Some(SAMPLE)), Some(Fault::TransitionRace));
    assert_eq!(with(stages(SAMPLE), Some(READ)), Some(Fault::Exit(SAMPLE)));
    let left = Fault::Layout { expected: ShaderRead, actual: General };
    assert_eq!(with(stages(SAMPLE), None), Some(left));
}

#[test]
fn a_read_outside_the_rest_scope_must_be_handed_back() {
    let with = |handed_back: bool| {
        let mut kit = Kit::new();
        let x =
            kit.buffer(Ownership::Persistent { rest: Boundary { layout: General, scope: READ } });
        kit.barrier(x, stages(READ), COPY_FROM).read(x, COPY_FROM);
        if handed_back {
            kit.barrier(x, stages(COPY_FROM), READ);
        }
        kit.fault()
    };
    assert_eq!(with(true), None);
    assert_eq!(with(false), Some(Fault::Exit(READ)));
}

#[test]
fn a_write_may_stay_in_flight_inside_the_rest_scope() {
    let with = |src, scope| {
        let mut kit = Kit::new();
        let x =
            kit.buffer(Ownership::Persistent { rest: Boundary { layout: General, scope: WRITE } });
        kit.barrier(x, src, scope).write(x, scope).fault()
    };
    assert_eq!(with(WRITE, WRITE), None);
    assert_eq!(with(stages(WRITE), WRITE), Some(Fault::WriteAfterWrite));
    assert_eq!(with(WRITE, COPY_TO), Some(Fault::Exit(WRITE)));
}

#[test]
fn a_persistent_image_survives_a_skipped_write() {
    let with = |old| {
        let mut kit = Kit::new();
        let rest = Boundary { layout: ShaderRead, scope: SAMPLE };
        let (x, flag) = (kit.image(Ownership::Persistent { rest }, "R32_UINT"), kit.flag());
        kit.transition(x, stages(SAMPLE), WRITE, [old, General]).write(x, WRITE).when(flag);
        kit.transition(x, WRITE, SAMPLE, [General, ShaderRead]).fault()
    };
    assert_eq!(with(ShaderRead), None);
    assert_eq!(with(Undefined), Some(Fault::ContentsLost));
}

#[test]
fn an_import_is_taken_from_the_host_and_given_back() {
    let with = |src, back| {
        let mut kit = Kit::new();
        let x = kit.buffer(Ownership::Import { from: State::General, to: State::General });
        kit.barrier(x, src, READ).read(x, READ).barrier(x, stages(READ), back).fault()
    };
    assert_eq!(with(ANYTHING, ANYTHING), None);
    let every_named_stage = Scope::new(S::all() - S::ALL_COMMANDS, ANYTHING.access);
    assert_eq!(with(every_named_stage, ANYTHING), Some(Fault::ReadAfterWrite));
    assert_eq!(with(ANYTHING, WRITE), Some(Fault::Exit(ANYTHING)));
}

#[test]
fn a_swapchain_image_chains_with_its_semaphore() {
    let with = |src, presented: Scope| {
        let mut kit = Kit::new();
        let x = kit
            .image(Ownership::Import { from: State::Undefined, to: State::Present }, "swapchain");
        kit.variant().resources[0].first_stages = WRITE.stages;
        kit.transition(x, src, WRITE, [Undefined, General]).write(x, WRITE);
        kit.transition(x, presented, Scope::NONE, [General, Present]).fault()
    };
    assert_eq!(with(stages(WRITE), WRITE), None);
    assert_eq!(with(Scope::NONE, WRITE), Some(Fault::TransitionRace));
    assert_eq!(with(stages(WRITE), stages(WRITE)), Some(Fault::TransitionRace));
}

#[test]
fn an_upload_is_ready_and_a_readback_must_reach_the_host() {
    let host = Scope::new(S::HOST, A::HOST_READ);
    let with = |dst| {
        let mut kit = Kit::new();
        let (up, back) = (kit.buffer(Ownership::Upload), kit.buffer(Ownership::Readback));
        kit.pass(&[(up, READ, Effect::Read), (back, WRITE, Effect::Overwrite)]);
        kit.barrier(back, WRITE, dst).fault()
    };
    assert_eq!(with(host), None);
    assert_eq!(with(ANYTHING), Some(Fault::Exit(host)));
}

/// Two transients, one after the other: the first ends in a sample and the second in a copy.
fn two_holders(second: [u32; 2], releases: [Scope; 2]) -> Option<Box<Violation>> {
    let mut kit = Kit::new();
    let (a, b) = (kit.buffer(Ownership::Transient), kit.buffer(Ownership::Transient));
    kit.take(a, WRITE).write(a, WRITE).barrier(a, WRITE, SAMPLE);
    if second[0] == 1 {
        kit.take(b, COPY_TO).read(a, SAMPLE);
    } else {
        kit.read(a, SAMPLE).take(b, COPY_TO);
    }
    kit.write(b, COPY_TO).live(a, [0, 1], releases[0]).live(b, [2, second[1]], releases[1]);
    let graph = kit.finish();
    let footprint = |_| Footprint { size: 256, alignment: 256, class: 0 };
    let placed = place(&graph.variants[0], u64::MAX, footprint).unwrap();
    assert_eq!(placed.heap_bytes(), 256);
    violation(&graph, &placed)
}

#[test]
fn shared_memory_is_ordered_in_this_frame_and_against_the_last() {
    assert_eq!(two_holders([2, 2], [stages(SAMPLE), COPY_TO]), None);

    let same_frame = two_holders([2, 2], [stages(COPY_TO), COPY_TO]).unwrap();
    assert_eq!((same_frame.fault, &*same_frame.slice), (Fault::MemoryRace, "r1"));

    let last_frame = two_holders([2, 2], [stages(SAMPLE), stages(COPY_TO)]).unwrap();
    assert_eq!(
        last_frame.to_string(),
        "`r0` at pass `P0`: it takes over memory without waiting for the last holder; it clashes \
         with `r1`, which has the same bytes up to pass `P2` of the frame before"
    );
}

#[test]
fn a_lifetime_is_not_believed() {
    assert_eq!(two_holders([1, 2], [stages(SAMPLE), COPY_TO]).unwrap().fault, Fault::Overlap);
}

#[test]
fn a_transient_must_lie_within_a_heap() {
    let mut kit = Kit::new();
    let x = kit.buffer(Ownership::Transient);
    let graph = kit.take(x, WRITE).write(x, WRITE).live(x, [0, 0], WRITE).finish();
    assert_eq!(graph.verify_all(), Ok(()));
    let mut placed = graph.resolve(&Config::new(&graph)).unwrap().place(&graph).unwrap();
    placed.placements[0].offset += 1;
    assert_eq!(violation(&graph, &placed).unwrap().fault, Fault::NotPlaced);
    assert_eq!(violation(&graph, &Placed::default()).unwrap().fault, Fault::NotPlaced);
}

#[test]
fn every_variant_is_verified() {
    let mut kit = Kit::new();
    let x = kit.buffer(Ownership::Transient);
    let mut graph = kit.take(x, WRITE).write(x, WRITE).live(x, [0, 0], WRITE).finish();
    let values = vec!["false".to_owned(), "true".to_owned()];
    graph.options.push(GraphOption {
        name: "debug".into(),
        doc: String::new(),
        values,
        default: 0,
    });
    graph.variants[0].options.push(0);
    graph.variants.push(Variant { options: vec![1], ..graph.variants[0].clone() });
    assert_eq!(graph.verify_all(), Ok(()));
    graph.variants[1].steps[0].barriers.clear();
    assert!(graph.verify_all().unwrap_err().to_string().ends_with("(with debug = true)"));
}
