//! Holds the descriptors of a pipeline layout against the device's limits.

use ash::vk::{self, DescriptorType as Type};

use crate::Error;
use crate::device::Properties;

/// Refuses more descriptors than one stage, or a whole layout, may have. `what` names the holder.
pub(super) fn check_descriptors(
    Properties { limits, acceleration, .. }: &Properties,
    bindings: &[vk::DescriptorSetLayoutBinding<'_>],
    what: impl Fn() -> String,
) -> Result<(), Error> {
    let rows: [(&[Type], _, _); 6] = [
        (
            &[Type::SAMPLER, Type::COMBINED_IMAGE_SAMPLER],
            (limits.max_per_stage_descriptor_samplers, "maxPerStageDescriptorSamplers"),
            (limits.max_descriptor_set_samplers, "maxDescriptorSetSamplers"),
        ),
        (
            &[Type::UNIFORM_BUFFER],
            (
                limits.max_per_stage_descriptor_uniform_buffers,
                "maxPerStageDescriptorUniformBuffers",
            ),
            (limits.max_descriptor_set_uniform_buffers, "maxDescriptorSetUniformBuffers"),
        ),
        (
            &[Type::STORAGE_BUFFER],
            (
                limits.max_per_stage_descriptor_storage_buffers,
                "maxPerStageDescriptorStorageBuffers",
            ),
            (limits.max_descriptor_set_storage_buffers, "maxDescriptorSetStorageBuffers"),
        ),
        (
            &[Type::SAMPLED_IMAGE, Type::COMBINED_IMAGE_SAMPLER, Type::UNIFORM_TEXEL_BUFFER],
            (limits.max_per_stage_descriptor_sampled_images, "maxPerStageDescriptorSampledImages"),
            (limits.max_descriptor_set_sampled_images, "maxDescriptorSetSampledImages"),
        ),
        (
            &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
            (limits.max_per_stage_descriptor_storage_images, "maxPerStageDescriptorStorageImages"),
            (limits.max_descriptor_set_storage_images, "maxDescriptorSetStorageImages"),
        ),
        (
            &[Type::ACCELERATION_STRUCTURE_KHR],
            (
                acceleration.max_per_stage_descriptor_acceleration_structures,
                "maxPerStageDescriptorAccelerationStructures",
            ),
            (
                acceleration.max_descriptor_set_acceleration_structures,
                "maxDescriptorSetAccelerationStructures",
            ),
        ),
    ];
    let what = || format!("a count of descriptors in {}", what());
    for (types, of_stage, of_all) in rows {
        let counted = || bindings.iter().filter(|it| types.contains(&it.descriptor_type));
        let count = |stages: u32| -> u64 {
            let seen = counted().filter(|it| it.stage_flags.as_raw() & stages != 0);
            seen.map(|it| u64::from(it.descriptor_count)).sum()
        };
        let busiest = (0..u32::BITS).map(|bit| count(1 << bit)).max().unwrap_or(0);
        Error::within(busiest, of_stage.0, of_stage.1, what)?;
        Error::within(count(u32::MAX), of_all.0, of_all.1, what)?;
    }
    Ok(())
}

/// Refuses more resources than one stage of a pipeline may have. Samplers and acceleration
/// structures don't count, and a fragment shader's colour attachments do.
pub(super) fn check_resources(
    limits: &vk::PhysicalDeviceLimits,
    bindings: &[vk::DescriptorSetLayoutBinding<'_>],
    stage: vk::ShaderStageFlags,
    colors: usize,
    pass: &str,
) -> Result<(), Error> {
    let counted = bindings.iter().filter(|it| {
        it.stage_flags.contains(stage)
            && ![Type::SAMPLER, Type::ACCELERATION_STRUCTURE_KHR].contains(&it.descriptor_type)
    });
    let colors = if stage == vk::ShaderStageFlags::FRAGMENT { colors as u64 } else { 0 };
    let count = counted.map(|it| u64::from(it.descriptor_count)).sum::<u64>() + colors;
    Error::within(count, limits.max_per_stage_resources, "maxPerStageResources", || {
        format!("the count of resources in a stage of `{pass}`")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acceleration_structures_count_by_stage_and_in_all() {
        use vk::ShaderStageFlags as Stage;
        let mut properties = Properties::default();
        properties.acceleration.max_per_stage_descriptor_acceleration_structures = 4;
        properties.acceleration.max_descriptor_set_acceleration_structures = 6;
        let check = |counts: [u32; 2]| {
            let bindings = [(counts[0], Stage::VERTEX), (counts[1], Stage::FRAGMENT)];
            let bindings = bindings.map(|(count, stages)| {
                let binding = vk::DescriptorSetLayoutBinding::default().stage_flags(stages);
                binding.descriptor_type(Type::ACCELERATION_STRUCTURE_KHR).descriptor_count(count)
            });
            check_descriptors(&properties, &bindings, String::new).map_err(|it| it.to_string())
        };
        assert_eq!(check([4, 2]), Ok(()));
        assert!(check([5, 0]).unwrap_err().contains("maxPerStageDescriptorAcceleration"));
        assert!(check([4, 3]).unwrap_err().contains("maxDescriptorSetAcceleration"));
    }

    #[test]
    fn a_stage_counts_what_it_sees_but_no_sampler() {
        use vk::ShaderStageFlags as Stage;
        let limits = vk::PhysicalDeviceLimits { max_per_stage_resources: 8, ..Default::default() };
        let bindings = [
            (Type::SAMPLED_IMAGE, Stage::ALL),
            (Type::STORAGE_BUFFER, Stage::ALL),
            (Type::SAMPLER, Stage::ALL),
            (Type::UNIFORM_BUFFER, Stage::COMPUTE),
        ]
        .map(|(ty, stages)| {
            let binding = vk::DescriptorSetLayoutBinding::default();
            binding.descriptor_type(ty).descriptor_count(4).stage_flags(stages)
        });
        let fits =
            [(Stage::VERTEX, 1), (Stage::FRAGMENT, 0), (Stage::FRAGMENT, 1), (Stage::COMPUTE, 0)]
                .map(|(stage, colors)| {
                    check_resources(&limits, &bindings, stage, colors, "").is_ok()
                });
        assert_eq!(fits, [true, true, false, false]);
    }
}
