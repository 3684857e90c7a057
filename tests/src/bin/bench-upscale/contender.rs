//! What the two upscalers have in common, and ours.

use rgraph_host::{Gpu, GpuSettings, Texture};
use rgraph_plan::Requirements;
use rgraph_renderer::{
    ColorRange, InputState, PixelRect, UpscaleFrame, UpscaleImages, Upscaler, UpscalerConfig,
};
use rgraph_runtime::{InstanceSettings, raw, vk};

use crate::Result;
use crate::footage::{Geometry, Shot};

/// A frame's inputs, in the state `sampled`, and its target, in `general`.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub shot: &'a Shot,
    pub color: &'a Texture,
    pub geometry: &'a Geometry,
    pub mask: Option<&'a Texture>,
    pub target: &'a Texture,
}

pub trait Contender {
    /// Records a frame into `commands`, and calls `finish`, which submits them and waits.
    fn frame(
        &mut self,
        commands: vk::CommandBuffer,
        job: Job<'_>,
        finish: Box<dyn FnOnce() -> Result<()> + '_>,
    ) -> Result<()>;

    /// The device memory that it has taken.
    fn memory_bytes(&self) -> u64;
}

/// A device that can run both.
pub fn open() -> Result<Gpu> {
    let mut optional = Requirements::default();
    crate::fsr2::FEATURES.into_iter().for_each(|feature| optional.need(feature));
    Ok(Gpu::new(&GpuSettings { required: Upscaler::requirements()?, optional, validate: false })?)
}

/// Runs a frame by itself, and waits for it. With `timestamps`, a pool of two, it writes one on
/// each side of the frame.
pub fn run(
    gpu: &Gpu,
    contender: &mut dyn Contender,
    job: Job<'_>,
    timestamps: Option<vk::QueryPool>,
) -> Result<()> {
    let (commands, device) = (gpu.commands()?, gpu.device().raw());
    let raw = commands.raw();
    // SAFETY: the command buffer is recording, and the query is reset before it is written.
    let stamp = |query| unsafe {
        if let Some(pool) = timestamps {
            device.cmd_write_timestamp2(raw, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query);
        }
    };
    if let Some(pool) = timestamps {
        // SAFETY: the pool's last frame has been waited for.
        unsafe { device.cmd_reset_query_pool(raw, pool, 0, 2) };
    }
    stamp(0);
    let finish = || {
        stamp(1);
        // SAFETY: all that the commands name is borrowed until they have finished.
        Ok(gpu.wait(unsafe { gpu.submit([commands]) }?)?)
    };
    contender.frame(raw, job, Box::new(finish))
}

pub struct Ours(Upscaler);

impl Ours {
    /// With the defaults, for jobs like this one.
    pub fn new(gpu: &Gpu, job: Job<'_>, range: ColorRange) -> Result<Self> {
        let [width, height, _] = job.target.shape().extent;
        let config = UpscalerConfig {
            color_format: raw::format(job.color.shape().format),
            reactive_mask: job.mask.is_some(),
            input_state: InputState::Sampled,
            input_viewport: Some(PixelRect::covering(job.shot.input)),
            ..UpscalerConfig::new(job.shot.extent, [width, height], range)
        };
        Ok(Self(Upscaler::new(gpu.device(), config, InstanceSettings::default())?))
    }
}

impl Contender for Ours {
    fn frame(
        &mut self,
        commands: vk::CommandBuffer,
        Job { shot, color, geometry, mask, target }: Job<'_>,
        finish: Box<dyn FnOnce() -> Result<()> + '_>,
    ) -> Result<()> {
        let frame = UpscaleFrame {
            images: UpscaleImages {
                color: color.import(),
                depth: geometry.depth.import(),
                motion: geometry.motion.import(),
                reactive: mask.map(Texture::import),
                target: target.import(),
            },
            view_projection: shot.view_projection,
            projection: shot.projection,
            jitter: shot.jitter,
            exposure: 1.0,
            reactive_regions: Default::default(),
            reset: shot.reset,
        };
        // SAFETY: a job's textures stand as the config says, and `finish` submits and waits.
        unsafe {
            let recorded = self.0.record(commands, &frame)?;
            finish()?;
            let id = recorded.submitted();
            self.0.retire(id);
        }
        Ok(())
    }

    fn memory_bytes(&self) -> u64 {
        self.0.instance().memory_bytes()
    }
}
