//! Runs naga, which recurses on its input, on threads with room for that and under a time limit.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::guard::Weight;
use crate::cores::cores;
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

/// Threads that end when it is dropped, after any job that they have begun. Others are not begun.
struct Pool {
    queue: Sender<Job>,
    /// Its threads hold this weakly.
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
            let jobs = Arc::downgrade(&self.jobs);
            let next = move || jobs.upgrade()?.lock().ok()?.recv().ok();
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
        self.start(1).wait(TIME_LIMIT).unwrap_or_else(Err)
    }

    /// Runs light tasks side by side, and gives each result under its key. The results end with one
    /// that has taken too long, since those after it may never have had a thread.
    pub fn run_all<K>(tasks: Vec<(K, Self)>) -> Vec<(K, Outcome<T>)> {
        Self::run_all_within(TIME_LIMIT, tasks)
    }

    fn run_all_within<K>(limit: Duration, tasks: Vec<(K, Self)>) -> Vec<(K, Outcome<T>)> {
        let threads = tasks.len().min(MOST_THREADS).min(cores());
        let pending = Vec::from_iter(tasks.into_iter().map(|(key, it)| (key, it.start(threads))));
        let mut results = Vec::new();
        for (key, task) in pending {
            let waited = task.wait(limit);
            let is_stuck = waited.is_err();
            results.push((key, waited.unwrap_or_else(Err)));
            if is_stuck {
                break;
            }
        }
        results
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
    /// The outer error is that of a task which is stuck.
    fn wait(self, limit: Duration) -> Result<Outcome<T>, ShaderError> {
        let failure = |cause: &str| {
            let message = format!("naga could not compile `{}`: {cause}", self.file.short());
            ShaderError::new(message, "simplify the shader")
        };
        match self.result.map(|it| it.recv_timeout(limit)) {
            Ok(Ok(outcome)) => Ok(outcome),
            Ok(Err(RecvTimeoutError::Timeout)) => {
                // Later tasks get threads that aren't stuck.
                POOLS.with_borrow_mut(|pools| pools[self.weight as usize] = None);
                Err(failure(&format!("it took more than {limit:?}")))
            }
            Ok(Err(_)) => Ok(Err(failure("it has a bug that this shader meets"))),
            Err(error) => Ok(Err(failure(&format!("its thread did not start ({error})")))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_behind_stuck_ones_is_not_blamed_and_runs_later() {
        let (file, gate) = (FileName::Disk("a.wgsl".into()), Arc::new(Mutex::new(())));
        let _shut = gate.lock();
        let stuck =
            |gate: Arc<Mutex<()>>| Task::new(&file, Weight::Light, move || Ok(gate.lock().is_ok()));
        let fine = || Task::new(&file, Weight::Light, || Ok(true));
        let tasks = (0..MOST_THREADS).map(|_| stuck(gate.clone())).chain([fine()]);
        let results = Task::run_all_within(Duration::from_millis(20), tasks.enumerate().collect());
        assert!(matches!(&results[..], [(0, Err(error))] if error.message.contains("more than")));
        assert!(fine().run().unwrap());
    }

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
