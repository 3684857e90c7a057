//! What a program does when the system has no more memory for it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

/// A global allocator for command-line programs. It is the system's, but where Rust would abort
/// for want of memory, it says so and exits with status 1. So does a failed `try_reserve`.
#[derive(Clone, Copy, Debug)]
pub struct ExitWhenFull;

#[inline]
fn or_exit(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() { exit(bytes) } else { memory }
}

/// It allocates nothing.
#[cold]
fn exit(bytes: usize) -> ! {
    _ = writeln!(
        std::io::stderr(),
        "error: out of memory: the system refused {bytes} more bytes. This input needs more than the machine, or a limit on the process, allows"
    );
    std::process::exit(1)
}

// SAFETY: it passes every call on to the system's allocator, and never unwinds.
unsafe impl GlobalAlloc for ExitWhenFull {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        or_exit(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(memory, layout) }
    }
}
