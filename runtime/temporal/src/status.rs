//! What presentation tells of a frame.

use std::fmt;

use serde::Serialize;

use crate::{
    CaptureState, ControllerStatus, FrameState, MotionCounts, Resolve, SampleStatus, ScaleDecision,
};

/// How one frame was presented. It displays as a few lines of text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PresentationStatus {
    /// What it latched.
    pub frame: FrameState,
    /// The resolve that ran. A refused temporal one gives way to the spatial one.
    pub resolve: Option<Resolve>,
    /// Whether it was a capture.
    pub capture: CaptureState,
    /// Dynamic resolution.
    pub controller: ControllerStatus,
    /// Who got velocity.
    pub motion: MotionCounts,
}

impl fmt::Display for PresentationStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frame, resolve, capture, controller, motion } = self;
        let [scene, allocated, output] =
            [frame.internal_extent, frame.allocated_extent, frame.output_extent]
                .map(|[width, height]| format!("{width}x{height}"));
        let resolve = resolve.map_or("none".to_owned(), |resolve| resolve.to_string());
        writeln!(f, "frame {}, generation {}, capture {capture}", frame.frame, frame.generation)?;
        writeln!(f, "scene {scene} of {allocated}, output {output}, resolve {resolve}")?;
        write!(f, "dynamic resolution: {}", controller.decision)?;
        if controller.decision != ScaleDecision::Disabled {
            let active = if controller.active { "" } else { " (not active)" };
            write!(f, "{active}, {}%, budget {:.2} ms", controller.percent, controller.budget_ms)?;
        }
        if let Some(SampleStatus { frame, age, gpu_ms }) = controller.sample {
            write!(f, "\nsample: {gpu_ms:.2} ms from frame {frame}, age {age}")?;
        }
        write!(
            f,
            "\nvelocity: {} of {} rigid, {} of {} deformed; complete views: {}",
            motion.rigid_exact,
            motion.rigid_eligible,
            motion.deformed_exact,
            motion.deformed_eligible,
            motion.complete_views,
        )
    }
}
