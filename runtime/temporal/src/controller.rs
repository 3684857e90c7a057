//! Chooses each frame's scale from the GPU times of frames that have retired.

use serde::Serialize;

use crate::DynamicResolution;

/// An older sample says nothing about the present load.
const MAX_SAMPLE_AGE: u64 = 32;
/// After this many frames with no usable sample, the controller gives up until the next one.
const MAX_FRAMES_WITHOUT_SAMPLE: u32 = 120;
/// From this share of the budget up to all of it, the scale holds.
const HOLD_SHARE: f64 = 0.85;
/// A drop aims at the middle of that band, which leaves noise room on both sides.
const AIM_SHARE: f64 = (HOLD_SHARE + 1.0) / 2.0;

/// The GPU time of one frame. [`FrameState::sample`](crate::FrameState::sample) makes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuSample {
    /// The frame's number.
    pub frame: u64,
    /// Its history generation.
    pub generation: u64,
    /// Its scale.
    pub percent: u32,
    /// Whether it was a capture.
    pub capture: bool,
    /// Its time.
    pub gpu_ms: f64,
}

named_enum! {
    /// What the controller did for one frame.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum ScaleDecision {
        /// It is off, and the scale is the caller's.
        #[default]
        Disabled = "disabled",
        /// The frame is a capture at the output's size.
        ForcedNative = "forced_native",
        /// The frame is a capture, or has no scene, and changes nothing.
        Frozen = "frozen",
        /// No usable sample has come.
        Waiting = "waiting",
        /// A generation has begun: earlier samples no longer count.
        Reset = "reset",
        /// A sample came, and the scale stays.
        Hold = "hold",
        /// It fell.
        Drop = "drop",
        /// It rose.
        Raise = "raise",
    }
}

/// The newest sample that counted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SampleStatus {
    /// The frame that it came from.
    pub frame: u64,
    /// The frames since.
    pub age: u64,
    /// That frame's time.
    pub gpu_ms: f64,
}

/// Where the controller stands in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ControllerStatus {
    /// Whether it is on, and gets samples. If it gets none, it stays at the greatest scale.
    pub active: bool,
    /// What it did.
    pub decision: ScaleDecision,
    /// Its scale, which a capture at the output's size doesn't alter.
    pub percent: u32,
    /// The budget, as given or derived.
    pub budget_ms: f64,
    /// The newest sample that counted.
    pub sample: Option<SampleStatus>,
}

/// What the controller is told of the frame that begins.
#[derive(Clone, Copy, Debug)]
pub struct ControllerInput<'a> {
    /// Its number.
    pub frame: u64,
    /// Its history generation.
    pub generation: u64,
    /// Whether it must leave the controller as it is.
    pub frozen: bool,
    /// Whether the device can time frames.
    pub has_timestamps: bool,
    /// What has arrived since the last frame, in the order of arrival.
    pub samples: &'a [GpuSample],
}

/// Drops at once and raises slowly. It starts at the greatest scale.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResolutionController {
    percent: Option<u32>,
    generation: Option<u64>,
    newest: Option<GpuSample>,
    /// Samples in a row, at this scale, under the band that holds.
    streak: u32,
    frames_without_sample: u32,
}

impl ResolutionController {
    /// Decides for one frame. `settings` have been [checked](DynamicResolution::check).
    pub fn update(
        &mut self,
        settings: &DynamicResolution,
        input: ControllerInput<'_>,
    ) -> ControllerStatus {
        let (least, most) = (settings.min_percent, settings.max_percent);
        if !settings.enabled {
            *self = Self::default();
        }
        let mut percent = self.percent.map_or(most, |percent| percent.min(most).max(least));
        let decision = match input {
            _ if !settings.enabled => ScaleDecision::Disabled,
            ControllerInput { frozen: true, .. } => ScaleDecision::Frozen,
            ControllerInput { has_timestamps: false, .. } => ScaleDecision::Waiting,
            _ => self.follow(settings, input, &mut percent),
        };
        let timed = input.has_timestamps && self.frames_without_sample < MAX_FRAMES_WITHOUT_SAMPLE;
        if !timed {
            (percent, self.streak) = (most, 0);
        }
        self.percent = settings.enabled.then_some(percent);
        let sample = self.newest.map(|GpuSample { frame, gpu_ms, .. }| SampleStatus {
            frame,
            age: input.frame.saturating_sub(frame),
            gpu_ms,
        });
        let active = settings.enabled && timed;
        ControllerStatus { active, decision, percent, budget_ms: settings.budget(), sample }
    }

    fn follow(
        &mut self,
        settings: &DynamicResolution,
        input: ControllerInput<'_>,
        percent: &mut u32,
    ) -> ScaleDecision {
        self.frames_without_sample = self.frames_without_sample.saturating_add(1);
        if self.generation.replace(input.generation) != Some(input.generation) {
            (self.newest, self.streak) = (None, 0);
            return ScaleDecision::Reset;
        }
        let before = *percent;
        for sample in input.samples {
            if self.counts(sample, input) {
                (self.newest, self.frames_without_sample) = (Some(*sample), 0);
                *percent = self.weigh(settings, sample, *percent);
            }
        }
        match before.cmp(percent) {
            std::cmp::Ordering::Greater => ScaleDecision::Drop,
            std::cmp::Ordering::Less => ScaleDecision::Raise,
            _ if self.frames_without_sample == 0 => ScaleDecision::Hold,
            _ => ScaleDecision::Waiting,
        }
    }

    fn counts(&self, sample: &GpuSample, input: ControllerInput<'_>) -> bool {
        let age = input.frame.checked_sub(sample.frame);
        age.is_some_and(|age| (1..=MAX_SAMPLE_AGE).contains(&age))
            && self.newest.is_none_or(|newest| newest.frame < sample.frame)
            && sample.generation == input.generation
            && !sample.capture
            && (0.0..f64::INFINITY).contains(&sample.gpu_ms)
    }

    /// The scale after this sample.
    fn weigh(&mut self, settings: &DynamicResolution, sample: &GpuSample, percent: u32) -> u32 {
        let load = sample.gpu_ms / settings.budget();
        if load > 1.0 {
            self.streak = 0;
            // Time is taken to follow area. The drop counts from the sample's own scale, so the
            // frames that were in flight ask for the same one again and add nothing to it.
            let wanted = f64::from(sample.percent) * (1.0 - (AIM_SHARE / load).sqrt());
            let points = (wanted.ceil() as u32).min(settings.drop_points);
            return sample.percent.saturating_sub(points).max(settings.min_percent).min(percent);
        }
        if sample.percent != percent {
            return percent;
        }
        self.streak = if load < HOLD_SHARE { self.streak + 1 } else { 0 };
        if self.streak < settings.raise_streak {
            return percent;
        }
        self.streak = 0;
        (percent + settings.raise_points).min(settings.max_percent)
    }
}
