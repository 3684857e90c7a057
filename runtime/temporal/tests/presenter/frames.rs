//! What a frame latches.

use rgraph_temporal::*;

use crate::{dropped, request, run};

fn manual(mode: TemporalMode, scale: f64) -> FrameRequest<'static> {
    let setting = TemporalSetting::new(mode, scale).unwrap();
    FrameRequest { setting, dynamic_resolution: Default::default(), ..request(&[]) }
}

#[test]
fn a_manual_scale_works_with_either_resolve_and_only_the_temporal_one_jitters() {
    for &resolve in Resolve::ALL {
        let request = FrameRequest { resolve, ..manual(TemporalMode::Upscale, 0.67) };
        let frame = Presenter::default().begin(&request);
        let state = frame.state();
        assert_eq!([state.internal_extent, state.allocated_extent], [[1287, 724]; 2]);
        assert_eq!(
            (state.resolve, state.jitter == [0.0; 2]),
            (Some(resolve), resolve == Resolve::Spatial)
        );
        assert_eq!(
            (frame.controller().decision, frame.gives_sample()),
            (ScaleDecision::Disabled, false)
        );
    }
    assert_eq!(Presenter::default().begin(&manual(TemporalMode::Off, 1.0)).state().resolve, None);
}

#[test]
fn a_known_capture_has_no_jitter_and_freezes_the_scale_or_is_native() {
    let (mut presenter, last) = dropped();
    let slow = [last.state().sample(30.0)];
    let mut capture = FrameRequest { capture: true, ..request(&slow) };
    for (native, decision, extent) in [
        (false, ScaleDecision::Frozen, last.state().internal_extent),
        (true, ScaleDecision::ForcedNative, [1920, 1080]),
    ] {
        capture.dynamic_resolution.native_captures = native;
        let frame = run(&mut presenter, capture);
        let state = frame.state();
        assert_eq!((frame.controller().decision, state.internal_extent), (decision, extent));
        assert_eq!((state.jitter, state.resolve), ([0.0; 2], Some(Resolve::Spatial)));
        assert_eq!((frame.capture(), frame.gives_sample()), (CaptureState::Known, false));
    }
    assert_eq!(presenter.begin(&request(&[])).controller().percent, 95);
}

#[test]
fn a_late_capture_changes_the_generation_and_nothing_else() {
    let mut presenter = dropped().0;
    let mut frame = presenter.begin(&request(&[]));
    let before = *frame.state();
    frame.capture_late();
    let mut after = before;
    after.generation += 1;
    assert_eq!(*frame.state(), after);
    assert_eq!((frame.capture(), frame.gives_sample()), (CaptureState::Late, false));
    for request in [before.resolve_request(), frame.state().resolve_request()] {
        assert_eq!(frame.resolve(request), Some(Resolve::Spatial));
    }
    presenter.complete(&frame);
    assert_eq!(presenter.begin(&request(&[])).state().generation, before.generation + 1);
}

#[test]
fn a_request_of_another_frame_or_generation_is_refused() {
    let (presenter, last) = dropped();
    let mut frame = presenter.begin(&request(&[]));
    let own = frame.state().resolve_request();
    assert_eq!(frame.resolve(own), Some(Resolve::Temporal));
    assert_eq!(frame.resolve(last.state().resolve_request()), Some(Resolve::Spatial));
    frame.invalidate();
    assert_eq!(frame.resolve(own), Some(Resolve::Spatial));
}

#[test]
fn a_frame_with_only_ui_is_not_scaled_resolved_or_timed() {
    let frame = dropped().0.begin(&FrameRequest { ui_only: true, ..request(&[]) });
    let FrameState { internal_extent, jitter, resolve, .. } = *frame.state();
    assert_eq!(
        (internal_extent, jitter, resolve, frame.gives_sample()),
        ([1920, 1080], [0.0; 2], None, false)
    );
}

#[test]
fn the_callers_changes_of_size_mode_and_scale_start_a_generation_and_a_budget_does_not() {
    type Change = fn(&mut FrameRequest<'_>);
    let changes: [(Change, u64); 6] = [
        (|it| it.output_extent[0] += 1, 1),
        (|it| it.setting = TemporalSetting::OFF, 1),
        (|it| it.resolve = Resolve::Spatial, 1),
        (|it| it.dynamic_resolution.enabled = false, 1),
        (|it| it.dynamic_resolution.max_percent = 80, 1),
        (|it| it.dynamic_resolution.budget_ms = 3.0, 0),
    ];
    for (change, generation) in changes {
        let mut request = request(&[]);
        change(&mut request);
        assert_eq!(dropped().0.begin(&request).state().generation, generation);
    }
}

#[test]
fn a_scale_that_comes_in_every_other_frame_gets_all_of_the_jitter() {
    let (mut presenter, phases) = (Presenter::default(), std::num::NonZero::new(8));
    let mut cycles = [Vec::new(), Vec::new()];
    for frame in 0..16 {
        let mut request =
            FrameRequest { jitter_phases: phases, has_timestamps: false, ..request(&[]) };
        request.dynamic_resolution.max_percent = [70, 75][frame % 2];
        cycles[frame % 2].push(run(&mut presenter, request).state().jitter);
    }
    for phase in 0..8 {
        let jitter = temporal_jitter(phase, phases.unwrap()).to_array();
        assert!(cycles.iter().all(|cycle| cycle.contains(&jitter)), "{phase}");
    }
}
