//! Hashes that tell whether two graphs agree on a layout, or on all that the host sees.
//!
//! They leave out comments and table positions, and are the same on every platform.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Attachment, Graph, Input, LayoutId, Ownership, Pass, PassPipeline, Record, Resource,
    ResourceKind, SetLayout, Type, Work,
};

/// A stable hash of part of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(pub u64);

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

fn hash(value: impl Serialize) -> Fingerprint {
    let mut bytes = Vec::with_capacity(blake3::BLOCK_LEN * 2);
    ciborium::into_writer(&value, &mut bytes).expect("plain data encodes into memory");
    let digest = blake3::hash(&bytes);
    Fingerprint(u64::from_le_bytes(std::array::from_fn(|index| digest.as_bytes()[index])))
}

/// Generated types spell out names, while a shader's ABI doesn't know them.
#[derive(Clone, Copy, PartialEq)]
enum Names {
    Counted,
    Ignored,
}

impl Names {
    fn of(self, name: &str) -> Option<&str> {
        (self == Self::Counted).then_some(name)
    }

    fn ty(self, ty: &Type) -> Fingerprint {
        match ty {
            Type::Array { element, count, stride } => hash((self.ty(element), count, stride)),
            Type::Record(record) => self.record(record),
            Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. } => hash(ty),
        }
    }

    fn record(self, record: &Record) -> Fingerprint {
        let fields = record.fields.iter().map(|it| (self.of(&it.name), it.offset, self.ty(&it.ty)));
        hash((self.of(&record.name), record.size, fields.collect::<Vec<_>>()))
    }

    fn set(self, set: &SetLayout) -> Fingerprint {
        let bindings = (set.bindings.iter())
            .map(|it| (it.binding, it.kind, it.count, it.element.as_ref().map(|ty| self.ty(ty))));
        hash((self.of(&set.name), set.host, &set.stages, bindings.collect::<Vec<_>>()))
    }
}

impl Graph {
    /// A hash of a pipeline layout's sets, element layouts and push range, but of no name.
    pub fn layout_fingerprint(&self, id: LayoutId) -> Fingerprint {
        let layout = &self[id];
        let sets: Vec<_> = layout.sets.iter().map(|&set| Names::Ignored.set(&self[set])).collect();
        hash((sets, layout.push_size, &layout.push_stages))
    }

    /// A hash of all that generated types and the host's own pipelines depend on.
    /// A reload needs it unchanged.
    ///
    /// It pins the ids of options, flags, params, extents, rectangles and history groups, and
    /// the names of all else that the host sees. Defaults, ranges, sizes, shaders and whatever
    /// is private to the graph may differ.
    pub fn interface_fingerprint(&self) -> Fingerprint {
        fn names(inputs: &[Input]) -> Vec<&str> {
            inputs.iter().map(|input| input.name.as_str()).collect()
        }
        fn set(members: impl Iterator<Item = Fingerprint>) -> BTreeSet<Fingerprint> {
            members.collect()
        }
        let options: Vec<_> = self.options.iter().map(|it| (&it.name, &it.values)).collect();
        let params: Vec<_> =
            self.params.iter().map(|it| (&it.name, it.ty, it.sizes_resources)).collect();
        let dynamic_extents: Vec<_> = self.dynamic_extents.iter().map(|it| &it.name).collect();
        let rects: Vec<_> = self.rects.iter().map(|it| &it.name).collect();
        hash((
            (&self.name, options, params, dynamic_extents, rects),
            [&self.flags, &self.host_extents, &self.history_groups].map(|inputs| names(inputs)),
            set(self.records.iter().map(|record| Names::Counted.record(record))),
            set(self.set_layouts.iter().filter(|it| it.host).map(|it| Names::Counted.set(it))),
            set(self.resources.iter().filter_map(resource_interface)),
            set(self.passes.iter().filter_map(|pass| self.pass_interface(pass))),
        ))
    }

    fn pass_interface(&self, pass: &Pass) -> Option<Fingerprint> {
        let host = pass.is_host_recorded();
        let pipelines: Vec<_> = (pass.pipelines().iter())
            .map(|pipeline| {
                (&pipeline.name, host_push(pipeline), host.then(|| self.host_sets(pipeline)))
            })
            .filter(|(_, push, _)| host || push.is_some())
            .collect();
        let touched = pass.uses.iter().filter(|_| host).map(|it| it.view.slice);
        let mut touched: Vec<_> =
            touched.map(|it| (&self[it.resource].name, it.side as u8)).collect();
        touched.sort_unstable();
        touched.dedup();
        let attachments = host.then(|| self.attachments(pass));
        (host || !pipelines.is_empty()).then(|| hash((&pass.name, attachments, pipelines, touched)))
    }

    /// The numbers at which a callback binds the host's sets.
    fn host_sets(&self, pipeline: &PassPipeline) -> Fingerprint {
        let sets = self[self[pipeline.pipeline].layout].sets.iter().map(|&set| &self[set]);
        let hosted = sets.enumerate().filter(|(_, set)| set.host);
        hash(hosted.map(|(number, set)| (number, &set.name)).collect::<Vec<_>>())
    }

    /// What the host's own pipelines for a pass are built against.
    fn attachments(&self, pass: &Pass) -> Option<Fingerprint> {
        let Work::Raster(raster) = &pass.work else { return None };
        let describe = |Attachment { view, .. }: &Attachment| {
            (view.format, view.layout, self[view.slice.resource].image().map(|it| it.samples))
        };
        let groups = [raster.colors.as_slice(), raster.depth.as_slice(), raster.stencil.as_slice()];
        Some(hash(groups.map(|group| group.iter().map(describe).collect::<Vec<_>>())))
    }
}

fn resource_interface(resource: &Resource) -> Option<Fingerprint> {
    let ownership = match resource.ownership {
        Ownership::Transient | Ownership::History { .. } | Ownership::Persistent { .. } => None,
        seen => Some(seen),
    }?;
    let kind = match &resource.kind {
        ResourceKind::Image(it) => hash((it.format, it.layers, it.samples, it.view_type)),
        ResourceKind::Buffer(it) => hash((Names::Counted.ty(&it.element), it.stride)),
        ResourceKind::AccelerationStructure => hash(()),
    };
    Some(hash((&resource.name, ownership, kind)))
}

/// The push block and which of it the graph fills, if any member is left for the host.
fn host_push(pipeline: &PassPipeline) -> Option<Fingerprint> {
    let record = pipeline.push_record.as_ref()?;
    let filled: BTreeSet<u32> = pipeline.push.iter().map(|value| value.offset).collect();
    (record.fields.iter().any(|field| !filled.contains(&field.offset)))
        .then(|| hash((Names::Counted.record(record), filled)))
}
