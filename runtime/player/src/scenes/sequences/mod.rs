//! Short sequences, each of which shows one thing that accumulation can get wrong.
//!
//! Whatever could leave a trail is red, and nothing else in its scene has any red cast.

pub mod cards;
pub mod changes;
pub mod tiles;
pub mod yard;

use glam::{Mat4, Vec3};
use rgraph_renderer::{
    Error, Material, Mesh, MeshId, Object, Renderer, RendererConfig, Snapshot, TextureId,
};

pub use self::changes::{OFFSET_RECT, OFFSET_SIZE, STEP_FRAMES, UI_PANEL};
use super::{Scene, texture};

/// The frames for which a sequence rests before something happens, so that history is at its
/// heaviest by then.
const REST_FRAMES: u32 = 16;

const RED: Vec3 = Vec3::new(0.9, 0.02, 0.02);

/// Gives a frame's snapshot, and may change its settings.
pub type Script = fn(&mut Take) -> Snapshot;

/// What a script works with.
#[derive(Clone, Copy)]
pub struct Take {
    frame: u32,
    /// The settings that were asked for, until the script changes them.
    config: RendererConfig,
    cube: MeshId,
    square: MeshId,
    ball: MeshId,
    /// Eight grey squares a side.
    checker: TextureId,
    /// The same in blue and white.
    tiles: TextureId,
    /// A white ring, on nothing.
    ring: TextureId,
}

impl Take {
    fn aspect(&self) -> f32 {
        let [width, height] = self.config.output_extent;
        width as f32 / height as f32
    }

    /// Rests at 0, goes steadily to 1, rests, and comes back, for ever.
    fn travel(&self) -> f32 {
        let leg =
            |start| (self.frame % (4 * REST_FRAMES) + 1).saturating_sub(start).min(REST_FRAMES);
        (leg(REST_FRAMES) - leg(3 * REST_FRAMES)) as f32 / REST_FRAMES as f32
    }

    /// The frame's number up to `turn`, and then down to 0 again, for ever.
    fn back_and_forth(&self, turn: u32) -> f32 {
        (turn - (self.frame % (2 * turn)).abs_diff(turn)) as f32
    }

    fn chequered(&self, material: Material) -> Material {
        Material { texture: Some(self.checker), ..material }
    }
}

/// Adds an object whose id is its place in the list.
fn add(snapshot: &mut Snapshot, mesh: MeshId, transform: Mat4, material: Material) -> &mut Object {
    let id = Some(snapshot.objects.len() as u64);
    snapshot.objects.push_mut(Object { id, mesh, transform, material })
}

pub struct Sequence {
    first: Take,
    script: Script,
}

impl Sequence {
    pub fn load(renderer: &mut Renderer, script: Script) -> Result<Self, Error> {
        let checker = texture(renderer, |x, y| {
            let grey = [80, 190][((x / 8 + y / 8) % 2) as usize];
            [grey, grey, grey, 255]
        })?;
        let tiles = texture(renderer, |x, y| {
            [[240, 240, 240, 255], [50, 50, 200, 255]][((x / 8 + y / 8) % 2) as usize]
        })?;
        let ring = texture(renderer, |x, y| {
            let radius = (x as f32 - 31.5).hypot(y as f32 - 31.5);
            [255, 255, 255, if (12.0..30.0).contains(&radius) { 255 } else { 0 }]
        })?;
        let first = Take {
            frame: 0,
            config: renderer.config(),
            cube: renderer.add_mesh(&Mesh::cube())?,
            square: renderer.add_mesh(&Mesh::square())?,
            ball: renderer.add_mesh(&Mesh::sphere(16))?,
            checker,
            tiles,
            ring,
        };
        Ok(Self { first, script })
    }
}

impl Scene for Sequence {
    fn frame(&mut self, renderer: &mut Renderer, frame: u32) -> Result<Snapshot, Error> {
        let mut take = Take { frame, ..self.first };
        let snapshot = (self.script)(&mut take);
        renderer.set_config(take.config)?;
        Ok(snapshot)
    }

    fn configure(&mut self, renderer: &mut Renderer, config: RendererConfig) -> Result<(), Error> {
        renderer.set_config(config)?;
        self.first.config = renderer.config();
        Ok(())
    }
}
