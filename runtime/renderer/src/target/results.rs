//! What a frame gives back once it has finished: times, counts and pictures.

use std::time::Instant;

use half::f16;
use rgraph_graphs::records::DrawCommand;
use rgraph_graphs::{off, temporal};
use rgraph_runtime::FrameId;
use rgraph_temporal::Resolve;

use super::Target;
use crate::{
    Error, FinishedFrame, FrameStats, PassStats, Picture, SceneBuffers, Snapshot, Visibility,
};

/// What a frame copies back.
#[derive(Clone, Copy)]
pub(super) struct Requests {
    picture: bool,
    pub counts: bool,
    velocity: bool,
}

impl Requests {
    pub fn of(&Snapshot { readback, read_counts, read_velocity, .. }: &Snapshot) -> Self {
        Self { picture: readback, counts: readback || read_counts, velocity: read_velocity }
    }
}

/// A frame that the GPU may still be working on.
pub(crate) struct Submitted {
    pub(super) id: FrameId,
    pub stats: FrameStats,
    /// Whether its time is a sample for dynamic resolution.
    pub gives_sample: bool,
    pub(super) requests: Requests,
    /// The number of its indirect commands.
    pub(super) commands: usize,
    /// The objects that it drew without culling.
    pub(super) single_draws: usize,
    /// Its place in `timers`, and the time of its child views.
    pub(super) timing: Option<(usize, f64)>,
}

impl Target {
    /// Waits for every frame, and reads the colour history.
    pub fn read_history(&mut self) -> Result<Vec<[f32; 4]>, Error> {
        let bytes = self.runner.read(temporal::COLOR_HISTORY.as_str())?;
        Ok(bytes
            .chunks_exact(size_of::<[u16; 4]>())
            .map(|it| widened(bytemuck::pod_read_unaligned(it)))
            .collect())
    }

    /// Waits for the frame, and reads its times and whatever it copied back.
    pub fn finish(&mut self, frame: Submitted) -> Result<FinishedFrame, Error> {
        let Submitted { id, mut stats, requests, commands, single_draws, timing, .. } = frame;
        self.runner.wait(id)?;
        let (instance, resolve) = (self.runner.instance(), stats.presentation.resolve);
        // SAFETY: the frame has finished, and no later one has its slot yet.
        stats.gpu_ms = timing
            .and_then(|(slot, children)| Some(children + unsafe { self.timers[slot].read() }?));
        stats.graph_passes = PassStats::of(instance);
        if requests.counts {
            let count = |list: &[DrawCommand]| -> usize {
                list[..commands].iter().map(|draw| draw.instance_count as usize).sum()
            };
            let mut drawn = single_draws;
            if stats.visibility != Visibility::Direct {
                drawn += count(instance.readback(id, off::CULLED_DRAWS)?);
            }
            if stats.visibility == Visibility::Occlusion {
                stats.emerged_objects = Some(count(instance.readback(id, off::EMERGED_DRAWS)?));
            }
            stats.drawn_objects = Some(drawn + stats.emerged_objects.unwrap_or(0));
            if resolve == Some(Resolve::Temporal) {
                let counts = instance.readback(id, temporal::COUNTED_HISTORY)?;
                (stats.history_accepted, stats.history_rejected) =
                    (Some(counts[0]), Some(counts[1]));
            }
        }
        let (mut picture, mut velocity, mut scene) = (None, None, None);
        if requests.picture {
            let started = Instant::now();
            let rgba = bytemuck::cast_slice(instance.readback(id, off::PIXELS)?).to_vec();
            picture = Some(Picture { extent: stats.output_extent, rgba });
            stats.readback_ms = Some(started.elapsed().as_secs_f64() * 1e3);
        }
        if requests.velocity && resolve.is_some() {
            // The buffers have room for the greatest scale.
            let count = stats.internal_extent.iter().map(|&side| side as usize).product();
            let texels = instance.readback(id, temporal::VELOCITIES)?[..count].iter();
            velocity = Some(texels.map(|&it| widened(bytemuck::cast(it))).collect());
            scene = Some(SceneBuffers {
                rgba: bytemuck::cast_slice(
                    &instance.readback(id, temporal::SCENE_PIXELS)?[..count],
                )
                .to_vec(),
                depth: instance.readback(id, temporal::SCENE_DEPTHS)?[..count].to_vec(),
            });
        }
        Ok(FinishedFrame { stats, picture, velocity, scene })
    }
}

fn widened(halves: [u16; 4]) -> [f32; 4] {
    halves.map(|bits| f16::from_bits(bits).to_f32())
}
