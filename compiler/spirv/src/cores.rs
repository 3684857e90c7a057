//! How much may be compiled side by side.

use std::sync::LazyLock;

/// The cores that this process may use. Asking the system reads several files, so it is asked once.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}
