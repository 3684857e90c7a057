//! The built-in scenes.

mod domains;
mod orrery;
mod sequences;

use rgraph_renderer::{Error, Renderer, RendererConfig, Snapshot, TextureId};

pub use self::sequences::{OFFSET_RECT, OFFSET_SIZE, STEP_FRAMES, UI_PANEL};
use self::sequences::{Script, Sequence, cards, changes, tiles, yard};

const FRAMES_PER_SECOND: f32 = 60.0;

/// Something to show, whose meshes and textures a renderer holds.
pub trait Scene {
    /// What to render as this frame, counted from 0. It may change the renderer's settings.
    fn frame(&mut self, renderer: &mut Renderer, frame: u32) -> Result<Snapshot, Error>;

    /// Changes the renderer's settings, so that later frames don't put the old ones back.
    fn configure(&mut self, renderer: &mut Renderer, config: RendererConfig) -> Result<(), Error> {
        renderer.set_config(config)
    }
}

/// The time at which a frame shows its scene.
pub fn seconds(frame: u32) -> f32 {
    frame as f32 / FRAMES_PER_SECOND
}

/// The same, for [`Snapshot::time`], where a float would soon be too coarse.
pub fn simulation_time(frame: u32) -> f64 {
    f64::from(frame) / f64::from(FRAMES_PER_SECOND)
}

/// A texture of 64 texels a side.
fn texture(renderer: &mut Renderer, at: impl Fn(u32, u32) -> [u8; 4]) -> Result<TextureId, Error> {
    const SIDE: u32 = 64;
    let texels: Vec<u8> = (0..SIDE * SIDE).flat_map(|n| at(n % SIDE, n / SIDE)).collect();
    renderer.add_texture([SIDE; 2], &texels)
}

/// The picture's width over its height.
pub fn aspect(renderer: &Renderer) -> f32 {
    let [width, height] = renderer.config().output_extent;
    width as f32 / height as f32
}

/// The name of a built-in scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum BuiltIn {
    /// A brass orrery on a terrace by the sea, under thin wires, at sunset
    Orrery,
    /// Every kind of motion: still, rigid, skinned, deformed, sparks, a remote view, a GUI, a view model
    Domains,
    /// Still wires, narrower than a pixel: upright, level and diagonal
    Wires,
    /// The same wires, under a slow pan
    Pan,
    /// Thin wires slide over a wall, and are taken away at frame 32
    Slide,
    /// The camera circles thin wires, so that the sky rushes past behind them
    Rigging,
    /// Lit cubes on a chequered floor, and a still camera
    Yard,
    /// A fast orbit of the yard
    Orbit,
    /// A red cube tumbles past a grey wall
    Cube,
    /// A red cube and its shadow slide over blue and white tiles, and vanish at frame 40
    Contact,
    /// The camera follows a flat red mat over those tiles, past a ball
    Chase,
    /// A red door swings open on a grey room
    Door,
    /// A red block comes out from behind a wall that hides a crowd
    Emerge,
    /// A marked cut every 16 frames
    Cut,
    /// An unmarked jump of the camera, or turn, every 16 frames
    Teleport,
    /// Changes projection, view, rectangle, size, mode and scale, one every 4 frames
    Changes,
    /// Three moving red shapes: one anonymous, one whose mesh is replaced, one whose id is reused
    Instances,
    /// A pane of red glass crosses a block that moves the other way
    Translucent,
    /// 2D sprites, before and behind a post
    Sprites,
    /// Panels and text over a moving scene
    Ui,
    /// An odd rectangle, offset in a picture of 319x241 whatever the size asked for
    Offset,
    /// The yard on a device that lacks, by turns, each thing that the temporal modes need
    Fallback,
}

impl BuiltIn {
    /// Gives the scene's meshes and textures to `renderer`. A scene that changes settings starts
    /// from those that the renderer has now.
    pub fn load(self, renderer: &mut Renderer) -> Result<Box<dyn Scene>, Error> {
        let script: Script = match self {
            Self::Orrery => return Ok(Box::new(orrery::Orrery::load(renderer)?)),
            Self::Domains => return Ok(Box::new(domains::Domains::load(renderer)?)),
            Self::Wires => cards::wires,
            Self::Pan => cards::pan,
            Self::Slide => cards::slide,
            Self::Rigging => cards::rigging,
            Self::Yard => yard::still,
            Self::Orbit => yard::orbit,
            Self::Cube => cards::cube,
            Self::Contact => tiles::contact,
            Self::Chase => tiles::chase,
            Self::Door => cards::door,
            Self::Emerge => cards::emerge,
            Self::Cut => yard::cut,
            Self::Teleport => yard::teleport,
            Self::Changes => changes::changes,
            Self::Instances => cards::instances,
            Self::Translucent => cards::translucent,
            Self::Sprites => cards::sprites,
            Self::Ui => changes::ui,
            Self::Offset => changes::offset,
            Self::Fallback => changes::fallback,
        };
        Ok(Box::new(Sequence::load(renderer, script)?))
    }
}
