//! The graphs that rgraph ships, compiled and embedded, with their generated types.
//!
//! [`off`], [`temporal`] and [`upscaler`] are fed by `rgraph-renderer`, and [`reservoir`] by
//! `rgraph-reservoir`: start with those crates. Each module's `graph()` gives its plan, and
//! [`records`] has the types that they share with their shaders.

rgraph_runtime::include_graphs!();
