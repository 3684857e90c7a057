//! The temporal resolve for an engine that draws its own scene.

mod config;

use glam::{DMat4, DVec4, Mat4, Vec2, dvec3, dvec4};
use rgraph_graphs::records::{TemporalEngine, TemporalFrame};
use rgraph_graphs::upscaler as graph;
use rgraph_plan::Requirements;
use rgraph_runtime::{
    Device, FrameId, Instance, InstanceSettings, NoHostPasses, Prepared, Program, vk,
};
use rgraph_temporal::{
    LinearDepth, MotionSource, PixelRect, jitter_view_projection, temporal_jitter,
};

pub use self::config::{
    ColorRange, InputState, UpscaleError, UpscaleFrame, UpscaleImages, UpscalerConfig,
};

/// Anti-aliases and upscales one camera's frames, on the engine's device and in its command
/// buffers. It never submits or waits, so its frames must have finished when it is dropped.
///
/// ```no_run
/// # use glam::Mat4;
/// # use rgraph_renderer::*;
/// # use rgraph_runtime::{Device, vk};
/// # fn draw(_: Mat4, _: f32) {}
/// # fn engine(device: &Device, commands: vk::CommandBuffer, images: UpscaleImages, view: Mat4, projection: Mat4) -> Result<(), UpscaleError> {
/// let config = UpscalerConfig::new([1280, 720], [1920, 1080], ColorRange::LinearHdr);
/// let mut upscaler = Upscaler::new(device, config, Default::default())?;
///
/// draw(upscaler.jittered(projection) * view, upscaler.mip_bias());
/// let frame = UpscaleFrame::new(images, view, projection, upscaler.jitter());
/// let recorded = unsafe { upscaler.record(commands, &frame) }?;
/// // Once the engine has submitted `commands`:
/// let id = unsafe { recorded.submitted() };
/// // Once its fence has signalled:
/// unsafe { upscaler.retire(id) };
/// # Ok(()) }
/// ```
pub struct Upscaler {
    instance: Instance,
    config: UpscalerConfig,
    /// The last submitted frame.
    last: Option<Seen>,
}

/// What the next frame needs to know of this one.
#[derive(Clone, Copy)]
struct Seen {
    /// With y down, as is the jitter, which is in UV.
    view_projection: Mat4,
    jitter: Vec2,
    depth: LinearDepth,
    output_rect: PixelRect,
}

/// A frame that has been recorded. If its commands are not submitted, dropping it undoes all
/// but a reset of history.
#[must_use = "history advances only with `submitted`"]
pub struct RecordedUpscale<'a> {
    prepared: Prepared<'a>,
    seen: Seen,
    last: &'a mut Option<Seen>,
}

impl RecordedUpscale<'_> {
    /// Reports that the frame has been submitted. History and jitter advance.
    ///
    /// # Safety
    /// Its command buffer went to the same queue as the earlier frames', after them. The upscaler
    /// isn't dropped until it has finished.
    pub unsafe fn submitted(self) -> FrameId {
        *self.last = Some(self.seen);
        // SAFETY: the caller's promise is passed on.
        unsafe { self.prepared.submitted() }
    }
}

impl Upscaler {
    /// The features to enable on the device. Formats are checked when an upscaler is made.
    pub fn requirements() -> Result<Requirements, UpscaleError> {
        Ok(Requirements { formats: Default::default(), ..Requirements::of(&*graph::graph()?) })
    }

    /// Builds its pipelines and takes its memory. `settings` has the number of frames in flight.
    pub fn new(
        device: &Device,
        config: UpscalerConfig,
        settings: InstanceSettings,
    ) -> Result<Self, UpscaleError> {
        let checked = config.check()?;
        // SAFETY: the graph was compiled into this binary, and no set layout is given.
        let program = unsafe { Program::new(device, graph::graph()?, Default::default()) }?;
        Ok(Self { instance: Instance::new(&program, &checked, settings)?, config, last: None })
    }

    /// The current settings.
    pub fn config(&self) -> UpscalerConfig {
        self.config
    }

    /// Changes the settings while frames are in flight, or refuses them and changes nothing.
    /// History starts afresh only with another output size, output viewport or colour range.
    pub fn set_config(&mut self, config: UpscalerConfig) -> Result<(), UpscaleError> {
        self.instance.commit_all();
        self.instance.configure(&config.check()?)?;
        self.last = self.last.filter(|_| config.range == self.config.range);
        self.config = config;
        Ok(())
    }

    /// How far to shift the next frame's picture along the engine's x and y, in input pixels.
    pub fn jitter(&self) -> Vec2 {
        let frame = self.instance.last_frame().map_or(0, FrameId::number);
        temporal_jitter(frame, self.config.setting().jitter_phases())
    }

    /// A projection, or a view-projection, with [that shift](Self::jitter).
    pub fn jittered(&self, projection: Mat4) -> Mat4 {
        jitter_view_projection(projection, self.jitter(), self.config.input_rect().size())
    }

    /// What to add to the level of the scene's texture lookups.
    pub fn mip_bias(&self) -> f32 {
        self.config.setting().mip_bias()
    }

    /// Its instance, for memory, pass times and the frame that must retire next.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// Records a frame, with all its barriers. It leaves compute pipelines and sets bound.
    ///
    /// # Safety
    /// `commands` is a primary command buffer of the device's queue family, recording outside a
    /// render pass. The images are as described, stand as the config says, and stay alive until
    /// the frame has finished. `commands` is submitted once at most, and only if this succeeds
    /// and [`RecordedUpscale::submitted`] follows.
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        frame: &UpscaleFrame,
    ) -> Result<RecordedUpscale<'_>, UpscaleError> {
        let config = &self.config;
        frame.check(config)?;
        let (conventions, viewport) = (config.conventions, config.input_rect().size());
        let jitter = conventions.origin.vector(frame.jitter);
        let seen = Seen {
            view_projection: conventions.origin.matrix(frame.view_projection),
            jitter: jitter / viewport,
            depth: LinearDepth::of(frame.projection),
            output_rect: config.output_rect(),
        };
        // A `RecordedUpscale` lends the instance out, so its commit has waited until now.
        self.instance.commit_all();
        let last = self.last.filter(|last| !frame.reset && last.output_rect == seen.output_rect);
        if last.is_none() {
            self.instance.reset_history(graph::ACCUMULATION_GROUP)?;
        }

        let UpscaleImages { color, depth, motion, reactive, target } = frame.images;
        let motion = (conventions.source == MotionSource::Vectors).then_some(motion);
        let last = last.unwrap_or(seen);
        let mut inputs = self.instance.begin()?;
        inputs.set(&graph::Imports { color, depth, motion, reactive, target })?;
        inputs.upload(graph::TEMPORAL_FRAME)?[0] = TemporalFrame {
            internal_rect: config.input_rect().to_array(),
            output_rect: seen.output_rect.to_array(),
            linear_depth: seen.depth.to_array(),
            jitter: jitter.to_array(),
            jitter_velocity: conventions.jitter_velocity(seen.jitter, last.jitter).to_array(),
            feedback: config.feedback,
            exposure: frame.exposure_in(config.range).log2(),
            sharpness: config.sharpness,
            ..TemporalFrame::default()
        };
        let [reactive_rect, other_reactive_rect] = frame.reactive_regions.to_array();
        inputs.upload(graph::ENGINE)?[0] = TemporalEngine {
            reprojection: last.reprojection_from(seen).to_cols_array_2d(),
            reactive_rect,
            other_reactive_rect,
            motion_scale: (config.motion_scale * conventions.scale(viewport)).to_array(),
            reactive_scale: config.reactive_scale,
            ..TemporalEngine::default()
        };
        // SAFETY: the caller vouches for the images and the command buffer.
        let prepared = unsafe {
            let prepared = inputs.prepare()?;
            prepared.record(commands, &mut NoHostPasses)?;
            prepared
        };
        Ok(RecordedUpscale { prepared, seen, last: &mut self.last })
    }

    /// Reports that `frame` and all before it have finished, which frees their slots.
    ///
    /// # Safety
    /// `frame` is this upscaler's, and the engine has waited for the end of its submission.
    pub unsafe fn retire(&mut self, frame: FrameId) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.instance.retire(frame) }
    }
}

impl Seen {
    /// From a later frame's jittered UV and device depth to this one's UV times w, linear depth and w.
    fn reprojection_from(self, later: Self) -> Mat4 {
        let from_clip = self.depth.from_clip.as_dvec2();
        let linear = DMat4::from_cols(
            DVec4::X,
            DVec4::Y,
            DVec4::Z * from_clip.x,
            dvec4(0.0, 0.0, from_clip.y, 1.0),
        );
        let to_uv =
            DMat4::from_translation(dvec3(0.5, 0.5, 0.0)) * DMat4::from_scale(dvec3(0.5, 0.5, 1.0));
        // Far from the origin, single floats would lose the jitter in the camera's matrix.
        let jitter = DMat4::from_translation(later.jitter.as_dvec2().extend(0.0));
        let to_world = (jitter * to_uv * later.view_projection.as_dmat4()).inverse();
        (to_uv * linear * self.view_projection.as_dmat4() * to_world).as_mat4()
    }
}

impl std::fmt::Debug for Upscaler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Upscaler").field("config", &self.config).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for RecordedUpscale<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RecordedUpscale").finish_non_exhaustive()
    }
}
