//! The latched state, captures, stale requests and frames with only UI.

use rgraph_renderer::TemporalResetReason as Reason;
use rgraph_renderer::{CaptureState, Resolve, ScaleDecision, Snapshot, ViewIdentity, Visibility};

use crate::fixtures::{label, wires, yard};
use crate::scaling::steer;
use crate::stage::{OFF, SIZE, Stage, TAA, UPSCALE};

fn reasons<const N: usize>(stage: &mut Stage, snapshots: [&Snapshot; N]) -> [Reason; N] {
    snapshots.map(|snapshot| stage.see(snapshot).stats.temporal_reset_reason)
}

#[test]
fn a_known_capture_is_the_spatial_picture_whatever_came_before() {
    let mut stage = Stage::new(UPSCALE, Visibility::Frustum);
    let scene = yard(stage.props, 0.0, 0.0);
    stage.film(vec![wires(stage.props, 0.0); 3]);
    let capture = stage.see(&Snapshot { capture: true, ..scene.clone() });
    let status = capture.stats.presentation;
    assert_eq!(
        (status.capture, status.resolve, capture.stats.jitter),
        (CaptureState::Known, Some(Resolve::Spatial), [0.0; 2])
    );
    assert!(capture.ran("SpatialResolve") && !capture.ran("TemporalResolve"));
    assert_eq!(capture.stats.temporal_reset_reason, Reason::Capture);
    assert_eq!(reasons(&mut stage, [&scene, &scene]), [Reason::Capture, Reason::None]);
    assert!(!stage.see(&scene).ran("SpatialResolve"));

    stage.configure(|config| config.resolve = Resolve::Spatial);
    assert!(stage.see(&scene).image == capture.image);
}

#[test]
fn a_capture_gives_no_sample_and_is_frozen_or_native() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let scene = yard(stage.props, 0.0, 0.0);
    steer(&mut stage, false);
    stage.see(&scene);
    for (native, decision) in [(false, ScaleDecision::Frozen), (true, ScaleDecision::ForcedNative)]
    {
        stage.configure(|config| config.dynamic_resolution.native_captures = native);
        let before = stage.see(&scene).stats;
        let capture = stage.see(&Snapshot { capture: true, ..scene.clone() }).stats;
        let extent = if native { SIZE } else { before.internal_extent };
        assert_eq!(
            (capture.presentation.controller.decision, capture.internal_extent),
            (decision, extent)
        );
        let after = stage.see(&scene).stats;
        assert_eq!(
            (after.presentation.controller.decision, after.internal_extent),
            (ScaleDecision::Waiting, before.internal_extent)
        );
    }
}

#[test]
fn a_late_capture_keeps_its_jitter_and_has_it_taken_out() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let scene = yard(stage.props, 0.0, 0.0);
    let capture = Snapshot { capture: true, ..scene.clone() };
    let known = stage.see(&capture).image;
    stage.film(vec![scene.clone(); 6]);
    let latched = stage.renderer.begin_frame(false).unwrap();
    let late = stage.see(&capture);
    let status = late.stats.presentation;
    assert_eq!((status.capture, status.resolve), (CaptureState::Late, Some(Resolve::Spatial)));
    let mut expected = latched;
    expected.generation += 1;
    assert_eq!(status.frame, expected);
    assert_eq!(latched.jitter[0], -0.4375);
    // With its jitter left in, the picture would lie midway between these.
    let errors = [0, 1, 2].map(|x| {
        let part = |x| rgraph_renderer::PixelRect { x, y: 0, width: 150, height: SIZE[1] };
        late.image.crop(part(1), 1).mean_error(&known.crop(part(x), 1))
    });
    assert!(
        2.0 * errors[1] < errors[0].min(errors[2]) && (errors[0] / errors[2] - 1.0).abs() < 0.15,
        "{errors:?}"
    );
    assert_eq!(reasons(&mut stage, [&scene, &scene]), [Reason::Capture, Reason::None]);
}

#[test]
fn a_stale_request_is_resolved_spatially_and_commits_nothing() {
    let mut stage = Stage::new(TAA, Visibility::Frustum);
    let scene = yard(stage.props, 0.0, 0.0);
    stage.see(&scene);
    let named = Snapshot {
        resolve_request: Some(stage.renderer.begin_frame(false).unwrap().resolve_request()),
        ..scene.clone()
    };
    assert_eq!(stage.see(&named).stats.temporal_reset_reason, Reason::None);
    let stale = stage.see(&named);
    assert_eq!(
        (stale.stats.presentation.resolve, stale.stats.temporal_reset_reason),
        (Some(Resolve::Spatial), Reason::ResolveRejected)
    );
    assert!(!stale.ran("TemporalResolve"));
    let next = stage.see(&scene).stats;
    assert_eq!(
        (next.temporal_reset_reason, next.history_accepted),
        (Reason::ResolveRejected, Some(0))
    );
}

#[test]
fn a_frame_that_has_begun_keeps_its_state_through_new_settings_and_a_refusal() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let scene = yard(stage.props, 0.0, 0.0);
    let latched = stage.renderer.begin_frame(false).unwrap();
    stage.set_mode(UPSCALE);
    assert!(
        stage
            .renderer
            .render(&Snapshot { view_model_depth: 0.0, capture: true, ..scene.clone() })
            .is_err()
    );
    assert_eq!(stage.renderer.begin_frame(false).unwrap(), latched);
    assert_eq!(stage.see(&scene).stats.presentation.frame, latched);
    let next = stage.see(&scene).stats;
    assert_eq!(
        (next.internal_extent, next.temporal_reset_reason),
        ([108, 81], Reason::ScaleChanged)
    );
}

#[test]
fn identity_time_and_generation_end_history() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let props = stage.props;
    let at = |time| Snapshot { time: Some(time), ..wires(props, 0.0) };
    let other_map =
        Snapshot { view_identity: ViewIdentity { world: 1, ..Default::default() }, ..at(1.1) };
    assert_eq!(
        reasons(
            &mut stage,
            [&at(1.0), &at(1.0), &at(1.05), &at(1.2), &at(1.1), &other_map, &other_map]
        ),
        [
            Reason::FirstFrame,
            Reason::None,
            Reason::None,
            Reason::TimeDiscontinuity,
            Reason::TimeDiscontinuity,
            Reason::ViewChanged,
            Reason::None
        ]
    );
    stage.renderer.invalidate_history();
    assert_eq!(reasons(&mut stage, [&other_map; 2]), [Reason::GenerationChanged, Reason::None]);
}

#[test]
fn a_frame_with_only_ui_is_offs_and_enters_no_resolve() {
    let mut stage = Stage::new(OFF, Visibility::Occlusion);
    let scene = yard(stage.props, 0.0, 0.0);
    let menu = Snapshot { ui_only: true, ui: label("Menu"), ..scene.clone() };
    let off = stage.see(&menu).image;
    assert!(off.at(150, 100) == glam::Vec3::ZERO && off.at(80, 40) != glam::Vec3::ZERO);
    stage.set_mode(UPSCALE);
    stage.see(&scene);
    let seen = stage.see(&menu);
    assert!(seen.image == off && !seen.ran("TemporalResolve") && !seen.ran("SpatialResolve"));
    assert_eq!(
        (seen.stats.internal_extent, seen.stats.jitter, seen.stats.presentation.resolve),
        (SIZE, [0.0; 2], None)
    );
    assert_eq!(stage.see(&scene).stats.history_accepted, Some(0));
    assert_eq!(reasons(&mut stage, [&scene]), [Reason::None]);
}
