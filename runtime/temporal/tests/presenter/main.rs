//! The presenter against a simulated GPU.

mod frames;
mod samples;
mod traces;

use rgraph_temporal::*;

const BUDGET: f64 = 10.0;

fn request(samples: &[GpuSample]) -> FrameRequest<'_> {
    FrameRequest {
        output_extent: [1920, 1080],
        setting: TemporalSetting::new(TemporalMode::Taa, 1.0).unwrap(),
        resolve: Resolve::Temporal,
        dynamic_resolution: DynamicResolution {
            enabled: true,
            budget_ms: BUDGET,
            ..Default::default()
        },
        jitter_phases: None,
        jitter: None,
        capture: false,
        ui_only: false,
        has_timestamps: true,
        samples,
    }
}

fn run(presenter: &mut Presenter, request: FrameRequest<'_>) -> LatchedFrame {
    let frame = presenter.begin(&request);
    presenter.complete(&frame);
    frame
}

/// One that has dropped to 95%, and its last frame.
fn dropped() -> (Presenter, LatchedFrame) {
    let mut presenter = Presenter::default();
    let slow = run(&mut presenter, request(&[])).state().sample(30.0);
    let frame = run(&mut presenter, request(&[slow]));
    assert_eq!(
        (frame.controller().decision, frame.controller().percent),
        (ScaleDecision::Drop, 95)
    );
    (presenter, frame)
}
