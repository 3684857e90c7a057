//! How surfaces look.

use glam::{Vec3, vec3};
use rgraph_temporal::MotionDomain;

use crate::{Error, TextureId};

/// What a surface does with its alpha, which is its opacity times its texture's alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// It has holes, in its shadow too, where alpha is below the cutoff.
    Mask {
        /// From 0 to 1.
        cutoff: f32,
    },
    /// It is blended over what lies behind it, in the order of the objects' centres. It casts no
    /// shadow, and its pixels take nothing from history.
    Blend,
}

/// How a surface looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// The base colour.
    pub color: Vec3,
    /// Multiplies the base colour.
    pub texture: Option<TextureId>,
    /// From 0 to 1. It counts as `alpha_mode` says.
    pub opacity: f32,
    /// Whether it is solid, has holes or is translucent.
    pub alpha_mode: AlphaMode,
    /// The radiance that it gives off by itself.
    pub emissive: Vec3,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// From 0 to 1.
    pub metalness: f32,
    /// From 0 to 1, where it shows its base colour whatever the light.
    pub unlit: f32,
    /// From 0 to 1, where it takes nothing from history: for a look that changes by itself.
    pub reactivity: f32,
    /// Who owns its motion. An object with a pose is skinned or deformed, and one that shows a
    /// view is a portal, without saying so.
    pub domain: MotionDomain,
    /// Whether the backs of its triangles show.
    pub two_sided: bool,
    /// Whether it blocks light.
    pub casts_shadow: bool,
}

impl Material {
    /// Refuses a value that no picture can be made of. `object` is the index for the message.
    pub(crate) fn check(&self, object: usize) -> Result<(), Error> {
        let colors = [("color", self.color), ("emissive", self.emissive)];
        let shares = [
            ("opacity", self.opacity),
            ("roughness", self.roughness),
            ("metalness", self.metalness),
            ("unlit", self.unlit),
            ("reactivity", self.reactivity),
        ];
        let color = colors.iter().find(|(_, color)| !color.is_finite()).map(|it| (it.0, "finite"));
        let share = || {
            shares
                .iter()
                .find(|(_, share)| !(0.0..=1.0).contains(share))
                .map(|it| (it.0, "from 0 to 1"))
        };
        color
            .or_else(share)
            .map_or(Ok(()), |(field, rule)| Err(Error::Material { object, field, rule }))
    }

    /// A matte non-metal.
    pub const fn matte(color: Vec3) -> Self {
        Self {
            color,
            texture: None,
            opacity: 1.0,
            alpha_mode: AlphaMode::Opaque,
            emissive: Vec3::ZERO,
            roughness: 0.8,
            metalness: 0.0,
            unlit: 0.0,
            reactivity: 0.0,
            domain: MotionDomain::Rigid,
            two_sided: false,
            casts_shadow: true,
        }
    }

    /// A surface that shows exactly this colour, and casts no shadow.
    pub const fn unlit(color: Vec3) -> Self {
        Self { unlit: 1.0, casts_shadow: false, ..Self::matte(color) }
    }

    /// This material, blended over what lies behind it.
    pub const fn translucent(self, opacity: f32) -> Self {
        Self { opacity, alpha_mode: AlphaMode::Blend, ..self }
    }
}

/// The linear colour for an sRGB one written as `0xrrggbb`.
pub fn srgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes().map(|byte| match f32::from(byte) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    });
    vec3(red, green, blue)
}
