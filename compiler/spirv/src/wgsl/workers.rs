//! Runs naga, which recurses on its input, on threads with room for that and under a time limit.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use super::guard::Weight;
use crate::{FileName, ShaderError};

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// More gain little, as the rest of a check then takes longer than naga does.
const MOST_THREADS: usize = 4;

type Outcome<T> = Result<T, ShaderError>;
type Job = Box<dyn FnOnce() + Send>;

/// Work on one shader.
pub struct Task<T> {
    file: FileName,
    weight: Weight,
    work: Box<dyn FnOnce() -> Outcome<T> + Send>,
}

/// Threads that end when it is dropped, after any job that they have begun.
struct Pool {
    queue: Sender<Job>,
    jobs: Arc<Mutex<Receiver<Job>>>,
    threads: usize,
}

thread_local! {
    /// By weight. Starting a thread costs more than compiling a small shader, so each caller keeps them.
    static POOLS: RefCell<[Option<Pool>; 2]> = const { RefCell::new([None, None]) };
}

impl Pool {
    fn new() -> Self {
        let (queue, jobs) = mpsc::channel();
        Self { queue, jobs: Arc::new(Mutex::new(jobs)), threads: 0 }
    }

    /// Fails only if there is no thread at all.
    fn grow(&mut self, threads: usize, weight: Weight) -> std::io::Result<()> {
        while self.threads < threads {
            let jobs = self.jobs.clone();
            let next = move || jobs.lock().ok()?.recv().ok();
            let builder = thread::Builder::new().name("naga".into());
            let started = builder.stack_size(weight.stack_bytes()).spawn(move || {
                std::iter::from_fn(next).for_each(|job| _ = catch_unwind(AssertUnwindSafe(job)));
            });
            match started {
                Ok(_) => self.threads += 1,
                Err(error) => return if self.threads > 0 { Ok(()) } else { Err(error) },
            }
        }
        Ok(())
    }
}

/// A task that is in a pool's queue, or has left it.
struct Pending<T> {
    file: FileName,
    weight: Weight,
    result: std::io::Result<Receiver<Outcome<T>>>,
}

impl<T: Send + 'static> Task<T> {
    pub fn new(
        file: &FileName,
        weight: Weight,
        work: impl FnOnce() -> Outcome<T> + Send + 'static,
    ) -> Self {
        Self { file: file.clone(), weight, work: Box::new(work) }
    }

    /// Whether several of its kind may run at once.
    pub fn is_light(&self) -> bool {
        self.weight == Weight::Light
    }

    /// Waits for it. A panic or a hang is an error.
    pub fn run(self) -> Outcome<T> {
        self.start(1).wait()
    }

    /// Runs light tasks side by side, and gives each result under its key.
    pub fn run_all<K>(tasks: Vec<(K, Self)>) -> impl Iterator<Item = (K, Outcome<T>)> {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        let threads = tasks.len().min(MOST_THREADS).min(*CORES);
        let pending = Vec::from_iter(tasks.into_iter().map(|(key, it)| (key, it.start(threads))));
        pending.into_iter().map(|(key, it)| (key, it.wait()))
    }

    fn start(self, threads: usize) -> Pending<T> {
        let Self { file, weight, work } = self;
        let result = POOLS.with_borrow_mut(|pools| {
            let pool = pools[weight as usize].get_or_insert_with(Pool::new);
            pool.grow(threads, weight)?;
            let (sender, receiver) = mpsc::sync_channel(1);
            // A panic drops the sender, which shows in `wait`.
            _ = pool.queue.send(Box::new(move || _ = sender.send(work())));
            Ok(receiver)
        });
        Pending { file, weight, result }
    }
}

impl<T> Pending<T> {
    fn wait(self) -> Outcome<T> {
        let cause = match self.result.map(|it| it.recv_timeout(TIME_LIMIT)) {
            Ok(Ok(outcome)) => return outcome,
            Ok(Err(RecvTimeoutError::Disconnected)) => "it has a bug that this shader meets".into(),
            Ok(Err(RecvTimeoutError::Timeout)) => {
                // Later tasks get threads that aren't stuck.
                POOLS.with_borrow_mut(|pools| pools[self.weight as usize] = None);
                format!("it took more than {TIME_LIMIT:?}")
            }
            Err(error) => format!("its thread did not start ({error})"),
        };
        let message = format!("naga could not compile `{}`: {cause}", self.file.short());
        Err(ShaderError::new(message, "simplify the shader"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_the_error_of_its_own_task_alone() {
        let file = FileName::Disk("a.wgsl".into());
        let task = |n: u32| Task::new(&file, Weight::Light, move || Ok(12 / (n % 3)));
        for (n, outcome) in Task::run_all((0..12).map(|n| (n, task(n))).collect()) {
            match outcome {
                Ok(quotient) => assert_eq!(quotient * (n % 3), 12),
                Err(error) => assert!(n % 3 == 0 && error.message.contains("a bug")),
            }
        }
        assert_eq!(task(2).run().unwrap(), 6);
    }
}
