//! Packers for when thousands of items live at once. They never compare items pair by pair.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::pack::{Item, Space};
use crate::runs::Runs;

/// Stacks items from the longest-lived up, which is best where lifetimes nest.
pub(super) fn stack(items: &[Item], space: Space) -> Vec<u64> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&index| Reverse(items[index].last - items[index].first));
    let mut skyline = Runs::new(u64::MAX, 0);
    let mut addresses = vec![0; items.len()];
    for index in order {
        let item = &items[index];
        let steps = item.first.into()..u64::from(item.last) + 1;
        let floor = skyline.get(steps.clone()).map(|(_, &top)| top).max().unwrap_or(0);
        addresses[index] = space.fit(floor, item);
        skyline.set(steps, addresses[index] + item.size);
    }
    addresses
}

/// Allocates and frees in the order of time, each from the smallest hole that holds it.
pub(super) fn sweep(items: &[Item], space: Space) -> Vec<u64> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&index| (items[index].first, Reverse(items[index].last)));
    let mut holes = Holes::default();
    holes.free(0, u64::MAX);
    let mut live = BinaryHeap::new();
    let mut addresses = vec![0; items.len()];
    for index in order {
        let item = &items[index];
        while let Some(&Reverse((last, start, end))) = live.peek()
            && last < item.first
        {
            live.pop();
            holes.free(start, end);
        }
        addresses[index] = holes.take(item, space);
        live.push(Reverse((item.last, addresses[index], addresses[index] + item.size)));
    }
    addresses
}

/// How many holes are tried, in case alignment spoils them, before the endless last one.
const HOLES_TRIED: usize = 8;

#[derive(Default)]
struct Holes {
    ends: BTreeMap<u64, u64>,
    by_size: BTreeSet<(u64, u64)>,
}

impl Holes {
    fn remove(&mut self, start: u64) -> Option<u64> {
        let end = self.ends.remove(&start)?;
        self.by_size.remove(&(end - start, start));
        Some(end)
    }

    fn free(&mut self, mut start: u64, end: u64) {
        if start == end {
            return;
        }
        if let Some((&below, &below_end)) = self.ends.range(..start).next_back()
            && below_end == start
        {
            self.remove(below);
            start = below;
        }
        let end = self.remove(end).unwrap_or(end);
        self.ends.insert(start, end);
        self.by_size.insert((end - start, start));
    }

    fn take(&mut self, item: &Item, space: Space) -> u64 {
        let tried = self.by_size.range((item.size, 0)..).take(HOLES_TRIED);
        let (size, start) = *(tried.chain(self.by_size.last()))
            .find(|&&(size, start)| space.fit(start, item) + item.size <= start + size)
            .expect("the last hole is larger than all items together");
        let address = space.fit(start, item);
        self.remove(start);
        self.free(start, address);
        self.free(address + item.size, start + size);
        address
    }
}
