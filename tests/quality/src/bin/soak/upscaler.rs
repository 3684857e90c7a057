//! `Upscaler`, in an engine that sometimes drops a frame which it has recorded.

use std::collections::VecDeque;

use glam::camera::rh::proj::vulkan::perspective;
use glam::{Mat4, Vec2};
use rgraph_host::{Gpu, GpuSettings, ImageShape, Submission, Texture};
use rgraph_plan::State;
use rgraph_quality::Image;
use rgraph_renderer::{
    ColorRange, InputState, Picture, UpscaleFrame, UpscaleImages, Upscaler, UpscalerConfig,
};
use rgraph_runtime::{FrameId, vk};

use crate::subject::{Change, Deck, Dice, LIKE_EXTENT, Result, Subject, refused};

const CHANGES: &[Change<Engine>] = &[
    ("resize", 2, |it, dice| it.configure(config(dice.extent(), 0.5 + 0.5 * dice.f64()))),
    ("resize to 0", 1, |it, dice| refused(it.configure(config(dice.empty_extent(), 1.0)))),
    ("scale", 2, |it, dice| {
        let resized = config(it.upscaler.config().output_extent, 0.5 + 0.5 * dice.f64());
        it.configure(UpscalerConfig { sharpness: dice.pick(&[0.0, 0.5]), ..resized })
    }),
    ("cut", 1, |it, _| it.record(true, Fate::Submitted)),
    ("dropped frame", 3, |it, dice| it.record(dice.bool(), Fate::Dropped)),
];

enum Fate {
    Submitted,
    Dropped,
}

pub struct Engine {
    /// Colour, depth, motion and the target.
    images: [Texture; 4],
    in_flight: VecDeque<(FrameId, Submission)>,
    upscaler: Upscaler,
    gpu: Gpu,
    deck: Deck,
}

fn config(output: [u32; 2], scale: f64) -> UpscalerConfig {
    let input = output.map(|side| (f64::from(side) * scale).ceil() as u32);
    UpscalerConfig {
        color_format: vk::Format::R8G8B8A8_UNORM,
        input_state: InputState::Sampled,
        ..UpscalerConfig::new(input, output, ColorRange::Display)
    }
}

/// A still picture of stripes.
fn images(gpu: &Gpu, config: &UpscalerConfig) -> Result<[Texture; 4]> {
    let input = |format: &str, texel: fn(u32) -> [u8; 4]| -> Result<Texture> {
        let extent @ [width, height] = config.input_extent;
        let texture = gpu.texture_in(&ImageShape::new(format.parse()?, extent), State::Sampled)?;
        texture.write(0, &Vec::from_iter((0..width * height).flat_map(texel)))?;
        Ok(texture)
    };
    let target = ImageShape::new("R8G8B8A8_UNORM".parse()?, config.output_extent);
    Ok([
        input("R8G8B8A8_UNORM", |at| [(at % 7 * 40) as u8, 128, at as u8, u8::MAX])?,
        input("D32_SFLOAT", |_| 0.5_f32.to_ne_bytes())?,
        input("R16G16_SFLOAT", |_| [0; 4])?,
        gpu.texture_in(&target, State::General)?,
    ])
}

impl Engine {
    pub fn new(validate: bool) -> Result<Self> {
        let required = Upscaler::requirements()?;
        let gpu = Gpu::new(&GpuSettings { required, validate, ..GpuSettings::default() })?;
        let config = config(LIKE_EXTENT, 0.5);
        let upscaler = Upscaler::new(gpu.device(), config, Default::default())?;
        let (in_flight, deck) = Default::default();
        Ok(Self { images: images(&gpu, &config)?, in_flight, upscaler, gpu, deck })
    }

    fn configure(&mut self, config: UpscalerConfig) -> Result<()> {
        self.upscaler.set_config(config)?;
        self.images = images(&self.gpu, &config)?;
        Ok(())
    }

    fn retire_oldest(&mut self) -> Result<()> {
        if let Some((frame, submission)) = self.in_flight.pop_front() {
            self.gpu.wait(submission)?;
            // SAFETY: it has just been waited for.
            unsafe { self.upscaler.retire(frame) };
        }
        Ok(())
    }

    fn record(&mut self, reset: bool, fate: Fate) -> Result<()> {
        if self.upscaler.instance().blocking_frame().is_some() {
            self.retire_oldest()?;
        }
        let [color, depth, motion, target] = self.images.each_ref().map(Texture::import);
        let images = UpscaleImages { color, depth, motion, reactive: None, target };
        let projection = perspective(1.0, 1.0, 0.1, 100.0);
        let frame = UpscaleFrame::new(images, Mat4::IDENTITY, projection, Vec2::ZERO);
        let commands = self.gpu.commands()?;
        // SAFETY: the textures stand as the config says, and outlive the commands that were begun
        // while they lived. `drop` waits for the frames.
        unsafe {
            let recorded =
                self.upscaler.record(commands.raw(), &UpscaleFrame { reset, ..frame })?;
            if let Fate::Submitted = fate {
                let submission = self.gpu.submit([commands])?;
                self.in_flight.push_back((recorded.submitted(), submission));
            }
        }
        Ok(self.gpu.check_validation()?)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // A device that is lost uses nothing any more.
        let _ = self.gpu.wait_idle();
    }
}

impl Subject for Engine {
    fn name(&self) -> &'static str {
        "Upscaler"
    }

    fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn draw(&mut self, dice: &mut Dice) -> (&'static str, usize) {
        self.deck.draw(CHANGES, dice)
    }

    fn change(&mut self, change: usize, dice: &mut Dice) -> Result<()> {
        CHANGES[change].2(self, dice)
    }

    fn frame(&mut self) -> Result<()> {
        self.record(false, Fate::Submitted)
    }

    fn settle(&mut self) -> Result<Vec<Image>> {
        let mut pictures = Vec::new();
        for sharpness in [0.5, 0.0] {
            self.configure(UpscalerConfig { sharpness, ..config(LIKE_EXTENT, 0.5) })?;
            [true, false].into_iter().try_for_each(|reset| self.record(reset, Fate::Submitted))?;
            let rgba = self.images[3].read(0)?;
            pictures.push(Image::of(&Picture { extent: LIKE_EXTENT, rgba }));
        }
        (0..self.in_flight.len()).try_for_each(|_| self.retire_oldest())?;
        Ok(pictures)
    }

    fn close(self: Box<Self>) -> Result<()> {
        let gpu = self.gpu.clone();
        drop(self);
        Ok(gpu.close()?)
    }
}
