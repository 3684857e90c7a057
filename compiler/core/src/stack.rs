//! The same room for recursion on every system.

/// What Linux gives a main thread. Windows gives 1 MiB, and the compiler's limits assume 2.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work` on a stack that any graph within the limits fits, and waits for it.
///
/// # Panics
/// If `work` does, or the system has no thread to give.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let outcome = thread.expect("the system starts a thread").join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
