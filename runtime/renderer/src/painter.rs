//! Draws a [`Ui`] in a pass of any graph that uses `graphs/ui.rgraph`.

use std::sync::{Arc, Weak};

use glam::Mat4;
use rgraph_graphs::off;
use rgraph_graphs::records::{Quad, UiCorner};
use rgraph_host::{DescriptorSet, Gpu, Sampler, Texture};
use rgraph_runtime::{Frame, HostPass, ImportImage, Program, vk};
use rgraph_temporal::PixelRect;

use crate::font::{ATLAS_SIDE, glyph_atlas};
use crate::texture::{sampled_texture, sampler};
use crate::ui::Texels;
use crate::upload::Uploaded;
use crate::{Error, Sampling, Ui, UiImage, Wrap};

const IMAGE_SET_NUMBER: u32 = 0;
pub(crate) const VERTICES_PER_QUAD: u32 = 6;

/// A [`Ui`] as one frame shows it.
#[derive(Debug)]
pub struct UiFrame<'a> {
    ui: &'a Ui,
    gizmos: Vec<Quad>,
    scene_rect: PixelRect,
    output: PixelRect,
}

impl<'a> UiFrame<'a> {
    /// Places the gizmos with an unjittered camera, whose rectangle lies in `output`.
    pub fn new(ui: &'a Ui, view_projection: Mat4, scene_rect: PixelRect, output: [u32; 2]) -> Self {
        let gizmos = ui.project_gizmos(view_projection, scene_rect);
        Self { ui, gizmos, scene_rect, output: PixelRect::covering(output) }
    }

    /// The least `quadCapacity` that holds it.
    pub fn quad_count(&self) -> usize {
        self.gizmos.len() + self.ui.quads.len()
    }

    /// The least `uiCornerCapacity` that holds it.
    pub fn corner_count(&self) -> usize {
        self.ui.corners.len()
    }

    /// Writes it to a frame whose capacities hold it, and gives the number of bytes.
    pub fn upload(&self, frame: &mut Frame<'_>) -> Result<u64, Error> {
        let mut sent = Uploaded::default();
        let quads =
            sent.fill(frame, off::QUADS, self.gizmos.iter().chain(&self.ui.quads).copied())?;
        let corners =
            sent.fill::<UiCorner>(frame, off::UI_CORNERS, self.ui.corners.iter().copied())?;
        if (quads, corners) != (self.quad_count(), self.corner_count()) {
            return Err(Error::UiCapacity);
        }
        Ok(sent.bytes)
    }
}

/// The device's copy of a [`UiImage`].
struct Resident {
    source: Weak<Texels>,
    set: DescriptorSet,
    _texture: Texture,
}

/// The font and the images of the UI, on one device.
pub struct UiPainter {
    gpu: Gpu,
    glyphs: Texture,
    sampler: Sampler,
    images: Vec<Resident>,
}

impl UiPainter {
    /// Makes the font's atlas.
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self {
            gpu: gpu.clone(),
            glyphs: sampled_texture(gpu, "R8_UNORM", [ATLAS_SIDE; 2], 1, &glyph_atlas())?,
            sampler: sampler(gpu, Sampling { wrap: Wrap::Clamp, nearest: false })?,
            images: Vec::new(),
        })
    }

    /// The graph's import `glyphs`.
    pub fn glyphs(&self) -> ImportImage {
        self.glyphs.import()
    }

    fn resident(&self, image: &UiImage) -> Option<&Resident> {
        self.images.iter().find(|it| it.source.as_ptr() == Arc::as_ptr(&image.0))
    }

    /// Uploads the images that are new, and frees those that the caller has dropped. Call it
    /// before the frame begins.
    pub fn prepare(&mut self, program: &Program, ui: &UiFrame<'_>) -> Result<(), Error> {
        self.images.retain(|it| it.source.strong_count() > 0);
        for image in ui.ui.meshes.iter().map(|mesh| &mesh.image) {
            if self.resident(image).is_none() {
                let Texels { extent, rgba } = &*image.0;
                let texture = sampled_texture(&self.gpu, "R8G8B8A8_UNORM", *extent, 1, rgba)?;
                let own = [(0, texture.descriptor()), (1, self.sampler.descriptor())];
                // SAFETY: the set has none of the graph's descriptors.
                let set = unsafe { self.gpu.descriptor_set(program, off::UI_IMAGE_SET, &own, []) }?;
                let source = Arc::downgrade(&image.0);
                self.images.push(Resident { source, set, _texture: texture });
            }
        }
        Ok(())
    }

    /// Records a UI that was prepared, and uploaded to this frame, in a pass that has
    /// `UiPipelines`. It gives the number of draws, and refuses a UI that the pass has no room for.
    ///
    /// # Safety
    /// The pass's pipelines are those of `graphs/ui.rgraph`, and so was the set of each program
    /// that [`prepare`](Self::prepare) was given.
    pub unsafe fn record(
        &self,
        pass: &mut HostPass<'_>,
        ui: &UiFrame<'_>,
    ) -> Result<usize, rgraph_runtime::Error> {
        self.check(pass, ui)?;
        let (device, commands, mut draws) = (pass.device(), pass.command_buffer(), 0);
        let (gizmos, quads) = (ui.gizmos.len() as u32, ui.ui.quads.len() as u32);
        for (first, count, area) in [(0, gizmos, ui.scene_rect), (gizmos, quads, ui.output)] {
            if let Some(area) = visible(area, ui.output).filter(|_| count > 0) {
                pass.bind_pipeline(off::UI_PIPELINE)?;
                set_area(pass, ui.output, area);
                // SAFETY: the pipeline has no vertex input, and the buffer holds the quads.
                unsafe { device.cmd_draw(commands, VERTICES_PER_QUAD, count, 0, first) };
                draws += 1;
            }
        }
        if !ui.ui.meshes.is_empty() {
            pass.bind_pipeline(off::UI_TRIANGLES_PIPELINE)?;
        }
        for mesh in &ui.ui.meshes {
            let image = self.resident(&mesh.image);
            if let Some((area, image)) = visible(mesh.clip, ui.output).zip(image) {
                set_area(pass, ui.output, area);
                let (first, count) = (mesh.corners.start as u32, mesh.corners.len() as u32);
                // SAFETY: the caller vouches for the set's layout, and the host crate keeps it until
                // the GPU has finished. There is no vertex input, and the buffer holds the corners.
                unsafe {
                    pass.bind_set(IMAGE_SET_NUMBER, image.set.raw())?;
                    device.cmd_draw(commands, count, 1, first, 0);
                }
                draws += 1;
            }
        }
        Ok(draws)
    }

    /// Drawing would otherwise reach past the end of the target or of a buffer.
    fn check(&self, pass: &HostPass<'_>, ui: &UiFrame<'_>) -> Result<(), rgraph_runtime::Error> {
        if pass.device().handle() != self.gpu.device().raw().handle() {
            return Err(rgraph_runtime::Error::OtherDevice);
        }
        let [width, height, _] = pass.active_extent(off::COLOR)?;
        let [quads, corners] = [pass.buffer(off::QUADS)?.size, pass.buffer(off::UI_CORNERS)?.size];
        let problem = if ui.output.width > width || ui.output.height > height {
            format!("the UI is for a larger output than {width}x{height}")
        } else if ui.quad_count() > quads as usize / size_of::<Quad>()
            || ui.corner_count() > corners as usize / size_of::<UiCorner>()
        {
            Error::UiCapacity.to_string()
        } else {
            return Ok(());
        };
        Err(rgraph_runtime::Error::Pass { pass: pass.name().to_owned(), problem })
    }
}

/// The part of a rectangle that lies in the output, if any does.
fn visible(rect: PixelRect, output: PixelRect) -> Option<PixelRect> {
    let width = rect.width.min(output.width.saturating_sub(rect.x));
    let height = rect.height.min(output.height.saturating_sub(rect.y));
    (width > 0 && height > 0).then_some(PixelRect { width, height, ..rect })
}

impl std::fmt::Debug for UiPainter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UiPainter").field("images", &self.images.len()).finish_non_exhaustive()
    }
}

pub(crate) fn set_area(pass: &HostPass<'_>, viewport: PixelRect, scissor: PixelRect) {
    let [x, y, width, height] = viewport.to_array().map(|pixels| pixels as f32);
    let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
    let scissor = vk::Rect2D {
        offset: vk::Offset2D { x: scissor.x as i32, y: scissor.y as i32 },
        extent: vk::Extent2D { width: scissor.width, height: scissor.height },
    };
    // SAFETY: the command buffer is recording, and the callers' rectangles lie in the attachment.
    unsafe {
        pass.device().cmd_set_viewport(pass.command_buffer(), 0, &[viewport]);
        pass.device().cmd_set_scissor(pass.command_buffer(), 0, &[scissor]);
    }
}
