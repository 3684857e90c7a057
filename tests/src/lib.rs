//! Tests that cross crates.

pub mod allocations;
pub mod differential;
pub mod fuzz;
pub mod gpu;
pub mod synthetic;
