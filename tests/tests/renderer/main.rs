//! The shipped graphs, the `std/` library, and the renderer that feeds them.

mod abi;
#[path = "../common/edited.rs"]
mod edited;
mod fixtures;
mod frames;
mod instances;
mod library;
#[path = "../common/modes.rs"]
mod modes;
mod motion;
mod occlusion;
mod paths;
mod reload;
mod resolve;
mod shadows;
mod stage;
mod surfaces;
mod upscaler;
