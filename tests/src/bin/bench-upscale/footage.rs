//! Rendered frames, and their textures as an engine would hold them.

use std::num::NonZeroU32;
use std::sync::LazyLock;

use glam::{Mat4, Vec2, Vec3};
use half::f16;
use rgraph_host::{Gpu, ImageShape, Texture};
use rgraph_plan::State;
use rgraph_player::scenes::Scene;
use rgraph_quality::Image;
use rgraph_renderer::{
    ColorRange, FinishedFrame, Renderer, RendererConfig, Snapshot, TemporalMode, Ui,
};
use rgraph_runtime::bytemuck::{Pod, cast_slice};

use crate::Result;

/// The samples along each side of a reference's pixel.
const REFERENCE_SAMPLES: u32 = 8;
/// One in this many colour channels of a poisoned frame is NaN or infinite.
const POISON_PERIOD: usize = 30_011;

/// Every byte outside a viewport: light grey, very near, and moving fast.
const PADDING: u8 = 0x3a;

/// The radiance that [`Space::Hdr`] shows as white.
const HDR_WHITE: f32 = 64.0;
const SHOULDER: f32 = 1.0 - 1.0 / HDR_WHITE;

pub const RGBA8: &str = "R8G8B8A8_UNORM";
pub const RGBA16F: &str = "R16G16B16A16_SFLOAT";

/// How the colour that an upscaler sees is encoded.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Space {
    /// As the display takes it.
    Display,
    /// Linear light.
    Linear,
    /// Linear light before a Reinhard tone curve, which the renderer's picture is taken to be after.
    Hdr,
}

impl Space {
    const ALL: [Self; 3] = [Self::Display, Self::Linear, Self::Hdr];

    pub fn range(self) -> ColorRange {
        if self == Self::Display { ColorRange::Display } else { ColorRange::LinearHdr }
    }

    fn value_of(self, level: u8) -> f32 {
        let linear = rgraph_renderer::srgb(level.into()).z;
        match self {
            Self::Display => f32::from(level) / 255.0,
            Self::Linear => linear,
            Self::Hdr => linear / (1.0 - SHOULDER * linear),
        }
    }

    /// What a display shows. NaN is black.
    fn level_of(self, value: f32) -> u8 {
        let shown = match self {
            Self::Display => value,
            Self::Linear if value <= 0.003_130_8 => 12.92 * value,
            Self::Linear => 1.055 * value.powf(1.0 / 2.4) - 0.055,
            Self::Hdr => {
                let value = value.clamp(0.0, HDR_WHITE);
                return Self::Linear.level_of(value / (1.0 + SHOULDER * value));
            }
        };
        (255.0 * shown + 0.5) as u8
    }
}

/// The bits of the half float for each 8-bit level, in each space.
static TO_HALF: LazyLock<[[u16; 256]; 3]> = LazyLock::new(|| {
    Space::ALL.map(|space| {
        std::array::from_fn(|level| f16::from_f32(space.value_of(level as u8)).to_bits())
    })
});

/// The 8-bit level for each half float, in each space.
static TO_LEVEL: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    Space::ALL.map(|space| {
        (0..=u16::MAX).map(|bits| space.level_of(f16::from_bits(bits).to_f32())).collect()
    })
});

/// One frame, as both upscalers get it.
pub struct Shot {
    pub input: [u32; 2],
    /// The size of its images, of which `input` is the top left part.
    pub extent: [u32; 2],
    pub view_projection: Mat4,
    pub projection: Mat4,
    pub jitter: Vec2,
    pub reset: bool,
    pub rgba: Vec<u8>,
    depth: Vec<f32>,
    /// Current UV minus previous UV, without jitter, in half floats.
    motion: Vec<[u16; 2]>,
    /// From 0 to 1, which is also where motion is unknown.
    reactive: Vec<f32>,
}

/// A shot's depth and motion on the device.
pub struct Geometry {
    pub depth: Texture,
    pub motion: Texture,
}

pub fn texture(gpu: &Gpu, format: &str, extent: [u32; 2], state: State) -> Result<Texture> {
    Ok(gpu.texture_in(&ImageShape::new(format.parse()?, extent), state)?)
}

/// An upscaler's target, as the display shows it.
pub fn shown(target: &Texture, space: Space) -> Result<Image> {
    let (mut bytes, [width, height, _]) = (target.read(0)?, target.shape().extent);
    if target.shape().format == RGBA16F.parse()? {
        let levels = &TO_LEVEL[space as usize];
        let halves = bytes.as_chunks().0.iter().map(|&half| u16::from_ne_bytes(half));
        bytes = halves.map(|bits| levels[usize::from(bits)]).collect();
    }
    let width = width as usize;
    Ok(Image::from_fn([width, height as usize], |x, y| {
        Vec3::from_array(std::array::from_fn(|channel| bytes[4 * (y * width + x) + channel].into()))
    }))
}

impl Shot {
    pub fn upload<T: Pod>(&self, gpu: &Gpu, format: &str, texels: &[T]) -> Result<Texture> {
        let texture = texture(gpu, format, self.extent, State::Sampled)?;
        let [width, height] = self.input.map(|side| side as usize);
        let (bytes, row_bytes) = (cast_slice(texels), size_of_val(texels) / height);
        let stride = row_bytes / width * self.extent[0] as usize;
        let mut padded = vec![PADDING; stride * self.extent[1] as usize];
        for (to, row) in padded.chunks_mut(stride).zip(bytes.chunks(row_bytes)) {
            to[..row_bytes].copy_from_slice(row);
        }
        texture.write(0, &padded)?;
        Ok(texture)
    }

    pub fn geometry(&self, gpu: &Gpu) -> Result<Geometry> {
        Ok(Geometry {
            depth: self.upload(gpu, "D32_SFLOAT", &self.depth)?,
            motion: self.upload(gpu, "R16G16_SFLOAT", &self.motion)?,
        })
    }

    /// In half floats. `poison` is the seed of the places that get NaN and infinity.
    pub fn color(&self, gpu: &Gpu, space: Space, poison: Option<u32>) -> Result<Texture> {
        let table = &TO_HALF[space as usize];
        let mut halves: Vec<u16> =
            self.rgba.iter().map(|&level| table[usize::from(level)]).collect();
        if let Some(seed) = poison {
            let first = fastrand::Rng::with_seed(seed.into()).usize(..POISON_PERIOD);
            let places = halves.iter_mut().skip(first).step_by(POISON_PERIOD);
            for (half, bad) in places.zip([f16::NAN, f16::INFINITY].into_iter().cycle()) {
                *half = bad.to_bits();
            }
        }
        self.upload(gpu, RGBA16F, &halves)
    }

    /// Whether it has a reactive pixel, other than for want of an earlier frame.
    pub fn is_reactive(&self) -> bool {
        !self.reset && self.reactive.iter().any(|&it| it > 0.0)
    }

    /// The reactive mask, clamped to `most`.
    pub fn mask(&self, gpu: &Gpu, most: f32) -> Result<Texture> {
        let levels = self.reactive.iter().map(|it| (255.0 * it.min(most)).round() as u8);
        self.upload(gpu, "R8_UNORM", &levels.collect::<Vec<_>>())
    }
}

/// Renders scenes at one output size.
pub struct Studio {
    pub renderer: Renderer,
    output: [u32; 2],
    /// Whether frames get the jitter length and mip bias that we ask for, rather than FSR's.
    our_settings: bool,
}

impl Studio {
    pub fn new(output: [u32; 2], our_settings: bool) -> Result<Self> {
        Ok(Self { renderer: Renderer::new(RendererConfig::new(output))?, output, our_settings })
    }

    fn render(
        &mut self,
        scene: &mut dyn Scene,
        frame: u32,
        config: RendererConfig,
        mip_bias: Option<f32>,
    ) -> Result<(Snapshot, FinishedFrame)> {
        let mut snapshot = scene.frame(&mut self.renderer, frame)?;
        self.renderer.set_config(config)?;
        snapshot.ui = Ui::default();
        (snapshot.readback, snapshot.read_velocity, snapshot.mip_bias) = (true, true, mip_bias);
        self.renderer.render(&snapshot)?;
        let finished = self.renderer.finish()?.pop().ok_or("the renderer gave no frame")?;
        // Scenes size their wires by the renderer's output, which a reference enlarges.
        self.renderer.set_config(RendererConfig { output_extent: self.output, ..config })?;
        Ok((snapshot, finished))
    }

    /// Off, with many samples a pixel, box-filtered.
    pub fn reference(&mut self, scene: &mut dyn Scene, frame: u32) -> Result<Image> {
        let config = RendererConfig::new(self.output.map(|side| side * REFERENCE_SAMPLES));
        let picture = self.render(scene, frame, config, None)?.1.picture;
        Ok(Image::of(&picture.expect("it was asked for")).box_filtered(REFERENCE_SAMPLES as usize))
    }

    /// The scene's first frames, from a reset.
    pub fn film(&mut self, scene: &mut dyn Scene, scale: f64, frames: u32) -> Result<Vec<Shot>> {
        let temporal_mode = if scale < 1.0 { TemporalMode::Upscale } else { TemporalMode::Taa };
        let mut config = RendererConfig {
            temporal_mode,
            render_scale: scale,
            ..RendererConfig::new(self.output)
        };
        let input = config.check()?.internal_extent(self.output);
        let mut mip_bias = None;
        if !self.our_settings {
            config.jitter_phases = NonZeroU32::new(crate::fsr2::jitter_phases(input, self.output));
            mip_bias = Some(crate::fsr2::mip_bias(input, self.output));
        }
        let (size, mut last_jitter) = (Vec2::from(input.map(|side| side as f32)), Vec2::ZERO);
        let mut shots = Vec::new();
        for frame in 0..frames {
            let (snapshot, finished) = self.render(scene, frame, config, mip_bias)?;
            let FinishedFrame { stats, velocity, scene: buffers, .. } = finished;
            let (velocity, buffers) = velocity.zip(buffers).ok_or_else(|| {
                format!("no temporal mode runs here: {}", stats.fallback_reason.unwrap_or_default())
            })?;
            let jitter = Vec2::from(stats.jitter);
            let jitter_velocity = (jitter - std::mem::replace(&mut last_jitter, jitter)) / size;
            let motion = velocity.iter().map(|&[x, y, previous_depth, _]| {
                let known = previous_depth > 0.0;
                let motion = if known { Vec2::new(x, y) - jitter_velocity } else { Vec2::ZERO };
                motion.to_array().map(|it| f16::from_f32(it).to_bits())
            });
            shots.push(Shot {
                input,
                extent: input,
                view_projection: snapshot.view_projection,
                projection: snapshot.projection,
                jitter,
                reset: frame == 0 || !stats.temporal_history_valid,
                rgba: buffers.rgba,
                depth: buffers.depth,
                motion: motion.collect(),
                reactive: velocity.iter().map(|velocity| 1.0 - velocity[3]).collect(),
            });
        }
        Ok(shots)
    }
}
