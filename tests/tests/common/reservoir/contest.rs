//! Films the scene `tubes`, and holds the pictures against brute force.

use std::ops::Range;

use glam::{Mat4, Vec2};
use rgraph_player::tubes::Tubes;
use rgraph_quality::Image;
use rgraph_reservoir::{Budget, ReservoirConfig, ReservoirFrame, ReservoirRenderer};
use rgraph_runtime::Program;
use rgraph_temporal::{TemporalMode, TemporalSetting};

use super::{Lab, plain};

/// A part of the scene's picture, and how the scene runs.
#[derive(Clone, Copy)]
pub struct Shot {
    /// The size of the whole picture.
    pub whole: [u32; 2],
    /// The part's top left corner, and its size.
    pub corner: [u32; 2],
    pub size: [u32; 2],
    /// Seconds of the scene in one of the run.
    pub speed: f64,
    /// Radians by which the camera circles in each frame.
    pub orbit: f32,
}

impl Shot {
    pub const fn all(size: [u32; 2], speed: f64) -> Self {
        Self { whole: size, corner: [0, 0], size, speed, orbit: 0.0 }
    }

    pub fn stage(&self, scene: &mut Tubes, frame: f64) -> ReservoirFrame {
        let mut staged = scene.frame(frame * self.speed / 60.0, self.whole);
        let [whole, corner, size] =
            [self.whole, self.corner, self.size].map(|it| Vec2::from(it.map(|n| n as f32)));
        let zoom = Mat4::from_translation(((whole - 2.0 * corner) / size - 1.0).extend(0.0))
            * Mat4::from_scale((whole / size).extend(1.0));
        staged.projection = zoom * staged.projection;
        staged.view *= Mat4::from_rotation_y(self.orbit * frame as f32);
        staged
    }

    /// The pictures of `frames`, counted from 0, of a run with `steps` renderings for each frame.
    pub fn film(&self, mut renderer: ReservoirRenderer, frames: &[u32], steps: u32) -> Vec<Image> {
        let (mut scene, mut finished) = (Tubes::new(), Vec::new());
        for step in 0..=frames.iter().max().unwrap() * steps {
            let mut frame = self.stage(&mut scene, f64::from(step) / f64::from(steps));
            frame.readback = step.is_multiple_of(steps) && frames.contains(&(step / steps));
            finished.extend(renderer.render(&frame, &scene.producers()).unwrap());
        }
        finished.extend(renderer.finish().unwrap());
        finished.iter().filter_map(|it| it.picture.as_ref().map(Image::of)).collect()
    }

    /// The mean of `samples` in each pixel of each of `frames`.
    pub fn references(&self, lab: &Lab, frames: &[u32], samples: u32) -> Vec<Image> {
        let (mut scene, mut renderer) = (Tubes::new(), lab.brute_force(self.size));
        let reference = |&frame: &u32| {
            let mut frame = self.stage(&mut scene, frame.into());
            for turn in 0..samples / 4 {
                (frame.camera_cut, frame.readback) = (turn == 0, turn + 1 == samples / 4);
                renderer.render(&frame, &scene.producers()).unwrap();
            }
            Image::of(&renderer.finish().unwrap().pop().unwrap().picture.unwrap())
        };
        frames.iter().map(reference).collect()
    }

    pub fn with_candidates(&self, candidates: u32) -> ReservoirConfig {
        let budget = Some(Budget { candidates, ..Budget::for_extent(self.size) });
        ReservoirConfig { budget, ..plain(self.size) }
    }

    /// The resolve takes one sample a pixel at a time, so it runs `samples` times in each frame,
    /// with the cycle of jitter that it has in the renderer.
    pub fn film_taa(&self, lab: &Lab, taa: &Program, frames: &[u32], samples: u32) -> Vec<Image> {
        let jitter_phases = TemporalSetting::new(TemporalMode::Taa, 1.0).unwrap().jitter_phases();
        let config = ReservoirConfig { jitter_phases, ..self.with_candidates(1) };
        self.film(lab.renderer(taa, config), frames, samples)
    }
}

pub fn frames(range: Range<u32>, step: usize) -> Vec<u32> {
    range.step_by(step).collect()
}
