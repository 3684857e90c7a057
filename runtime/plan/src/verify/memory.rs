//! Follows each byte of each heap from one holder to the next, over two frames.
//!
//! It is enough to order a holder after the one just before it: what that one leaves in flight
//! chains with the barrier by which it took the bytes over.

use super::Fault;
use super::frame::{Frame, Outcome};
use crate::runs::Runs;
use crate::{Placed, Scope, Side, Slice};

#[derive(Clone, Copy, PartialEq)]
struct Holder {
    slot: usize,
    last_step: usize,
    this_frame: bool,
}

impl Frame<'_> {
    pub fn check_memory(&mut self, placed: &Placed) -> Outcome {
        let mut holders = Vec::new();
        for slot in 0..self.tracked.len() {
            let id = self.tracked[slot].id;
            let Some(steps) = self.tracked[slot].steps.filter(|_| self.is_transient(id)) else {
                continue;
            };
            let placement = placed.get(id).filter(|it| {
                let (heap, end) =
                    (placed.heaps.get(it.heap as usize), it.offset.checked_add(it.size));
                it.size > 0 && heap.zip(end).is_some_and(|(heap, end)| end <= heap.size)
            });
            match placement {
                Some(placement) => holders.push((steps, slot, placement)),
                None => return self.refuse(Fault::NotPlaced, slot, steps.0, None),
            }
        }
        holders.sort_unstable_by_key(|&(steps, slot, _)| (steps, slot));

        let mut heaps: Vec<_> = placed.heaps.iter().map(|it| Runs::new(it.size, None)).collect();
        // Bytes that a transient is first to hold in a frame: it follows their last holder.
        let mut wrapped = Vec::new();
        for ((first, last_step), slot, placement) in holders {
            if !self.meanings.of(placement.wait).valid {
                return self.refuse(Fault::Scope(placement.wait), slot, first, None);
            }
            let heap: &mut Runs<Option<Holder>> = &mut heaps[placement.heap as usize];
            let bytes = placement.offset..placement.offset + placement.size;
            for (range, &before) in heap.get(bytes.clone()) {
                match before {
                    Some(before) => self.take_over(before, slot, first, placement.wait)?,
                    None => wrapped.push((slot, first, placement, range)),
                }
            }
            heap.set(bytes, Some(Holder { slot, last_step, this_frame: true }));
        }
        for (slot, first, placement, bytes) in wrapped {
            for before in heaps[placement.heap as usize].get(bytes).filter_map(|(_, it)| *it) {
                self.take_over(
                    Holder { this_frame: false, ..before },
                    slot,
                    first,
                    placement.wait,
                )?;
            }
        }
        Ok(())
    }

    fn take_over(&mut self, before: Holder, slot: usize, step: usize, wait: Scope) -> Outcome {
        let wait = self.meanings.of(wait);
        if before.this_frame && before.last_step >= step {
            self.refuse(Fault::Overlap, slot, step, Some(before))
        } else if !self.tracked[before.slot].residue.iter().all(|it| it.precedes(&wait)) {
            self.refuse(Fault::MemoryRace, slot, step, Some(before))
        } else {
            Ok(())
        }
    }

    fn refuse(&mut self, fault: Fault, slot: usize, step: usize, other: Option<Holder>) -> Outcome {
        self.step = step;
        let earlier = other.map(|other| {
            let name = self.name(self.tracked[other.slot].id);
            let pass = self.pass_name(other.last_step).unwrap_or("the epilogue");
            let frame = if other.this_frame { "" } else { " of the frame before" };
            format!("`{name}`, which has the same bytes up to pass `{pass}`{frame}")
        });
        let tracked = &self.tracked[slot];
        let region = tracked.addresses.whole();
        Err(self.report(
            fault,
            Slice { resource: tracked.id, side: Side::Current, region },
            earlier,
        ))
    }
}
