//! Tests that cross crates.

pub mod fuzz;
