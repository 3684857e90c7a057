//! Placement.

use fastrand::Rng;
use rgraph_plan::*;

use crate::kit::{COPY_TO, SAMPLE, WRITE};

type Item = ([u32; 2], Footprint);

fn item(lifetime: [u32; 2], size: u64) -> Item {
    (lifetime, Footprint { size, alignment: 1, class: 0 })
}

fn run(items: &[Item], max_heap: u64) -> Result<Placed, PlaceError> {
    let need = |(id, &([first, last], _)): (u32, &Item)| {
        let release = [WRITE, SAMPLE, COPY_TO][id as usize % 3];
        let lifetime = Some(Lifetime { first, last, release });
        Need { resource: ResourceId(id), first_stages: Stages::empty(), lifetime }
    };
    let variant = Variant { resources: (0..).zip(items).map(need).collect(), ..Variant::default() };
    place(&variant, max_heap, |id| items[id.index()].1)
}

fn assert_sound(items: &[Item], max_heap: u64) -> Placed {
    let placed = run(items, max_heap).unwrap();
    let mut by_address: Vec<_> = placed.placements.iter().zip(items).collect();
    by_address.sort_by_key(|(it, _)| (it.heap, it.offset));
    for (index, &(a, ([first, last], footprint))) in by_address.iter().enumerate() {
        let heap = placed.heaps[a.heap as usize];
        assert!(a.offset + a.size <= heap.size && heap.size <= max_heap);
        assert_eq!((a.offset % footprint.alignment, heap.class), (0, footprint.class));
        let sharing = (by_address[index + 1..].iter())
            .take_while(|(b, _)| b.heap == a.heap && b.offset < a.offset + a.size);
        for (_, (other, _)) in sharing {
            assert!(*last < other[0] || other[1] < *first);
        }
    }
    placed
}

/// One image for each step, of the sizes that frames have, living for up to `window` steps.
fn frame(rng: &mut Rng, count: u32, window: u32) -> Vec<Item> {
    let image = |first| {
        let divisor = rng.choice([1, 1, 2, 2, 4, 8_u64]).unwrap();
        let bytes = 1920 * 1080 / divisor.pow(2) * rng.choice([1, 4, 4, 8, 8, 16]).unwrap();
        let last = first + rng.u32(1..=window).max(rng.u32(1..=window));
        item([first, last], bytes.next_multiple_of(ESTIMATE_ALIGNMENT))
    };
    (0..count).map(image).collect()
}

#[test]
fn heaps_are_close_to_the_peak_of_live_bytes() {
    let mut ratios: Vec<_> = (0..15)
        .map(|seed| assert_sound(&frame(&mut Rng::with_seed(seed), 100, 16), u64::MAX))
        .map(|placed| placed.heap_bytes() as f64 / placed.peak_live_bytes as f64)
        .collect();
    ratios.sort_by(f64::total_cmp);
    assert!(ratios[0] >= 1.0 && ratios[7] <= 1.02, "{ratios:?}");
}

#[test]
fn classes_alignments_and_the_heap_limit_hold() {
    // The last window makes so many live at once that other packers take over.
    for (seed, count, window) in [(1, 60, 8), (2, 60, 40), (3, 6000, 4000)] {
        let rng = &mut Rng::with_seed(seed);
        let mut items = frame(rng, count, window);
        for (_, footprint) in &mut items {
            footprint.size -= rng.u64(..1000);
            (footprint.alignment, footprint.class) = (1 << rng.u32(..17), rng.u32(..2));
        }
        assert!(assert_sound(&items, 50_000_000).heaps.len() > 2);
        assert_eq!(assert_sound(&items, u64::MAX).heaps.len(), 2);
    }
}

#[test]
fn fifty_thousand_nested_lifetimes_waste_nothing() {
    let items: Vec<_> = (0..50_000).map(|i| item([i, 100_000 - i], u64::from(i % 7 + 1))).collect();
    let placed = assert_sound(&items, u64::MAX);
    assert_eq!(placed.heap_bytes(), placed.peak_live_bytes);
}

#[test]
fn each_waits_for_the_last_holders_of_its_bytes() {
    let placed = run(&[item([0, 0], 2), item([1, 1], 1), item([1, 1], 1)], u64::MAX).unwrap();
    let waits: Vec<_> = placed.placements.iter().map(|it| it.wait).collect();
    assert_eq!(waits, [SAMPLE | COPY_TO, WRITE, WRITE]);
    assert_eq!(run(&[item([0, 0], 2)], u64::MAX).unwrap().placements[0].wait, WRITE);
}

#[test]
fn what_cannot_fit_is_refused() {
    let too_large = PlaceError::TooLarge { resource: ResourceId(0), size: 9, limit: 8 };
    assert_eq!(run(&[item([0, 0], 9)], 8), Err(too_large));
    assert_eq!(run(&[item([0, 0], u64::MAX / 2); 3], u64::MAX), Err(PlaceError::Overflow));
    assert_eq!(run(&[], 8), Ok(Placed::default()));
}
