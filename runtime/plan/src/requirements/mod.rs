//! What a graph needs from a device, and whether a device has it. Nothing here calls Vulkan.

mod code;
mod extensions;
mod feature;
mod formats;
mod gather;
mod limit;
mod sampling;
mod shaders;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::{Access, Format, Graph, Scope, Stages, Usage, VariantId};
pub use feature::Feature;
pub use formats::FormatFeatures;
pub use limit::Limit;

/// The stages that exist only with a feature.
const OPTIONAL_STAGES: [(Stages, Feature); 7] = [
    (Stages::TESSELLATION_CONTROL_SHADER, Feature::TessellationShader),
    (Stages::TESSELLATION_EVALUATION_SHADER, Feature::TessellationShader),
    (Stages::GEOMETRY_SHADER, Feature::GeometryShader),
    (Stages::TASK_SHADER, Feature::TaskShader),
    (Stages::MESH_SHADER, Feature::MeshShader),
    (Stages::RAY_TRACING_SHADER, Feature::RayTracingPipeline),
    (Stages::ACCELERATION_STRUCTURE_BUILD, Feature::AccelerationStructure),
];

/// What a graph needs from a Vulkan 1.3 device at any size. Sizes meet the device's limits at
/// instantiation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements {
    /// Features that must be enabled.
    pub features: BTreeSet<Feature>,
    /// Features to enable if the device has them: only the host's data or commands, or code
    /// that a shader's capabilities don't announce, can tell whether they are used.
    pub optional_features: BTreeSet<Feature>,
    /// Device extensions that must be enabled.
    pub extensions: BTreeSet<&'static str>,
    /// More of them, with features that [`Feature`] doesn't list. Only an engine that makes its
    /// own device can enable those, and an instance is refused until it has.
    pub engine_extensions: BTreeSet<&'static str>,
    /// What each format must offer, with optimal tiling or in buffers.
    pub formats: BTreeMap<Format, FormatFeatures>,
    /// The value that each limit must meet.
    pub limits: BTreeMap<Limit, u64>,
    /// What the graph does with each import, by name.
    pub imports: BTreeMap<String, ImportNeeds>,
}

/// What a graph does with an import.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImportNeeds {
    /// The usage that the host must create it with.
    pub usage: Usage,
    /// The stages that touch it first. A semaphore that guards it waits at these.
    pub first_stages: Stages,
}

/// What a device offers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    /// Its Vulkan version, major and minor.
    pub version: (u32, u32),
    /// Its features.
    pub features: BTreeSet<Feature>,
    /// Its device extensions.
    pub extensions: BTreeSet<String>,
    /// What each format offers, with optimal tiling or in buffers.
    pub formats: BTreeMap<Format, FormatFeatures>,
    /// Its limits.
    pub limits: BTreeMap<Limit, u64>,
}

impl Capabilities {
    /// The oldest Vulkan version that runs plans.
    pub const MIN_VERSION: (u32, u32) = (1, 3);

    /// A scope that a barrier may name on this device, and that covers all of `scope` that can
    /// run on it. A long-lived resource rests ready for every variant, also for those that the
    /// device can't run.
    pub fn nameable(&self, mut scope: Scope) -> Scope {
        for (stage, feature) in OPTIONAL_STAGES {
            if scope.stages.contains(stage) && !self.features.contains(&feature) {
                // Its accesses must still have a stage that can make them.
                scope.stages = (scope.stages - stage) | Stages::COMPUTE_SHADER;
                if feature == Feature::AccelerationStructure {
                    scope.access -=
                        Access::ACCELERATION_STRUCTURE_READ | Access::ACCELERATION_STRUCTURE_WRITE;
                }
            }
        }
        scope
    }

    /// What `format` offers.
    pub fn format(&self, format: Format) -> FormatFeatures {
        self.formats.get(&format).copied().unwrap_or_default()
    }
}

/// Something that a graph needs and a device lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Missing {
    /// Vulkan 1.3; the device has this version.
    Version(u32, u32),
    Feature(Feature),
    Extension(&'static str),
    /// One of [`Requirements::engine_extensions`].
    EngineExtension(&'static str),
    Format(Format, FormatFeatures),
    Limit {
        limit: Limit,
        needed: u64,
        offered: u64,
    },
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(major, minor) => write!(f, "Vulkan 1.3 (it has {major}.{minor})"),
            Self::Feature(feature) => write!(f, "the feature {}", feature.name()),
            Self::Extension(name) => write!(f, "the extension {name}"),
            Self::EngineExtension(name) => write!(
                f,
                "the extension {name}, which an engine must enable with its features, and list in `DeviceFeatures`"
            ),
            Self::Format(format, features) => {
                bitflags::parser::to_writer(features, &mut *f)?;
                write!(f, " for the format {format}")
            }
            Self::Limit { limit, needed, offered } => {
                f.write_str(&limit.describe(*needed, *offered))
            }
        }
    }
}

impl Requirements {
    /// What every variant of `graph` needs together.
    pub fn of(graph: &Graph) -> Self {
        gather::gather(graph, &graph.variants)
    }

    /// What one variant needs.
    pub fn of_variant(graph: &Graph, variant: VariantId) -> Self {
        gather::gather(graph, std::slice::from_ref(&graph[variant]))
    }

    /// What the variants need that touch none of these resources.
    pub fn without(graph: &Graph, resources: &[&str]) -> Self {
        let mut needs = Self::default();
        for (variant, id) in graph.variants.iter().zip(0..) {
            if variant.resources.iter().all(|it| !resources.contains(&&*graph[it.resource].name)) {
                needs.merge(&Self::of_variant(graph, VariantId(id)));
            }
        }
        needs
    }

    /// Adds what `other` needs.
    pub fn merge(&mut self, other: &Self) {
        self.features.extend(&other.features);
        self.optional_features.extend(&other.optional_features);
        self.extensions.extend(&other.extensions);
        self.engine_extensions.extend(&other.engine_extensions);
        other.formats.iter().for_each(|(&format, &features)| self.need_format(format, features));
        other.limits.iter().for_each(|(&limit, &value)| self.need_limit(limit, value));
        other.imports.iter().for_each(|(name, &needs)| self.need_import(name, needs));
    }

    /// The same, with what is asked of `swapchain` asked of `format`. Until then,
    /// [`missing`](Self::missing) passes over it.
    pub fn with_swapchain(mut self, format: Format) -> Self {
        if let Some(features) = self.formats.remove(&Format::SWAPCHAIN) {
            self.need_format(format, features);
        }
        self
    }

    /// What `device` lacks. If this is empty, it can run the graph.
    pub fn missing(&self, device: &Capabilities) -> Vec<Missing> {
        if device.version < Capabilities::MIN_VERSION {
            return vec![Missing::Version(device.version.0, device.version.1)];
        }
        let features = self.features.difference(&device.features).copied().map(Missing::Feature);
        let lacking = |name: &&str| !device.extensions.contains(*name);
        let extensions = (self.extensions.iter().copied().filter(lacking).map(Missing::Extension))
            .chain(
                self.engine_extensions
                    .iter()
                    .copied()
                    .filter(lacking)
                    .map(Missing::EngineExtension),
            );
        let formats = self.formats.iter().filter_map(|(&format, &needed)| {
            let lacking = needed - device.format(format);
            (format != Format::SWAPCHAIN && !lacking.is_empty())
                .then_some(Missing::Format(format, lacking))
        });
        let limits = self.limits.iter().filter_map(|(&limit, &needed)| {
            let offered = device.limits.get(&limit).copied().unwrap_or(0);
            (!limit.meets(needed, offered)).then_some(Missing::Limit { limit, needed, offered })
        });
        features.chain(extensions).chain(formats).chain(limits).collect()
    }

    /// Adds a feature, with the features and extensions that it depends on.
    pub fn need(&mut self, feature: Feature) {
        if !self.features.insert(feature) {
            return;
        }
        self.extensions.extend(feature.extensions());
        match feature {
            Feature::RayQuery | Feature::RayTracingPipeline | Feature::RayTracingPositionFetch => {
                self.need(Feature::AccelerationStructure);
            }
            Feature::AccelerationStructure => self.need(Feature::BufferDeviceAddress),
            Feature::VariablePointers => self.need(Feature::VariablePointersStorageBuffer),
            Feature::TaskShader => self.need(Feature::MeshShader),
            _ => {}
        }
    }

    fn need_if(&mut self, condition: bool, feature: Feature) {
        if condition {
            self.need(feature);
        }
    }

    fn need_format(&mut self, format: Format, features: FormatFeatures) {
        *self.formats.entry(format).or_default() |= features;
    }

    fn need_limit(&mut self, limit: Limit, value: impl Into<u64>) {
        let value = value.into();
        if value != 0 {
            let known = self.limits.entry(limit).or_insert(value);
            *known = limit.stricter(*known, value);
        }
    }

    fn need_import(&mut self, name: &str, needs: ImportNeeds) {
        let known = self.imports.entry(name.to_owned()).or_default();
        known.usage |= needs.usage;
        known.first_stages |= needs.first_stages;
    }
}
