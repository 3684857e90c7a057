//! A growing array on the device, whose parts come and go.

use std::ops::Range;

use bytemuck::Pod;
use range_alloc::RangeAllocator;
use rgraph_host::{Buffer, Gpu};

use crate::Error;

const FIRST_CAPACITY: u32 = 1024;
/// Draws give their first vertex as an `i32`.
const MAX_CAPACITY: u32 = i32::MAX as u32;

/// The host keeps a copy, from which the Direct path transforms and a larger buffer is filled.
pub(crate) struct Arena<T> {
    /// What the elements are called in an error.
    what: &'static str,
    elements: Vec<T>,
    ranges: RangeAllocator<u32>,
    /// What `buffer` lacks.
    unwritten: Vec<Range<u32>>,
    buffer: Buffer,
}

impl<T: Pod> Arena<T> {
    pub fn new(gpu: &Gpu, what: &'static str) -> Result<Self, Error> {
        Ok(Self {
            what,
            elements: Vec::new(),
            ranges: RangeAllocator::new(0..MAX_CAPACITY),
            unwritten: Vec::new(),
            buffer: gpu.buffer(Self::bytes(FIRST_CAPACITY))?,
        })
    }

    fn bytes(count: u32) -> u64 {
        u64::from(count) * size_of::<T>() as u64
    }

    /// The length of the device's buffer.
    pub fn capacity(&self) -> u32 {
        (self.buffer.size() / Self::bytes(1)) as u32
    }

    pub fn insert(
        &mut self,
        values: impl ExactSizeIterator<Item = T>,
    ) -> Result<Range<u32>, Error> {
        let count = Error::check_count(self.what, values.len() as u64)?;
        if count == 0 {
            return Ok(0..0);
        }
        let range = self.ranges.allocate_range(count).map_err(|_| Error::TooMany {
            what: self.what,
            count: self.elements.len() as u64 + u64::from(count),
        })?;
        self.elements.resize(self.elements.len().max(range.end as usize), T::zeroed());
        let places = &mut self.elements[range.start as usize..];
        places.iter_mut().zip(values).for_each(|(place, value)| *place = value);
        match self.unwritten.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.unwritten.push(range.clone()),
        }
        Ok(range)
    }

    pub fn remove(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.ranges.free_range(range);
        }
    }

    pub fn get(&self, range: Range<u32>) -> &[T] {
        &self.elements[range.start as usize..range.end as usize]
    }

    /// Brings the device's buffer up to date for the next frame. Frames in flight keep their data.
    pub fn upload(&mut self, gpu: &Gpu) -> Result<(), Error> {
        let capacity = self.capacity();
        if self.elements.len() > capacity as usize {
            // What has been removed since needs no room: it may be why an earlier call failed.
            let end = self.ranges.allocated_ranges().last().map_or(0, |range| range.end);
            if end > capacity {
                let larger = (capacity + capacity / 2).max(end + end / 8).min(MAX_CAPACITY);
                self.buffer = gpu.buffer(Self::bytes(larger))?;
            }
            self.elements.truncate(end as usize);
            self.unwritten.clear();
            self.unwritten.push(0..self.elements.len() as u32);
        }
        for range in self.unwritten.iter().filter(|range| !range.is_empty()) {
            let bytes = bytemuck::cast_slice(self.get(range.clone()));
            self.buffer.write(Self::bytes(range.start), bytes)?;
        }
        self.unwritten.clear();
        Ok(())
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }
}
