//! glTF's materials, as the renderer's.
//!
//! The renderer samples only a colour texture, so the other maps count by their mean.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode as FileAlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use rgraph_renderer::{AlphaMode, Material, Renderer, Sampling, TextureId, Wrap, srgb};

use super::document::{Document, get, valid};
use super::error::{Budget, Fault, Limit, Result, Within, require_finite};
use super::images::{self, Image};

/// glTF's own default is a fully rough metal, which hides the shape of a bare model.
const NO_MATERIAL: Material = Material::matte(Vec3::new(0.42, 0.38, 0.33));
const DEFAULT_CUTOFF: f32 = 0.5;
/// How much of a surface that transmits all light still shows.
const GLASS_OPACITY: f32 = 0.25;
/// A base colour that is darker than this hides nothing of what the surface emits.
const BLACK: f32 = 0.01;
/// About how many texels stand for a whole map in its mean.
const MEAN_SAMPLES: usize = 65521;

/// An image, and how it is sampled.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Texture {
    image: usize,
    sampling: Sampling,
}

/// Which coordinates a colour texture takes.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub set: u32,
    pub transform: Affine2,
}

/// A material, before its maps are decoded.
struct Look {
    material: Material,
    color: Option<(Texture, Mapping)>,
    metal_roughness: Option<Texture>,
    emissive: Option<Texture>,
}

/// The materials in use, by their index, and their colour images.
#[derive(Default)]
pub struct Materials {
    looks: BTreeMap<usize, Look>,
    images: BTreeMap<usize, Image>,
}

/// The means of an image's channels.
struct Mean {
    as_stored: Vec3,
    from_srgb: Vec3,
}

impl Materials {
    /// Puts a material to use.
    pub fn add(&mut self, root: &json::Root, index: usize) -> Result<Option<Mapping>> {
        let material = get("material", &root.materials, index)?;
        let look = Look::new(root, material).within("material", index)?;
        Ok(self.looks.entry(index).or_insert(look).color.map(|(_, mapping)| mapping))
    }

    pub fn decode_images(&mut self, document: &Document) -> Result<()> {
        let looks = || self.looks.values();
        let shown: BTreeSet<usize> = looks().filter_map(|look| Some(look.color?.0.image)).collect();
        let averaged: BTreeSet<usize> = (looks()
            .flat_map(|look| [look.metal_roughness, look.emissive]))
        .filter_map(|map| Some(map?.image))
        .collect();
        let decoded = images::decode(
            document,
            |index| shown.contains(&index) || averaged.contains(&index),
            |index, image| (Mean::of(&image), shown.contains(&index).then_some(image)),
        )?;
        for Look { material, metal_roughness, emissive, .. } in self.looks.values_mut() {
            if let Some(map) = metal_roughness {
                let mean = decoded[&map.image].0.as_stored;
                material.roughness *= mean.y;
                material.metalness *= mean.z;
            }
            if let Some(map) = emissive {
                material.emissive *= decoded[&map.image].0.from_srgb;
            }
        }
        self.images =
            decoded.into_iter().filter_map(|(index, (_, image))| Some((index, image?))).collect();
        // An image is uploaded once for each way in which it is sampled.
        let (mut texels, mut seen) = (Budget::new(Limit::TEXELS), HashSet::new());
        for (texture, _) in self.looks.values().filter_map(|look| look.color) {
            if seen.insert(texture) {
                texels.spend(self.images[&texture.image].rgba.len() as u64 / 4)?;
            }
        }
        Ok(())
    }

    /// Gives the textures to `renderer`, and returns the material for each index in use.
    pub fn upload(
        self,
        renderer: &mut Renderer,
    ) -> std::result::Result<BTreeMap<Option<usize>, Material>, rgraph_renderer::Error> {
        let mut uploaded: HashMap<Texture, TextureId> = HashMap::new();
        let mut materials = BTreeMap::from([(None, NO_MATERIAL)]);
        for (index, Look { mut material, color, .. }) in self.looks {
            if let Some((texture, _)) = color {
                let Image { extent, rgba } = &self.images[&texture.image];
                let id = match uploaded.get(&texture) {
                    Some(&id) => id,
                    None => renderer.add_texture_with(*extent, rgba, texture.sampling)?,
                };
                uploaded.insert(texture, id);
                material.texture = Some(id);
            }
            materials.insert(Some(index), material);
        }
        Ok(materials)
    }
}

impl Look {
    fn new(root: &json::Root, json: &json::Material) -> Result<Self> {
        let (pbr, none) = (&json.pbr_metallic_roughness, Default::default());
        let extensions = json.extensions.as_ref().unwrap_or(&none);
        let (mut base, mut color_map) = (pbr.base_color_factor.0, &pbr.base_color_texture);
        let (mut roughness, mut metalness) = (pbr.roughness_factor.0, pbr.metallic_factor.0);
        let (mut metal_map, mut emissive_map) =
            (&pbr.metallic_roughness_texture, &json.emissive_texture);
        if let Some(older) = &extensions.pbr_specular_glossiness {
            (base, color_map) = (older.diffuse_factor.0, &older.diffuse_texture);
            let has_map = older.specular_glossiness_texture.is_some();
            roughness =
                if has_map { NO_MATERIAL.roughness } else { 1.0 - older.glossiness_factor.0 };
            (metalness, metal_map) = (0.0, &None);
        }
        let strength =
            extensions.emissive_strength.as_ref().map_or(1.0, |it| it.emissive_strength.0);
        let emissive = Vec3::from(json.emissive_factor.0) * strength;
        let cutoff = json.alpha_cutoff.map_or(DEFAULT_CUTOFF, |cutoff| cutoff.0);
        let transmission =
            extensions.transmission.as_ref().map_or(0.0, |it| it.transmission_factor.0);
        require_finite(&base)?;
        require_finite(&[roughness, metalness, emissive.element_sum(), cutoff, transmission])?;

        let base = Vec4::from(base).clamp(Vec4::ZERO, Vec4::ONE);
        let (alpha_mode, opacity) = match valid("alpha mode", json.alpha_mode)? {
            FileAlphaMode::Opaque => (AlphaMode::Opaque, 1.0),
            FileAlphaMode::Mask => (AlphaMode::Mask { cutoff }, base.w),
            FileAlphaMode::Blend => (AlphaMode::Blend, base.w),
        };
        let mut material = Material {
            roughness: roughness.clamp(0.0, 1.0),
            metalness: metalness.clamp(0.0, 1.0),
            emissive: emissive.max(Vec3::ZERO),
            two_sided: json.double_sided,
            alpha_mode,
            opacity,
            ..Material::matte(base.truncate())
        };
        if transmission > 0.0 {
            material = material
                .translucent(opacity * (1.0 - transmission.min(1.0) * (1.0 - GLASS_OPACITY)));
        }
        if extensions.unlit.is_some() {
            (material.unlit, material.emissive) = (1.0, Vec3::ZERO);
        } else if material.color.max_element() < BLACK
            && emissive_map.is_some()
            && alpha_mode == AlphaMode::Opaque
        {
            // All that shows is the emissive map, so it takes the place of the colour texture.
            (material.unlit, material.color, material.emissive) =
                (1.0, material.emissive, Vec3::ZERO);
            (color_map, emissive_map) = (emissive_map, &None);
        }
        let texture =
            |map: &Option<Info>| map.as_ref().map(|map| Texture::new(root, map.index)).transpose();
        Ok(Self {
            material,
            color: texture(color_map)?.zip(color_map.as_ref().map(Mapping::new).transpose()?),
            metal_roughness: texture(metal_map)?,
            emissive: texture(emissive_map)?,
        })
    }
}

impl Texture {
    fn new(root: &json::Root, index: Index<json::Texture>) -> Result<Self> {
        let index = index.value();
        let json = get("texture", &root.textures, index)?;
        let read = || {
            // The crate's schema has this for a texture with no `source`.
            let image = Some(json.source.value()).filter(|&image| image != u32::MAX as usize);
            let image = image.ok_or(Fault::Missing("PNG or JPEG source"))?;
            get("image", &root.images, image)?;
            let default = json::texture::Sampler::default();
            let sampler = json
                .sampler
                .map_or(Ok(&default), |at| get("sampler", &root.samplers, at.value()))?;
            // The renderer has one mode for both axes. Within an image, clamping matters least.
            let wrap = match [valid("wrapS", sampler.wrap_s)?, valid("wrapT", sampler.wrap_t)?] {
                modes if modes.contains(&WrappingMode::MirroredRepeat) => Wrap::Mirror,
                modes if modes.contains(&WrappingMode::Repeat) => Wrap::Repeat,
                _ => Wrap::Clamp,
            };
            let nearest = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
            Ok(Self { image, sampling: Sampling { wrap, nearest } })
        };
        read().within("texture", index)
    }
}

impl Mapping {
    fn new(map: &Info) -> Result<Self> {
        let Some(moved) = map.extensions.as_ref().and_then(|it| it.texture_transform.as_ref())
        else {
            return Ok(Self { set: map.tex_coord, transform: Affine2::IDENTITY });
        };
        // The angle is counter-clockwise with v pointing down.
        let (scale, offset) = (Vec2::from(moved.scale.0), Vec2::from(moved.offset.0));
        let transform = Affine2::from_scale_angle_translation(scale, -moved.rotation.0, offset);
        require_finite(&transform.to_cols_array())?;
        Ok(Self { set: moved.tex_coord.unwrap_or(map.tex_coord), transform })
    }
}

impl Mean {
    fn of(image: &Image) -> Self {
        let (texels, _) = image.rgba.as_chunks::<4>();
        // An odd step does not keep to a few columns.
        let samples = texels.iter().step_by((texels.len() / MEAN_SAMPLES) | 1);
        let share = (samples.len().max(1) as f32).recip();
        let mut mean = Self { as_stored: Vec3::ZERO, from_srgb: Vec3::ZERO };
        let linear: [f32; 256] = std::array::from_fn(|level| srgb(level as u32).z);
        for &[red, green, blue, _] in samples {
            mean.as_stored += Vec3::from([red, green, blue].map(f32::from)) / 255.0 * share;
            mean.from_srgb +=
                Vec3::from([red, green, blue].map(|it| linear[usize::from(it)])) * share;
        }
        mean
    }
}
