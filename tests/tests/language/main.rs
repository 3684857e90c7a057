//! The language, through the whole compiler.
//!
//! Each file below `cases/` is a case. `//~ code` marks a line that one diagnostic of that code
//! must label, and no other may appear. `//@ run ARGS => SUM` runs the graph with validation, with
//! the arguments of `rgc run`: texel (x, y) of its export `result` must equal the sum of products.
//!
//! `UPDATE_SNAPSHOTS=1` rewrites `snapshots/`.

mod cases;
mod conduct;
mod docs;
mod examples;
mod faults;
mod foreign;
mod fuzz;
mod helps;
mod kit;
mod limits;
mod saving;
mod snapshots;
mod state;
