//! Building blocks that rgraph's own crates share: owned handles, images and buffers with their
//! memory, and conversions to Vulkan's types. They are no part of the API, and change freely.

mod convert;
mod memory;
mod objects;
mod owned;
mod resource;

pub use crate::error::Call;
pub use convert::*;
pub(crate) use memory::{Memory, MemoryNeeds};
pub use objects::{clear, image_view, sampler};
pub use owned::{Object, Owned};
pub use resource::{Buffer, BufferShape, Image, ImageShape};
