//! Hazards within a frame. Each test has a sound plan beside the faulty ones.

use rgraph_plan::Layout::{General, ShaderRead, Undefined};
use rgraph_plan::{Access as A, Stages as S, *};

use crate::kit::*;

/// A kit whose one transient buffer has been written by a compute pass.
fn written_buffer() -> (Kit, Slice) {
    let mut kit = Kit::new();
    let buffer = kit.buffer(Ownership::Transient);
    kit.take(buffer, WRITE).write(buffer, WRITE);
    (kit, buffer)
}

fn written_image(format: &str) -> (Kit, Slice) {
    let mut kit = Kit::new();
    let image = kit.image(Ownership::Transient, format);
    kit.take(image, WRITE).write(image, WRITE);
    (kit, image)
}

#[test]
fn a_read_needs_the_write_available_and_visible() {
    let with = |src, dst| {
        let (mut kit, x) = written_buffer();
        kit.barrier(x, src, dst).read(x, SAMPLE).fault()
    };
    assert_eq!(with(WRITE, SAMPLE), None);
    assert_eq!(with(ANYTHING, ANYTHING), None);
    assert_eq!(with(WRITE, Scope::new(S::FRAGMENT_SHADER, A::SHADER_READ)), None);
    for (src, dst) in [
        (Scope::NONE, Scope::NONE),
        (stages(WRITE), SAMPLE),
        (WRITE, stages(SAMPLE)),
        (COPY_TO, SAMPLE),
        (WRITE, Scope::new(S::FRAGMENT_SHADER, A::UNIFORM_READ)),
        // An access scope doesn't extend to logically later stages.
        (WRITE, Scope::new(S::VERTEX_SHADER, SAMPLE.access)),
        (WRITE, Scope::new(S::PRE_RASTERIZATION_SHADERS, A::MEMORY_READ)),
    ] {
        assert_eq!(with(src, dst), Some(Fault::ReadAfterWrite), "{src} to {dst}");
    }
    let impossible = Scope::new(S::FRAGMENT_SHADER, SAMPLE.access | A::INDEX_READ);
    assert_eq!(with(WRITE, impossible), Some(Fault::Scope(impossible)));
}

#[test]
fn a_write_waits_for_reads_at_logically_earlier_stages_too() {
    let with = |src| {
        let (mut kit, x) = written_buffer();
        kit.barrier(x, WRITE, SAMPLE | COPY_TO).read(x, SAMPLE);
        kit.barrier(x, Scope::new(src, A::empty()), COPY_TO).write(x, COPY_TO).fault()
    };
    assert_eq!(with(S::FRAGMENT_SHADER), None);
    assert_eq!(with(S::COLOR_ATTACHMENT_OUTPUT), None);
    assert_eq!(with(S::VERTEX_SHADER), Some(Fault::WriteAfterRead));
    assert_eq!(with(S::COMPUTE_SHADER), Some(Fault::WriteAfterRead));
}

#[test]
fn two_writes_need_a_memory_dependency() {
    let with = |src, dst| {
        let (mut kit, x) = written_buffer();
        kit.barrier(x, src, dst).write(x, COPY_TO).fault()
    };
    assert_eq!(with(WRITE, Scope::new(S::ALL_TRANSFER, A::MEMORY_WRITE)), None);
    assert_eq!(with(stages(WRITE), stages(COPY_TO)), Some(Fault::WriteAfterWrite));
    assert_eq!(with(WRITE, Scope::new(S::CLEAR, A::TRANSFER_WRITE)), Some(Fault::WriteAfterWrite));
}

#[test]
fn barriers_chain_across_batches_but_not_within_one() {
    let with = |apart: bool, link: Scope| {
        let (mut kit, x) = written_buffer();
        kit.barrier(x, WRITE, stages(COPY_TO));
        if apart {
            kit.pass(&[]);
        }
        kit.barrier(x, stages(link), SAMPLE).read(x, SAMPLE).fault()
    };
    assert_eq!(with(true, COPY_TO), None);
    assert_eq!(with(false, COPY_TO), Some(Fault::ReadAfterWrite));
    assert_eq!(with(true, SAMPLE), Some(Fault::ReadAfterWrite));
}

#[test]
fn a_barrier_counts_for_its_own_bytes_alone() {
    let with = |read_end| {
        let (mut kit, x) = written_buffer();
        kit.barrier(bytes(x, 0, 64), WRITE, READ).read(bytes(x, 32, read_end), READ).violation()
    };
    assert_eq!(with(64), None);
    assert_eq!(
        with(65).unwrap().to_string(),
        "`r0.bytes(64)` at pass `P1`: read after write, with no dependency that makes the write \
         visible; it clashes with a write at COMPUTE_SHADER in pass `P0`"
    );
    assert_eq!(with(Interval::REST).unwrap().slice, "r0.bytes(64..256)");
}

#[test]
fn mips_layers_and_aspects_have_their_own_layouts() {
    let both = Aspects::DEPTH | Aspects::STENCIL;
    let with = |aspects, mips, layers| {
        let (mut kit, x) = written_image("D24_UNORM_S8_UINT");
        kit.transition(
            part(x, Aspects::DEPTH, [1, 3], [1, 2]),
            WRITE,
            SAMPLE,
            [General, ShaderRead],
        );
        let violation = kit.read(part(x, aspects, mips, layers), SAMPLE).violation()?;
        assert_eq!(violation.fault, Fault::Layout { expected: ShaderRead, actual: General });
        Some(violation.slice)
    };
    assert_eq!(with(Aspects::DEPTH, [1, 3], [1, 2]), None);
    assert_eq!(with(both, [1, 3], [1, 2]).unwrap(), "r0.mip(1).layer(1).stencil");
    assert_eq!(with(Aspects::DEPTH, [2, 4], [1, 2]).unwrap(), "r0.mip(3).layer(1).depth");
    assert_eq!(with(Aspects::DEPTH, [1, 2], [0, 2]).unwrap(), "r0.mip(1).layer(0).depth");
}

#[test]
fn a_transition_is_a_write() {
    let with = |src, dst, old| {
        let (mut kit, x) = written_image("R32_UINT");
        kit.transition(x, src, dst, [old, ShaderRead]).read(x, SAMPLE).fault()
    };
    assert_eq!(with(WRITE, SAMPLE, General), None);
    assert_eq!(with(stages(WRITE), SAMPLE, General), Some(Fault::TransitionRace));
    assert_eq!(with(WRITE, READ, General), Some(Fault::ReadAfterWrite));
    assert_eq!(with(WRITE, SAMPLE, Undefined), Some(Fault::ReadOfDiscarded));
    let wrong = Fault::Layout { expected: Layout::TransferDst, actual: General };
    assert_eq!(with(WRITE, SAMPLE, Layout::TransferDst), Some(wrong));

    let (mut kit, x) = written_image("R32_UINT");
    kit.barrier(x, WRITE, READ | COPY_FROM).read(x, READ).read(x, COPY_FROM);
    kit.transition(x, stages(READ), SAMPLE, [General, ShaderRead]);
    assert_eq!(kit.fault(), Some(Fault::TransitionRace));

    let (mut kit, x) = written_image("R32_UINT");
    kit.barrier(x, WRITE, READ).transition(x, WRITE, SAMPLE, [General, ShaderRead]);
    assert_eq!(kit.fault(), Some(Fault::BatchRace));
}

#[test]
fn a_step_may_not_write_what_it_also_uses() {
    let with = |start, scope, effect| {
        let (mut kit, x) = written_buffer();
        let write = (bytes(x, 0, 64), WRITE, Effect::Overwrite);
        kit.barrier(x, WRITE, MODIFY).pass(&[write, (bytes(x, start, 64 + start), scope, effect)]);
        kit.fault()
    };
    assert_eq!(with(64, READ, Effect::Read), None);
    assert_eq!(with(0, READ, Effect::Bound), None);
    assert_eq!(with(0, WRITE, Effect::Overwrite), None);
    assert_eq!(with(60, READ, Effect::Read), Some(Fault::Feedback));
    assert_eq!(with(60, WRITE, Effect::Overwrite), Some(Fault::Feedback));
}

#[test]
fn unordered_uses_overlap_only_each_other() {
    let fragment = Scope::new(S::FRAGMENT_SHADER, MODIFY.access);
    let with = |dst, effect, src| {
        let (mut kit, x) = written_buffer();
        kit.barrier(x, WRITE, dst).pass(&[(x, MODIFY, Effect::Unordered)]);
        kit.pass(&[(x, fragment, effect)]).barrier(x, src, READ).read(x, READ).fault()
    };
    let both = MODIFY | fragment;
    assert_eq!(with(both, Effect::Unordered, both), None);
    assert_eq!(with(both, Effect::Modify, both), Some(Fault::ReadAfterWrite));
    assert_eq!(with(MODIFY, Effect::Unordered, both), Some(Fault::ReadAfterWrite));
    assert_eq!(with(both, Effect::Unordered, fragment), Some(Fault::ReadAfterWrite));
}

#[test]
fn a_transient_starts_with_no_memory_and_no_contents() {
    let mut kit = Kit::new();
    let x = kit.buffer(Ownership::Transient);
    assert_eq!(
        kit.take(bytes(x, 0, 64), WRITE).write(x, WRITE).fault(),
        Some(Fault::MemoryNotTaken)
    );

    let mut kit = Kit::new();
    let x = kit.buffer(Ownership::Transient);
    assert_eq!(kit.take(x, READ).read(x, READ).fault(), Some(Fault::ReadOfUnwritten));

    let mut kit = Kit::new();
    let x = kit.buffer(Ownership::Transient);
    kit.take(x, WRITE).pass(&[(x, WRITE, Effect::Partial)]).barrier(x, WRITE, READ).read(x, READ);
    assert_eq!(kit.fault(), None);
    assert_eq!(kit.take(x, WRITE).fault(), Some(Fault::MemoryTakenTwice));
}

#[test]
fn an_attachment_that_is_not_stored_cannot_be_read() {
    let color = Scope::new(S::COLOR_ATTACHMENT_OUTPUT, A::COLOR_ATTACHMENT_WRITE);
    let with = |load, store| {
        let mut kit = Kit::new();
        let x = kit.image(Ownership::Transient, "R32_UINT");
        let (view, one) = (kit.view(x, General), kit.number(1));
        kit.take(x, color).write(x, color).last_pass().work = Work::Raster(Raster {
            extent: [one; 3],
            layers: 1,
            area: None,
            colors: vec![Attachment { view, load, store, resolve: None }],
            depth: None,
            stencil: None,
            pipelines: Vec::new(),
            vertices: Vec::new(),
            indices: None,
            draws: Vec::new(),
            host: true,
        });
        kit.barrier(x, color, READ).read(x, READ).fault()
    };
    assert_eq!(with(LoadOp::DontCare, StoreOp::Store), None);
    assert_eq!(with(LoadOp::DontCare, StoreOp::DontCare), Some(Fault::ReadOfDiscarded));
    assert_eq!(with(LoadOp::Load, StoreOp::Store), Some(Fault::ReadOfUnwritten));
}

#[test]
fn a_skipped_pass_restores_nothing() {
    let with = |old, same_condition: bool| {
        let (mut kit, x) = written_image("R32_UINT");
        let (flag, other) = (kit.flag(), kit.flag());
        kit.transition(x, WRITE, SAMPLE, [General, ShaderRead]).read(x, SAMPLE);
        kit.transition(x, stages(SAMPLE), WRITE, [old, General]).write(x, WRITE).when(flag);
        kit.barrier(x, WRITE, READ).read(x, READ).when(if same_condition { flag } else { other });
        kit.fault()
    };
    assert_eq!(with(ShaderRead, false), None);
    assert_eq!(with(Undefined, true), None);
    assert_eq!(with(Undefined, false), Some(Fault::ReadOfDiscarded));
}

#[test]
fn many_ranges_and_many_readers_do_not_multiply() {
    const COUNT: u32 = 10_000;
    let mut kit = Kit::new();
    let count = kit.number(COUNT);
    let x = kit.buffer_of(Ownership::Transient, count);
    kit.take(x, WRITE);
    for index in (0..u64::from(COUNT)).rev() {
        kit.write(bytes(x, 4 * index, 4 * index + 4), WRITE);
    }
    kit.barrier(x, WRITE, READ);
    for _ in 0..COUNT {
        kit.read(x, READ);
    }
    assert_eq!(kit.fault(), None);
}
