//! The tables that a graph's variants share. Equal entries are stored once.

use std::hash::Hash;
use std::ops::Index;
use std::sync::Arc;

use indexmap::IndexSet;
use rgraph_plan::*;
use rustc_hash::FxBuildHasher;

use super::Exprs;

pub type Table<T> = IndexSet<T, FxBuildHasher>;

/// The index of `entry` in `table`, which gets it if it is new.
pub fn intern<T: Hash + Eq>(table: &mut Table<T>, entry: T) -> u32 {
    table.insert_full(entry).0 as u32
}

/// A [`Graph`] in the making. Resources have no usage and no resting state yet.
#[derive(Debug, Default)]
pub struct Tables {
    pub exprs: Exprs,
    pub options: Vec<GraphOption>,
    pub flags: Table<Input>,
    pub params: Table<Param>,
    pub host_extents: Table<Input>,
    pub dynamic_extents: Table<DynamicExtent>,
    pub rects: Table<Rect>,
    pub history_groups: Table<Input>,
    pub records: Vec<Record>,
    pub resources: Table<Resource>,
    pub samplers: Table<Sampler>,
    pub modules: Table<Arc<Module>>,
    pub set_layouts: Table<SetLayout>,
    pub layouts: Table<PipelineLayout>,
    pub pipelines: Table<Pipeline>,
    pub passes: Table<Pass>,
}

impl Index<ResourceId> for Tables {
    type Output = Resource;

    fn index(&self, id: ResourceId) -> &Resource {
        &self.resources[id.index()]
    }
}

impl Tables {
    /// The expressions that decide how much memory a resource takes.
    pub fn size_of(resource: &Resource) -> Vec<ExprId> {
        match &resource.kind {
            ResourceKind::Image(image) => [&image.extent[..], &[image.mips]].concat(),
            ResourceKind::Buffer(buffer) => vec![buffer.count],
            ResourceKind::AccelerationStructure => Vec::new(),
        }
    }

    /// A slice as the user would write it, in backquotes.
    pub fn describe(&self, slice: Slice) -> String {
        let resource = &self[slice.resource];
        let mut text = match slice.side {
            Side::Current => resource.name.clone(),
            Side::Previous => format!("previous({})", resource.name),
        };
        let count = |id| self.exprs.term(id).constant().and_then(Number::to_integer::<u64>);
        let part = |range: Interval, unit: u64, count: Option<u64>| {
            let (start, end) = (range.start / unit, range.end.div_ceil(unit));
            match range.end {
                _ if start == 0 && (range.end == Interval::REST || count == Some(end)) => None,
                Interval::REST => Some(format!("{start}..")),
                _ if end == start + 1 => Some(start.to_string()),
                _ => Some(format!("{start}..{end}")),
            }
        };
        match (slice.region, &resource.kind) {
            (Region::Image { aspects, mips, layers }, ResourceKind::Image(image)) => {
                text.extend(part(mips, 1, count(image.mips)).map(|part| format!(".mip({part})")));
                let layers = part(layers, 1, Some(image.layers.into()));
                text.extend(layers.map(|part| format!(".layer({part})")));
                if aspects == Aspects::STENCIL && aspects != resource.aspects() {
                    text += ".stencil";
                }
            }
            (Region::Bytes(bytes), ResourceKind::Buffer(buffer)) => {
                let elements = part(bytes, buffer.stride.into(), count(buffer.count));
                text.extend(elements.map(|part| format!("[{part}]")));
            }
            _ => {}
        }
        format!("`{text}`")
    }
}
