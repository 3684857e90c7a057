//! Compiles .rgraph render graphs into plans and Rust bindings.
