//! The Reservoir graph's acceptance conditions. Each is shown to hold, and to fail with a fault
//! planted in the shaders. `-- --nocapture` prints each figure beside its bound.

mod estimator;
mod interface;
#[path = "../common/reservoir/mod.rs"]
mod lab;
mod merge;
mod oracle;
mod scene;
mod stage;
mod tubes;
mod views;
