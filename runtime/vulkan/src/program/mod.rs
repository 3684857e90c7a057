//! What all instances of a graph share: layouts, samplers and pipelines.

mod batch;
mod limits;
mod pipeline;

use std::sync::{Arc, Mutex};

use ash::vk;
use rgraph_plan::{
    DescriptorKind, Feature, Format, Graph, LayoutBinding, LayoutId, Missing, ModuleId, PipelineId,
    SamplerId, SetLayout, SetLayoutId,
};
use rustc_hash::FxHashMap;

use crate::raw::{self, Object, Owned};
use crate::{Device, Error, Name, kind, lock};
use limits::check_descriptors;

/// What the host decides about its own sets.
#[derive(Clone, Debug, Default)]
pub struct ProgramSettings {
    /// The length of each `KIND[]` of a host set, as (set, binding, length). Such a binding is
    /// partially bound if the device has that feature enabled.
    pub array_sizes: Vec<(String, u32, u32)>,
    /// Layouts of the host's own, by set, to use in place of ones made from the graph: for
    /// update-after-bind or variable-count tables.
    pub set_layouts: Vec<(String, vk::DescriptorSetLayout)>,
}

/// A graph on a device. Clones are cheap, and share its objects, each of which is made when a
/// variant or the host first needs it.
#[derive(Clone)]
pub struct Program(Arc<Shared>);

struct Shared {
    objects: Mutex<Objects>,
    device: Device,
    graph: Arc<Graph>,
    settings: ProgramSettings,
}

type PipelineKey = (PipelineId, Option<Format>);
type Cache<K, T> = FxHashMap<K, Owned<T>>;

#[derive(Default)]
struct Objects {
    pipelines: Cache<PipelineKey, vk::Pipeline>,
    modules: Cache<ModuleId, vk::ShaderModule>,
    layouts: Cache<LayoutId, vk::PipelineLayout>,
    set_layouts: Cache<SetLayoutId, vk::DescriptorSetLayout>,
    samplers: Cache<SamplerId, vk::Sampler>,
}

impl Program {
    /// Puts a graph on a device. No pipeline is built yet.
    ///
    /// # Safety
    /// The graph is as the compiler made it, and its shaders are trusted as a library would be:
    /// they go to the driver unchecked, stay inside their resources, and write only valid indirect
    /// arguments. Each of `settings.set_layouts` has the bindings that the graph declares, fits
    /// the device's limits together with the other sets, and outlives the program.
    pub unsafe fn new(
        device: &Device,
        graph: Arc<Graph>,
        settings: ProgramSettings,
    ) -> Result<Self, Error> {
        graph.validate().map_err(rgraph_plan::VerifyError::from)?;
        let host_set = |name: &str| {
            let found = graph.set_layouts.iter().find(|set| set.host && set.name == name);
            found.ok_or_else(|| {
                Error::unknown(
                    "host set",
                    name,
                    graph.set_layouts.iter().filter(|set| set.host).map(|set| &set.name),
                )
            })
        };
        for (name, _) in &settings.set_layouts {
            host_set(name)?;
        }
        for (name, binding, _) in &settings.array_sizes {
            if !host_set(name)?
                .bindings
                .iter()
                .any(|it| it.binding == *binding && it.count.is_none())
            {
                return Err(Error::Shape {
                    name: format!("{name}.{binding}"),
                    problem: "is no unsized array",
                });
            }
        }
        Ok(Self(Arc::new(Shared {
            objects: Mutex::default(),
            device: device.clone(),
            graph,
            settings,
        })))
    }

    /// Its graph.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.0.graph
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The number of pipelines built so far.
    pub fn pipeline_count(&self) -> usize {
        lock(&self.0.objects).pipelines.len()
    }

    /// The layout of a `set`, to allocate descriptor sets with. It lasts as long as the program.
    pub fn set_layout<'n>(
        &self,
        set: impl Into<Name<'n, kind::Set>>,
    ) -> Result<vk::DescriptorSetLayout, Error> {
        self.set_layout_of(self.set_id(set.into().as_str())?)
    }

    /// The bindings of a `set`, with the host's lengths for its unsized arrays.
    pub fn set_bindings<'n>(
        &self,
        set: impl Into<Name<'n, kind::Set>>,
    ) -> Result<Vec<vk::DescriptorSetLayoutBinding<'static>>, Error> {
        self.bindings_of(&self.graph()[self.set_id(set.into().as_str())?])
    }

    /// The pipeline layout of a `layout`, for the host's own pipelines. It lasts as long as the
    /// program.
    pub fn pipeline_layout<'n>(
        &self,
        layout: impl Into<Name<'n, kind::Layout>>,
    ) -> Result<vk::PipelineLayout, Error> {
        let name = layout.into().as_str();
        let index = self.graph().layouts.iter().position(|it| !name.is_empty() && it.name == name);
        self.layout_of(LayoutId(index.ok_or_else(|| {
            Error::unknown("layout", name, self.graph().layouts.iter().map(|it| &it.name))
        })? as u32))
    }

    fn set_id(&self, name: &str) -> Result<SetLayoutId, Error> {
        let index =
            self.graph().set_layouts.iter().position(|it| !name.is_empty() && it.name == name);
        Ok(SetLayoutId(index.ok_or_else(|| {
            Error::unknown("set", name, self.graph().set_layouts.iter().map(|it| &it.name))
        })? as u32))
    }

    /// The lock isn't held while `make` runs, so that threads build pipelines side by side.
    fn cached<K: Eq + std::hash::Hash, T: Object>(
        &self,
        cache: fn(&mut Objects) -> &mut Cache<K, T>,
        key: K,
        make: impl FnOnce() -> Result<Owned<T>, Error>,
    ) -> Result<T, Error> {
        if let Some(found) = cache(&mut lock(&self.0.objects)).get(&key) {
            return Ok(**found);
        }
        let made = make()?;
        Ok(**cache(&mut lock(&self.0.objects)).entry(key).or_insert(made))
    }

    fn array_size(&self, set: &SetLayout, binding: &LayoutBinding) -> Result<u32, Error> {
        let mut sizes = self.0.settings.array_sizes.iter();
        let given = sizes.find(|(name, number, _)| *name == set.name && *number == binding.binding);
        let &(.., size) = given.ok_or_else(|| Error::UnsizedArray {
            set: set.name.clone(),
            binding: binding.binding,
        })?;
        Ok(size)
    }

    fn bindings_of(
        &self,
        set: &SetLayout,
    ) -> Result<Vec<vk::DescriptorSetLayoutBinding<'static>>, Error> {
        let convert = |binding: &LayoutBinding| {
            Ok(vk::DescriptorSetLayoutBinding::default()
                .binding(binding.binding)
                .descriptor_type(raw::descriptor_type(binding.kind))
                .descriptor_count(binding.count.map_or_else(|| self.array_size(set, binding), Ok)?)
                .stage_flags(raw::shader_stages(&set.stages)))
        };
        set.bindings.iter().map(convert).collect()
    }

    fn layout_of_the_host(&self, set: &SetLayout) -> Option<vk::DescriptorSetLayout> {
        let mut given = self.0.settings.set_layouts.iter();
        given.find(|(name, _)| *name == set.name).map(|&(_, layout)| layout)
    }

    pub(crate) fn set_layout_of(&self, id: SetLayoutId) -> Result<vk::DescriptorSetLayout, Error> {
        let (device, set) = (self.device(), &self.graph()[id]);
        if let Some(own) = self.layout_of_the_host(set) {
            return Ok(own);
        }
        self.cached(
            |objects| &mut objects.set_layouts,
            id,
            || {
                let bindings = self.bindings_of(set)?;
                let traces = |it: &LayoutBinding| it.kind == DescriptorKind::AccelerationStructure;
                if set.bindings.iter().any(traces) && !device.has(Feature::AccelerationStructure) {
                    let missing = Missing::Feature(Feature::AccelerationStructure);
                    return Err(Error::Unsupported(vec![missing]));
                }
                check_descriptors(&device.0.properties, &bindings, || {
                    format!("set `{}`", set.name)
                })?;
                let partial = device.has(Feature::DescriptorBindingPartiallyBound);
                let flags: Vec<_> = (set.bindings.iter())
                    .map(|binding| match binding.count {
                        None if partial => vk::DescriptorBindingFlags::PARTIALLY_BOUND,
                        _ => vk::DescriptorBindingFlags::empty(),
                    })
                    .collect();
                let mut flags =
                    vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
                let info = vk::DescriptorSetLayoutCreateInfo::default()
                    .bindings(&bindings)
                    .push_next(&mut flags);
                // SAFETY: the bindings are the compiler's, with lengths within the device's limits.
                unsafe {
                    Owned::new(device, device.raw().create_descriptor_set_layout(&info, None))
                }
            },
        )
    }

    /// The bindings of a layout, apart from the sets whose layouts the host vouches for.
    fn counted_bindings(
        &self,
        id: LayoutId,
    ) -> Result<Vec<vk::DescriptorSetLayoutBinding<'static>>, Error> {
        let mut bindings = Vec::new();
        for set in self.graph()[id].sets.iter().map(|&set| &self.graph()[set]) {
            if self.layout_of_the_host(set).is_none() {
                bindings.extend(self.bindings_of(set)?);
            }
        }
        Ok(bindings)
    }

    pub(crate) fn layout_of(&self, id: LayoutId) -> Result<vk::PipelineLayout, Error> {
        let (device, layout) = (self.device(), &self.graph()[id]);
        self.cached(
            |objects| &mut objects.layouts,
            id,
            || {
                let limits = device.limits();
                let what = |what| move || format!("the {what} of layout `{}`", layout.name);
                Error::within(
                    layout.push_size,
                    limits.max_push_constants_size,
                    "maxPushConstantsSize",
                    what("push size"),
                )?;
                Error::within(
                    layout.sets.len() as u64,
                    limits.max_bound_descriptor_sets,
                    "maxBoundDescriptorSets",
                    what("set count"),
                )?;
                let sets = layout.sets.iter().map(|&set| self.set_layout_of(set));
                let sets = sets.collect::<Result<Vec<_>, _>>()?;
                let bindings = self.counted_bindings(id)?;
                check_descriptors(&device.0.properties, &bindings, || {
                    format!("layout `{}`", layout.name)
                })?;
                let push = (layout.push_size > 0).then(|| vk::PushConstantRange {
                    stage_flags: raw::shader_stages(&layout.push_stages),
                    offset: 0,
                    size: layout.push_size.next_multiple_of(4),
                });
                let info = vk::PipelineLayoutCreateInfo::default()
                    .set_layouts(&sets)
                    .push_constant_ranges(push.as_slice());
                // SAFETY: the set layouts are alive, and the limits have been checked.
                unsafe { Owned::new(device, device.raw().create_pipeline_layout(&info, None)) }
            },
        )
    }

    pub(crate) fn sampler_of(&self, id: SamplerId) -> Result<vk::Sampler, Error> {
        self.cached(
            |objects| &mut objects.samplers,
            id,
            || raw::sampler(self.device(), &self.graph()[id]),
        )
    }
}
