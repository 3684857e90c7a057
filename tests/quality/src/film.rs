//! Plays a built-in scene, as it is or as something to compare it with.

use std::ops::Range;

use rgraph_player::scenes::BuiltIn;
use rgraph_renderer::{
    Error, FinishedFrame, FrameStats, PixelRect, Renderer, RendererConfig, Snapshot, TemporalMode,
    Ui,
};

use crate::Image;

/// What is done to each frame of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// Nothing.
    Plain,
    /// The same jitter, with history cut in every frame.
    Control,
    /// Off, at this many samples along each side of a pixel, box-filtered. It has no UI.
    Reference(u32),
    /// Off at the internal size, scaled up with a bilinear filter. It has no UI.
    Spatial,
}

/// One frame of a film.
#[derive(Clone, Debug)]
pub struct Frame {
    /// Its picture.
    pub image: Image,
    /// How it was rendered.
    pub stats: FrameStats,
}

/// The pictures of these frames.
pub fn images(frames: &[Frame]) -> Vec<Image> {
    frames.iter().map(|frame| frame.image.clone()).collect()
}

/// A film to make.
#[derive(Clone, Debug)]
pub struct Shoot {
    /// What it shows.
    pub scene: BuiltIn,
    /// The settings that it starts from.
    pub config: RendererConfig,
    /// What is done to each frame.
    pub treatment: Treatment,
    /// The frames that are wanted. Those before them are warm-up.
    pub frames: Range<u32>,
}

impl Shoot {
    /// The wanted frames. They don't depend on what `renderer` has shown before.
    pub fn film(&self, renderer: &mut Renderer) -> Result<Vec<Frame>, Error> {
        let mut frames = Vec::new();
        self.play(renderer, true, |frame| {
            let image = Image::of(frame.picture.as_ref().expect("it was asked for"));
            let image = match self.treatment {
                Treatment::Plain | Treatment::Control => image,
                Treatment::Reference(factor) => image.box_filtered(factor as usize),
                Treatment::Spatial => {
                    image.stretched(self.config.output_extent.map(|side| side as usize))
                }
            };
            frames.push(Frame { image, stats: frame.stats });
        })?;
        Ok(frames)
    }

    /// The stats of the wanted frames, with or without the cost of reading them back.
    pub fn profile(
        &self,
        renderer: &mut Renderer,
        readback: bool,
    ) -> Result<Vec<FrameStats>, Error> {
        let mut stats = Vec::new();
        self.play(renderer, readback, |frame| stats.push(frame.stats))?;
        Ok(stats)
    }

    fn play(
        &self,
        renderer: &mut Renderer,
        readback: bool,
        mut take: impl FnMut(FinishedFrame),
    ) -> Result<(), Error> {
        let accumulates = matches!(self.treatment, Treatment::Plain | Treatment::Control);
        if accumulates {
            rewind(renderer, self.config)?;
        }
        let first = if accumulates { 0 } else { self.frames.start };
        let first_wanted = next_frame(renderer) + u64::from(self.frames.start - first);
        let mut keep = |frames: Vec<FinishedFrame>| {
            frames
                .into_iter()
                .filter(|frame| frame.stats.frame >= first_wanted)
                .for_each(&mut take);
        };
        renderer.set_config(self.config)?;
        let mut scene = self.scene.load(renderer)?;
        for frame in first..self.frames.end {
            renderer.set_config(self.config)?;
            let mut snapshot = scene.frame(renderer, frame)?;
            snapshot.readback = readback && self.frames.contains(&frame);
            self.treat(renderer, &mut snapshot)?;
            keep(renderer.render(&snapshot)?);
        }
        keep(renderer.finish()?);
        Ok(())
    }

    fn treat(&self, renderer: &mut Renderer, snapshot: &mut Snapshot) -> Result<(), Error> {
        let config = renderer.config();
        let output = config.output_extent;
        let size = match self.treatment {
            Treatment::Plain => return Ok(()),
            Treatment::Control => {
                snapshot.camera_cut = true;
                return Ok(());
            }
            Treatment::Reference(factor) => output.map(|side| side.saturating_mul(factor)),
            Treatment::Spatial => config.check()?.internal_extent(output),
        };
        snapshot.scene_rect =
            snapshot.scene_rect.map(|rect: PixelRect| rect.to_internal(output, size));
        snapshot.ui = Ui::default();
        renderer.set_config(off_at(config, size))
    }
}

fn off_at(config: RendererConfig, output_extent: [u32; 2]) -> RendererConfig {
    RendererConfig { temporal_mode: TemporalMode::Off, render_scale: 1.0, output_extent, ..config }
}

fn next_frame(renderer: &Renderer) -> u64 {
    renderer.stats().map_or(0, |stats| stats.frame + 1)
}

/// Renders empty frames until all history is gone and the jitter is at the start of its cycle.
fn rewind(renderer: &mut Renderer, config: RendererConfig) -> Result<(), Error> {
    if renderer.stats().is_none() {
        return Ok(());
    }
    let setting = config.check()?;
    let usual = (setting.mode() != TemporalMode::Off).then(|| setting.jitter_phases());
    let phases = config.jitter_phases.or(usual).map_or(1, |phases| phases.get());
    renderer.set_config(off_at(config, [1, 1]))?;
    let nothing = Snapshot::new(glam::Mat4::IDENTITY, glam::Mat4::IDENTITY);
    loop {
        renderer.render(&nothing)?;
        if next_frame(renderer).is_multiple_of(phases.into()) {
            return Ok(());
        }
    }
}
