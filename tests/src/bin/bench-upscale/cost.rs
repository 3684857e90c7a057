//! The GPU time and memory of each upscaler.

use rgraph_host::Gpu;
use rgraph_plan::State;
use rgraph_runtime::raw::Owned;
use rgraph_runtime::vk;

use crate::Result;
use crate::contender::{Contender, Job, Ours, run};
use crate::footage::{RGBA8, RGBA16F, Space, Studio, texture};
use crate::fsr2::{Fsr2, Setup};
use crate::sequences::Sequence;

/// Output sizes, with the scales that give inputs of 720p, 1080p, 1080p and 1440p.
pub const SIZES: [([u32; 2], f64); 4] = [
    ([1920, 1080], 2.0 / 3.0),
    ([1920, 1080], 1.0),
    ([3840, 2160], 0.5),
    ([3840, 2160], 2.0 / 3.0),
];
/// The rendered frames that are played in a loop, after one that resets.
const LOOP_FRAMES: u32 = 4;
const WARM_UP_FRAMES: usize = 32;
const TIMED_FRAMES: usize = 201;
/// The two take turns, and each keeps its middle round, so that a disturbance can't decide.
const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Cost {
    /// `None` on a software device, whose times say nothing.
    pub gpu_ms: Option<f64>,
    pub memory_mib: f64,
}

pub struct Row {
    pub space: Space,
    pub input: [u32; 2],
    pub output: [u32; 2],
    pub ours: Cost,
    pub fsr2: Cost,
}

/// The first job resets; the others are the loop.
fn cost(gpu: &Gpu, contender: &mut dyn Contender, jobs: &[Job<'_>]) -> Result<Cost> {
    let memory_mib = contender.memory_bytes() as f64 / f64::from(1 << 20);
    if gpu.is_software() {
        return Ok(Cost { gpu_ms: None, memory_mib });
    }
    let device = gpu.device();
    let info =
        vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
    // SAFETY: the pool is new, and each frame that uses it is waited for.
    let pool = unsafe { Owned::new(device, device.raw().create_query_pool(&info, None)) }?;
    let mut ticks = Vec::new();
    for &job in jobs[..1].iter().chain(jobs[1..].iter().cycle()).take(WARM_UP_FRAMES + TIMED_FRAMES)
    {
        run(gpu, contender, job, Some(*pool))?;
        let (mut stamps, flags) = ([0_u64; 2], vk::QueryResultFlags::TYPE_64);
        // SAFETY: the frame has written both, and has finished.
        unsafe { device.raw().get_query_pool_results(*pool, 0, &mut stamps, flags) }?;
        ticks.push(stamps[1].wrapping_sub(stamps[0]));
    }
    let median = *ticks[WARM_UP_FRAMES..].select_nth_unstable(TIMED_FRAMES / 2).1;
    let gpu_ms = median as f64 * f64::from(device.limits().timestamp_period) / 1e6;
    Ok(Cost { gpu_ms: Some(gpu_ms), memory_mib })
}

/// A row for 8-bit display colour, and one for linear half floats.
pub fn measure(gpu: &Gpu, sequence: &Sequence, output: [u32; 2], scale: f64) -> Result<Vec<Row>> {
    let frames = if gpu.is_software() { 1 } else { 1 + LOOP_FRAMES };
    let shots = {
        let mut studio = Studio::new(output, false)?;
        let mut scene = sequence.load(&mut studio.renderer)?;
        studio.film(&mut *scene, scale, frames)?
    };
    let geometries = shots.iter().map(|shot| shot.geometry(gpu)).collect::<Result<Vec<_>>>()?;
    let mut rows = Vec::new();
    for (space, format) in [(Space::Display, RGBA8), (Space::Linear, RGBA16F)] {
        let colors = shots.iter().map(|shot| match space {
            Space::Display => shot.upload(gpu, format, &shot.rgba),
            _ => shot.color(gpu, space, None),
        });
        let colors = colors.collect::<Result<Vec<_>>>()?;
        let target = &texture(gpu, format, output, State::General)?;
        let jobs: Vec<_> = (shots.iter().zip(&colors).zip(&geometries))
            .map(|((shot, color), geometry)| Job { shot, color, geometry, mask: None, target })
            .collect();
        let mut ours = Ours::new(gpu, jobs[0], space.range())?;
        let mut fsr2 = Fsr2::new(gpu, jobs[0], Setup::plain(space))?;
        let mut rounds = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            rounds[0].push(cost(gpu, &mut ours, &jobs)?);
            rounds[1].push(cost(gpu, &mut fsr2, &jobs)?);
        }
        let [ours, fsr2] = rounds.map(|mut costs| {
            costs.sort_by(|a, b| a.gpu_ms.unwrap_or(0.0).total_cmp(&b.gpu_ms.unwrap_or(0.0)));
            costs[ROUNDS / 2]
        });
        rows.push(Row { space, input: shots[0].input, output, ours, fsr2 });
    }
    Ok(rows)
}
