//! Packs rectangles that are fixed in time and free in address.
//!
//! Each item, in some order, takes the lowest address that its neighbours in time leave free. Some
//! order gives the best packing, so the search is over orders: it starts from the largest item
//! first, and moves forward whatever ends up above the peak of live bytes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dense;

#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub first: u32,
    pub last: u32,
    pub size: u64,
    pub alignment: u64,
}

/// How hard to look for a small heap.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// Any sound packing will do.
    FirstFit,
    Search,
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
/// The search may visit as many neighbours as this many packings do, or [`MIN_BUDGET`].
const BUDGET_ROUNDS: usize = 3;
const MIN_BUDGET: usize = 1 << 20;
const MAX_ROUNDS: usize = 2000;
/// Looking at an item between rounds costs this much less than visiting a neighbour.
const SCAN_DISCOUNT: usize = 16;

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
pub(super) fn pack(items: &[Item], space: Space, effort: Effort) -> Vec<u64> {
    match neighbours(items) {
        Some(neighbours) => search(items, &neighbours, space, effort),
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

fn search(items: &[Item], neighbours: &[Vec<u32>], space: Space, effort: Effort) -> Vec<u64> {
    let peak = peak(items);
    let one_round = items.len() + neighbours.iter().map(Vec::len).sum::<usize>();
    let budget = (BUDGET_ROUNDS * one_round).max(MIN_BUDGET);
    let mut packing = Packing::new(items, neighbours, space);
    let mut best = (u64::MAX, Vec::new());
    for round in 0..MAX_ROUNDS {
        packing.settle();
        let height = packing.spans.iter().map(|&(_, end)| end).max().unwrap_or(0);
        if height < best.0 {
            best = (height, packing.spans.iter().map(|&(start, _)| start).collect());
        }
        if height <= peak || packing.work > budget || effort == Effort::FirstFit {
            break;
        }
        for index in 0..items.len() {
            if packing.spans[index].1 > peak {
                // Equal steps would let two rivals overtake each other for ever.
                packing.promote(index, 1 + (round * 7 + index * 13) as u64 % 8);
            }
        }
        packing.work += items.len() / SCAN_DISCOUNT;
    }
    best.1
}

/// The place of an item in the order: by falling priority, then falling lifetime, then index.
type Rank = (Reverse<u64>, Reverse<u32>, u32);

/// The packing that an order gives. A change of order moves only the items that it affects.
struct Packing<'a> {
    items: &'a [Item],
    neighbours: &'a [Vec<u32>],
    space: Space,
    ranks: Vec<Rank>,
    /// The first and one past the last address of each item.
    spans: Vec<(u64, u64)>,
    /// The items that may have to move, first in the order first.
    queue: BinaryHeap<Reverse<Rank>>,
    queued: Vec<bool>,
    /// How many neighbours have been visited.
    work: usize,
}

impl<'a> Packing<'a> {
    fn new(items: &'a [Item], neighbours: &'a [Vec<u32>], space: Space) -> Self {
        let rank =
            |(index, it): (u32, &Item)| (Reverse(it.size), Reverse(it.last - it.first), index);
        let ranks = (0..).zip(items).map(rank).collect();
        let (spans, queued) = (vec![(0, 0); items.len()], vec![true; items.len()]);
        Self { items, neighbours, space, ranks, spans, queue: BinaryHeap::new(), queued, work: 0 }
    }

    /// Raises an item's priority by this many quarters.
    fn promote(&mut self, index: usize, quarters: u64) {
        let Reverse(priority) = &mut self.ranks[index].0;
        *priority = priority.saturating_add(priority.saturating_mul(quarters) / 4 + 1);
        self.spans[index] = (0, 0);
        self.queued[index] = true;
    }

    /// Gives each queued item the lowest address that its neighbours earlier in the order leave.
    fn settle(&mut self) {
        let queued = self.ranks.iter().zip(&self.queued).filter(|(_, queued)| **queued);
        self.queue.extend(queued.map(|(&rank, _)| Reverse(rank)));
        let mut taken = Vec::new();
        while let Some(Reverse(rank)) = self.queue.pop() {
            let index = rank.2 as usize;
            let (item, neighbours) = (&self.items[index], &self.neighbours[index]);
            let neighbours = neighbours.iter().map(|&other| other as usize);
            self.queued[index] = false;
            self.work += neighbours.len() + 1;
            taken.clear();
            taken.extend(
                neighbours.clone().filter(|&it| self.ranks[it] < rank).map(|it| self.spans[it]),
            );
            taken.sort_unstable_by_key(|&(start, _)| start);
            let mut address = 0;
            for &(start, end) in &taken {
                if address + item.size <= start {
                    break;
                }
                if address < end {
                    address = self.space.fit(end, item);
                }
            }
            let span = (address, address + item.size);
            if std::mem::replace(&mut self.spans[index], span) != span {
                for other in neighbours {
                    if !self.queued[other] && self.ranks[other] > rank {
                        self.queued[other] = true;
                        self.queue.push(Reverse(self.ranks[other]));
                    }
                }
            }
        }
    }
}
