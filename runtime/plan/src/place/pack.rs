//! Packs rectangles that are fixed in time and free in address.
//!
//! Each item, in some order, takes the lowest address that its neighbours in time leave free. Some
//! order gives the best packing, so the search is over orders: it starts from the largest item
//! first, and moves forward whatever ends up above the peak of live bytes.

use std::cmp::Reverse;

use super::dense;

#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub first: u32,
    pub last: u32,
    pub size: u64,
    pub alignment: u64,
}

/// One address space that stands for heaps of `heap_size` bytes laid end to end.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub heap_size: u64,
}

impl Space {
    /// The lowest address from `floor` on at which `item` is aligned and within one heap.
    pub fn fit(self, floor: u64, item: &Item) -> u64 {
        let base = if floor < self.heap_size { 0 } else { floor - floor % self.heap_size };
        let offset = (floor - base).next_multiple_of(item.alignment);
        base + if offset + item.size <= self.heap_size { offset } else { self.heap_size }
    }
}

/// Neighbour lists may hold this many pairs for each item, or [`MIN_PAIRS`] in all.
const PAIRS_PER_ITEM: usize = 64;
const MIN_PAIRS: usize = 1 << 20;
/// The search visits about this many neighbours, or makes [`MIN_ROUNDS`] rounds.
const SEARCH_BUDGET: usize = 1 << 20;
const MIN_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 64;
/// The search stops within one part in this many of the peak.
const GOOD_ENOUGH: u64 = 200;

/// The most bytes that are live at once.
pub(super) fn peak(items: &[Item]) -> u64 {
    let mut events: Vec<_> = items
        .iter()
        .flat_map(|it| [(it.first, false, it.size), (it.last, true, it.size)])
        .collect();
    events.sort_unstable_by_key(|&(step, ends, _)| (step, ends));
    let (mut live, mut peak) = (0, 0);
    for (_, ends, size) in events {
        live = if ends { live - size } else { live + size };
        peak = peak.max(live);
    }
    peak
}

fn height(items: &[Item], addresses: &[u64]) -> u64 {
    items.iter().zip(addresses).map(|(item, address)| address + item.size).max().unwrap_or(0)
}

/// An address for each item.
pub(super) fn pack(items: &[Item], space: Space) -> Vec<u64> {
    match neighbours(items) {
        Some(neighbours) => search(items, &neighbours, space),
        None => {
            let (stacked, swept) = (dense::stack(items, space), dense::sweep(items, space));
            if height(items, &stacked) <= height(items, &swept) { stacked } else { swept }
        }
    }
}

/// For each item, those that live at the same time; `None` if there are too many to list.
fn neighbours(items: &[Item]) -> Option<Vec<Vec<u32>>> {
    let mut order: Vec<u32> = (0..items.len() as u32).collect();
    order.sort_by_key(|&index| items[index as usize].first);
    let mut budget = MIN_PAIRS.max(PAIRS_PER_ITEM * items.len());
    let mut lists = vec![Vec::new(); items.len()];
    let mut live: Vec<u32> = Vec::new();
    for index in order {
        live.retain(|&other| items[other as usize].last >= items[index as usize].first);
        budget = budget.checked_sub(live.len())?;
        for &other in &live {
            lists[other as usize].push(index);
        }
        lists[index as usize].reserve(2 * live.len());
        lists[index as usize].extend(&live);
        live.push(index);
    }
    Some(lists)
}

fn search(items: &[Item], neighbours: &[Vec<u32>], space: Space) -> Vec<u64> {
    let peak = peak(items);
    let work = items.len() + neighbours.iter().map(Vec::len).sum::<usize>();
    let rounds = (SEARCH_BUDGET / work.max(1)).clamp(MIN_ROUNDS, MAX_ROUNDS);
    let mut priority: Vec<u64> = items.iter().map(|item| item.size).collect();
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&index| Reverse(items[index].last - items[index].first));
    let mut best = (u64::MAX, Vec::new());
    for _ in 0..rounds {
        order.sort_by_key(|&index| Reverse(priority[index]));
        let addresses = lowest_fit(items, neighbours, &order, space);
        for (index, item) in items.iter().enumerate() {
            if addresses[index] + item.size > peak {
                priority[index] = priority[index].saturating_add(priority[index] / 2 + 1);
            }
        }
        let height = height(items, &addresses);
        if height < best.0 {
            best = (height, addresses);
        }
        if height - peak <= peak / GOOD_ENOUGH {
            break;
        }
    }
    best.1
}

fn lowest_fit(items: &[Item], neighbours: &[Vec<u32>], order: &[usize], space: Space) -> Vec<u64> {
    // An item that has no address yet has an empty span.
    let mut spans = vec![(0, 0); items.len()];
    let mut taken = Vec::new();
    for &index in order {
        let item = &items[index];
        taken.clear();
        let around = neighbours[index].iter().map(|&other| spans[other as usize]);
        taken.extend(around.filter(|&(_, end)| end != 0));
        taken.sort_unstable_by_key(|&(start, _)| start);
        let mut address = 0;
        for &(start, end) in &taken {
            if address + item.size <= start {
                break;
            }
            if address < end {
                address = space.fit(end, item);
            }
        }
        spans[index] = (address, address + item.size);
    }
    spans.into_iter().map(|(start, _)| start).collect()
}
