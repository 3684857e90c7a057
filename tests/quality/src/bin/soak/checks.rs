//! Measures the subjects at like states, and judges the series.

use std::time::Instant;

use rgraph_quality::Image;

use crate::HEAP;
use crate::subject::{Result, Subject};

/// What is measured, and by how much it may rise with no leak.
const MEASURES: [(&str, u64); 4] = [
    // Buffers grow in steps, which depend on what came before.
    ("Device KiB", 512),
    // Some, such as a frame's timer, are made when they are first needed.
    ("Vulkan objects", 16),
    ("Heap KiB", 256),
    // The driver's caches and the C allocator's free lists are part of it, and move it by 50 MiB.
    ("Resident KiB", 96 << 10),
];

/// In a shorter run, the driver is still compiling shaders in the second half.
const WARM_FRAMES: u32 = 5000;
/// More than are ever in flight.
const COMMAND_BUFFERS: usize = 64;

/// A value for each of `MEASURES`. One that the system doesn't tell is 0.
type Sample = [u64; 4];

pub struct Checks {
    started: Instant,
    /// Each subject's pictures at the start.
    pictures: Vec<Vec<Image>>,
    samples: Vec<Sample>,
    problems: Vec<String>,
}

impl Checks {
    pub fn first(subjects: &mut [Box<dyn Subject>], started: Instant) -> Result<Self> {
        let names = MEASURES.map(|(name, _)| name).join(" | ");
        println!("| Frames | Seconds | {names} | Change of pictures, in levels |");
        println!("{}|", "|---".repeat(MEASURES.len() + 3));
        // A device keeps as many command buffers as were ever in use at once, which depends on timing.
        for subject in &*subjects {
            (0..COMMAND_BUFFERS)
                .map(|_| subject.gpu().commands())
                .collect::<rgraph_host::Result<Vec<_>>>()?;
        }
        // A reloaded graph is held besides the embedded one, and a subject has up to two.
        for subject in &mut *subjects {
            (0..2).try_for_each(|_| subject.reload())?;
        }
        let pictures: Vec<Vec<Image>> =
            subjects.iter_mut().map(|it| it.settle()).collect::<Result<_>>()?;
        if pictures.iter().flatten().any(|picture| picture.contrast() == 0.0) {
            return Err("a picture to compare with is blank".into());
        }
        let mut checks = Self { started, pictures, samples: Vec::new(), problems: Vec::new() };
        checks.measure(subjects, 0, &[]);
        Ok(checks)
    }

    pub fn add(&mut self, subjects: &mut [Box<dyn Subject>], frames: u32) -> Result<()> {
        let mut changes = Vec::new();
        for (subject, first) in subjects.iter_mut().zip(&self.pictures) {
            let pictures = subject.settle()?;
            let errors = pictures.iter().zip(first).map(|(now, then)| now.mean_error(then));
            let change = errors.fold(0.0, f64::max);
            if change > subject.noise() {
                let name = subject.name();
                self.problems.push(format!("{name}'s picture is another after {frames} frames"));
            }
            changes.push(format!("{change:.3}"));
        }
        self.measure(subjects, frames, &changes);
        Ok(())
    }

    fn measure(&mut self, subjects: &[Box<dyn Subject>], frames: u32, changes: &[String]) {
        let (gpus, heap) = (subjects.iter().map(|it| it.gpu()), HEAP.stats());
        let sample: Sample = [
            gpus.clone().map(|gpu| gpu.memory_bytes()).sum::<u64>() >> 10,
            gpus.map(|gpu| gpu.device().object_count() as u64).sum(),
            heap.bytes_allocated.wrapping_sub(heap.bytes_deallocated) as u64 >> 10,
            resident_kib().unwrap_or(0),
        ];
        let seconds = self.started.elapsed().as_secs_f64();
        let values = sample.map(|value| value.to_string()).join(" | ");
        println!("| {frames} | {seconds:.1} | {values} | {} |", changes.join(", "));
        self.samples.push(sample);
    }

    pub fn judge(mut self, frames: u32) -> Result<()> {
        if frames < WARM_FRAMES {
            println!("Resident size is judged only from {WARM_FRAMES} frames on.");
            self.samples.iter_mut().for_each(|[.., resident]| *resident = 0);
        }
        self.problems.extend(growth(&self.samples));
        if self.problems.is_empty() { Ok(()) } else { Err(self.problems.join("; ").into()) }
    }
}

fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    line.split_whitespace().next()?.parse().ok()
}

/// What stands higher at the end than ever in the first half of the run, in which caches fill.
fn growth(samples: &[Sample]) -> Vec<String> {
    let (early, late) = samples.split_at(samples.len().div_ceil(2));
    let grown = |(at, (name, allowed)): (usize, (&str, u64))| {
        let before = early.iter().map(|sample| sample[at]).max()?;
        let after = late.iter().rev().take(2).map(|sample| sample[at]).min()?;
        (after > before + allowed).then(|| format!("{name} rose from {before} to {after}"))
    };
    MEASURES.into_iter().enumerate().filter_map(grown).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_rise_is_a_leak_but_warming_up_and_a_spike_are_not() {
        let objects = |counts: [u64; 7]| growth(&counts.map(|count| [0, count, 0, 0]));
        assert_eq!(objects([0, 10, 20, 30, 40, 50, 60]), ["Vulkan objects rose from 30 to 50"]);
        assert_eq!(objects([0, 500, 600, 600, 605, 610, 610]), [""; 0]);
        assert_eq!(objects([50, 50, 50, 50, 50, 50, 900]), [""; 0]);
    }
}
