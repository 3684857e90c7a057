//! Each pipeline of each pass, with the descriptor sets and push constants that go with it.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use rgraph_plan::{Format, Pass, PassPipeline, PushValue, Record, Scalar};
use rustc_hash::FxHashMap;

use super::resources::Resources;
use super::sets::{Sets, Write};
use super::values::Values;
use super::views::Views;
use crate::{Error, Program, raw};

/// How many sets with adjacent numbers one call binds.
const SETS_AT_ONCE: usize = 8;

pub(crate) struct Bound {
    pub point: vk::PipelineBindPoint,
    pub pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub push_stages: vk::ShaderStageFlags,
    sets: Range<usize>,
    /// Its set, if it has just one.
    only_set: Option<(u32, usize)>,
    push: Range<usize>,
    fills: Range<usize>,
    /// The push block's record, which may be smaller than its range.
    record: Option<Arc<Record>>,
    /// Whether the host has written its push bytes since the frame began.
    host_filled: bool,
}

#[derive(Default)]
pub(crate) struct Pipelines {
    pub all: Vec<Bound>,
    /// A set's number, and its place in [`Sets::current`].
    sets: Vec<(u32, usize)>,
    push: Vec<u8>,
    fills: Vec<PushValue>,
    /// The values that change from frame to frame, each with its place in `all`.
    varying: Vec<(usize, PushValue)>,
    host_filled: Vec<usize>,
    /// By `Pass` and by `Pass/pipeline`.
    by_name: FxHashMap<String, Vec<usize>>,
}

/// What pipelines are put together from.
pub(crate) struct Parts<'a> {
    pub program: &'a Program,
    pub swapchain: Format,
    pub resources: &'a Resources,
    pub views: &'a mut Views,
    pub sets: &'a mut Sets,
    pub values: &'a mut Values,
}

/// Writes one value into `window`, which holds a push block's bytes from `start` on.
fn fill(window: &mut [u8], start: usize, push: &PushValue, values: &Values) {
    let value = values[push.value];
    let bits = match push.scalar {
        Scalar::F16 => half::f16::from_f64(value.to_f64()).to_bits().into(),
        Scalar::F32 => (value.to_f64() as f32).to_bits().into(),
        Scalar::F64 => value.to_f64().to_bits(),
        _ => raw::wrapping(value),
    };
    let size = push.scalar.size() as usize;
    let place =
        (push.offset as usize).checked_sub(start).and_then(|at| window.get_mut(at..at + size));
    if let Some(place) = place {
        place.copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}

impl Pipelines {
    /// Adds one pipeline of the pass at `position`.
    pub fn add(
        &mut self,
        parts: &mut Parts<'_>,
        position: usize,
        pass: &Pass,
        bound: &PassPipeline,
    ) -> Result<(), Error> {
        let (program, graph) = (parts.program, parts.program.graph());
        let pipeline = &graph[bound.pipeline];
        let layout = &graph[pipeline.layout];
        let (first_set, first_byte, first_fill) =
            (self.sets.len(), self.push.len(), self.fills.len());
        for (number, &set) in (0..).zip(&layout.sets) {
            let descriptors = bound.descriptors.iter().filter(|it| it.set == number);
            let writes =
                descriptors.map(|it| Write::new(program, parts.resources, parts.views, set, it));
            let writes = writes.collect::<Result<Vec<_>, _>>()?;
            if graph[set].host {
                let host = parts.sets.add_host(graph, set, writes)?;
                let mut bindings =
                    pipeline.modules.iter().flat_map(|&id| &graph[id].entry.bindings);
                if bindings.any(|binding| binding.set == number) && runtime_uses(pass, bound) {
                    host.users.add(position, pass);
                }
                self.sets.push((number, host.id));
            } else if !writes.is_empty() {
                self.sets.push((number, parts.sets.add(set, writes)));
            }
        }
        self.push.resize(first_byte + layout.push_size.next_multiple_of(4) as usize, 0);
        for push in &bound.push {
            if parts.values.watch(graph, push.value) {
                self.varying.push((self.all.len(), *push));
            }
            fill(&mut self.push[first_byte..], 0, push, parts.values);
        }
        self.fills.extend(&bound.push);
        if layout.push_size > 0 {
            for name in push_names(pass, bound) {
                self.by_name.entry(name).or_default().push(self.all.len());
            }
        }
        self.all.push(Bound {
            point: if pipeline.graphics.is_some() {
                vk::PipelineBindPoint::GRAPHICS
            } else {
                vk::PipelineBindPoint::COMPUTE
            },
            pipeline: program.pipeline_of(bound.pipeline, parts.swapchain, &pass.name)?,
            layout: program.layout_of(pipeline.layout)?,
            push_stages: raw::shader_stages(&layout.push_stages),
            sets: first_set..self.sets.len(),
            only_set: <[_; 1]>::try_from(&self.sets[first_set..]).ok().map(|[set]| set),
            push: first_byte..self.push.len(),
            fills: first_fill..self.fills.len(),
            record: bound.push_record.clone(),
            host_filled: false,
        });
        self.host_filled.reserve(self.all.len());
        Ok(())
    }

    /// Whether a pipeline's push block is the one of this name, or has the same record.
    pub fn shares_block(&self, id: usize, name: &str) -> bool {
        let named = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        named.contains(&id) || named.iter().any(|&it| self.all[it].record == self.all[id].record)
    }

    /// Refuses bytes that are not of the size of a pipeline's push block.
    pub fn check_push(&self, id: usize, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let bound = &self.all[id];
        let size = bound.record.as_ref().map_or(bound.push.len(), |record| record.size as usize);
        if bytes.len() == size || bytes.len() == bound.push.len() {
            return Ok(());
        }
        Err(Error::Size { name: name.to_owned(), expected: size as u64, given: bytes.len() as u64 })
    }

    /// Takes the host's bytes for this frame. [`Self::refresh`] puts the graph's over them.
    pub fn set_push(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let ids = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        ids.iter().try_for_each(|&id| self.check_push(id, name, bytes))?;
        for &id in ids {
            let bound = &mut self.all[id];
            self.push[bound.push.clone()].iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
            if !std::mem::replace(&mut bound.host_filled, true) {
                self.host_filled.push(id);
            }
        }
        Ok(())
    }

    fn refill(&mut self, id: usize, values: &Values) {
        let bound = &self.all[id];
        for push in &self.fills[bound.fills.clone()] {
            fill(&mut self.push[bound.push.clone()], 0, push, values);
        }
    }

    /// Forgets the host's bytes of the last frame.
    pub fn reset(&mut self, values: &Values) {
        while let Some(id) = self.host_filled.pop() {
            self.all[id].host_filled = false;
            self.push[self.all[id].push.clone()].fill(0);
            self.refill(id, values);
        }
    }

    pub fn refresh(&mut self, values: &Values) {
        for at in 0..self.host_filled.len() {
            self.refill(self.host_filled[at], values);
        }
        for (id, push) in &self.varying {
            fill(&mut self.push[self.all[*id].push.clone()], 0, push, values);
        }
    }

    /// Binds a pipeline unless it is `last`, then its sets and push constants.
    ///
    /// # Safety
    /// `commands` is recording, `last` is null or bound in it, and `current` is up to date.
    #[inline(always)]
    pub unsafe fn bind(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        id: usize,
        current: &[vk::DescriptorSet],
        last: &mut vk::Pipeline,
    ) {
        let bound = &self.all[id];
        // SAFETY: the caller vouches for the command buffer; the sets and bytes fit the layout.
        unsafe {
            if std::mem::replace(last, bound.pipeline) != bound.pipeline {
                device.cmd_bind_pipeline(commands, bound.point, bound.pipeline);
            }
            match bound.only_set {
                Some((number, id)) if current[id] != vk::DescriptorSet::null() => {
                    let (point, set) = (bound.point, std::slice::from_ref(&current[id]));
                    device.cmd_bind_descriptor_sets(commands, point, bound.layout, number, set, &[])
                }
                _ => bind_sets(device, commands, bound, &self.sets[bound.sets.clone()], current),
            }
            if !bound.push.is_empty() {
                device.cmd_push_constants(
                    commands,
                    bound.layout,
                    bound.push_stages,
                    0,
                    &self.push[bound.push.clone()],
                );
            }
        }
    }

    /// Pushes the host's bytes, with the graph's values over them.
    ///
    /// # Safety
    /// `commands` is recording.
    pub unsafe fn push_over(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        id: usize,
        bytes: &[u8],
        values: &Values,
    ) {
        /// Devices seldom take more, and a longer block goes in pieces.
        const WINDOW: usize = 256;
        let bound = &self.all[id];
        for start in (0..bound.push.len()).step_by(WINDOW) {
            let window = &mut [0; WINDOW][..WINDOW.min(bound.push.len() - start)];
            let given = bytes.get(start..).unwrap_or_default();
            let shared = given.len().min(window.len());
            window[..shared].copy_from_slice(&given[..shared]);
            self.fills[bound.fills.clone()]
                .iter()
                .for_each(|push| fill(window, start, push, values));
            // SAFETY: the caller vouches for the command buffer, and the bytes lie in the range.
            unsafe {
                device.cmd_push_constants(
                    commands,
                    bound.layout,
                    bound.push_stages,
                    start as u32,
                    window,
                )
            };
        }
    }
}

/// Binds the sets that have been given, those with adjacent numbers in one call.
///
/// # Safety
/// As for [`Pipelines::bind`].
#[inline(never)]
unsafe fn bind_sets(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    bound: &Bound,
    mut rest: &[(u32, usize)],
    current: &[vk::DescriptorSet],
) {
    // SAFETY: the caller vouches for the command buffer, and the sets fit the layout.
    unsafe {
        while let Some(&(first, _)) = rest.first() {
            let (mut sets, mut count) = ([vk::DescriptorSet::null(); SETS_AT_ONCE], 0);
            for (set, &(number, id)) in sets.iter_mut().zip(rest) {
                if number != first + count as u32 || current[id] == vk::DescriptorSet::null() {
                    break;
                }
                (*set, count) = (current[id], count + 1);
            }
            if count > 0 {
                device.cmd_bind_descriptor_sets(
                    commands,
                    bound.point,
                    bound.layout,
                    first,
                    &sets[..count],
                    &[],
                );
            }
            rest = &rest[count.max(1)..];
        }
    }
}

/// Whether the runtime itself dispatches or draws with this pipeline of the pass.
fn runtime_uses(pass: &Pass, bound: &PassPipeline) -> bool {
    match &pass.work {
        rgraph_plan::Work::Raster(raster) => raster
            .draws
            .iter()
            .any(|draw| std::ptr::eq(&raster.pipelines[draw.pipeline as usize], bound)),
        _ => !pass.is_host_recorded(),
    }
}

/// The names by which the host fills a pipeline's push block.
pub(super) fn push_names(pass: &Pass, bound: &PassPipeline) -> impl Iterator<Item = String> {
    let full = (!bound.name.is_empty()).then(|| format!("{}/{}", pass.name, bound.name));
    full.into_iter().chain([pass.name.clone()])
}
