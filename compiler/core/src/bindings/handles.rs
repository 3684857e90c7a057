//! A typed constant for everything that the host addresses by name.

use rgraph_plan::{Ownership, PassPipeline, Record, ResourceKind};
use rustc_hash::FxHashSet;

use super::names::{Case, doc};
use super::{Module, first_of_each};

/// Whether `push { … }` leaves some member of the block to the host.
fn leaves_members(bound: &PassPipeline, record: &Record) -> bool {
    record.fields.iter().any(|field| {
        let bytes = field.offset..field.offset.saturating_add(field.ty.size());
        let values = bound.push.iter().filter(|value| bytes.contains(&value.offset));
        values.map(|value| value.scalar.size()).sum::<u32>() < field.ty.size()
    })
}

impl Module<'_> {
    fn constant(&mut self, spelling: &str, name: &str, kind: &str, doc: &str) {
        let constant = self.constants.claim(spelling, Case::Upper);
        emit!(
            self.source,
            "    {doc}\n    pub const {constant}: rt::Name<'static, rt::kind::{kind}> = rt::Name::new({name:?});"
        );
    }

    pub(super) fn handles(&mut self) {
        let graph = self.graph;
        self.resources();
        for group in &graph.history_groups {
            let doc = doc(&group.doc, &format!("The history group {}.", group.name));
            self.constant(&format!("{} group", group.name), &group.name, "Group", &doc);
        }
        for set in
            first_of_each(&graph.set_layouts, |set| &set.name).filter(|set| !set.name.is_empty())
        {
            let doc = doc("", &format!("The set {}.", set.name));
            self.constant(&format!("{} set", set.name), &set.name, "Set", &doc);
        }
        for layout in first_of_each(&graph.layouts, |it| &it.name).filter(|it| !it.name.is_empty())
        {
            let doc = doc("", &format!("The pipeline layout {}.", layout.name));
            self.constant(&format!("{} layout", layout.name), &layout.name, "Layout", &doc);
        }
        let hosted = self.passes.iter().filter(|pass| pass.is_host_recorded());
        let pipelines: Vec<_> =
            first_of_each(hosted.flat_map(|pass| pass.pipelines()), |it| &it.name).collect();
        for bound in pipelines {
            let doc = doc("", &format!("The pipeline {:?} of a host-recorded pass.", bound.name));
            self.constant(&format!("{} pipeline", bound.name), &bound.name, "Pipeline", &doc);
        }
        self.push_blocks();
    }

    fn resources(&mut self) {
        let graph = self.graph;
        let hosted = self.passes.iter().filter(|pass| pass.is_host_recorded());
        let in_callbacks: FxHashSet<_> =
            hosted.flat_map(|pass| &pass.uses).map(|it| it.view.slice.resource.index()).collect();
        let mut seen = FxHashSet::default();
        for (index, resource) in graph.resources.iter().enumerate() {
            if resource.ownership == Ownership::Transient && !in_callbacks.contains(&index) {
                continue;
            }
            let kind = match (&resource.kind, resource.ownership) {
                (ResourceKind::Image(_), _) => "Image".into(),
                (ResourceKind::AccelerationStructure, _) => "AccelerationStructure".into(),
                (
                    ResourceKind::Buffer(buffer),
                    ownership @ (Ownership::Upload | Ownership::Readback),
                ) => {
                    format!(
                        "{ownership:?}<{}>",
                        self.records.strided(&buffer.element, buffer.stride).path
                    )
                }
                (ResourceKind::Buffer(_), _) => "Buffer".into(),
            };
            if seen.insert((&resource.name, kind.clone())) {
                let doc = doc(&resource.doc, &format!("The resource {}.", resource.name));
                self.constant(&resource.name, &resource.name, &kind, &doc);
            }
        }
    }

    fn push_blocks(&mut self) {
        let mut seen = FxHashSet::default();
        for pass in self.passes.clone() {
            for bound in pass.pipelines() {
                let Some(record) =
                    bound.push_record.as_ref().filter(|it| leaves_members(bound, it))
                else {
                    continue;
                };
                let name = match bound.name.as_str() {
                    "" => pass.name.clone(),
                    pipeline => format!("{}/{pipeline}", pass.name),
                };
                let path = self.records.record(record).path;
                if seen.insert((name.clone(), path.clone())) {
                    let (spelling, doc) =
                        (format!("{name} push"), doc("", &format!("The push block of {name}.")));
                    let alias = self.types.claim(&spelling, Case::Camel);
                    emit!(self.source, "    {doc}\n    pub type {alias} = {path};");
                    self.constant(&spelling, &name, &format!("Push<{alias}>"), &doc);
                }
            }
        }
    }
}
