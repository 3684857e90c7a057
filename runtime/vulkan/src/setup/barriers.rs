//! Lowers a plan's barriers. Only a layout transition needs an image barrier; everything else
//! is a global memory barrier, which is what drivers make of it anyway.

use std::ops::Range;

use ash::vk;
use rgraph_plan::{
    Access, Barrier, Capabilities, Placed, ResourceId, Scope, Slice, Source, Stages,
};
use rustc_hash::FxHashSet;

use super::resources::Resources;
use crate::raw;

/// The barriers before one step.
#[derive(Clone, Default)]
pub(crate) struct Batch {
    memory: Range<usize>,
    images: Range<usize>,
    /// Whether the memory barriers take a call of their own, before the transitions.
    apart: bool,
}

/// A batch with transitions of images that differ from frame to frame. Those come last in it.
struct VaryingBatch {
    batch: usize,
    first: usize,
    transitions: Vec<(Slice, vk::ImageMemoryBarrier2<'static>)>,
}

#[derive(Default)]
pub(crate) struct Barriers {
    batches: Vec<Batch>,
    memory: Vec<vk::MemoryBarrier2<'static>>,
    images: Vec<vk::ImageMemoryBarrier2<'static>>,
    varying: Vec<VaryingBatch>,
    /// The transients that share bytes with another.
    aliased: FxHashSet<ResourceId>,
}

impl Barriers {
    pub fn new(placed: &Placed) -> Self {
        let mut placements: Vec<_> = placed.placements.iter().collect();
        placements.sort_unstable_by_key(|it| (it.heap, it.offset));
        let mut aliased = FxHashSet::default();
        for heap in placements.chunk_by(|a, b| a.heap == b.heap) {
            let mut furthest = heap[0];
            for next in &heap[1..] {
                if next.offset < furthest.offset + furthest.size {
                    aliased.extend([furthest.resource, next.resource]);
                }
                furthest = std::cmp::max_by_key(furthest, *next, |it| it.offset + it.size);
            }
        }
        Self { aliased, ..Self::default() }
    }

    /// Adds the next batch. `may_follow_a_write` says whether the reads that a barrier waits for
    /// may be left out, with no transition since the write before them.
    pub fn add(
        &mut self,
        device: &Capabilities,
        resources: &Resources,
        barriers: &[Barrier],
        ordering: Option<[Scope; 2]>,
        placed: &Placed,
        may_follow_a_write: impl Fn(&Barrier) -> bool,
    ) {
        let (first_memory, first_image) = (self.memory.len(), self.images.len());
        let mut global: Vec<[Scope; 2]> = ordering.into_iter().collect();
        let (mut transitions, mut follows_an_alias) = (Vec::new(), false);
        for barrier @ &Barrier { slice, src, dst, old_layout, new_layout, .. } in barriers {
            let entry = &resources[slice.resource];
            if entry.is_empty(slice.region) {
                continue;
            }
            let [mut before, mut dst] = [placed.source(barrier), dst].map(|it| device.nameable(it));
            // Older validation layers take any storage descriptor for read, and it costs nothing.
            if dst.access.contains(Access::SHADER_STORAGE_WRITE) {
                dst.access |= Access::SHADER_STORAGE_READ;
            }
            let transition = entry.image().is_some() && old_layout != new_layout;
            // If a reader is skipped, older validation layers lose the chain through it from the
            // last write to this transition.
            if transition && !before.is_write() && may_follow_a_write(barrier) {
                before |= Scope::new(Stages::ALL_COMMANDS, Access::MEMORY_WRITE);
            }
            // An execution dependency is all that a write after reads needs, but NVIDIA's driver
            // 580 can drop a barrier that names no source access. Naming the reads costs nothing.
            if before.access.is_empty() && !before.stages.is_empty() {
                before.access = Access::MEMORY_READ;
            }
            if transition {
                let (image, range) = resources.subresources(slice);
                let lowered =
                    raw::image_barrier(image, range, (before, old_layout), (dst, new_layout));
                if entry.varies() {
                    transitions.push((slice, lowered));
                } else {
                    self.images.push(lowered);
                }
            }
            let memory_is_written = src == Source::Memory && before.is_write();
            if transition && memory_is_written && self.aliased.contains(&slice.resource) {
                // An image barrier covers no write that went through another resource, and the
                // barriers of one call are not ordered. So a global one comes first, and chains.
                global.push([before, dst | Scope::new(before.stages, Access::empty())]);
                follows_an_alias = true;
            } else if !transition || memory_is_written {
                global.push([before, dst]);
            } else if before.stages != dst.stages {
                // A later holder of shared bytes may chain to these stages. Older validation layers
                // follow that from a buffer through an image only by a global barrier.
                global.push([before, dst].map(|it| Scope::new(it.stages, Access::empty())));
            }
        }
        let stages = |[src, dst]: &[Scope; 2]| (src.stages, dst.stages);
        global.retain(|[src, dst]| !src.stages.is_empty() && !dst.stages.is_empty());
        global.sort_unstable_by_key(stages);
        for same in global.chunk_by(|a, b| stages(a) == stages(b)) {
            let [src, dst] =
                same.iter().fold([Scope::NONE; 2], |all, one| [all[0] | one[0], all[1] | one[1]]);
            self.memory.push(raw::memory_barrier(src, dst));
        }
        if !transitions.is_empty() {
            let first = self.images.len();
            self.images.extend(transitions.iter().map(|&(_, lowered)| lowered));
            self.varying.push(VaryingBatch { batch: self.batches.len(), first, transitions });
        }
        // In a call that changes a layout, NVIDIA's driver 580 lets indirect arguments be read
        // before they are written, whatever its memory barriers say.
        let indirect = Access::INDIRECT_COMMAND_READ | Access::MEMORY_READ;
        self.batches.push(Batch {
            memory: first_memory..self.memory.len(),
            images: first_image..self.images.len(),
            apart: follows_an_alias
                || global.iter().any(|[_, dst]| dst.access.intersects(indirect)),
        });
    }

    /// Points transitions at this frame's images, and leaves out those of absent imports.
    pub fn refresh(&mut self, resources: &Resources) {
        for varying in &self.varying {
            let mut end = varying.first;
            for (slice, lowered) in &varying.transitions {
                if resources.target(*slice).is_present() {
                    let (image, range) = resources.subresources(*slice);
                    self.images[end] = lowered.image(image).subresource_range(range);
                    end += 1;
                }
            }
            self.batches[varying.batch].images.end = end;
        }
    }

    /// Records a batch, unless it is empty.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and this frame's images are alive.
    #[inline(always)]
    pub unsafe fn record(&self, device: &ash::Device, commands: vk::CommandBuffer, batch: usize) {
        let Batch { memory, images, apart } = self.batches[batch].clone();
        // SAFETY: the caller vouches for the handles, and the verifier for the layouts.
        let call = |info| unsafe { device.cmd_pipeline_barrier2(commands, &info) };
        // Some drivers copy even an empty array, unless its pointer is null.
        let mut info = vk::DependencyInfo::default();
        if !memory.is_empty() {
            info = info.memory_barriers(&self.memory[memory]);
            if apart || images.is_empty() {
                call(std::mem::take(&mut info));
            }
        }
        if !images.is_empty() {
            call(info.image_memory_barriers(&self.images[images]));
        }
    }
}
