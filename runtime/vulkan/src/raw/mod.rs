//! The runtime's building blocks, for hosts that make objects of their own in a plan's terms:
//! owned handles, images and buffers with their memory, and conversions to Vulkan's types.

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
