//! Dynamic resolution, steered through its budget, so that no result depends on the device's speed.

use glam::{Mat4, Vec2, Vec3, vec3};
use rgraph_quality::{Image, Scores};
use rgraph_renderer::TemporalResetReason as Reason;
use rgraph_renderer::{Resolve, ScaleDecision, Snapshot, Sprite, TemporalMode, Visibility};

use crate::fixtures::yard;
use crate::stage::{OFF, PATHS, Props, SIZE, Stage, TAA};

const STEPS: usize = 1000;
/// Frames between two that are held against the reference.
const SCORED_EVERY: usize = 37;

/// Makes the next frame's scale drop or rise by 7 points, if the last one has finished.
pub fn steer(stage: &mut Stage, rise: bool) {
    stage.configure(|config| {
        let dynamic = &mut config.dynamic_resolution;
        dynamic.enabled = true;
        dynamic.budget_ms = if rise { 60_000.0 } else { 1e-9 };
        (dynamic.drop_points, dynamic.raise_points, dynamic.raise_streak) = (7, 7, 1);
    });
}

/// The yard, from a camera that sways and rests by turns, with blue strips along the right and the
/// bottom. Beyond those, the scene's images hold stale pictures of the yard.
fn framed_yard(props: Props, frame: usize) -> Snapshot {
    let sway = (0.3 * (frame as f32 / 40.0).sin()).clamp(-0.2, 0.2);
    let mut snapshot = Snapshot { lights: Vec::new(), ..yard(props, sway, 2.0 * sway) };
    for center in [vec3(2.9, 0.0, 0.5), vec3(0.0, 2.87, 0.5)] {
        let on_screen = Mat4::from_translation(center) * Mat4::from_scale(Vec3::splat(4.0));
        let transform = snapshot.view_projection.inverse() * on_screen;
        snapshot.sprites.push(Sprite {
            transform,
            color: Vec3::Z,
            ..Sprite::new(None, Vec3::ZERO, Vec2::ONE)
        });
    }
    snapshot
}

fn assert_no_stale_edge(image: &Image, frame: usize) {
    let [width, height] = image.size();
    for (x, y, pixel) in image.enumerate().filter(|&(x, y, _)| x == width - 1 || y == height - 1) {
        assert!(pixel.abs_diff_eq(Vec3::Z * 255.0, 2.0), "frame {frame} has {pixel} at {x}, {y}");
    }
}

#[test]
fn a_thousand_steps_allocate_nothing_keep_history_and_match_a_fixed_scale() {
    let mut stage = Stage::new(TAA, Visibility::Frustum);
    let props = stage.props;
    steer(&mut stage, false);
    let mut last = stage.see(&framed_yard(props, 0)).stats;
    // New images are made before the old ones go, so with this limit none can be replaced.
    let held = stage.renderer.memory_bytes();
    stage.configure(|config| config.memory_limit = Some(held));

    let mut random = fastrand::Rng::with_seed(7);
    let (mut stepped, mut scales, mut rise) = (Vec::new(), 0.0, false);
    for frame in 1..=STEPS {
        rise = match last.presentation.controller.percent {
            ..=55 => true,
            95.. => false,
            _ => rise != (random.u8(..4) == 0),
        };
        steer(&mut stage, rise);
        let seen = stage.see(&framed_yard(props, frame));
        let (stats, status) = (&seen.stats, seen.stats.presentation);
        assert_ne!(stats.internal_extent, last.internal_extent, "frame {frame}: {status}");
        assert_eq!((stats.temporal_reset_reason, status.frame.generation), (Reason::None, 0));
        assert_eq!((status.motion.rigid_exact, status.motion.complete_views), (4, frame as u64));
        assert!(stats.history_accepted > stats.history_rejected.map(|pixels| 4 * pixels));
        assert_eq!(
            (stage.renderer.memory_bytes(), stats.effective_temporal_mode),
            (held, TemporalMode::Taa)
        );
        assert_no_stale_edge(&seen.image, frame);
        scales += (0..2)
            .map(|it| f64::from(stats.internal_extent[it]) / f64::from(SIZE[it]) / 2.0)
            .sum::<f64>();
        stepped.extend(frame.is_multiple_of(SCORED_EVERY).then_some(seen.image));
        last = seen.stats;
    }

    let average = scales / STEPS as f64;
    stage.configure(|config| {
        (config.dynamic_resolution.enabled, config.memory_limit) = (false, None)
    });
    stage.set_mode((TemporalMode::Upscale, average));
    let fixed = stage.film((0..=STEPS).map(|frame| framed_yard(props, frame)));
    let scored = || (SCORED_EVERY..=STEPS).step_by(SCORED_EVERY);
    let fixed: Vec<Image> = scored().map(|frame| fixed[frame].clone()).collect();
    let references: Vec<Image> =
        scored().map(|frame| stage.reference(&framed_yard(props, frame))).collect();
    // The strips take no history, and would drown the difference.
    let inner = |images: &[Image]| -> Vec<Image> {
        images
            .iter()
            .map(|it| it.crop(rgraph_renderer::PixelRect::covering([148, 108]), 1))
            .collect()
    };
    let [stepped, fixed] =
        [stepped, fixed].map(|it| Scores::of(&inner(&it), &inner(&references)).psnr);
    println!("{stepped:.2} dB in steps, and {fixed:.2} dB at a fixed scale of {average:.3}");
    assert!(stepped > fixed - 0.5, "{stepped} dB, against {fixed}");
}

#[test]
fn a_step_resets_the_hzb_and_keeps_object_motion_on_each_path() {
    let mut stage = Stage::new(TAA, Visibility::Direct);
    let snapshot = yard(stage.props, 0.0, 0.0);
    for path in PATHS {
        stage.set_path(path);
        for rise in [true, false] {
            steer(&mut stage, rise);
            let before = stage.see(&snapshot).stats;
            steer(&mut stage, false);
            let seen = stage.see(&snapshot);
            let (stats, controller) = (&seen.stats, seen.stats.presentation.controller);
            assert_eq!((controller.decision, controller.active), (ScaleDecision::Drop, true));
            let sample = controller.sample.unwrap();
            assert_eq!(
                (sample.frame, sample.age, Some(sample.gpu_ms)),
                (before.frame, 1, before.gpu_ms)
            );
            let hzb = if path == Visibility::Occlusion {
                Reason::ScaleChanged
            } else {
                Reason::Unsupported
            };
            assert_eq!((stats.temporal_reset_reason, stats.hzb_reset_reason), (Reason::None, hzb));
            // Nothing has moved, so the velocity is the change of jitter, each in its own frame's UV.
            let jitter = |it: &rgraph_renderer::FrameStats| {
                Vec2::from(it.jitter) / Vec2::from(it.internal_extent.map(|side| side as f32))
            };
            let velocity =
                seen.velocity_at(stats.internal_extent[0] / 2, stats.internal_extent[1] / 2);
            let expected = jitter(stats) - jitter(&before);
            assert!(
                velocity.w == 1.0 && Vec2::new(velocity.x, velocity.y).abs_diff_eq(expected, 2e-5)
            );
        }
        steer(&mut stage, true);
        stage.see(&snapshot);
    }
}

#[test]
fn with_off_it_scales_spatially_and_has_no_history() {
    let mut stage = Stage::new(TAA, Visibility::Occlusion);
    let snapshot = framed_yard(stage.props, 0);
    steer(&mut stage, false);
    let with_history = stage.see(&snapshot).stats.memory_bytes;
    stage.set_mode(OFF);
    let frames: Vec<_> = (0..9).map(|_| stage.see(&snapshot)).collect();
    for (frame, seen) in frames.iter().enumerate() {
        assert_eq!(
            (seen.stats.presentation.resolve, seen.stats.jitter),
            (Some(Resolve::Spatial), [0.0; 2])
        );
        assert_no_stale_edge(&seen.image, frame);
    }
    assert_eq!(frames[8].stats.internal_extent, [80, 56]);
    assert!(frames[8].image.mean_error(&frames[0].image) < 4.0);
    assert!(frames[8].stats.memory_bytes + u64::from(24 * SIZE[0] * SIZE[1]) <= with_history);

    stage.configure(|config| config.allowed_capabilities.compute = false);
    let stats = stage.see(&snapshot).stats;
    assert_eq!((stats.internal_extent, stats.presentation.controller.active), (SIZE, false));
    assert!(stats.fallback_reason.unwrap().contains("compute"));
}
