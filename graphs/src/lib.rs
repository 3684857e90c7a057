//! The graphs that rgraph ships, compiled and embedded, with their generated types.

rgraph_runtime::include_graphs!();
