//! What the renderer tells of a frame.

use rgraph_renderer::{PassStats, Picture};
use rgraph_temporal::TemporalResetReason;
use serde::Serialize;

use crate::Budget;

/// How a frame was rendered.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReservoirStats {
    /// The number of frames rendered before it.
    pub frame: u64,
    /// Always `reservoir`, where the other graphs' stats have their mode.
    pub requested_temporal_mode: &'static str,
    /// The same: a frame that can't be rendered so is an error.
    pub effective_temporal_mode: &'static str,
    /// Always `None`.
    pub fallback_reason: Option<String>,
    /// Whether it used history.
    pub temporal_history_valid: bool,
    /// Why not.
    pub temporal_reset_reason: TemporalResetReason,
    /// The size of the work grid.
    pub internal_extent: [u32; 2],
    /// The size of the picture.
    pub output_extent: [u32; 2],
    /// How far the first candidate shifts the scene right and down, in cells.
    pub jitter: [f32; 2],
    /// The budget in force.
    pub budget: Budget,
    /// The proposals that were lowered.
    pub proposals: usize,
    /// The nodes of the contribution tree.
    pub tree_nodes: usize,
    /// How many of them were probed.
    pub probed_nodes: usize,
    /// How many the cut has.
    pub cut_nodes: usize,
    /// The passes that ran, in order.
    pub graph_passes: Vec<PassStats>,
    /// Milliseconds that lowering, recording and submitting took, without waits for the GPU.
    pub cpu_ms: f64,
    /// Those of them that probing the tree took.
    pub probe_ms: f64,
    /// The device memory of the graph's own images and buffers.
    pub memory_bytes: u64,
}

/// A frame that the GPU has finished.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FinishedFrame {
    /// How it was rendered.
    pub stats: ReservoirStats,
    /// Its picture, if it asked for it.
    pub picture: Option<Picture>,
}
