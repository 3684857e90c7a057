//! What a retired frame gives back: readbacks and timings.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use rgraph_plan::{Graph, PassId};

use super::{FrameId, Instance};
use crate::setup::Setup;
use crate::setup::lasting::Role;
use crate::setup::resources::Stored;
use crate::{Error, Name, Result, kind};

/// How long a pass took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTiming<'a> {
    /// The pass.
    pub name: &'a str,
    /// Milliseconds on the GPU; `None` if timestamps are off or the queue has none.
    pub gpu_ms: Option<f64>,
}

struct Readback {
    name: String,
    stride: u32,
    copies: Arc<[Stored]>,
    /// Its place in the setup's `touched`.
    touched: usize,
}

/// The readbacks of the last frame in a slot. They outlive a setup that is replaced meanwhile.
#[derive(Clone, Default)]
struct Slot {
    readbacks: Arc<[Readback]>,
    written: Vec<bool>,
}

pub(super) struct Results {
    readbacks: Arc<[Readback]>,
    slots: Vec<Slot>,
    /// The newest retired frame, its graph, and the passes that it ran.
    timed: Option<(FrameId, Arc<Graph>)>,
    timings: Vec<(PassId, Option<f64>)>,
    /// For each timestamp, its ticks and whether it was written.
    stamps: Vec<[u64; 2]>,
}

impl Results {
    pub fn new(setup: &Setup, frames_in_flight: usize) -> Self {
        let slots = vec![Slot::default(); frames_in_flight];
        let mut results = Self {
            readbacks: Arc::default(),
            slots,
            timed: None,
            timings: Vec::new(),
            stamps: Vec::new(),
        };
        results.adopt(setup);
        results
    }

    /// Makes room for the results of a new setup, so that its frames needn't allocate.
    pub fn adopt(&mut self, setup: &Setup) {
        let readbacks = setup.touched.iter().enumerate().filter_map(|(touched, it)| {
            let (lasting, stride) =
                (&setup.lasting[it.lasting], setup.graph()[it.resource].buffer()?.stride);
            (lasting.role == Role::Readback).then(|| Readback {
                name: lasting.name.clone(),
                stride,
                copies: lasting.copies.clone(),
                touched,
            })
        });
        self.readbacks = readbacks.collect();
        self.slots.iter_mut().for_each(|slot| slot.written.reserve(self.readbacks.len()));
        self.timings.reserve(setup.passes.len());
        self.stamps.resize(self.stamps.len().max(2 * setup.passes.len()), [0; 2]);
    }

    pub fn submitted(&mut self, setup: &Setup, slot: usize) {
        let slot = &mut self.slots[slot];
        slot.readbacks = self.readbacks.clone();
        slot.written.clear();
        slot.written.extend(
            self.readbacks.iter().map(|it| setup.touched[it.touched].writers.any(&setup.runs)),
        );
    }

    /// # Safety
    /// `frame`, the last that `setup` submitted in `slot`, has finished.
    pub unsafe fn retired(&mut self, setup: &Setup, slot: usize, frame: FrameId) {
        let (device, stamps) = (setup.device(), &mut self.stamps[..2 * setup.passes.len()]);
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
        let read = setup.queries.get(slot).is_some_and(|pool| {
            // SAFETY: the frame reset the whole pool. Skipped passes leave theirs unavailable.
            let result = unsafe { device.raw().get_query_pool_results(**pool, 0, stamps, flags) };
            matches!(result, Ok(()) | Err(vk::Result::NOT_READY))
        });
        let mask = u64::MAX >> (u64::BITS - device.0.timestamp_bits.clamp(1, u64::BITS));
        let ms_per_tick = f64::from(device.limits().timestamp_period) / 1e6;
        let passes = setup.passes.iter().zip(stamps.as_chunks().0).zip(&setup.ran[slot]);
        self.timings.clear();
        self.timings.extend(passes.filter(|(_, ran)| **ran).map(|((slot, &[start, end]), _)| {
            let known = read && start[1] != 0 && end[1] != 0;
            (slot.pass, known.then(|| (end[0].wrapping_sub(start[0]) & mask) as f64 * ms_per_tick))
        }));
        self.timed = Some((frame, setup.choice.program.graph().clone()));
    }
}

/// Refuses a `T` that is neither a byte nor of an element's size.
pub(crate) fn check_element<T>(name: &str, stride: u32) -> Result<()> {
    if [1, stride as usize].contains(&size_of::<T>()) {
        return Ok(());
    }
    Err(Error::Size {
        name: name.to_owned(),
        expected: stride.into(),
        given: size_of::<T>() as u64,
    })
}

pub(crate) fn misaligned(name: &str) -> Error {
    Error::Shape { name: name.to_owned(), problem: "is not aligned for this type" }
}

impl Instance {
    /// What a retired frame wrote to a readback buffer, as its elements or as bytes. It can be
    /// read until a later frame is submitted in the same slot.
    pub fn readback<'n, T: Pod>(
        &self,
        frame: FrameId,
        buffer: impl Into<Name<'n, kind::Readback<T>>>,
    ) -> Result<&[T]> {
        let name = buffer.into().as_str();
        if frame.0 > self.retired
            || self.submitted - frame.0 >= self.settings.frames_in_flight as u64
        {
            return Err(Error::FrameUnavailable(frame));
        }
        let index = self.slot_of(frame);
        let slot = &self.results.slots[index];
        let found = slot
            .readbacks
            .iter()
            .zip(&slot.written)
            .find(|(it, written)| it.name == name && **written);
        let Some((stride, buffer)) =
            found.and_then(|(it, _)| Some((it.stride, it.copies[index].buffer()?)))
        else {
            self.setup.directory.resource(name)?;
            return Err(Error::NotWritten(name.to_owned()));
        };
        check_element::<T>(name, stride)?;
        buffer.invalidate()?;
        // SAFETY: the frame has finished, and no other can use this copy while `self` is borrowed.
        bytemuck::try_cast_slice(unsafe { buffer.mapped().as_ref() }).map_err(|_| misaligned(name))
    }

    /// The passes that the newest retired frame ran, in order, with their times.
    pub fn timings(&self) -> impl Iterator<Item = PassTiming<'_>> {
        self.results.timed.iter().flat_map(|(_, graph)| {
            self.results
                .timings
                .iter()
                .map(|&(pass, gpu_ms)| PassTiming { name: &graph[pass].name, gpu_ms })
        })
    }

    /// The frame that [`timings`](Self::timings) are of.
    pub fn timed_frame(&self) -> Option<FrameId> {
        self.results.timed.as_ref().map(|(frame, _)| *frame)
    }
}
