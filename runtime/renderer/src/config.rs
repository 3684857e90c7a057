//! How a renderer is set up.

use std::num::NonZeroU32;

use rgraph_temporal::{
    DebugView, DynamicResolution, MAX_REACTIVE_SCALE, RangeError, Resolve, TeleportLimits,
    TemporalCapabilities, TemporalMode, TemporalSetting, named_enum,
};

use crate::Error;

pub(crate) const MAX_SIDE: u32 = rgraph_plan::MAX_SIDE;
pub(crate) const MIN_SHADOW_SIZE: u32 = 64;
pub(crate) const DEFAULT_FEEDBACK: f32 = 0.97;
pub(crate) const MAX_FEEDBACK: f32 = 0.98;

named_enum! {
    /// Who transforms and culls the objects. Each gives the same picture, but for rounding at edges.
    #[derive(Default)]
    pub enum Visibility {
        /// The CPU transforms every vertex, and draws each object by itself.
        #[default]
        Direct = "direct",
        /// The GPU culls against the view's frustum, into indirect draws.
        Frustum = "frustum",
        /// The GPU also culls what other objects hide, against a pyramid of depths (the HZB).
        Occlusion = "occlusion",
    }
}

/// A renderer's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RendererConfig {
    /// The picture's width and height.
    pub output_extent: [u32; 2],
    /// The requested mode.
    pub temporal_mode: TemporalMode,
    /// Exactly 1, or for [`TemporalMode::Upscale`] from 0.5 up to but not including 1.
    pub render_scale: f64,
    /// How the temporal modes turn the scene into the picture.
    pub resolve: Resolve,
    /// While it is enabled, it chooses the scale, in every mode. Off is then resolved spatially.
    pub dynamic_resolution: DynamicResolution,
    /// Who transforms and culls.
    pub visibility: Visibility,
    /// The length of the jitter cycle; one that suits the scale if `None`.
    pub jitter_phases: Option<NonZeroU32>,
    /// History's largest share of a pixel, from 0 to 0.98.
    pub feedback: f32,
    /// Multiplies all reactivity, from 0 to 2. Unknown motion takes no history whatever it is.
    pub reactive_scale: f32,
    /// What is shown in the place of a scene that is resolved, captures aside.
    pub debug_view: DebugView,
    /// What counts as an unmarked teleport.
    pub teleport_limits: TeleportLimits,
    /// The side of the sun's shadow map, and of the local lights' atlas.
    pub shadow_size: u32,
    /// What the temporal modes may use if the device has it. Less shows a weaker device's picture.
    pub allowed_capabilities: TemporalCapabilities,
    /// Whether occlusion culling may use an HZB if the device can. Without, it is frustum culling.
    pub allow_hzb: bool,
    /// The most bytes of device memory to take, with meshes, textures and the old images during a
    /// resize. A temporal mode that doesn't fit renders as Off.
    pub memory_limit: Option<u64>,
    /// Whether to time each pass on the GPU. That keeps passes from overlapping.
    pub pass_times: bool,
    /// Runs under the validation layer, and makes each of its messages an error.
    pub validate: bool,
}

impl RendererConfig {
    /// Off, on the Direct path, at this size. For many objects, choose another [`Visibility`].
    pub fn new(output_extent: [u32; 2]) -> Self {
        Self {
            output_extent,
            temporal_mode: TemporalMode::Off,
            render_scale: 1.0,
            resolve: Resolve::Temporal,
            dynamic_resolution: DynamicResolution::default(),
            visibility: Visibility::Direct,
            jitter_phases: None,
            feedback: DEFAULT_FEEDBACK,
            reactive_scale: 1.0,
            debug_view: DebugView::None,
            teleport_limits: TeleportLimits::default(),
            shadow_size: 2048,
            allowed_capabilities: TemporalCapabilities::ALL,
            allow_hzb: true,
            memory_limit: None,
            pass_times: true,
            validate: false,
        }
    }

    /// Checks every field, with no device, and gives the requested mode and scale.
    pub fn check(&self) -> Result<TemporalSetting, Error> {
        if !self.output_extent.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(Error::OutputExtent(self.output_extent));
        }
        if !(MIN_SHADOW_SIZE..=MAX_SIDE).contains(&self.shadow_size) {
            return Err(Error::ShadowSize(self.shadow_size));
        }
        if !(0.0..=MAX_FEEDBACK).contains(&self.feedback) {
            return Err(Error::Feedback(self.feedback));
        }
        RangeError::check("`reactive_scale`", self.reactive_scale, 0.0..=MAX_REACTIVE_SCALE)?;
        self.dynamic_resolution.check()?;
        Ok(TemporalSetting::new(self.temporal_mode, self.render_scale)?)
    }
}
