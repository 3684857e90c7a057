//! Descriptor sets. One whose descriptors never change is written once; the others have a copy
//! for each frame in flight, in which only what has changed is rewritten.

use ash::vk;
use rgraph_plan::{DescriptorKind, Graph, LayoutBinding, SetLayoutId, View};
use rustc_hash::FxHashMap;

use super::resources::Resources;
use super::stand_in::StandIn;
use super::users::Users;
use super::views::Views;
use crate::error::Call;
use crate::raw::{self, Owned};
use crate::{Descriptor, DescriptorValue, Error, Program};

/// A descriptor of the plan, before it is known which objects it names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Write {
    binding: u32,
    element: u32,
    kind: DescriptorKind,
    view: Option<View>,
    view_id: Option<usize>,
    sampler: vk::Sampler,
}

impl Write {
    pub fn new(
        program: &Program,
        resources: &Resources,
        views: &mut Views,
        layout: SetLayoutId,
        descriptor: &rgraph_plan::Descriptor,
    ) -> Result<Self, Error> {
        let graph = program.graph();
        let &rgraph_plan::Descriptor { binding, element, view, sampler, .. } = descriptor;
        let bindings = &graph[layout].bindings;
        let at = bindings.binary_search_by_key(&binding, |it| it.binding);
        let kind = bindings[at.expect("a valid graph writes only bindings of the set")].kind;
        let mut view_id = None;
        if let Some(view) = &view {
            let name = &graph[view.slice.resource].name;
            if resources[view.slice.resource].is_empty(view.slice.region) {
                return Err(Error::empty_range(name));
            }
            let (limits, bytes) = (program.device().limits(), resources.span(view.slice).range);
            let what = || format!("the bound size of `{name}`");
            match kind {
                DescriptorKind::Uniform => Error::within(
                    bytes,
                    limits.max_uniform_buffer_range,
                    "maxUniformBufferRange",
                    what,
                )?,
                DescriptorKind::Buffer => Error::within(
                    bytes,
                    limits.max_storage_buffer_range,
                    "maxStorageBufferRange",
                    what,
                )?,
                _ => view_id = views.add(graph, resources, view)?,
            }
        }
        let sampler = sampler.map(|id| program.sampler_of(id)).transpose()?.unwrap_or_default();
        Ok(Self { binding, element, kind, view, view_id, sampler })
    }

    pub fn varies(&self, resources: &Resources) -> bool {
        self.view.is_some_and(|view| resources[view.slice.resource].varies())
    }

    /// What it is in this frame; `None` if it names an import that the host hasn't given.
    pub fn resolve(&self, resources: &Resources, views: &Views) -> Option<Descriptor> {
        let image = vk::DescriptorImageInfo::default().sampler(self.sampler);
        let (value, version) = match &self.view {
            None => (DescriptorValue::Image(image), 0),
            Some(view) => {
                let target =
                    Some(resources.target(view.slice)).filter(|target| target.is_present())?;
                match (self.view_id, resources[view.slice.resource].image()) {
                    (Some(id), Some(shape)) => {
                        let (made, layout) = (
                            views.get(id, target)?,
                            raw::layout(view.layout, shape.format.aspects()),
                        );
                        (
                            DescriptorValue::Image(
                                image.image_view(made.image()).image_layout(layout),
                            ),
                            made.stamp,
                        )
                    }
                    (Some(id), None) => views
                        .get(id, target)
                        .map(|made| (DescriptorValue::TexelBuffer(made.texels()), made.stamp))?,
                    _ if self.kind == DescriptorKind::AccelerationStructure => {
                        (DescriptorValue::AccelerationStructure(target.structure), target.stamp)
                    }
                    _ => (DescriptorValue::Buffer(resources.span(view.slice)), target.stamp),
                }
            }
        };
        Some(Descriptor {
            binding: self.binding,
            element: self.element,
            ty: raw::descriptor_type(self.kind),
            value,
            version,
        })
    }
}

/// A set that the host allocates.
#[derive(Default)]
pub(crate) struct HostSet {
    /// Its place in [`Sets::current`].
    pub id: usize,
    /// Its descriptors that name graph resources, by binding and element.
    pub writes: Vec<Write>,
    /// The passes that the runtime records with it.
    pub users: Users,
}

struct VaryingSet {
    id: usize,
    copies: Vec<vk::DescriptorSet>,
    writes: Vec<Write>,
    /// For each copy, the version of each write that it holds.
    versions: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Sets {
    /// What to bind in this frame. A host set is null until the host gives it.
    pub current: Vec<vk::DescriptorSet>,
    pub host: FxHashMap<String, HostSet>,
    wanted: FxHashMap<(SetLayoutId, Vec<Write>), usize>,
    varying: Vec<VaryingSet>,
    _pool: Option<Owned<vk::DescriptorPool>>,
    stand_in: StandIn,
}

impl Sets {
    /// The id of a set with these descriptors. Passes that bind the same ones share it.
    pub fn add(&mut self, layout: SetLayoutId, writes: Vec<Write>) -> usize {
        *self.wanted.entry((layout, writes)).or_insert_with(|| {
            self.current.push(vk::DescriptorSet::null());
            self.current.len() - 1
        })
    }

    pub fn add_host(
        &mut self,
        graph: &Graph,
        layout: SetLayoutId,
        writes: Vec<Write>,
    ) -> Result<&mut HostSet, Error> {
        let set = self.host.entry(graph[layout].name.clone()).or_insert_with(|| {
            self.current.push(vk::DescriptorSet::null());
            HostSet { id: self.current.len() - 1, ..HostSet::default() }
        });
        for write in writes {
            let place = |it: &Write| (it.binding, it.element);
            match set.writes.binary_search_by_key(&place(&write), place) {
                Err(at) => set.writes.insert(at, write),
                Ok(at) if set.writes[at] == write => {}
                Ok(_) => {
                    let problem = "has one descriptor for an image that its passes need in two layouts: \
                        don't also use that image as a storage image in a pass with this set";
                    return Err(Error::not_a(&graph[layout].name, problem));
                }
            }
        }
        Ok(set)
    }

    /// Allocates all that has been added, and writes the descriptors that never change.
    pub fn allocate(
        &mut self,
        program: &Program,
        resources: &Resources,
        views: &Views,
        frames_in_flight: usize,
    ) -> Result<(), Error> {
        let (device, wanted) = (program.device(), std::mem::take(&mut self.wanted));
        let copies = |writes: &[Write]| {
            if writes.iter().any(|it| it.varies(resources)) { frames_in_flight } else { 1 }
        };
        let (mut layouts, mut counts) = (Vec::new(), FxHashMap::<_, u32>::default());
        for (layout, writes) in wanted.keys() {
            layouts.extend(std::iter::repeat_n(program.set_layout_of(*layout)?, copies(writes)));
            for binding in &program.graph()[*layout].bindings {
                let count = counts.entry(raw::descriptor_type(binding.kind)).or_default();
                *count = count.saturating_add(
                    binding.count.unwrap_or(1).saturating_mul(copies(writes) as u32),
                );
            }
        }
        if layouts.is_empty() {
            return Ok(());
        }
        let sizes: Vec<_> = counts
            .into_iter()
            .map(|(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count })
            .collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(layouts.len() as u32)
            .pool_sizes(&sizes);
        // SAFETY: the pool has room for at least one set.
        let pool = unsafe { Owned::new(device, device.raw().create_descriptor_pool(&info, None)) }?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
        // SAFETY: the pool is new and ours alone, and the layouts last as long as the program.
        let mut sets = unsafe { device.raw().allocate_descriptor_sets(&info) }
            .of("vkAllocateDescriptorSets")?
            .into_iter();
        self._pool = Some(pool);
        for ((layout, writes), &id) in &wanted {
            let copies: Vec<_> = sets.by_ref().take(copies(writes)).collect();
            self.current[id] = copies[0];
            let mut descriptors = Vec::new();
            for &LayoutBinding { binding, kind, count, .. } in &program.graph()[*layout].bindings {
                let written = writes.iter().filter(|write| write.binding == binding).count() as u32;
                for element in written..count.unwrap_or(0) {
                    descriptors.extend(self.stand_in.descriptor(device, kind, binding, element)?);
                }
            }
            let (writes, fixed): (Vec<Write>, Vec<Write>) =
                writes.iter().partition(|it| it.varies(resources));
            descriptors.extend(fixed.iter().filter_map(|write| write.resolve(resources, views)));
            for descriptor in descriptors {
                // SAFETY: the sets are new, and the descriptor names objects of this setup.
                copies.iter().for_each(|&set| unsafe { descriptor.write(device.raw(), set) });
            }
            if !writes.is_empty() {
                self.varying.push(VaryingSet {
                    id,
                    versions: vec![0; copies.len() * writes.len()],
                    copies,
                    writes,
                });
            }
        }
        Ok(())
    }

    /// Picks the copies of `slot`, and brings them up to date.
    ///
    /// # Safety
    /// The last frame in `slot` has retired, and the imports in `resources` are alive.
    pub unsafe fn refresh(
        &mut self,
        device: &ash::Device,
        resources: &Resources,
        views: &Views,
        slot: usize,
    ) {
        for set in &mut self.varying {
            self.current[set.id] = set.copies[slot];
            for (write, version) in
                set.writes.iter().zip(&mut set.versions[slot * set.writes.len()..])
            {
                if let Some(descriptor) =
                    write.resolve(resources, views).filter(|it| it.version != *version)
                {
                    *version = descriptor.version;
                    // SAFETY: the caller says that the copy is idle and the objects are alive.
                    unsafe { descriptor.write(device, set.copies[slot]) };
                }
            }
        }
    }
}
