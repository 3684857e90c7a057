//! A placed variant in names and words. The JSON output is this, and the text is made from it.

use std::collections::BTreeMap;

use bitflags::Flags;
use rgraph_plan::{
    Barrier, Config, DEFAULT_EXTENT, Graph, Hazard, HostExtentId, ImportNeeds, Layout, Ownership,
    ParamId, Pass, Placed, Requirements, Resource, ResourceId, ResourceKind, Scope, Size, Sizes,
    Step, Variant, Work,
};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::input::schedule_name;

#[derive(Serialize)]
pub struct Report<'a> {
    pub graph: &'a str,
    pub schedule: &'static str,
    pub variants: usize,
    pub options: BTreeMap<&'a str, &'a str>,
    pub params: BTreeMap<&'a str, String>,
    pub extents: BTreeMap<&'a str, ExtentRow>,
    pub passes: Vec<PassRow<'a>>,
    pub epilogue: Vec<BarrierRow>,
    /// Thousands of barriers have a handful of these between them.
    pub dependencies: Vec<Dependency>,
    pub culled: &'a [String],
    pub barrier_batches: usize,
    pub image_barriers: usize,
    pub buffer_barriers: usize,
    pub memory: Memory<'a>,
    pub requirements: Needs,
}

#[derive(Serialize)]
pub struct ExtentRow {
    pub size: [u32; 2],
    /// Whether the call left it out.
    pub assumed: bool,
}

#[derive(Serialize)]
pub struct PassRow<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub host_recorded: bool,
    pub conditional: bool,
    pub barriers: Vec<BarrierRow>,
    /// The global barrier that carries out `after`.
    #[serde(skip_serializing_if = "is_default")]
    pub ordering: Option<[String; 2]>,
}

#[derive(Serialize)]
pub struct BarrierRow {
    pub resource: String,
    /// The operation of a transfer pass that it stands before.
    #[serde(skip_serializing_if = "is_default")]
    pub part: u32,
    pub reason: String,
    /// An index into [`Report::dependencies`].
    pub dependency: usize,
}

#[derive(Serialize)]
pub struct Dependency {
    pub hazard: Hazard,
    pub src: String,
    pub dst: String,
    pub transition: Option<[String; 2]>,
}

#[derive(Serialize)]
pub struct Memory<'a> {
    pub heap_bytes: u64,
    pub peak_live_bytes: u64,
    /// What the one-frame resources would take with no sharing.
    pub unshared_bytes: u64,
    /// The heaps and every long-lived resource that the graph owns.
    pub owned_bytes: u64,
    pub placements: Vec<PlacementRow<'a>>,
    pub long_lived: Vec<LongLivedRow<'a>>,
}

#[derive(Serialize)]
pub struct PlacementRow<'a> {
    pub resource: &'a str,
    pub heap: u32,
    pub offset: u64,
    pub size: u64,
    pub shape: String,
    pub first_pass: &'a str,
    pub last_pass: &'a str,
}

#[derive(Serialize)]
pub struct LongLivedRow<'a> {
    pub resource: &'a str,
    pub kind: &'static str,
    /// Of one copy.
    pub size: u64,
    pub shape: String,
}

#[derive(Serialize)]
pub struct Needs {
    pub features: Vec<&'static str>,
    pub optional_features: Vec<&'static str>,
    pub extensions: Vec<&'static str>,
    pub formats: BTreeMap<&'static str, Vec<&'static str>>,
    pub limits: BTreeMap<&'static str, u64>,
    pub imports: BTreeMap<String, ImportRow>,
}

#[derive(Serialize)]
pub struct ImportRow {
    pub usage: Vec<&'static str>,
    pub first_stages: Vec<&'static str>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn names(flags: impl Flags) -> Vec<&'static str> {
    flags.iter_names().map(|(name, _)| name).collect()
}

pub fn pass_kind(pass: &Pass) -> &'static str {
    match pass.work {
        Work::Compute(_) => "compute",
        Work::Raster(_) => "raster",
        Work::Transfer(_) => "transfer",
    }
}

/// The word before a resource's declaration; `None` for a one-frame resource.
pub fn resource_kind(resource: &Resource) -> Option<&'static str> {
    match resource.ownership {
        Ownership::Transient => None,
        Ownership::Import { .. } => Some("import"),
        Ownership::Export { .. } => Some("export"),
        Ownership::History { .. } => Some("history"),
        Ownership::Persistent { .. } => Some("persistent"),
        Ownership::Upload => Some("upload"),
        Ownership::Readback => Some("readback"),
    }
}

struct Reporter<'a, 'b> {
    graph: &'a Graph,
    variant: &'a Variant,
    sizes: &'b Sizes,
    placed: &'b Placed,
    dependencies: FxHashMap<(Hazard, [Scope; 2], [Layout; 2]), usize>,
}

impl<'a> Report<'a> {
    pub fn new(graph: &'a Graph, config: &Config, sizes: &Sizes, placed: &Placed) -> Self {
        let variant = &graph[sizes.variant];
        let mut reporter =
            Reporter { graph, variant, sizes, placed, dependencies: FxHashMap::default() };
        let (mut barrier_batches, mut image_barriers, mut buffer_barriers) = (0, 0, 0);
        let batches = variant.steps.iter().map(|step| (&step.barriers, step.ordering.is_some()));
        for (barriers, orders) in batches.chain([(&variant.epilogue, false)]) {
            barrier_batches += usize::from(orders || !barriers.is_empty());
            let images = barriers.iter().filter(|it| graph[it.slice.resource].image().is_some());
            let images = images.count();
            image_barriers += images;
            buffer_barriers += barriers.len() - images;
        }
        let extent = |id| ExtentRow {
            size: config.extent(id).unwrap_or(DEFAULT_EXTENT),
            assumed: config.extent(id).is_none(),
        };
        Self {
            graph: &graph.name,
            schedule: schedule_name(graph.schedule),
            variants: graph.variants.len(),
            options: (graph.options.iter().zip(&variant.options))
                .map(|(it, &value)| (&*it.name, &*it.values[value as usize]))
                .collect(),
            params: ((0..).map(ParamId).zip(&graph.params))
                .map(|(id, it)| (&*it.name, config.param(id).to_string()))
                .collect(),
            extents: ((0..).map(HostExtentId).zip(&graph.host_extents))
                .map(|(id, it)| (&*it.name, extent(id)))
                .collect(),
            passes: reporter.passes(),
            epilogue: variant.epilogue.iter().map(|it| reporter.barrier(it, 0)).collect(),
            dependencies: reporter.dependencies(),
            culled: &variant.culled,
            barrier_batches,
            image_barriers,
            buffer_barriers,
            memory: reporter.memory(),
            requirements: Needs::new(Requirements::of_variant(graph, sizes.variant)),
        }
    }

    /// Every barrier, in the order recorded.
    pub fn barriers(&self) -> impl Iterator<Item = &BarrierRow> {
        self.passes.iter().flat_map(|pass| &pass.barriers).chain(&self.epilogue)
    }
}

impl<'a> Reporter<'a, '_> {
    fn pass_name(&self, step: u32) -> &'a str {
        &self.graph[self.variant.steps[step as usize].pass].name
    }

    /// A resource holds its memory from the start of its first user's batch.
    fn first_user(&self, id: ResourceId, from: u32) -> &'a str {
        let firsts = self.variant.steps[from as usize]
            .barriers
            .iter()
            .filter(|barrier| barrier.slice.resource == id);
        self.pass_name(firsts.filter_map(|barrier| barrier.reason.before).min().unwrap_or(from))
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let mut met: Vec<_> = self.dependencies.iter().collect();
        met.sort_unstable_by_key(|&(_, index)| index);
        let row = |(&(hazard, scopes, layouts), _): (&(_, [Scope; 2], [Layout; 2]), _)| {
            let [src, dst] = scopes.map(|it| it.to_string());
            let transition = (layouts[0] != layouts[1]).then(|| layouts.map(|it| it.to_string()));
            Dependency { hazard, src, dst, transition }
        };
        met.into_iter().map(row).collect()
    }

    fn passes(&mut self) -> Vec<PassRow<'a>> {
        let (graph, variant) = (self.graph, self.variant);
        let row = |steps: &[Step]| {
            let pass = &graph[steps[0].pass];
            let barriers = steps.iter().flat_map(|it| it.barriers.iter().map(|b| (b, it.part)));
            PassRow {
                name: &pass.name,
                kind: pass_kind(pass),
                host_recorded: pass.is_host_recorded(),
                conditional: pass.condition.is_some(),
                barriers: barriers.map(|(barrier, part)| self.barrier(barrier, part)).collect(),
                ordering: steps[0].ordering.map(|scopes| scopes.map(|it| it.to_string())),
            }
        };
        variant.steps.chunk_by(|a, b| a.pass == b.pass).map(row).collect()
    }

    fn barrier(&mut self, barrier: &Barrier, part: u32) -> BarrierRow {
        let scopes = [self.placed.source(barrier), barrier.dst];
        let key = (barrier.reason.hazard, scopes, [barrier.old_layout, barrier.new_layout]);
        let next = self.dependencies.len();
        BarrierRow {
            resource: self.graph.describe_slice(barrier.slice),
            part,
            reason: self.reason(barrier),
            dependency: *self.dependencies.entry(key).or_insert(next),
        }
    }

    fn reason(&self, barrier: &Barrier) -> String {
        let (earlier, later) = match self.graph[barrier.slice.resource].ownership {
            Ownership::History { .. } | Ownership::Persistent { .. } | Ownership::Transient => {
                ("an earlier frame", "the next frame")
            }
            Ownership::Export { .. } => ("the host or the last frame", "the host"),
            _ => ("the host", "the host"),
        };
        let earlier = barrier.reason.after.map_or(earlier, |step| self.pass_name(step));
        let later = barrier.reason.before.map_or(later, |step| self.pass_name(step));
        match barrier.reason.hazard {
            Hazard::FirstUse => [later, " takes over its memory"].concat(),
            Hazard::ReadAfterWrite => [later, " reads what ", earlier, " wrote"].concat(),
            Hazard::WriteAfterRead => [later, " overwrites what ", earlier, " read"].concat(),
            Hazard::WriteAfterWrite => [later, " writes it after ", earlier, " did"].concat(),
            Hazard::Transition => [later, " needs it in another state than ", earlier].concat(),
            Hazard::FrameEnd => ["it goes from ", earlier, " to ", later].concat(),
        }
    }

    fn shape(&self, id: ResourceId) -> String {
        match (&self.graph[id].kind, self.sizes.get(id)) {
            (ResourceKind::Image(image), Some(Size::Image { extent, mips })) => {
                let mut text = format!("{} {}x{}", image.format, extent[0], extent[1]);
                if extent[2] > 1 {
                    text += &format!("x{}", extent[2]);
                }
                let counts = [("mips", mips), ("layers", image.layers), ("samples", image.samples)];
                for (word, count) in counts.into_iter().filter(|&(_, count)| count > 1) {
                    text += &format!(" {word} {count}");
                }
                text
            }
            (ResourceKind::Buffer(buffer), Some(Size::Buffer { bytes })) => {
                format!("buffer of {} x {} B", bytes / u64::from(buffer.stride), buffer.stride)
            }
            _ => "acceleration structure".to_owned(),
        }
    }

    fn memory(&self) -> Memory<'a> {
        let (mut placements, mut long_lived) = (Vec::new(), Vec::new());
        for need in &self.variant.resources {
            let (id, resource) = (need.resource, &self.graph[need.resource]);
            if let Some((lifetime, place)) = need.lifetime.zip(self.placed.get(id)) {
                placements.push(PlacementRow {
                    resource: &resource.name,
                    heap: place.heap,
                    offset: place.offset,
                    size: place.size,
                    shape: self.shape(id),
                    first_pass: self.first_user(id, lifetime.first),
                    last_pass: self.pass_name(lifetime.last),
                });
            } else if let Some(kind) = resource_kind(resource) {
                let (size, shape) = (self.sizes.estimate(self.graph, id), self.shape(id));
                long_lived.push(LongLivedRow { resource: &resource.name, kind, size, shape });
            }
        }
        Memory {
            heap_bytes: self.placed.heap_bytes(),
            peak_live_bytes: self.placed.peak_live_bytes,
            unshared_bytes: placements.iter().map(|it| it.size).sum(),
            owned_bytes: self.sizes.owned_bytes(self.graph, self.placed),
            placements,
            long_lived,
        }
    }
}

impl Needs {
    fn new(needs: Requirements) -> Self {
        let import = |it: ImportNeeds| ImportRow {
            usage: names(it.usage),
            first_stages: names(it.first_stages),
        };
        Self {
            features: needs.features.iter().map(|it| it.name()).collect(),
            optional_features: needs.optional_features.iter().map(|it| it.name()).collect(),
            extensions: needs.extensions.union(&needs.engine_extensions).copied().collect(),
            formats: needs.formats.into_iter().map(|(it, has)| (it.name(), names(has))).collect(),
            limits: needs.limits.into_iter().map(|(it, value)| (it.name(), value)).collect(),
            imports: needs.imports.into_iter().map(|(name, it)| (name, import(it))).collect(),
        }
    }
}
