//! The state that a frame latches when it begins, and what carries over to the next.

use std::num::NonZeroU32;

use serde::Serialize;

use crate::jitter::GridPhases;
use crate::{
    ControllerInput, ControllerStatus, DynamicResolution, GpuSample, PresentationStatus,
    ResolutionController, ScaleDecision, TemporalMode, TemporalSetting, temporal_jitter,
};

named_enum! {
    /// What turns the scene into the picture.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Resolve {
        /// Jittered frames are accumulated.
        #[default]
        Temporal = "temporal",
        /// One frame has its edges smoothed by their shape, and is scaled. It has no history.
        Spatial = "spatial",
    }
}

named_enum! {
    /// Whether a frame is a screenshot or a save's preview.
    #[derive(Default)]
    pub enum CaptureState {
        /// It is not.
        #[default]
        None = "none",
        /// That was known when it began, so it has no jitter.
        Known = "known",
        /// That became known after its scene was queued.
        Late = "late",
    }
}

named_enum! {
    /// What is shown in the scene's place. The Temporal graph numbers the values in this order.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum DebugView {
        /// The scene itself.
        #[default]
        None = "none",
        /// Motion without jitter: red to the right, green downwards, and grey for none. Where it
        /// is unknown, magenta.
        Velocity = "velocity",
        /// From black, for none, to white, where a pixel takes nothing from history.
        Reactivity = "reactivity",
        /// The frames behind each pixel: black for one or none, and lighter with each doubling.
        HistoryWeight = "history_weight",
    }
}

/// What the host wants of the frame that begins.
#[derive(Clone, Copy, Debug)]
pub struct FrameRequest<'a> {
    /// The size of the picture.
    pub output_extent: [u32; 2],
    /// The effective mode, and the scale for when dynamic resolution is off.
    pub setting: TemporalSetting,
    /// How a temporal mode is resolved.
    pub resolve: Resolve,
    /// [Checked](DynamicResolution::check) settings.
    pub dynamic_resolution: DynamicResolution,
    /// The length of the jitter cycle; one that suits the scale if `None`.
    pub jitter_phases: Option<NonZeroU32>,
    /// The host's own jitter for this frame, in the place of that cycle's.
    pub jitter: Option<[f32; 2]>,
    /// Whether it is known to be a capture.
    pub capture: bool,
    /// Whether it has nothing but UI.
    pub ui_only: bool,
    /// Whether the device can time frames.
    pub has_timestamps: bool,
    /// The samples that have arrived since the last frame began.
    pub samples: &'a [GpuSample],
}

impl FrameRequest<'_> {
    /// Whether frames like this one, captures aside, keep history.
    pub fn accumulates(&self) -> bool {
        self.setting.mode() != TemporalMode::Off && self.resolve == Resolve::Temporal
    }

    /// The scale at which to allocate the scene's images, so that no frame needs more.
    pub fn allocated(&self) -> TemporalSetting {
        let DynamicResolution { enabled, max_percent, native_captures, .. } =
            self.dynamic_resolution;
        TemporalSetting::at(match enabled {
            _ if native_captures => 1.0,
            true => f64::from(max_percent) / 100.0,
            false => self.setting.scale(),
        })
    }
}

/// What every part of one frame works with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameState {
    /// The number of frames before it.
    pub frame: u64,
    /// History and samples of another generation don't count.
    pub generation: u64,
    /// The size at which the scene is drawn, in the corner of its images.
    pub internal_extent: [u32; 2],
    /// The size of those images.
    pub allocated_extent: [u32; 2],
    /// The size of the picture, and of all that is 2D.
    pub output_extent: [u32; 2],
    /// The scale that gave `internal_extent`.
    pub scale: f64,
    /// The scene's shift right and down, in its own pixels.
    pub jitter: [f32; 2],
    /// What to add to the level of the scene's texture lookups.
    pub mip_bias: f32,
    /// Whether it was known to be a capture.
    pub capture: bool,
    /// How it is to be resolved; `None` if its scene, if any, is drawn straight to the picture.
    pub resolve: Option<Resolve>,
}

/// Asks for the temporal resolve of one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResolveRequest {
    /// The frame whose scene was drawn.
    pub frame: u64,
    /// The generation in which it was.
    pub generation: u64,
}

impl FrameState {
    /// The request for a scene that is drawn with this state.
    pub fn resolve_request(&self) -> ResolveRequest {
        ResolveRequest { frame: self.frame, generation: self.generation }
    }

    /// The sample to give to a later frame, once this one has retired.
    pub fn sample(&self, gpu_ms: f64) -> GpuSample {
        let Self { frame, generation, capture, scale, .. } = *self;
        GpuSample { frame, generation, percent: (scale * 100.0).round() as u32, capture, gpu_ms }
    }
}

/// A frame that has begun. Dropping it, rather than [completing](Presenter::complete) it, leaves
/// no trace.
#[derive(Clone, Copy, Debug)]
pub struct LatchedFrame {
    state: FrameState,
    late_capture: bool,
    status: ControllerStatus,
    next: Presenter,
}

impl LatchedFrame {
    /// Its state.
    pub fn state(&self) -> &FrameState {
        &self.state
    }

    /// Its status, given the resolve that it got. The host adds the counts of motion.
    pub fn status(&self, resolve: Option<Resolve>) -> PresentationStatus {
        let (frame, capture, controller) = (self.state, self.capture(), self.status);
        PresentationStatus { frame, resolve, capture, controller, motion: Default::default() }
    }

    /// What the controller made of it.
    pub fn controller(&self) -> ControllerStatus {
        self.status
    }

    /// Whether it is a capture.
    pub fn capture(&self) -> CaptureState {
        match (self.state.capture, self.late_capture) {
            (true, _) => CaptureState::Known,
            (false, true) => CaptureState::Late,
            (false, false) => CaptureState::None,
        }
    }

    /// Makes it a capture. Its scene may have been queued, so only its generation changes.
    pub fn capture_late(&mut self) {
        if self.capture() == CaptureState::None {
            self.late_capture = true;
            self.invalidate();
        }
    }

    /// Starts another generation within this frame, which makes earlier requests stale.
    pub fn invalidate(&mut self) {
        self.state.generation += 1;
    }

    /// How to resolve a scene. A stale request is refused: it gets the spatial resolve, which
    /// commits nothing.
    pub fn resolve(&self, request: ResolveRequest) -> Option<Resolve> {
        let refused = request != self.state.resolve_request() || self.late_capture;
        self.state.resolve.map(|resolve| if refused { Resolve::Spatial } else { resolve })
    }

    /// Whether its GPU time says anything about the frames to come.
    pub fn gives_sample(&self) -> bool {
        self.capture() == CaptureState::None
            && !matches!(self.status.decision, ScaleDecision::Disabled | ScaleDecision::Frozen)
    }
}

/// Numbers the frames of one view, and latches the state of each.
///
/// ```
/// # use rgraph_temporal::*;
/// let mut presenter = Presenter::default();
/// let frame = presenter.begin(&FrameRequest {
///     output_extent: [1920, 1080],
///     setting: TemporalSetting::new(TemporalMode::Taa, 1.0)?,
///     resolve: Resolve::Temporal,
///     dynamic_resolution: DynamicResolution { enabled: true, max_percent: 75, ..Default::default() },
///     jitter_phases: None,
///     jitter: None,
///     capture: false,
///     ui_only: false,
///     has_timestamps: true,
///     samples: &[],
/// });
/// assert_eq!(frame.state().internal_extent, [1440, 808]);
/// assert_eq!(frame.resolve(frame.state().resolve_request()), Some(Resolve::Temporal));
/// presenter.complete(&frame);
/// # Ok::<(), ScaleError>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Presenter {
    frame: u64,
    generation: u64,
    phases: GridPhases,
    controller: ResolutionController,
    /// What the last frame's history and time depended on, of all that the caller sets.
    basis: Option<Basis>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Basis {
    output_extent: [u32; 2],
    setting: TemporalSetting,
    accumulates: bool,
    dynamic_limits: Option<[u32; 2]>,
}

impl Presenter {
    /// Starts another generation with the next frame, as after a device restart or on a new map.
    pub fn invalidate(&mut self) {
        self.generation += 1;
    }

    /// Latches the next frame's state.
    pub fn begin(&self, request: &FrameRequest<'_>) -> LatchedFrame {
        let FrameRequest {
            output_extent, setting, capture, ui_only, has_timestamps, samples, ..
        } = *request;
        let (dynamic, accumulates) = (&request.dynamic_resolution, request.accumulates());
        let dynamic_limits = dynamic.enabled.then_some([dynamic.min_percent, dynamic.max_percent]);
        let basis = Basis { output_extent, setting, accumulates, dynamic_limits };
        let (frame, mut next) = (self.frame, Self { basis: Some(basis), ..*self });
        let generation = self.generation + u64::from(self.basis.is_some_and(|old| old != basis));

        let input = ControllerInput {
            frame,
            generation,
            frozen: capture || ui_only,
            has_timestamps,
            samples,
        };
        let mut status = next.controller.update(dynamic, input);
        let native = capture && dynamic.native_captures;
        if native {
            status.decision = ScaleDecision::ForcedNative;
        }
        let (scale, internal_extent) = match dynamic.enabled {
            _ if native || ui_only => (1.0, output_extent),
            true => (
                f64::from(status.percent) / 100.0,
                dynamic.internal_extent(output_extent, status.percent),
            ),
            false => (setting.scale(), setting.internal_extent(output_extent)),
        };

        let resolve = match setting.mode() {
            _ if ui_only => None,
            TemporalMode::Off if !dynamic.enabled => None,
            _ if accumulates && !capture => Some(Resolve::Temporal),
            _ => Some(Resolve::Spatial),
        };
        let (mut jitter, mut mip_bias) = ([0.0; 2], 0.0);
        if resolve == Some(Resolve::Temporal) {
            let scaled = TemporalSetting::at(scale);
            let phases = request.jitter_phases.unwrap_or(scaled.jitter_phases());
            let phase = if dynamic.enabled {
                next.phases.advance(internal_extent, output_extent)
            } else {
                frame
            };
            jitter = request.jitter.unwrap_or(temporal_jitter(phase, phases).to_array());
            mip_bias = scaled.mip_bias();
        }
        let state = FrameState {
            frame,
            generation,
            internal_extent,
            allocated_extent: request.allocated().internal_extent(output_extent),
            output_extent,
            scale,
            jitter,
            mip_bias,
            capture,
            resolve,
        };
        LatchedFrame { state, late_capture: false, status, next }
    }

    /// Goes on from a frame that has been submitted.
    pub fn complete(&mut self, frame: &LatchedFrame) {
        *self =
            Self { frame: frame.state.frame + 1, generation: frame.state.generation, ..frame.next };
    }
}
