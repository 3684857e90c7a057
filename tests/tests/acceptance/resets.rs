//! Whatever breaks history does so for one frame, says why, and leaves nothing of the past.

use rgraph_player::scenes::{BuiltIn, STEP_FRAMES};
use rgraph_quality::{Region, Shoot, Treatment, images};
use rgraph_renderer::TemporalResetReason as Reason;
use rgraph_renderer::{FrameStats, Renderer, TemporalMode};

use crate::studio::{FRESH_ERROR, Film, OFF, PATHS, TAA, UPSCALE, accept, config, worst_error};

/// `reason` is what a temporal mode must give.
fn assert_reason(name: &str, stats: &FrameStats, reason: Reason) {
    let temporal = stats.effective_temporal_mode != TemporalMode::Off;
    let reason = if temporal { reason } else { Reason::Unsupported };
    let valid = reason == Reason::None;
    assert_eq!(
        (stats.temporal_reset_reason, stats.temporal_history_valid),
        (reason, valid),
        "{name}"
    );
    assert_eq!(stats.history_accepted.is_some(), temporal, "{name}");
    if let Some((accepted, rejected)) = stats.history_accepted.zip(stats.history_rejected) {
        let right = if valid { accepted > 9 * rejected } else { accepted == 0 && rejected > 0 };
        assert!(
            right,
            "{name}: {reason:?}, with {accepted} pixels accepted and {rejected} rejected"
        );
    }
}

/// The film starts one frame after the scene, and has the reset at each of these frames of it.
fn assert_reasons(film: &Film, resets: &[(u32, Reason)]) {
    for (frame, number) in film.frames.iter().zip(1..) {
        let reset = resets.iter().find(|(at, _)| *at == number);
        let name = format!("{}, frame {number}", film.name);
        assert_reason(&name, &frame.stats, reset.map_or(Reason::None, |(_, reason)| *reason));
    }
}

#[test]
fn history_is_refused_on_frame_one_and_used_on_frame_two() {
    let _turn = rgraph_tests::gpu::take_turn();
    for config in
        PATHS.into_iter().flat_map(|path| [OFF, TAA, UPSCALE].map(|mode| config(mode, path)))
    {
        let mut renderer = Renderer::new(config).unwrap();
        let shoot =
            Shoot { scene: BuiltIn::Wires, config, treatment: Treatment::Plain, frames: 0..2 };
        for (frame, reason) in
            shoot.film(&mut renderer).unwrap().iter().zip([Reason::FirstFrame, Reason::None])
        {
            let stats = &frame.stats;
            assert_reason(&format!("{config:?}"), stats, reason);
            assert_eq!(stats.effective_temporal_mode, config.temporal_mode);
            let counted = stats.history_accepted.zip(stats.history_rejected).map(|(a, b)| a + b);
            assert!(counted.is_none_or(|pixels| pixels as usize == frame.image.pixels.len()));
        }
        renderer.close().unwrap();
    }
}

#[test]
fn a_cut_shows_nothing_of_the_shot_before() {
    accept(|studio| {
        for film in studio.films(BuiltIn::Cut, &(1..18)) {
            assert_reasons(&film, &[(16, Reason::CameraCut)]);
            let stained = |n: usize| Region::red(&film.images[n - 1], 0.0).area();
            assert_eq!(
                [15, 16, 17].map(stained),
                [film.images[0].pixels.len(), 0, 0],
                "{}",
                film.name
            );
            studio.expect(
                &film.name,
                "the error after the cut",
                worst_error(&film.images[15..], &film.off[15..]),
                ..=FRESH_ERROR,
            );
        }
    });
}

#[test]
fn an_unmarked_teleport_is_a_cut() {
    accept(|studio| {
        for film in studio.films(BuiltIn::Teleport, &(1..34)) {
            assert_reasons(&film, &[16, 32].map(|frame| (frame, Reason::CameraDiscontinuity)));
            studio.expect(
                &film.name,
                "the error",
                worst_error(&film.images, &film.off),
                ..=FRESH_ERROR,
            );
        }
    });
}

#[test]
fn each_change_resets_with_its_reason() {
    let resets = [
        (1, Reason::ProjectionChanged),
        (2, Reason::ViewChanged),
        (3, Reason::ViewportChanged),
        (4, Reason::Resize),
        (6, Reason::ModeChanged),
        (7, Reason::ScaleChanged),
        (8, Reason::ScaleChanged),
        (9, Reason::ViewChanged),
    ];
    accept(|studio| {
        // With one cycle for all its modes, each path has the same jitter.
        studio.jitter_phases = std::num::NonZeroU32::new(16);
        let frames = 1..9 * STEP_FRAMES + 2;
        // The sequence changes the mode even if it starts as Off.
        let off = studio.yardstick(BuiltIn::Changes, OFF, Treatment::Reference(1), &frames);
        for film in studio.films(BuiltIn::Changes, &frames) {
            assert_reasons(&film, &resets.map(|(step, reason)| (step * STEP_FRAMES, reason)));
            let sizes = [5, 6, 7, 8]
                .map(|step| film.frames[(step * STEP_FRAMES) as usize].stats.internal_extent);
            assert_eq!(sizes, [[150, 113], [150, 113], [113, 85], [75, 57]], "{}", film.name);
            studio.expect(&film.name, "the error", worst_error(&film.images, &off), ..=FRESH_ERROR);
            let strays = film
                .images
                .iter()
                .zip(&off)
                .flat_map(|(image, off)| image.pixels.iter().zip(&off.pixels));
            let strays =
                strays.filter(|(pixel, off)| off.max_element() == 0.0 && pixel != off).count();
            studio.expect(&film.name, "the number of pixels outside the rectangle", strays, ..=0);
        }
    });
}

#[test]
fn a_device_that_lacks_a_capability_renders_off_and_says_why() {
    accept(|studio| {
        let recovery = 4 * STEP_FRAMES;
        for film in studio.films(BuiltIn::Fallback, &(1..recovery + 2)) {
            let (name, asked) = (&film.name, film.config.temporal_mode);
            let reset =
                if asked == TemporalMode::Taa { Reason::ModeChanged } else { Reason::ScaleChanged };
            assert_reasons(&film, &[(recovery, reset)]);
            let (lacking, able) = film.frames.split_at(recovery as usize - 1);
            assert!(images(lacking) == film.off[..lacking.len()], "{name}");
            for (frame, number) in lacking.iter().zip(1..) {
                let stats = &frame.stats;
                assert_eq!(
                    (stats.requested_temporal_mode, stats.effective_temporal_mode),
                    (asked, TemporalMode::Off)
                );
                let word = ["compute", "format", "too large", "resources"]
                    [(number / STEP_FRAMES) as usize];
                let says_why = stats.fallback_reason.as_ref().map(|reason| reason.contains(word));
                assert_eq!(
                    says_why,
                    (asked != TemporalMode::Off).then_some(true),
                    "{name}: {stats:?}"
                );
            }
            assert_eq!(
                (able[0].stats.effective_temporal_mode, &able[0].stats.fallback_reason),
                (asked, &None)
            );
        }
    });
}
