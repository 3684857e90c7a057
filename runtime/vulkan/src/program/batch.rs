//! Builds the pipelines of a variant side by side.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use rgraph_plan::{Format, PipelineId, Variant};
use rustc_hash::FxHashSet;

use super::Program;
use crate::{Error, lock};

/// Drivers' compilers recurse, so they get what Linux gives a main thread.
const STACK_BYTES: usize = 8 << 20;

impl Program {
    /// Builds those that it lacks, on a thread for each core. The error is the earliest pass's.
    /// The caller has held the variant's requirements against the device.
    pub(crate) fn build_pipelines(
        &self,
        variant: &Variant,
        swapchain: Format,
    ) -> Result<(), Error> {
        let missing = self.missing_pipelines(variant, swapchain);
        if missing.is_empty() {
            return Ok(());
        }
        let next = AtomicUsize::new(0);
        let work = || loop {
            let at = next.fetch_add(1, Relaxed);
            let &(id, pass) = missing.get(at)?;
            if let Err(error) = self.pipeline_of(id, swapchain, pass) {
                next.store(missing.len(), Relaxed);
                return Some((at, error));
            }
        };
        let threads = thread::available_parallelism().map_or(1, usize::from).min(missing.len());
        let earliest = thread::scope(|scope| {
            let builder = || thread::Builder::new().stack_size(STACK_BYTES);
            // This thread does the share of any that can't start.
            let others: Vec<_> =
                (1..threads).map_while(|_| builder().spawn_scoped(scope, work).ok()).collect();
            let own = work();
            let others = others.into_iter().filter_map(|it| {
                it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            others.chain(own).min_by_key(|(at, _)| *at)
        });
        earliest.map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Each once, with the first pass that has it.
    fn missing_pipelines(&self, variant: &Variant, swapchain: Format) -> Vec<(PipelineId, &str)> {
        let (objects, mut seen) = (lock(&self.0.objects), FxHashSet::default());
        let passes = variant.steps.iter().map(|step| &self.graph()[step.pass]);
        passes
            .flat_map(|pass| pass.pipelines().iter().map(|it| (it.pipeline, pass.name.as_str())))
            .filter(|&(id, _)| !objects.pipelines.contains_key(&self.pipeline_key(id, swapchain)))
            .filter(|&(id, _)| seen.insert(id))
            .collect()
    }
}
