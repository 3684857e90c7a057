//! What the renderer tells of a frame.

use rgraph_runtime::{Instance, PassTiming};
use rgraph_temporal::{PresentationStatus, TemporalMode, TemporalResetReason};
use serde::Serialize;

use crate::Visibility;

/// How a frame was rendered. As JSON, it is one line of `rgplay --profile`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameStats {
    /// The number of frames rendered before it.
    pub frame: u64,
    /// The mode that the caller asked for.
    pub requested_temporal_mode: TemporalMode,
    /// The mode that it was rendered in.
    pub effective_temporal_mode: TemporalMode,
    /// Why those two differ, in words.
    pub fallback_reason: Option<String>,
    /// Whether it used history.
    pub temporal_history_valid: bool,
    /// Why not.
    pub temporal_reset_reason: TemporalResetReason,
    /// The size at which the scene was drawn.
    pub internal_extent: [u32; 2],
    /// The size of the picture.
    pub output_extent: [u32; 2],
    /// The scene's shift right and down, in internal pixels.
    pub jitter: [f32; 2],
    /// Its latched state, its resolve, dynamic resolution, and who got velocity.
    pub presentation: PresentationStatus,
    /// The path that the caller asked for.
    pub requested_visibility: Visibility,
    /// Who transformed and culled.
    pub visibility: Visibility,
    /// Why those two differ, in words.
    pub visibility_fallback_reason: Option<String>,
    /// Whether culling used the previous frame's HZB.
    pub hzb_history_valid: bool,
    /// Why not. It is `Unsupported` on the paths that have none.
    pub hzb_reset_reason: TemporalResetReason,
    /// The number of objects in the snapshot.
    pub objects: usize,
    /// How many of them culling left. This count and the next three are known only for a
    /// finished frame that asked for them.
    pub drawn_objects: Option<usize>,
    /// How many of those the second phase of occlusion culling drew.
    pub emerged_objects: Option<usize>,
    /// The scene's output pixels that took history, if it was resolved temporally.
    pub history_accepted: Option<u32>,
    /// Those that took none.
    pub history_rejected: Option<u32>,
    /// The objects whose record, or on the Direct path whose vertices, the CPU wrote.
    pub uploaded_instances: usize,
    /// All that it wrote for the device to read in this frame, without meshes and textures.
    pub uploaded_bytes: u64,
    /// The draw commands that it recorded.
    pub draw_calls: usize,
    /// The passes that ran, in order. It is empty until the frame has finished.
    pub graph_passes: Vec<PassStats>,
    /// With dynamic resolution, once it has finished: the GPU's milliseconds up to the end of the
    /// UI, and those that its child views last took.
    pub gpu_ms: Option<f64>,
    /// Milliseconds that preparing, recording and submitting took, without waits for the GPU.
    pub cpu_ms: f64,
    /// Milliseconds that the CPU took to copy the picture out, if there is one.
    pub readback_ms: Option<f64>,
    /// The device memory of the graph's own images and buffers, without meshes and textures.
    pub memory_bytes: u64,
}

/// One pass of a frame. A call of a subgraph counts as one, under its label, and so do a loop's
/// turns.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PassStats {
    /// Its name in the graph.
    pub name: String,
    /// Its time on the GPU; `None` if the device has no timestamps, or `pass_times` is off.
    pub gpu_ms: Option<f64>,
}

impl PassStats {
    /// The passes of an instance's newest retired frame.
    pub fn of(instance: &Instance) -> Vec<Self> {
        let mut passes = Vec::<Self>::new();
        for PassTiming { name, gpu_ms, .. } in instance.timings() {
            let name = name.split(['.', '[']).next().unwrap_or(name);
            match passes.iter_mut().find(|known| known.name == name) {
                Some(known) => known.gpu_ms = known.gpu_ms.zip(gpu_ms).map(|(a, b)| a + b),
                None => passes.push(Self { name: name.to_owned(), gpu_ms }),
            }
        }
        passes
    }
}

/// A frame that the GPU has finished.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FinishedFrame {
    /// Its stats, now complete.
    pub stats: FrameStats,
    /// Its picture, if its snapshot asked for it.
    pub picture: Option<Picture>,
    /// If its snapshot asked for it in a temporal mode, `sceneVelocity` at the internal size, row
    /// by row: the motion in UV, the previous linear depth, and how far history is trusted.
    pub velocity: Option<Vec<[f32; 4]>>,
    /// With `velocity`, the rest of what the resolve was given.
    pub scene: Option<SceneBuffers>,
}

/// The jittered scene at the internal size, row by row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneBuffers {
    /// `sceneColor`, with four bytes for each pixel.
    pub rgba: Vec<u8>,
    /// `sceneDepth`.
    pub depth: Vec<f32>,
}

/// A picture, as the display shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// Width and height.
    pub extent: [u32; 2],
    /// Four bytes for each pixel, row by row from the top.
    pub rgba: Vec<u8>,
}
