//! The shipped graphs, the `std/` library, and the renderer that feeds them.

mod abi;
mod fixtures;
mod frames;
mod image;
mod library;
mod paths;
mod quality;
mod stage;
