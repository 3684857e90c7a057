//! Films sequences and notes which conditions fail.

use std::fmt::Debug;
use std::num::NonZeroU32;
use std::ops::{Range, RangeBounds};
use std::sync::Mutex;

use rgraph_player::scenes::BuiltIn;
use rgraph_quality::{Frame, Image, Shoot, Treatment, images};
use rgraph_renderer::{Renderer, RendererConfig, TemporalMode, Visibility};

pub use crate::modes::*;

pub const HALF: Mode = (TemporalMode::Upscale, 0.5);

/// The most by which a picture with no history may differ from Off's, in mean levels of 255.
pub const FRESH_ERROR: f64 = 8.0;
/// The most by which two paths' pictures may differ, likewise. Their vertices round differently.
const PATH_ERROR: f64 = 0.25;

/// Runs `test` on every path, and fails if any of its conditions does. The tests share one
/// renderer, since a software driver takes seconds over its pipelines.
pub fn accept(test: impl FnOnce(&mut Studio<'_>)) {
    static SHARED: Mutex<Option<Renderer>> = Mutex::new(None);
    let _turn = rgraph_tests::gpu::take_turn();
    let shared = SHARED.lock().unwrap().take();
    let mut renderer = shared.unwrap_or_else(|| Renderer::new(config(OFF, PATHS[0])).unwrap());
    let failures = Studio::run(&mut renderer, &PATHS, test);
    *SHARED.lock().unwrap() = Some(renderer);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A sequence in one mode on one path.
pub struct Film {
    pub name: String,
    pub config: RendererConfig,
    pub frames: Vec<Frame>,
    pub images: Vec<Image>,
    /// The same frames in Off, on the same path.
    pub off: Vec<Image>,
}

pub struct Studio<'a> {
    pub renderer: &'a mut Renderer,
    /// For [`Self::films`], if not the mode's own.
    pub jitter_phases: Option<NonZeroU32>,
    paths: &'a [Visibility],
    failures: Vec<String>,
}

impl<'a> Studio<'a> {
    /// The conditions of `test` that fail. A validation message panics.
    pub fn run(
        renderer: &'a mut Renderer,
        paths: &'a [Visibility],
        test: impl FnOnce(&mut Self),
    ) -> Vec<String> {
        let mut studio = Self { renderer, jitter_phases: None, paths, failures: Vec::new() };
        test(&mut studio);
        studio.failures
    }

    pub fn expect<T: PartialOrd + Debug>(
        &mut self,
        name: &str,
        what: &str,
        value: T,
        bounds: impl RangeBounds<T> + Debug,
    ) {
        let finding = format!("{name}: {what} is {value:.3?}, and must be in {bounds:.3?}");
        println!("{finding}");
        if !bounds.contains(&value) {
            self.failures.push(finding);
        }
    }

    pub fn shoot(
        &mut self,
        scene: BuiltIn,
        config: RendererConfig,
        treatment: Treatment,
        frames: &Range<u32>,
    ) -> Vec<Frame> {
        let shoot = Shoot { scene, config, treatment, frames: frames.clone() };
        shoot.film(self.renderer).unwrap_or_else(|error| panic!("{shoot:?}: {error}"))
    }

    /// Something to compare every path with.
    pub fn yardstick(
        &mut self,
        scene: BuiltIn,
        mode: Mode,
        treatment: Treatment,
        frames: &Range<u32>,
    ) -> Vec<Image> {
        images(&self.shoot(scene, config(mode, Visibility::Frustum), treatment, frames))
    }

    /// Off, TAA and Upscale 0.67 on each path.
    pub fn films(&mut self, scene: BuiltIn, frames: &Range<u32>) -> Vec<Film> {
        self.films_in(&[OFF, TAA, UPSCALE], scene, frames)
    }

    /// Each of `modes`, which start with Off, on each path. The paths must give the same pictures.
    pub fn films_in(&mut self, modes: &[Mode], scene: BuiltIn, frames: &Range<u32>) -> Vec<Film> {
        let mut films: Vec<Film> = Vec::new();
        for &path in self.paths {
            let off_index = films.len();
            for (index, &mode) in modes.iter().enumerate() {
                let name = format!("{scene:?}, {} {}, {path}", mode.0, mode.1);
                let config =
                    RendererConfig { jitter_phases: self.jitter_phases, ..config(mode, path) };
                let frames = self.shoot(scene, config, Treatment::Plain, frames);
                assert!(
                    frames.iter().all(|frame| frame.stats.visibility == path),
                    "{name} fell back"
                );
                let images = images(&frames);
                if let Some(first) = films.get(index) {
                    self.expect(
                        &name,
                        "the difference of paths",
                        worst_error(&images, &first.images),
                        ..=PATH_ERROR,
                    );
                }
                let off = films.get(off_index).map_or(&images, |off| &off.images).clone();
                films.push(Film { name, config, frames, images, off });
            }
        }
        films
    }
}

/// The largest mean error of any frame.
pub fn worst_error(frames: &[Image], others: &[Image]) -> f64 {
    assert_eq!(frames.len(), others.len());
    frames.iter().zip(others).map(|(frame, other)| frame.mean_error(other)).fold(0.0, f64::max)
}
