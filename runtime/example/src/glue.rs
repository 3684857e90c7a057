//! All that the engine writes to adopt the graph.

use ash::vk;
use rgraph_runtime as rt;

use crate::device::{Device, Result};
use crate::scene::{Scene, View};

rt::include_graphs!();

/// # Safety
/// `device` was made for `frame::requirements`, and outlives the program and its instances.
pub unsafe fn program(device: &Device) -> Result<rt::Program> {
    let Device { instance, physical, raw, family, features, .. } = device;
    let info = rt::DeviceInfo::new(instance, *physical, raw, *family, features, device.allocator());
    // SAFETY: the caller keeps the device alive, and the graph is the one that was compiled in.
    Ok(unsafe { rt::Program::new(&rt::Device::new(info)?, frame::graph()?, Default::default()) }?)
}

impl frame::Passes for (&Scene<'_>, View) {
    fn opaque(&mut self, pass: &mut rt::HostPass<'_>) -> rt::Result<()> {
        // SAFETY: rendering has begun, with the attachments that the scene's pipelines are for.
        unsafe { self.0.draw_opaque(pass.command_buffer(), self.1) };
        Ok(())
    }

    fn overlay(&mut self, pass: &mut rt::HostPass<'_>) -> rt::Result<()> {
        // SAFETY: as in `opaque`.
        unsafe { self.0.draw_overlay(pass.command_buffer(), self.1) };
        Ok(())
    }
}

/// Records a frame into the engine's command buffer, and has the engine submit it.
///
/// # Safety
/// `commands` is recording, `submit` submits it, and `target` and the scene outlive the frame.
pub unsafe fn draw(
    instance: &mut rt::Instance,
    (target, capture): (rt::ImportImage, bool),
    mut scene: (&Scene<'_>, View),
    commands: vk::CommandBuffer,
    submit: impl FnOnce() -> Result<()>,
) -> Result<rt::FrameId> {
    let mut frame = instance.begin()?;
    frame.set(&(frame::Imports { target }, frame::Params { capture }))?;
    // SAFETY: the caller's promises are those that it asks for.
    unsafe { frame.run(commands, frame::passes(&mut scene), submit) }
}
