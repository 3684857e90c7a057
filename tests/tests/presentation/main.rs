//! Dynamic resolution, captures, the spatial resolve and motion domains, on a device.

mod captures;
mod domains;
#[path = "../common/edited.rs"]
mod edited;
#[path = "../common/edited_library.rs"]
mod edited_library;
#[allow(dead_code)]
#[path = "../renderer/fixtures.rs"]
mod fixtures;
#[path = "../common/modes.rs"]
mod modes;
mod painter;
mod reactive;
mod reload;
mod scaling;
mod self_test;
mod spatial;
#[path = "../renderer/stage.rs"]
mod stage;

use glam::Vec4;
use rgraph_quality::Image;
use rgraph_renderer::{FinishedFrame, FrameStats, Snapshot};

use crate::stage::Stage;

/// A finished frame, with its picture and its velocity.
struct Seen {
    image: Image,
    stats: FrameStats,
    velocity: Vec<[f32; 4]>,
}

impl Seen {
    fn velocity_at(&self, x: u32, y: u32) -> Vec4 {
        self.velocity[(y * self.stats.internal_extent[0] + x) as usize].into()
    }

    fn ran(&self, pass: &str) -> bool {
        self.stats.graph_passes.iter().any(|it| it.name == pass)
    }
}

impl Stage {
    fn see(&mut self, snapshot: &Snapshot) -> Seen {
        let snapshot = Snapshot { readback: true, read_velocity: true, ..snapshot.clone() };
        self.renderer.render(&snapshot).unwrap();
        let FinishedFrame { stats, picture, velocity, .. } =
            self.renderer.finish().unwrap().pop().unwrap();
        Seen { image: Image::of(&picture.unwrap()), stats, velocity: velocity.unwrap_or_default() }
    }
}
