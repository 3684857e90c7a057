//! What the caller says of one frame, besides its producers.

use glam::{Mat4, Vec3};
use rgraph_renderer::Ui;

use crate::Error;
use crate::error::{check_count, check_range, require};
use crate::proposal::{MAX_COORDINATE, MAX_LIGHT};

pub(crate) const MAX_LIGHTS: usize = 8;

/// The camera and the light of one frame.
#[derive(Clone, Debug)]
pub struct ReservoirFrame {
    /// World to view space.
    pub view: Mat4,
    /// A perspective projection with y down, without jitter. Its depth range is not used.
    pub projection: Mat4,
    /// The sky and the lights.
    pub lighting: Lighting,
    /// Whether this frame does not continue the one before.
    pub camera_cut: bool,
    /// Whether to copy the picture back.
    pub readback: bool,
    /// Drawn over the picture.
    pub ui: Ui,
}

impl ReservoirFrame {
    /// A frame in the dark.
    pub fn new(view: Mat4, projection: Mat4) -> Self {
        let (lighting, ui) = Default::default();
        Self { view, projection, lighting, camera_cut: false, readback: false, ui }
    }
}

/// Linear light, with y up. Nothing casts a shadow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lighting {
    /// The sky straight up.
    pub zenith: Vec3,
    /// The sky at the horizon.
    pub horizon: Vec3,
    /// The sky straight down.
    pub ground: Vec3,
    /// Light fades into the sky by `exp(-fog * distance)`.
    pub fog: f32,
    /// Towards the sun.
    pub sun_direction: Vec3,
    /// The sun's light.
    pub sun_color: Vec3,
    /// At most eight.
    pub lights: Vec<PointLight>,
}

/// A light that falls with the square of the distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointLight {
    /// In world space.
    pub position: Vec3,
    /// At a distance of 1.
    pub color: Vec3,
}

impl Lighting {
    /// A sky of one colour, and no other light.
    pub fn even(color: Vec3) -> Self {
        Self { zenith: color, horizon: color, ground: color, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_count("lights", self.lights.len(), MAX_LIGHTS)?;
        let sky = [self.zenith, self.horizon, self.ground, self.sun_color];
        let colors = sky.into_iter().chain(self.lights.iter().map(|light| light.color));
        check_range("a colour of the lighting", colors.flat_map(<[f32; 3]>::from), 0.0, MAX_LIGHT)?;
        let places = self.lights.iter().flat_map(|light| light.position.to_array());
        check_range("a light's position", places, -MAX_COORDINATE, MAX_COORDINATE)?;
        check_range("the fog", [self.fog], 0.0, 1e6)?;
        let aimed = self.sun_direction.try_normalize().is_some();
        require(aimed || self.sun_color == Vec3::ZERO, "a sun that shines needs a direction")
    }
}
