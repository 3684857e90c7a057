//! Whether the last frame's history may be used, and if not, why.

use glam::Mat4;
use serde::Serialize;

use crate::{CameraPose, PixelRect, TeleportLimits, TemporalMode, TemporalSetting, ViewIdentity};

/// Projections whose elements differ by less than this share are the same but for rounding.
const PROJECTION_TOLERANCE: f32 = 1e-5;

/// A longer step of simulation time, in seconds, is a jump.
const MAX_TIME_STEP: f64 = 0.1;
/// Times that differ by less are the same but for rounding.
const TIME_TOLERANCE: f64 = 1e-9;

/// Why history was refused. The first that applies, in this order, is the one given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TemporalResetReason {
    /// The frame keeps no such history: the mode is Off, the resolve is set to be spatial, or the
    /// path has no HZB.
    Unsupported,
    /// The caller marked a cut.
    CameraCut,
    /// No frame was completed before.
    FirstFrame,
    /// Another view is shown.
    ViewChanged,
    /// The output has another size.
    Resize,
    /// The render scale changed.
    ScaleChanged,
    /// The effective mode changed.
    ModeChanged,
    /// The scene rectangle changed.
    ViewportChanged,
    /// The projection changed.
    ProjectionChanged,
    /// The shaders were replaced.
    ShaderReload,
    /// This frame or the last is a capture.
    Capture,
    /// Simulation time ran backwards, or jumped.
    TimeDiscontinuity,
    /// Another history generation has begun.
    GenerationChanged,
    /// This frame or the last had no depth, or its resolve was refused.
    ResolveRejected,
    /// The camera jumped, and no cut was marked.
    CameraDiscontinuity,
    /// History was used.
    None,
}

/// How a frame is presented, as far as history depends on it. The default is an ordinary frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PresentationKey {
    /// The view's identity, beside its id.
    pub view_identity: ViewIdentity,
    /// Its history generation.
    pub generation: u64,
    /// Its simulation time in seconds, if the host tells.
    pub time: Option<f64>,
    /// The size at which its scene is drawn. Colour history survives a change, and the HZB doesn't.
    pub internal_extent: [u32; 2],
    /// Whether the caller chose the spatial resolve.
    pub spatial: bool,
    /// Whether it is a capture.
    pub capture: bool,
    /// Whether it has no depth, or its resolve was refused, so that it writes no history.
    pub rejected: bool,
}

impl PresentationKey {
    fn follows_in_time(&self, old: &Self) -> bool {
        let step = self.time.zip(old.time).map(|(now, before)| now - before);
        step.is_none_or(|step| (-TIME_TOLERANCE..=MAX_TIME_STEP + TIME_TOLERANCE).contains(&step))
    }
}

/// Everything about one frame that decides whether it continues the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TemporalHistoryKey {
    /// The effective mode and scale.
    pub setting: TemporalSetting,
    /// Whether the caller marked this frame as a cut.
    pub camera_cut: bool,
    /// The caller's name for the view.
    pub view_id: u64,
    /// The size of the output.
    pub output_extent: [u32; 2],
    /// The scene rectangle, in output pixels.
    pub scene_rect: PixelRect,
    /// The unjittered projection.
    pub projection: Mat4,
    /// A count of shader reloads.
    pub shader_generation: u64,
    /// The camera.
    pub camera: CameraPose,
    /// How far the camera may have come since the frame before.
    pub teleport_limits: TeleportLimits,
    /// The rest.
    pub presentation: PresentationKey,
}

/// What to do with history in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TemporalHistoryDecision {
    /// Whether it may be used.
    pub valid: bool,
    /// Why not; [`TemporalResetReason::None`] if it may.
    pub reason: TemporalResetReason,
}

/// Decides for `current`, given the last completed frame, if there was one.
pub fn evaluate_temporal_history(
    previous: Option<&TemporalHistoryKey>,
    current: &TemporalHistoryKey,
) -> TemporalHistoryDecision {
    let in_use = current.setting.mode() != TemporalMode::Off && !current.presentation.spatial;
    evaluate(previous, current, in_use, false)
}

/// The same for the depth pyramid of occlusion culling, which is a history of its own and works in
/// every mode. `previous` is the last completed frame if that built one, and `in_use` says whether
/// `current` does.
pub fn evaluate_hzb_history(
    previous: Option<&TemporalHistoryKey>,
    current: &TemporalHistoryKey,
    in_use: bool,
) -> TemporalHistoryDecision {
    let stepped = previous.is_some_and(|old| {
        old.presentation.internal_extent != current.presentation.internal_extent
    });
    evaluate(previous, current, in_use, stepped)
}

fn evaluate(
    previous: Option<&TemporalHistoryKey>,
    current: &TemporalHistoryKey,
    in_use: bool,
    scale_changed: bool,
) -> TemporalHistoryDecision {
    use TemporalResetReason as Reason;
    let now = &current.presentation;
    let reason = match previous {
        _ if !in_use => Reason::Unsupported,
        _ if current.camera_cut => Reason::CameraCut,
        None => Reason::FirstFrame,
        Some(old)
            if (old.view_id, old.presentation.view_identity)
                != (current.view_id, now.view_identity) =>
        {
            Reason::ViewChanged
        }
        Some(old) if old.output_extent != current.output_extent => Reason::Resize,
        Some(old) if scale_changed || old.setting.scale() != current.setting.scale() => {
            Reason::ScaleChanged
        }
        Some(old) if old.setting.mode() != current.setting.mode() => Reason::ModeChanged,
        Some(old) if old.presentation.spatial != now.spatial => Reason::ModeChanged,
        Some(old) if old.scene_rect != current.scene_rect => Reason::ViewportChanged,
        Some(old) if !same_projection(old.projection, current.projection) => {
            Reason::ProjectionChanged
        }
        Some(old) if old.shader_generation != current.shader_generation => Reason::ShaderReload,
        Some(old) if old.presentation.capture || now.capture => Reason::Capture,
        Some(old) if !now.follows_in_time(&old.presentation) => Reason::TimeDiscontinuity,
        Some(old) if old.presentation.generation != now.generation => Reason::GenerationChanged,
        Some(old) if old.presentation.rejected || now.rejected => Reason::ResolveRejected,
        Some(old) if !current.teleport_limits.allow(old.camera, current.camera) => {
            Reason::CameraDiscontinuity
        }
        Some(_) => Reason::None,
    };
    TemporalHistoryDecision { valid: reason == Reason::None, reason }
}

fn same_projection(a: Mat4, b: Mat4) -> bool {
    std::iter::zip(a.to_cols_array(), b.to_cols_array())
        .all(|(a, b)| (a - b).abs() <= PROJECTION_TOLERANCE * a.abs().max(b.abs()))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use glam::camera::rh::proj::vulkan::perspective;
    use glam::camera::rh::view::look_at_mat4;

    use super::TemporalResetReason::*;
    use super::*;

    fn pose(eye: Vec3, target: Vec3, up: Vec3) -> CameraPose {
        let projection = perspective(1.0, 1.5, 0.1, 1000.0);
        CameraPose::of(projection * look_at_mat4(eye, target, up), projection).unwrap()
    }

    fn key() -> TemporalHistoryKey {
        TemporalHistoryKey {
            setting: TemporalSetting::new(TemporalMode::Taa, 1.0).unwrap(),
            camera_cut: false,
            view_id: 0,
            output_extent: [300, 200],
            scene_rect: PixelRect::covering([300, 200]),
            projection: perspective(1.0, 1.5, 0.1, 1000.0),
            shader_generation: 0,
            camera: pose(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y),
            teleport_limits: TeleportLimits::default(),
            presentation: PresentationKey { time: Some(1.0), ..PresentationKey::default() },
        }
    }

    #[test]
    fn each_reason_wins_over_all_later_ones() {
        type Change = fn(&mut Option<TemporalHistoryKey>, &mut TemporalHistoryKey);
        let changes: [(TemporalResetReason, Change); 16] = [
            (None, |_, _| ()),
            (CameraDiscontinuity, |_, new| new.camera.eye.x += 5.1),
            (ResolveRejected, |_, new| new.presentation.rejected = true),
            (GenerationChanged, |_, new| new.presentation.generation += 1),
            (TimeDiscontinuity, |_, new| new.presentation.time = Some(0.0)),
            (Capture, |_, new| new.presentation.capture = true),
            (ShaderReload, |_, new| new.shader_generation += 1),
            (ProjectionChanged, |_, new| new.projection = perspective(1.01, 1.5, 0.1, 1000.0)),
            (ViewportChanged, |_, new| new.scene_rect.width -= 1),
            (ModeChanged, |old, _| old.as_mut().unwrap().setting = TemporalSetting::OFF),
            (ScaleChanged, |_, new| {
                new.setting = TemporalSetting::new(TemporalMode::Upscale, 0.5).unwrap()
            }),
            (Resize, |_, new| new.output_extent[1] += 1),
            (ViewChanged, |_, new| new.view_id = 7),
            (FirstFrame, |old, _| *old = Option::None),
            (CameraCut, |_, new| new.camera_cut = true),
            (Unsupported, |_, new| new.setting = TemporalSetting::OFF),
        ];
        let (mut previous, mut current) = (Some(key()), key());
        for (reason, change) in changes {
            change(&mut previous, &mut current);
            let decision = evaluate_temporal_history(previous.as_ref(), &current);
            assert_eq!(decision, TemporalHistoryDecision { valid: reason == None, reason });
        }
    }

    #[test]
    fn the_hzb_has_a_validity_of_its_own() {
        let off = TemporalHistoryKey { setting: TemporalSetting::OFF, ..key() };
        assert!(evaluate_hzb_history(Some(&off), &off, true).valid);
        assert_eq!(evaluate_hzb_history(Some(&key()), &key(), false).reason, Unsupported);
    }

    fn with(change: impl Fn(&mut PresentationKey)) -> TemporalHistoryKey {
        let mut key = key();
        change(&mut key.presentation);
        key
    }

    fn reason(old: TemporalHistoryKey, new: TemporalHistoryKey) -> TemporalResetReason {
        evaluate_temporal_history(Some(&old), &new).reason
    }

    #[test]
    fn a_step_of_the_scale_keeps_colour_and_resets_the_hzb() {
        let stepped = with(|it| it.internal_extent = [280, 184]);
        assert_eq!(reason(key(), stepped), None);
        assert_eq!(evaluate_hzb_history(Some(&key()), &stepped, true).reason, ScaleChanged);
    }

    #[test]
    fn time_may_stand_still_or_go_on_by_up_to_100_ms() {
        let at = |time| reason(key(), with(|it| it.time = time));
        assert_eq!([Some(1.0), Some(1.016), Some(1.1), Option::None].map(at), [None; 4]);
        assert_eq!([0.999, 1.101, f64::NAN].map(Some).map(at), [TimeDiscontinuity; 3]);
    }

    #[test]
    fn nothing_continues_a_frame_that_wrote_no_history() {
        assert_eq!(reason(with(|it| it.capture = true), key()), Capture);
        assert_eq!(reason(with(|it| it.rejected = true), key()), ResolveRejected);
        assert_eq!(reason(with(|it| it.spatial = true), key()), ModeChanged);
        assert_eq!(reason(key(), with(|it| it.spatial = true)), Unsupported);
    }

    #[test]
    fn each_part_of_a_views_identity_counts() {
        let top = ViewIdentity::default();
        let views = [
            top,
            ViewIdentity { world: 1, ..top },
            ViewIdentity { flags: 1, ..top },
            ViewIdentity { surface: 1, ..top },
            top.child(1, 1),
            top.child(2, 1),
            top.child(1, 1).child(2, 1),
            top.child(2, 1).child(2, 1),
        ];
        for (a, b) in (0..8).flat_map(|a| (0..8).map(move |b| (a, b))) {
            let [old, new] = [a, b].map(|index| with(|it| it.view_identity = views[index]));
            assert_eq!(reason(old, new), if a == b { None } else { ViewChanged });
        }
    }

    #[test]
    fn the_frame_after_a_cut_continues_it() {
        let cut = TemporalHistoryKey { camera_cut: true, ..key() };
        assert!(evaluate_temporal_history(Some(&cut), &key()).valid);
    }

    #[test]
    fn a_teleport_is_a_large_move_turn_or_roll() {
        let valid = |camera, teleport_limits| {
            let current = TemporalHistoryKey { camera, teleport_limits, ..key() };
            evaluate_temporal_history(Some(&key()), &current).valid
        };
        let turned = |x| pose(Vec3::ZERO, Vec3::new(x, 0.0, -1.0), Vec3::Y);
        let moved = |x| pose(Vec3::X * x, Vec3::new(x, 0.0, -1.0), Vec3::Y);
        let rolled = pose(Vec3::ZERO, Vec3::NEG_Z, Vec3::X);
        let usual = TeleportLimits::default();
        assert!(valid(turned(0.9), usual) && valid(moved(4.9), usual));
        for camera in [turned(1.1), moved(5.1), rolled] {
            assert!(!valid(camera, usual));
            assert!(valid(camera, TeleportLimits { distance: 6.0, degrees: 91.0 }));
        }
    }
}
