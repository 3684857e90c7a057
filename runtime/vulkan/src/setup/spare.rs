//! Memory for uploads that only other variants read, so that a host fills them all alike.

use rgraph_plan::{Graph, Ownership, Sizes};
use rustc_hash::FxHashMap;

pub(crate) struct Spare {
    /// The stride and the bytes of each such upload.
    shapes: FxHashMap<String, (u32, usize)>,
    /// They share it, since nothing reads it.
    memory: Vec<u128>,
}

impl Spare {
    pub fn new(graph: &Graph, sizes: &Sizes) -> Self {
        let mut shapes = FxHashMap::<String, (u32, usize)>::default();
        for (id, resource) in (0..).map(rgraph_plan::ResourceId).zip(&graph.resources) {
            let is_idle = resource.ownership == Ownership::Upload && sizes.get(id).is_none();
            let Some(buffer) = resource.buffer().filter(|_| is_idle) else { continue };
            let count = sizes.values[buffer.count.index()].to_integer::<u32>().unwrap_or(0);
            let shape = (buffer.stride, (count as usize).saturating_mul(buffer.stride as usize));
            // Variants may give one name several sizes.
            let longest = shapes.entry(resource.name.clone()).or_insert(shape);
            *longest = std::cmp::max_by_key(*longest, shape, |it| it.1);
        }
        let bytes = shapes.values().map(|shape| shape.1).max().unwrap_or(0);
        // Pages that the host never writes cost nothing.
        let memory = bytemuck::try_zeroed_vec(bytes.div_ceil(size_of::<u128>()));
        Self { shapes, memory: memory.unwrap_or_default() }
    }

    /// The stride of an upload that the variant doesn't touch, and bytes to stand for it.
    pub fn get(&mut self, name: &str) -> Option<(u32, &mut [u8])> {
        let &(stride, bytes) = self.shapes.get(name)?;
        Some((stride, bytemuck::cast_slice_mut(&mut self.memory).get_mut(..bytes)?))
    }
}
