//! A Vulkan device, submission, readback and a swapchain for rgraph programs that have no engine.
//!
//! A [`Gpu`] is a device with one queue, and a [`Runner`] submits the frames of one instance to
//! it. [`Buffer`], [`Texture`], [`Sampler`] and [`DescriptorSet`] can be dropped at any time:
//! each is destroyed once the commands that were begun before have finished.

mod buffer;
mod descriptors;
mod error;
mod gpu;
mod heap;
mod instance;
mod queue;
mod runner;
mod staging;
mod surface;
mod swapchain;
mod texture;
mod validation;

pub use buffer::Buffer;
pub use descriptors::{DescriptorSet, DescriptorSource, Sampler};
pub use error::{Error, Result};
pub use gpu::{DEVICE_VARIABLE, Gpu, GpuSettings};
pub use heap::ExitWhenFull;
pub use instance::LABELS_VARIABLE;
pub use queue::{Commands, Submission};
pub use rgraph_runtime::ImageShape;
pub use runner::{HostFrame, PreparedFrame, Runner};
pub use surface::Window;
pub use swapchain::{Screen, ScreenShape, Swapchain};
pub use texture::Texture;
pub use validation::prepare_validation;

/// What these locks guard is whole at every point where a panic can start.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
