//! Finds things by name without allocating.

use rgraph_plan::{Graph, ResourceId, Variant};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;

/// The ids that bear each name of one kind.
pub(crate) struct Index {
    kind: &'static str,
    ids: FxHashMap<String, Vec<usize>>,
}

impl Index {
    fn new<'a>(kind: &'static str, names: impl Iterator<Item = &'a String>) -> Self {
        let mut ids = FxHashMap::<_, Vec<_>>::default();
        for (id, name) in names.enumerate() {
            ids.entry(name.clone()).or_default().push(id);
        }
        Self { kind, ids }
    }

    /// At least one.
    pub fn get(&self, name: &str) -> Result<&[usize], Error> {
        self.ids
            .get(name)
            .map(Vec::as_slice)
            .ok_or_else(|| Error::unknown(self.kind, name, self.ids.keys()))
    }
}

pub(crate) struct Directory {
    pub params: Index,
    pub flags: Index,
    pub extents: Index,
    pub rects: Index,
    pub groups: Index,
    /// The variant's, by position.
    pub passes: Index,
    /// `None` for a name that only other variants touch.
    resources: FxHashMap<String, Option<ResourceId>>,
    /// Every variant's push blocks.
    pub push_blocks: FxHashSet<String>,
}

impl Directory {
    pub fn new(graph: &Graph, variant: &Variant) -> Self {
        let mut resources: FxHashMap<_, _> =
            graph.resources.iter().map(|it| (it.name.clone(), None)).collect();
        resources.extend(
            variant
                .resources
                .iter()
                .map(|need| (graph[need.resource].name.clone(), Some(need.resource))),
        );
        let mut push_blocks = FxHashSet::default();
        for pass in &graph.passes {
            for bound in
                pass.pipelines().iter().filter(|it| graph[graph[it.pipeline].layout].push_size > 0)
            {
                push_blocks.extend(super::pipelines::push_names(pass, bound));
            }
        }
        let passes = variant.steps.iter().filter(|step| step.part == 0);
        Self {
            params: Index::new("param", graph.params.iter().map(|it| &it.name)),
            flags: Index::new("flag", graph.flags.iter().map(|it| &it.name)),
            extents: Index::new("dynamic extent", graph.dynamic_extents.iter().map(|it| &it.name)),
            rects: Index::new("rect", graph.rects.iter().map(|it| &it.name)),
            groups: Index::new("history group", graph.history_groups.iter().map(|it| &it.name)),
            passes: Index::new("running pass", passes.map(|step| &graph[step.pass].name)),
            resources,
            push_blocks,
        }
    }

    /// The resource of this name, if the variant touches it.
    pub fn resource(&self, name: &str) -> Result<Option<ResourceId>, Error> {
        self.resources
            .get(name)
            .copied()
            .ok_or_else(|| Error::unknown("resource", name, self.resources.keys()))
    }

    /// The resource of this name, which the variant must touch.
    pub fn touched(&self, name: &str) -> Result<ResourceId, Error> {
        self.resource(name)?.ok_or_else(|| Error::Shape {
            name: name.to_owned(),
            problem: "is not used with these options",
        })
    }
}
