//! What an engine tells an [`Upscaler`](super::Upscaler), and why it may be refused.

use glam::{Mat4, Vec2};
use rgraph_graphs::upscaler::{DepthFormat, MotionFormat, Settings};
use rgraph_runtime::{ImportImage, vk};
use rgraph_temporal::{
    MAX_REACTIVE_SCALE, MIN_RENDER_SCALE, MotionConventions, MotionSource, PixelRect, RangeError,
    ReactiveRegions, TemporalMode, TemporalSetting,
};

use crate::config::{DEFAULT_FEEDBACK, MAX_FEEDBACK};

/// Exposures lie between this and its reciprocal.
const MAX_EXPOSURE: f32 = 1e9;

/// Why an upscaler refused something, or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum UpscaleError {
    #[error("the {what} viewport {rect:?} is empty or reaches outside its {}x{} image", .extent[0], .extent[1])]
    Viewport { what: &'static str, rect: PixelRect, extent: [u32; 2] },
    #[error("each side of the {}x{} input must be from half to all of the {}x{} output's", .input.width, .input.height, .output.width, .output.height)]
    Scale { input: PixelRect, output: PixelRect },
    #[error("the {what} format is {given:?}, but must be {allowed}")]
    Format { what: &'static str, given: vk::Format, allowed: &'static str },
    #[error(transparent)]
    Range(#[from] RangeError),
    #[error("the camera's matrices must be finite and have inverses")]
    Camera,
    #[error("a frame must have a reactive mask if, and only if, the config says `reactive_mask`")]
    ReactiveMask,
    #[error(transparent)]
    Runtime(#[from] rgraph_runtime::Error),
}

/// What the colour's numbers mean. The target's mean the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorRange {
    /// From 0 to 1, after the tone curve. The target is `R8G8B8A8_UNORM`.
    Display,
    /// Linear and unbounded. The target is `R16G16B16A16_SFLOAT`.
    LinearHdr,
}

/// How the inputs stand before an upscaler's commands, and again after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputState {
    /// As rendering left them. The engine needs no barrier for them.
    Attachment,
    /// Ready for shaders to sample.
    Sampled,
}

/// An upscaler's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UpscalerConfig {
    /// The size of the colour, depth, motion and mask images.
    pub input_extent: [u32; 2],
    /// The size of the target.
    pub output_extent: [u32; 2],
    /// The part of the inputs that holds the scene; all if `None`. It may change in every frame,
    /// at no cost and with no loss of history.
    pub input_viewport: Option<PixelRect>,
    /// The part of the target to write; all if `None`. The rest is left as it is.
    pub output_viewport: Option<PixelRect>,
    /// What the colour's numbers mean.
    pub range: ColorRange,
    /// Any float or normalized format that can be sampled, other than an sRGB one.
    pub color_format: vk::Format,
    /// `D32_SFLOAT`, `D32_SFLOAT_S8_UINT` or `D24_UNORM_S8_UINT`.
    pub depth_format: vk::Format,
    /// `R16G16_SFLOAT` or `R16G16B16A16_SFLOAT`.
    pub motion_format: vk::Format,
    /// How the engine writes its motion, and which way its y points.
    pub conventions: MotionConventions,
    /// Multiplies the motion's xy first, for units that `conventions` cannot name.
    pub motion_scale: Vec2,
    /// Whether frames have a reactive mask.
    pub reactive_mask: bool,
    /// Multiplies the mask and the regions' reactivity, from 0 to 2.
    pub reactive_scale: f32,
    /// How the inputs stand.
    pub input_state: InputState,
    /// From 0, none, to 1. It never enters history.
    pub sharpness: f32,
    /// History's largest share of a pixel, from 0 to 0.98.
    pub feedback: f32,
}

impl UpscalerConfig {
    /// For attachments: colour in the target's format, `D32_SFLOAT` depth and `R16G16_SFLOAT` motion.
    pub fn new(input_extent: [u32; 2], output_extent: [u32; 2], range: ColorRange) -> Self {
        Self {
            input_extent,
            output_extent,
            input_viewport: None,
            output_viewport: None,
            range,
            color_format: match range {
                ColorRange::Display => vk::Format::R8G8B8A8_UNORM,
                ColorRange::LinearHdr => vk::Format::R16G16B16A16_SFLOAT,
            },
            depth_format: vk::Format::D32_SFLOAT,
            motion_format: vk::Format::R16G16_SFLOAT,
            conventions: MotionConventions::default(),
            motion_scale: Vec2::ONE,
            reactive_mask: false,
            reactive_scale: 1.0,
            input_state: InputState::Attachment,
            sharpness: 0.0,
            feedback: DEFAULT_FEEDBACK,
        }
    }

    pub(super) fn input_rect(&self) -> PixelRect {
        self.input_viewport.unwrap_or(PixelRect::covering(self.input_extent))
    }

    pub(super) fn output_rect(&self) -> PixelRect {
        self.output_viewport.unwrap_or(PixelRect::covering(self.output_extent))
    }

    /// The mode and scale of a config that has been [checked](Self::check).
    pub(super) fn setting(&self) -> TemporalSetting {
        let scale = f64::from(self.input_rect().width) / f64::from(self.output_rect().width);
        let mode = if scale < 1.0 { TemporalMode::Upscale } else { TemporalMode::Taa };
        TemporalSetting::new(mode, scale.max(MIN_RENDER_SCALE)).expect("the scale is at most 1")
    }

    /// Checks every field, and gives the graph's settings.
    pub(super) fn check(&self) -> Result<Settings, UpscaleError> {
        let (input, output) = (self.input_rect(), self.output_rect());
        for (what, rect, extent) in
            [("input", input, self.input_extent), ("output", output, self.output_extent)]
        {
            if !rect.lies_in(extent) {
                return Err(UpscaleError::Viewport { what, rect, extent });
            }
        }
        // Half of an odd side may be rounded down.
        let fits = |from: u32, to: u32| (to / 2..=to).contains(&from);
        if !(fits(input.width, output.width) && fits(input.height, output.height)) {
            return Err(UpscaleError::Scale { input, output });
        }
        RangeError::check("the sharpness", self.sharpness, 0.0..=1.0)?;
        RangeError::check("the feedback", self.feedback, 0.0..=MAX_FEEDBACK)?;
        RangeError::check("the reactive scale", self.reactive_scale, 0.0..=MAX_REACTIVE_SCALE)?;
        for scale in self.motion_scale.to_array() {
            RangeError::check("the motion scale", scale, -1e9..=1e9)?;
        }
        let refuse = |what, given, allowed| Err(UpscaleError::Format { what, given, allowed });
        let name =
            rgraph_plan::Format::from_raw(self.color_format.as_raw()).map(|it| it.to_string());
        let is_plain = |name: String| {
            !name.starts_with(['D', 'X']) && (name.contains("NORM") || name.contains("FLOAT"))
        };
        if !name.is_some_and(is_plain) {
            return refuse("colour", self.color_format, "a float or normalized one, and not sRGB");
        }
        let depth_format = match self.depth_format {
            vk::Format::D32_SFLOAT => DepthFormat::D32,
            vk::Format::D32_SFLOAT_S8_UINT => DepthFormat::D32s8,
            vk::Format::D24_UNORM_S8_UINT => DepthFormat::D24s8,
            given => {
                return refuse(
                    "depth",
                    given,
                    "D32_SFLOAT, D32_SFLOAT_S8_UINT or D24_UNORM_S8_UINT",
                );
            }
        };
        let motion_format = match self.motion_format {
            _ if self.conventions.source == MotionSource::Depth => MotionFormat::Absent,
            vk::Format::R16G16_SFLOAT => MotionFormat::Narrow,
            vk::Format::R16G16B16A16_SFLOAT => MotionFormat::Wide,
            given => return refuse("motion", given, "R16G16_SFLOAT or R16G16B16A16_SFLOAT"),
        };
        Ok(Settings {
            hdr: self.range == ColorRange::LinearHdr,
            depth_format,
            motion_format,
            masked: self.reactive_mask,
            attached: self.input_state == InputState::Attachment,
            sharpened: self.sharpness > 0.0,
            input: self.input_extent,
            output: self.output_extent,
            swapchain_format: self.color_format,
        })
    }
}

/// The engine's images. Shaders sample the inputs.
#[derive(Clone, Copy, Debug)]
pub struct UpscaleImages {
    /// The jittered scene.
    pub color: ImportImage,
    /// Its depth buffer.
    pub depth: ImportImage,
    /// Its motion. The background needs it too. Under [`MotionSource::Depth`] it is ignored.
    pub motion: ImportImage,
    /// `R8_UNORM`, from 0 to 1, where a pixel takes nothing from history.
    pub reactive: Option<ImportImage>,
    /// A storage image in the layout `GENERAL`. The engine needs no barrier before or after.
    pub target: ImportImage,
}

/// What the engine knows of one frame.
#[derive(Clone, Copy, Debug)]
pub struct UpscaleFrame {
    /// Its images.
    pub images: UpscaleImages,
    /// World to clip space, without jitter. Depth may be reversed or infinite.
    pub view_projection: Mat4,
    /// View to clip space, likewise.
    pub projection: Mat4,
    /// How far the picture was shifted along x and y, in input pixels.
    pub jitter: Vec2,
    /// What the engine will multiply HDR colour by before its tone curve. The target is not
    /// multiplied by it, and display-referred colour ignores it.
    pub exposure: f32,
    /// Parts of the viewport that take nothing from history, besides what the mask says.
    pub reactive_regions: ReactiveRegions,
    /// Whether this frame does not continue the one before.
    pub reset: bool,
}

impl UpscaleFrame {
    /// A frame that continues the last one, with an exposure of 1.
    pub fn new(images: UpscaleImages, view: Mat4, projection: Mat4, jitter: Vec2) -> Self {
        Self {
            images,
            view_projection: projection * view,
            projection,
            jitter,
            exposure: 1.0,
            reactive_regions: ReactiveRegions::default(),
            reset: false,
        }
    }

    pub(super) fn exposure_in(&self, range: ColorRange) -> f32 {
        if range == ColorRange::LinearHdr { self.exposure } else { 1.0 }
    }

    pub(super) fn check(&self, config: &UpscalerConfig) -> Result<(), UpscaleError> {
        if self.images.reactive.is_some() != config.reactive_mask {
            return Err(UpscaleError::ReactiveMask);
        }
        RangeError::check(
            "the exposure",
            self.exposure_in(config.range),
            MAX_EXPOSURE.recip()..=MAX_EXPOSURE,
        )?;
        for shift in self.jitter.to_array() {
            RangeError::check("the jitter", shift, -1.0..=1.0)?;
        }
        let usable = |matrix: Mat4| matrix.as_dmat4().determinant().is_normal();
        let both = usable(self.view_projection) && usable(self.projection);
        both.then_some(()).ok_or(UpscaleError::Camera)
    }
}
