//! Textures and samplers, for materials and for the UI.

use rgraph_host::{Gpu, ImageShape, Sampler, Texture};
use rgraph_plan::{AddressMode, Feature, Filter, Format, State};

use crate::Error;

/// The most taps of a texture lookup at a grazing angle. Every device with the feature has 16.
const ANISOTROPY: u32 = 8;

/// What a texture shows outside the coordinates from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Copies of itself.
    #[default]
    Repeat,
    /// Its edge.
    Clamp,
    /// Copies, of which every other is mirrored.
    Mirror,
}

/// How a texture is looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Along both axes.
    pub wrap: Wrap,
    /// Whether texels show as squares.
    pub nearest: bool,
}

pub(crate) fn sampler(gpu: &Gpu, Sampling { wrap, nearest }: Sampling) -> Result<Sampler, Error> {
    // On a CPU it is slow, and in Mesa 22 it speckles the picture with stray texels.
    let anisotropic =
        !gpu.is_software() && gpu.capabilities().features.contains(&Feature::SamplerAnisotropy);
    Ok(gpu.sampler(&rgraph_plan::Sampler {
        name: "colorSampler".into(),
        filter: if nearest { Filter::Nearest } else { Filter::Linear },
        mip_filter: Filter::Linear,
        address: match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Clamp => AddressMode::Clamp,
            Wrap::Mirror => AddressMode::Mirror,
        },

        anisotropy: if anisotropic && !nearest { ANISOTROPY } else { 1 },
        ..Default::default()
    })?)
}

pub(crate) fn sampled_texture(
    gpu: &Gpu,
    format: &str,
    extent: [u32; 2],
    mips: u32,
    texels: &[u8],
) -> Result<Texture, Error> {
    let format = Format::from_name(format).expect("the callers name core formats");
    let texture =
        gpu.texture_in(&ImageShape { mips, ..ImageShape::new(format, extent) }, State::Sampled)?;
    texture.write(0, texels)?;
    Ok(texture)
}
