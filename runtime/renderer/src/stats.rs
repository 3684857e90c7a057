//! What the renderer tells of a frame.

use rgraph_temporal::{TemporalMode, TemporalResetReason};
use serde::Serialize;

use crate::Visibility;

/// How a frame was rendered. As JSON, it is one line of `rgplay --profile`.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// Who transformed and culled.
    pub visibility: Visibility,
    /// The number of objects in the snapshot.
    pub objects: usize,
    /// How many of them culling left. It is known only for a finished frame that was read back.
    pub drawn_objects: Option<usize>,
    /// The passes that ran, in order. It is empty until the frame has finished.
    pub graph_passes: Vec<PassStats>,
    /// Milliseconds that preparing, recording and submitting took, without waits for the GPU.
    pub cpu_ms: f64,
    /// The device memory of the graph's own images and buffers, without meshes and textures.
    pub memory_bytes: u64,
}

/// One pass of a frame. A call of a subgraph counts as one, under its label.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PassStats {
    /// Its name in the graph.
    pub name: String,
    /// Its time on the GPU; `None` if the device has no timestamps.
    pub gpu_ms: Option<f64>,
}

/// A frame that the GPU has finished.
#[derive(Clone, Debug)]
pub struct FinishedFrame {
    /// Its stats, now complete.
    pub stats: FrameStats,
    /// Its picture, if its snapshot asked for it.
    pub picture: Option<Picture>,
}

/// A picture, as the display shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// Width and height.
    pub extent: [u32; 2],
    /// Four bytes for each pixel, row by row from the top.
    pub rgba: Vec<u8>,
}

impl FrameStats {
    pub(crate) fn add_pass(&mut self, pass: &str, gpu_ms: Option<f64>) {
        let name = pass.split_once('.').map_or(pass, |(label, _)| label);
        match self.graph_passes.iter_mut().find(|known| known.name == name) {
            Some(known) => known.gpu_ms = known.gpu_ms.zip(gpu_ms).map(|(a, b)| a + b),
            None => self.graph_passes.push(PassStats { name: name.to_owned(), gpu_ms }),
        }
    }
}
