//! The graphs that rgraph ships, compiled and embedded.
