//! The built-in scenes.

mod orrery;

use rgraph_renderer::{Error, Renderer, Snapshot};

/// Something to show, whose meshes and textures a renderer holds.
pub trait Scene {
    /// The scene at `time`, in seconds, for a picture of this width over height.
    fn snapshot(&self, time: f32, aspect: f32) -> Snapshot;
}

/// The name of a built-in scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum BuiltIn {
    /// A brass orrery on a terrace by the sea, under thin wires, at sunset
    Orrery,
}

impl BuiltIn {
    /// Gives the scene's meshes and textures to `renderer`.
    pub fn load(self, renderer: &mut Renderer) -> Result<Box<dyn Scene>, Error> {
        Ok(match self {
            Self::Orrery => Box::new(orrery::Orrery::load(renderer)?),
        })
    }
}
