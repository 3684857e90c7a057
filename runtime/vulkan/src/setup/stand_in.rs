//! Vulkan lets a descriptor that no shader uses stay unwritten, but Mesa 22 crashes on binding a
//! set with an unwritten sampler. So those get one that is never used.

use ash::vk;
use rgraph_plan::{DescriptorKind, Format, Sampler, Usage};

use crate::raw::{self, ImageShape, Owned};
use crate::{Descriptor, DescriptorValue, Device, Error};

/// Made when first needed.
#[derive(Default)]
pub(crate) struct StandIn {
    sampler: Option<Owned<vk::Sampler>>,
    image: Option<(Owned<vk::ImageView>, raw::Image)>,
}

impl StandIn {
    /// A descriptor for an unused element, if one of its kind needs it.
    pub fn descriptor(
        &mut self,
        device: &Device,
        kind: DescriptorKind,
        binding: u32,
        element: u32,
    ) -> Result<Option<Descriptor>, Error> {
        if !matches!(kind, DescriptorKind::Sampler | DescriptorKind::CombinedImage) {
            return Ok(None);
        }
        let sampler = match &mut self.sampler {
            Some(sampler) => sampler,
            none => none.insert(raw::sampler(device, &Sampler::default())?),
        };
        let mut info = vk::DescriptorImageInfo::default().sampler(**sampler);
        if kind == DescriptorKind::CombinedImage {
            let (view, _) = match &mut self.image {
                Some(image) => image,
                none => none.insert(one_texel(device)?),
            };
            info = info.image_view(**view).image_layout(vk::ImageLayout::GENERAL);
        }
        let (ty, value) = (raw::descriptor_type(kind), DescriptorValue::Image(info));
        Ok(Some(Descriptor { binding, element, ty, value, version: 0 }))
    }
}

fn one_texel(device: &Device) -> Result<(Owned<vk::ImageView>, raw::Image), Error> {
    let format = Format::from_name("R8_UNORM").expect("it is a format");
    let shape = ImageShape { usage: Usage::SAMPLED, ..ImageShape::new(format, [1, 1]) };
    let image = raw::Image::new(device, "stand-in", &shape)?;
    // SAFETY: the image is bound, and this is a view of all of it, for its one usage.
    let view = unsafe {
        raw::image_view(
            device,
            image.raw(),
            shape.view_type,
            shape.format,
            shape.range(),
            shape.usage,
        )
    }?;
    Ok((view, image))
}
