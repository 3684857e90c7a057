//! Gives each transient a place in a heap, sharing bytes between those that never live together.

mod dense;
mod pack;

use std::collections::BTreeMap;

use crate::runs::Runs;
use crate::{Barrier, Lifetime, ResourceId, Scope, Source, Variant};
pub(crate) use pack::Effort;
use pack::{Item, Space};

/// What a transient asks of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Footprint {
    /// Its bytes.
    pub size: u64,
    /// What its offset must be a multiple of.
    pub alignment: u64,
    /// Only resources of one class share a heap: a memory type, say, and images or buffers.
    pub class: u32,
}

/// One allocation that transients share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Heap {
    /// Its bytes.
    pub size: u64,
    /// The largest alignment of anything in it.
    pub alignment: u64,
    /// The class of everything in it.
    pub class: u32,
}

/// Where a transient lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The transient.
    pub resource: ResourceId,
    /// An index into [`Placed::heaps`].
    pub heap: u32,
    /// Bytes from the start of the heap.
    pub offset: u64,
    /// Its bytes.
    pub size: u64,
    /// What its [`Source::Memory`] barriers wait for: the release of whatever last held any of
    /// its bytes, earlier in this frame or else in the frame before.
    pub wait: Scope,
}

/// The memory of one variant's transients.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placed {
    /// The allocations to make.
    pub heaps: Vec<Heap>,
    /// One for each transient, by rising id.
    pub placements: Vec<Placement>,
    /// The most bytes that are live during one step. No placement can take less.
    pub peak_live_bytes: u64,
}

/// Why transients can't be placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum PlaceError {
    #[error("a one-frame resource takes {size} bytes, but one allocation holds {limit} at most")]
    TooLarge { resource: ResourceId, size: u64, limit: u64 },
    #[error("the one-frame resources take more bytes than can be counted")]
    Overflow,
}

impl Placed {
    /// Where a transient lives.
    pub fn get(&self, id: ResourceId) -> Option<&Placement> {
        let index = self.placements.binary_search_by_key(&id, |it| it.resource).ok()?;
        Some(&self.placements[index])
    }

    /// The size of all heaps together.
    pub fn heap_bytes(&self) -> u64 {
        self.heaps.iter().map(|heap| heap.size).fold(0, u64::saturating_add)
    }

    /// The scope that a barrier of the placed variant waits for.
    pub fn source(&self, barrier: &Barrier) -> Scope {
        match barrier.src {
            Source::Scope(scope) => scope,
            Source::Memory => self.get(barrier.slice.resource).map_or(Scope::NONE, |it| it.wait),
        }
    }
}

/// Places the transients of `variant` in heaps of at most `max_heap_size` bytes.
///
/// The result depends on nothing but the arguments.
pub fn place(
    variant: &Variant,
    max_heap_size: u64,
    footprint: impl FnMut(ResourceId) -> Footprint,
) -> Result<Placed, PlaceError> {
    place_with(Effort::Search, variant, max_heap_size, footprint)
}

pub(crate) fn place_with(
    effort: Effort,
    variant: &Variant,
    max_heap_size: u64,
    mut footprint: impl FnMut(ResourceId) -> Footprint,
) -> Result<Placed, PlaceError> {
    let mut placed = Placed::default();
    let mut lifetimes = Vec::new();
    let mut items = Vec::new();
    let mut classes: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    // No packing reaches past this, so the packers need no overflow checks of their own.
    let mut reach = 0_u64;
    for need in &variant.resources {
        let (resource, Some(lifetime)) = (need.resource, need.lifetime) else { continue };
        let Footprint { size, alignment, class } = footprint(resource);
        let (size, alignment) = (size.max(1), alignment.max(1));
        if size > max_heap_size {
            return Err(PlaceError::TooLarge { resource, size, limit: max_heap_size });
        }
        reach = (size.checked_add(alignment))
            .and_then(|padded| padded.checked_mul(4)?.checked_add(reach))
            .ok_or(PlaceError::Overflow)?;
        classes.entry(class).or_default().push(items.len());
        let Lifetime { first, last, .. } = lifetime;
        items.push(Item { first, last: last.max(first), size, alignment });
        lifetimes.push(lifetime);
        placed.placements.push(Placement { resource, heap: 0, offset: 0, size, wait: Scope::NONE });
    }
    placed.peak_live_bytes = pack::peak(&items);

    let space = Space { heap_size: max_heap_size };
    for (class, members) in classes {
        let of_class: Vec<_> = members.iter().map(|&index| items[index]).collect();
        let mut heaps = BTreeMap::new();
        for (index, address) in members.into_iter().zip(pack::pack(&of_class, space, effort)) {
            let placement = &mut placed.placements[index];
            placement.offset = address % max_heap_size;
            placement.heap = *heaps.entry(address / max_heap_size).or_insert_with(|| {
                placed.heaps.push(Heap { size: 0, alignment: 1, class });
                placed.heaps.len() as u32 - 1
            });
            let heap = &mut placed.heaps[placement.heap as usize];
            heap.size = heap.size.max(placement.offset + placement.size);
            heap.alignment = heap.alignment.max(items[index].alignment);
        }
    }
    find_waits(&mut placed, &lifetimes);
    Ok(placed)
}

fn find_waits(placed: &mut Placed, lifetimes: &[Lifetime]) {
    let mut order: Vec<_> = (0..lifetimes.len()).collect();
    order.sort_by_key(|&index| lifetimes[index].first);
    let mut releases: Vec<_> = placed.heaps.iter().map(|it| Runs::new(it.size, None)).collect();
    // Bytes that a transient is first to hold in a frame: it follows their last holder.
    let mut wrapped = Vec::new();
    for index in order {
        let placement = &mut placed.placements[index];
        let bytes = placement.offset..placement.offset + placement.size;
        let releases = &mut releases[placement.heap as usize];
        for (range, &release) in releases.get(bytes.clone()) {
            match release {
                Some(release) => placement.wait |= release,
                None => wrapped.push((index, range)),
            }
        }
        releases.set(bytes, Some(lifetimes[index].release));
    }
    for (index, bytes) in wrapped {
        let placement = &mut placed.placements[index];
        for (_, release) in releases[placement.heap as usize].get(bytes) {
            placement.wait |= release.unwrap_or_default();
        }
    }
}
