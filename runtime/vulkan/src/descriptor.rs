//! One descriptor, ready to be written to a set.

use ash::vk;

/// What a descriptor holds.
#[derive(Clone, Copy, Debug)]
pub enum DescriptorValue {
    /// An image view in a layout, a sampler, or both.
    Image(vk::DescriptorImageInfo),
    /// A range of a buffer.
    Buffer(vk::DescriptorBufferInfo),
    /// A texel buffer view.
    TexelBuffer(vk::BufferView),
    /// An acceleration structure.
    AccelerationStructure(vk::AccelerationStructureKHR),
}

/// A descriptor with its place in a set.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    /// The binding.
    pub binding: u32,
    /// The element of an array.
    pub element: u32,
    /// The descriptor type.
    pub ty: vk::DescriptorType,
    /// What it holds.
    pub value: DescriptorValue,
    /// Changes whenever `value` stands for another object, even one with the same handle.
    pub version: u64,
}

impl Descriptor {
    /// Writes it to `set`.
    ///
    /// # Safety
    /// As for `vkUpdateDescriptorSets`: `set` has this binding and no pending command buffer
    /// uses it, and what `value` names is alive.
    pub unsafe fn write(&self, device: &ash::Device, set: vk::DescriptorSet) {
        let mut structures = vk::WriteDescriptorSetAccelerationStructureKHR::default();
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(self.binding)
            .dst_array_element(self.element)
            .descriptor_type(self.ty);
        let write = match &self.value {
            DescriptorValue::Image(info) => write.image_info(std::slice::from_ref(info)),
            DescriptorValue::Buffer(info) => write.buffer_info(std::slice::from_ref(info)),
            DescriptorValue::TexelBuffer(view) => {
                write.texel_buffer_view(std::slice::from_ref(view))
            }
            DescriptorValue::AccelerationStructure(handle) => {
                structures = structures.acceleration_structures(std::slice::from_ref(handle));
                write.descriptor_count(1).push_next(&mut structures)
            }
        };
        // SAFETY: the caller's promise is Vulkan's condition.
        unsafe { device.update_descriptor_sets(&[write], &[]) };
    }
}
