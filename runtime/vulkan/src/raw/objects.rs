//! Samplers, image views and clears.

use ash::vk;
use rgraph_plan::{Format, Reduction, Requirements, Usage, ViewType};

use super::{Owned, convert};
use crate::{Device, Error};

/// A view of part of an image, with part of its usage.
///
/// # Safety
/// `image` is alive and bound on `device`, and its shape allows the view.
pub unsafe fn image_view(
    device: &Device,
    image: vk::Image,
    view_type: ViewType,
    format: Format,
    range: vk::ImageSubresourceRange,
    usage: Usage,
) -> Result<Owned<vk::ImageView>, Error> {
    let mut usage = vk::ImageViewUsageCreateInfo::default().usage(convert::image_usage(usage));
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(convert::view_type(view_type))
        .format(convert::format(format))
        .subresource_range(range)
        .push_next(&mut usage);
    // SAFETY: the caller's promise is Vulkan's condition.
    unsafe { Owned::new(device, device.raw().create_image_view(&info, None)) }
}

/// A sampler that reaches every mip level.
pub fn sampler(
    device: &Device,
    sampler: &rgraph_plan::Sampler,
) -> Result<Owned<vk::Sampler>, Error> {
    Error::unless_none_missing(Requirements::of_sampler(sampler).missing(device.capabilities()))?;
    let address = vk::SamplerAddressMode::from_raw(sampler.address as i32);
    let filter = vk::Filter::from_raw(sampler.filter as i32);
    let mut reduction = vk::SamplerReductionModeCreateInfo::default()
        .reduction_mode(vk::SamplerReductionMode::from_raw(sampler.reduction as i32));
    let mut info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(sampler.mip_filter as i32))
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .mip_lod_bias(sampler.lod_bias.to_f64() as f32)
        .anisotropy_enable(sampler.anisotropy > 1)
        .max_anisotropy(sampler.anisotropy.max(1) as f32)
        .compare_enable(sampler.compare.is_some())
        .compare_op(vk::CompareOp::from_raw(sampler.compare.map_or(0, |op| op as i32)))
        .max_lod(vk::LOD_CLAMP_NONE)
        .border_color(vk::BorderColor::from_raw(sampler.border as i32));
    if sampler.reduction != Reduction::Average {
        if sampler.compare.is_some() {
            let problem = "both compares and takes a minimum or maximum";
            return Err(Error::Shape { name: sampler.name.clone(), problem });
        }
        info = info.push_next(&mut reduction);
    }
    let share = device.0.samplers.take()?;
    // SAFETY: the enums hold Vulkan's values, and features and limits have been checked.
    let mut handle = unsafe { Owned::new(device, device.raw().create_sampler(&info, None)) }?;
    handle.share = Some(share);
    device.name(&handle, &sampler.name);
    Ok(handle)
}

/// Records a clear of part of an image, with a value that is made for its aspects.
///
/// # Safety
/// `commands` is recording, and `range` of `image` is in the layout of a transfer's destination.
pub unsafe fn clear(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    value: vk::ClearValue,
) {
    // SAFETY: the caller vouches for the handles, and a clear value is made for its aspects.
    unsafe {
        if range.aspect_mask == vk::ImageAspectFlags::COLOR {
            device.cmd_clear_color_image(
                commands,
                image,
                vk::ImageLayout::TRANSFER_DST_OPTIMAL,
                &value.color,
                &[range],
            );
        } else {
            device.cmd_clear_depth_stencil_image(
                commands,
                image,
                vk::ImageLayout::TRANSFER_DST_OPTIMAL,
                &value.depth_stencil,
                &[range],
            );
        }
    }
}
