//! Samplers, and descriptor sets for a graph's host sets.

use ash::vk;
use rgraph_runtime::plan::{self, Usage};
use rgraph_runtime::raw::{self, Call, Owned};
use rgraph_runtime::{Descriptor, DescriptorValue, Name, Program, kind};

use crate::queue::Deferred;
use crate::{Buffer, Error, Gpu, Result, Texture};

rgraph_runtime::opaque_debug!(Sampler, DescriptorSet, DescriptorSource<'_>);

/// A sampler.
pub struct Sampler(Deferred<Owned<vk::Sampler>>);

impl Sampler {
    /// Its handle.
    pub fn raw(&self) -> vk::Sampler {
        **self.0
    }

    /// It, for a descriptor set.
    pub fn descriptor(&self) -> DescriptorSource<'_> {
        DescriptorSource::Sampler(self)
    }
}

/// What the host puts in a descriptor.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum DescriptorSource<'a> {
    Texture(&'a Texture),
    Sampler(&'a Sampler),
    Combined(&'a Texture, &'a Sampler),
    Buffer(&'a Buffer),
}

impl DescriptorSource<'_> {
    /// Its value, if it is of `gpu` and can be a descriptor of this type.
    fn value(self, gpu: &Gpu, ty: vk::DescriptorType) -> Option<DescriptorValue> {
        use vk::{DescriptorType as Type, ImageLayout as Layout};
        let ours = |other: &Gpu| other.device().is(gpu.device());
        let image = |texture: &Texture, usage: Usage, layouts: &[Layout]| {
            let usable =
                texture.shape().usage.contains(usage) && texture.view() != vk::ImageView::null();
            (ours(texture.gpu()) && usable && layouts.contains(&texture.layout())).then(|| {
                vk::DescriptorImageInfo::default()
                    .image_view(texture.view())
                    .image_layout(texture.layout())
            })
        };
        let sampled = |texture| {
            image(
                texture,
                Usage::SAMPLED,
                &[
                    Layout::GENERAL,
                    Layout::SHADER_READ_ONLY_OPTIMAL,
                    Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
                ],
            )
        };
        let sampler = |sampler: &Sampler| ours(&sampler.0.gpu).then(|| sampler.raw());
        let bytes = |buffer: &Buffer, usage: Usage, most: u32| {
            let info =
                vk::DescriptorBufferInfo { buffer: buffer.raw(), offset: 0, range: buffer.size() };
            (ours(buffer.gpu()) && buffer.usage.contains(usage) && info.range <= most.into())
                .then_some(DescriptorValue::Buffer(info))
        };
        let limits = gpu.device().limits();
        Some(DescriptorValue::Image(match (self, ty) {
            (Self::Texture(texture), Type::SAMPLED_IMAGE) => sampled(texture)?,
            (Self::Texture(texture), Type::STORAGE_IMAGE) => {
                image(texture, Usage::STORAGE, &[Layout::GENERAL])?
            }
            (Self::Sampler(it), Type::SAMPLER) => {
                vk::DescriptorImageInfo::default().sampler(sampler(it)?)
            }
            (Self::Combined(texture, it), Type::COMBINED_IMAGE_SAMPLER) => {
                sampled(texture)?.sampler(sampler(it)?)
            }
            (Self::Buffer(buffer), Type::UNIFORM_BUFFER) => {
                return bytes(buffer, Usage::UNIFORM, limits.max_uniform_buffer_range);
            }
            (Self::Buffer(buffer), Type::STORAGE_BUFFER) => {
                return bytes(buffer, Usage::STORAGE, limits.max_storage_buffer_range);
            }
            _ => return None,
        }))
    }
}

/// A descriptor set that is written once. What it names must live while frames use it.
pub struct DescriptorSet {
    raw: vk::DescriptorSet,
    _owners: Deferred<(Owned<vk::DescriptorPool>, Program)>,
}

impl DescriptorSet {
    /// Its handle.
    pub fn raw(&self) -> vk::DescriptorSet {
        self.raw
    }
}

impl Gpu {
    /// A sampler, described as a graph would.
    pub fn sampler(&self, sampler: &plan::Sampler) -> Result<Sampler> {
        Ok(Sampler(Deferred::new(self, raw::sampler(self.device(), sampler)?)))
    }

    /// A set of a program's layout, with the host's `own` objects by binding, where a repeated
    /// binding fills an array, and the graph's from `host_bindings`.
    ///
    /// # Safety
    /// `graph` holds descriptors that an instance of the program has given for this set, and
    /// whose objects it hasn't replaced since. A layout that the host gave the program for this set
    /// has no flags.
    pub unsafe fn descriptor_set<'n>(
        &self,
        program: &Program,
        set: impl Into<Name<'n, kind::Set>>,
        own: &[(u32, DescriptorSource<'_>)],
        graph: impl IntoIterator<Item = Descriptor>,
    ) -> Result<DescriptorSet> {
        let (device, set) = (self.device(), set.into());
        if !program.device().is(device) {
            return Err(Error::OtherDevice);
        }
        let (layouts, bindings) = ([program.set_layout(set)?], program.set_bindings(set)?);
        let mut filled = vec![0; bindings.len()];
        let mut descriptors = Vec::new();
        for &(binding, source) in own {
            let refused =
                |problem| Error::Binding { set: set.as_str().to_owned(), binding, problem };
            let at = bindings
                .iter()
                .position(|it| it.binding == binding)
                .ok_or_else(|| refused("does not exist"))?;
            let (ty, element) = (bindings[at].descriptor_type, filled[at]);
            if element == bindings[at].descriptor_count {
                return Err(refused("is given more descriptors than it has"));
            }
            let value = source.value(self, ty).ok_or_else(|| {
                refused("can't hold an object of that kind, state, size or device")
            })?;
            descriptors.push(Descriptor { binding, element, ty, value, version: 0 });
            filled[at] += 1;
        }
        descriptors.extend(graph);
        let sizes = bindings.iter().map(|it| vk::DescriptorPoolSize {
            ty: it.descriptor_type,
            descriptor_count: it.descriptor_count.max(1),
        });
        let sizes: Vec<_> = sizes.collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: the pool fits the one set, which is new. The host's descriptors have been
        // checked, and the caller vouches for the graph's.
        unsafe {
            let pool = Owned::new(device, device.raw().create_descriptor_pool(&info, None))?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(&layouts);
            let raw =
                device.raw().allocate_descriptor_sets(&info).of("vkAllocateDescriptorSets")?[0];
            descriptors.iter().for_each(|descriptor| descriptor.write(device.raw(), raw));
            Ok(DescriptorSet { raw, _owners: Deferred::new(self, (pool, program.clone())) })
        }
    }
}
