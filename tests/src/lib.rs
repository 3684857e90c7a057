//! Tests that cross crates.

pub mod fuzz;
pub mod gpu;
