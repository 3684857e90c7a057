//! Which samples count, and what each does.

use rgraph_temporal::ScaleDecision::*;
use rgraph_temporal::*;

use crate::{dropped, request, run};

#[test]
fn samples_out_of_order_old_foreign_captured_or_broken_are_ignored() {
    let (mut presenter, _) = dropped();
    let frames: Vec<_> = (0..40).map(|_| *run(&mut presenter, request(&[])).state()).collect();
    let slow = |age: usize| frames[frames.len() - age].sample(30.0);
    let decision = |samples: &[GpuSample]| presenter.begin(&request(samples)).controller().decision;
    assert_eq!([decision(&[slow(1)]), decision(&[slow(32)])], [Drop; 2]);
    for sample in [
        slow(33),
        GpuSample { frame: slow(1).frame + 1, ..slow(1) },
        GpuSample { generation: 1, ..slow(1) },
        GpuSample { capture: true, ..slow(1) },
        GpuSample { gpu_ms: f64::NAN, ..slow(1) },
        GpuSample { gpu_ms: f64::INFINITY, ..slow(1) },
    ] {
        assert_eq!(decision(&[sample]), Waiting, "{sample:?}");
    }
    let newer = GpuSample { gpu_ms: 9.0, ..slow(3) };
    let status = presenter.begin(&request(&[newer, slow(4), slow(3)])).controller();
    assert_eq!(status.decision, Hold);
    let sample = status.sample.unwrap();
    assert_eq!((sample.frame, sample.age, sample.gpu_ms), (newer.frame, 3, 9.0));
}

#[test]
fn a_raise_takes_30_samples_in_a_row_at_this_scale_under_85_percent() {
    // The samples until the scale changes, when the tenth is altered.
    let wait = |alter: fn(&mut GpuSample)| {
        let (mut presenter, mut frame) = dropped();
        let count = (1..).find(|&count| {
            let mut sample = frame.state().sample(8.49);
            if count == 10 {
                alter(&mut sample);
            }
            frame = run(&mut presenter, request(&[sample]));
            frame.controller().decision != Hold
        });
        assert_eq!((frame.controller().decision, frame.controller().percent), (Raise, 97));
        count.unwrap()
    };
    assert_eq!(wait(|_| ()), 30);
    assert_eq!(wait(|sample| sample.percent = 100), 31);
    assert_eq!([wait(|sample| sample.gpu_ms = 8.5), wait(|sample| sample.gpu_ms = 10.0)], [40; 2]);
}

#[test]
fn without_samples_it_returns_to_the_greatest_scale_until_one_comes() {
    let (mut presenter, _) = dropped();
    let frames: Vec<_> = (0..120).map(|_| run(&mut presenter, request(&[]))).collect();
    let stands = |frame: &LatchedFrame| (frame.controller().active, frame.controller().percent);
    assert_eq!([stands(&frames[118]), stands(&frames[119])], [(true, 95), (false, 100)]);
    let slow = frames[119].state().sample(30.0);
    assert_eq!(stands(&presenter.begin(&request(&[slow]))), (true, 95));
    let untimed = FrameRequest { has_timestamps: false, ..request(&[]) };
    assert_eq!(stands(&dropped().0.begin(&untimed)), (false, 100));
}

#[test]
fn a_new_generation_keeps_the_scale_and_forgets_the_samples() {
    let (mut presenter, last) = dropped();
    presenter.invalidate();
    let slow = [last.state().sample(30.0)];
    let statuses = [(); 2].map(|()| run(&mut presenter, request(&slow)).controller());
    assert_eq!(
        statuses.map(|it| (it.decision, it.percent, it.sample)),
        [(Reset, 95, None), (Waiting, 95, None)]
    );
}
