//! Replays rgraph plans on a borrowed Vulkan 1.3 device. It never submits, waits or idles.
//!
//! | Type | Lasts for | Holds |
//! |---|---|---|
//! | [`Device`] | the engine's device | its handles, limits and [`Allocator`] |
//! | [`Program`] | a graph | layouts, samplers and pipelines |
//! | [`Instance`] | a camera | memory, views, descriptor sets and histories |
//! | [`Frame`], then [`Prepared`] | a frame | what the host gives for it |
//!
//! ```no_run
//! # use rgraph_runtime::{self as rt, vk};
//! # fn submit(_: vk::CommandBuffer) {}
//! # fn draw(instance: &mut rt::Instance, commands: vk::CommandBuffer, target: rt::ImportImage) -> rt::Result<()> {
//! let mut frame = instance.begin()?;
//! frame.import_image("target", target)?;
//! // SAFETY: the image outlives the frame, and the command buffer is recording.
//! let frame = unsafe { frame.prepare() }?;
//! unsafe { frame.record(commands, &mut rt::NoHostPasses) }?;
//! submit(commands);
//! let id = unsafe { frame.submitted() };
//! instance.commit_all();
//! // Once the submission's fence has signalled:
//! unsafe { instance.retire(id) };
//! # Ok(()) }
//! ```

mod allocator;
mod descriptor;
mod device;
mod error;
mod features;
mod frame;
mod import;
mod instance;
mod name;
mod program;
mod quota;
#[doc(hidden)]
pub mod raw;
mod setup;

use std::ffi::CString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use allocator::{
    Allocation, Allocator, Dedicated, DirectAllocator, MemoryLocation, MemoryRequest,
};
pub use ash::{self, vk};
pub use bytemuck;
pub use descriptor::{Descriptor, DescriptorValue};
pub use device::{Device, DeviceInfo, capabilities};
pub use error::{BoxError, Error, Result};
pub use features::DeviceFeatures;
pub use frame::{
    BufferRef, Frame, HostPass, HostPasses, ImageRef, Inputs, NoHostPasses, PassResources,
    Prepared, Rect,
};
#[cfg(feature = "gpu-allocator")]
pub use gpu_allocator;
pub use import::{ImportAccelerationStructure, ImportBuffer, ImportImage};
pub use instance::{
    Configure, FrameId, Instance, InstanceSettings, MAX_FRAMES_IN_FLIGHT, PassTiming,
};
pub use name::{BufferName, Name, kind};
pub use program::{Program, ProgramSettings};
pub use raw::{BufferShape, ImageShape, format as vk_format};
pub use rgraph_plan as plan;

/// Includes the modules that `rgraph_compiler::Build` generated in this crate's `build.rs`.
#[macro_export]
macro_rules! include_graphs {
    () => {
        include!(concat!(env!("OUT_DIR"), "/rgraph.rs"));
    };
}

/// Implements `Debug` with the name alone, for types that hold nothing but handles.
#[doc(hidden)]
#[macro_export]
macro_rules! opaque_debug {
    ($($ty:ty),*) => {$(
        impl std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($ty)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque_debug!(Device, DeviceInfo<'_>, DirectAllocator, Program, Instance);
opaque_debug!(Frame<'_>, Prepared<'_>, HostPass<'_>, PassResources<'_>);

/// Reads a bundle, after checking its hashes and its structure.
pub fn load(bundle: &[u8]) -> Result<Arc<plan::Graph>> {
    Ok(Arc::new(plan::Graph::from_bundle(bundle)?))
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// What these locks guard is whole at every point where a panic can start.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn real_format(format: plan::Format, swapchain: plan::Format) -> plan::Format {
    if format == plan::Format::SWAPCHAIN { swapchain } else { format }
}
