//! Stand-ins for what a host would put in its sets: textures and buffers of zeros.

use std::collections::BTreeMap;

use rgraph_host::{Buffer, DescriptorSet, DescriptorSource, Gpu, ImageShape, Sampler, Texture};
use rgraph_plan::{
    self as plan, Binding, DescriptorKind, Format, Graph, Numeric, Texels, Type, Variant, ViewType,
};
use rgraph_runtime::{Prepared, Program, ProgramSettings};

use crate::failure::{Failure, Outcome};

/// The length of a `KIND[]`, which every device allows.
const ARRAY_LENGTH: u32 = 8;
/// The size of a storage buffer whose length the shader leaves open.
const OPEN_BUFFER_BYTES: u32 = 64 << 10;

pub fn program_settings(graph: &Graph) -> ProgramSettings {
    let sets = graph.set_layouts.iter().filter(|set| set.host);
    let arrays = sets.flat_map(|set| {
        set.bindings
            .iter()
            .filter(|it| it.count.is_none())
            .map(|it| (set.name.clone(), it.binding, ARRAY_LENGTH))
    });
    ProgramSettings { array_sizes: arrays.collect(), ..ProgramSettings::default() }
}

enum StandIn {
    Texture(Texture),
    Sampler(Sampler),
    Combined(Texture, Sampler),
    Buffer(Buffer),
}

fn texture(gpu: &Gpu, texels: Option<Texels>) -> Outcome<Texture> {
    let name = match texels.map(|it| (it.compared, it.numeric)) {
        Some((true, _)) => "D16_UNORM",
        Some((_, Numeric::Uint)) => "R32_UINT",
        Some((_, Numeric::Sint)) => "R32_SINT",
        _ => "R8G8B8A8_UNORM",
    };
    let format = texels
        .and_then(|it| it.format)
        .or(Format::from_name(name))
        .expect("these are Vulkan's formats");
    let view_type = texels.and_then(|it| it.view_type).unwrap_or(ViewType::D2);
    let layers = if matches!(view_type, ViewType::Cube | ViewType::CubeArray) { 6 } else { 1 };
    let samples = if texels.is_some_and(|it| it.multisampled) { 4 } else { 1 };
    Ok(gpu.texture(&ImageShape {
        view_type,
        layers,
        samples,
        ..ImageShape::new(format, [1, 1])
    })?)
}

fn sampler(gpu: &Gpu, compared: bool) -> Outcome<Sampler> {
    Ok(gpu.sampler(&plan::Sampler {
        compare: compared.then_some(plan::CompareOp::Always),
        ..Default::default()
    })?)
}

impl StandIn {
    fn new(gpu: &Gpu, set: &str, kind: DescriptorKind, binding: &Binding) -> Outcome<Self> {
        let size = binding.contents.as_ref().map_or(0, Type::size).next_multiple_of(16).max(16);
        Ok(match kind {
            DescriptorKind::Image | DescriptorKind::StorageImage => {
                Self::Texture(texture(gpu, binding.texels)?)
            }
            DescriptorKind::Sampler => Self::Sampler(sampler(gpu, false)?),
            DescriptorKind::CombinedImage => Self::Combined(
                texture(gpu, binding.texels)?,
                sampler(gpu, binding.texels.is_some_and(|it| it.compared))?,
            ),
            DescriptorKind::Uniform => Self::Buffer(gpu.buffer(size.into())?),
            DescriptorKind::Buffer => {
                Self::Buffer(gpu.buffer(u64::from(size) + u64::from(OPEN_BUFFER_BYTES))?)
            }
            _ => {
                return Err(Failure::Input(format!(
                    "`rgc run` has no stand-in for binding {} of host set `{set}`, a {kind:?}",
                    binding.binding
                )));
            }
        })
    }

    fn source(&self) -> DescriptorSource<'_> {
        match self {
            Self::Texture(texture) => texture.descriptor(),
            Self::Sampler(sampler) => sampler.descriptor(),
            Self::Combined(texture, sampler) => DescriptorSource::Combined(texture, sampler),
            Self::Buffer(buffer) => buffer.descriptor(),
        }
    }
}

/// For each host set that the runtime's own passes use, its stand-ins and their counts, by binding.
pub struct HostSets(BTreeMap<String, BTreeMap<u32, (StandIn, u32)>>);

impl HostSets {
    pub fn new(gpu: &Gpu, graph: &Graph, variant: &Variant) -> Outcome<Self> {
        let mut sets = BTreeMap::<_, BTreeMap<_, _>>::new();
        let passes = variant.steps.iter().map(|step| &graph[step.pass]);
        let drawn = passes.filter(|pass| {
            !pass.is_host_recorded()
                || matches!(&pass.work, plan::Work::Raster(it) if !it.draws.is_empty())
        });
        for bound in drawn.flat_map(|pass| pass.pipelines()) {
            let pipeline = &graph[bound.pipeline];
            for binding in pipeline.modules.iter().flat_map(|&id| &graph[id].entry.bindings) {
                let set =
                    graph[pipeline.layout].sets.get(binding.set as usize).map(|&id| &graph[id]);
                let Some(set) = set.filter(|set| set.host) else { continue };
                let own = sets.entry(set.name.clone()).or_default();
                let named = bound
                    .descriptors
                    .iter()
                    .any(|it| (it.set, it.binding) == (binding.set, binding.binding));
                let declared = set.bindings.iter().find(|it| it.binding == binding.binding);
                if let Some(declared) =
                    declared.filter(|it| !named && !own.contains_key(&it.binding))
                {
                    own.insert(
                        binding.binding,
                        (
                            StandIn::new(gpu, &set.name, declared.kind, binding)?,
                            declared.count.unwrap_or(ARRAY_LENGTH),
                        ),
                    );
                }
            }
        }
        Ok(Self(sets))
    }

    /// Makes each set anew, with its stand-ins, and gives it to `frame`.
    pub fn give(
        &self,
        gpu: &Gpu,
        program: &Program,
        frame: &mut rgraph_runtime::Frame<'_>,
    ) -> Outcome<Vec<DescriptorSet>> {
        let sets = self.0.iter().map(|(name, own)| {
            let own = own.iter().flat_map(|(&binding, (it, count))| {
                std::iter::repeat_n((binding, it.source()), *count as usize)
            });
            // SAFETY: it is given none of the graph's descriptors.
            let set = unsafe {
                gpu.descriptor_set(program, name.as_str(), &own.collect::<Vec<_>>(), [])
            }?;
            frame.host_set(name.as_str(), set.raw())?;
            Ok(set)
        });
        sets.collect()
    }

    /// Writes the graph's own descriptors to the sets.
    ///
    /// # Safety
    /// `sets` is what [`give`](Self::give) returned for this frame.
    pub unsafe fn complete(
        &self,
        gpu: &Gpu,
        frame: &Prepared<'_>,
        sets: &[DescriptorSet],
    ) -> Outcome {
        for (name, set) in self.0.keys().zip(sets) {
            // SAFETY: the set is new and has this layout, and the frame's objects are alive.
            frame
                .host_bindings(name.as_str())?
                .for_each(|it| unsafe { it.write(gpu.device().raw(), set.raw()) });
        }
        Ok(())
    }
}
