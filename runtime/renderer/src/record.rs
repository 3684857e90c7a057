//! The draws of the host-recorded passes, which both graphs share.

use glam::{Mat4, Vec4};
use rgraph_graphs::records::{DirectPush, DrawCommand, GpuPush};
use rgraph_graphs::{off, temporal};
use rgraph_runtime::{Error, HostPass, vk};
use rgraph_temporal::PixelRect;

use crate::Visibility;
use crate::draws::{Batch, DrawList};
use crate::lights::FrameLights;
use crate::target::MaterialSets;
use crate::view::FrameView;

const MATERIAL_SET_NUMBER: u32 = 0;
const VERTICES_PER_QUAD: u32 = 6;

/// Everything that one frame draws.
#[derive(Clone, Copy)]
pub(crate) struct FrameContents<'a> {
    pub visibility: Visibility,
    pub view: &'a FrameView,
    pub lights: &'a FrameLights,
    pub draws: &'a DrawList<'a>,
    pub quads: &'a [rgraph_graphs::records::Quad],
}

/// Records a frame whose uploads hold its contents.
pub(crate) struct Recorder<'a> {
    pub contents: FrameContents<'a>,
    pub materials: &'a MaterialSets,
}

impl Recorder<'_> {
    fn sun_shadow(&self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        pass.bind_pipeline("")?;
        self.shadow_casters(pass, self.contents.lights.sun_view_projection)
    }

    fn local_shadows(&self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        pass.bind_pipeline("")?;
        for (index, view) in self.contents.lights.shadow_views.iter().enumerate() {
            set_viewport(pass, self.contents.lights.tile(index));
            self.shadow_casters(pass, Mat4::from_cols_array_2d(&view.view_projection))?;
        }
        Ok(())
    }

    fn shadow_casters(&self, pass: &mut HostPass<'_>, light: Mat4) -> Result<(), Error> {
        for batch in self.contents.draws.batches.iter().filter(|batch| batch.state.casts_shadow) {
            self.push(pass, light, batch)?;
            self.draw_all(pass, batch);
        }
        Ok(())
    }

    fn scene(&self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        let FrameContents { visibility, view, lights, draws, .. } = self.contents;
        let mut bound = None;
        for (batch, number) in draws.batches.iter().zip(0..) {
            if bound.replace(batch.state.two_sided) != Some(batch.state.two_sided) {
                let pipeline =
                    if batch.state.two_sided { off::LIT_2_PIPELINE } else { off::LIT_1_PIPELINE };
                pass.bind_pipeline(pipeline)?;
            }
            // SAFETY: the set was made for this instance's Material layout, with every binding
            // written, and the host crate keeps it until the GPU has finished with it.
            unsafe {
                pass.bind_set(MATERIAL_SET_NUMBER, self.materials[&batch.state.texture].raw())
            }?;
            self.push(pass, lights.sun_view_projection, batch)?;
            match visibility {
                Visibility::Direct => self.draw_all(pass, batch),
                Visibility::Frustum | Visibility::Occlusion => draw_culled(pass, number)?,
            }
        }
        pass.bind_pipeline(off::SKY_PIPELINE)?;
        pass.push(pass.name(), &view.sky_push(lights.to_sun))?;
        draw(pass, 3, 1);
        Ok(())
    }

    fn quads(&self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        pass.bind_pipeline(off::UI_PIPELINE)?;
        set_viewport(pass, PixelRect::covering(self.contents.view.current.key.output_extent));
        draw(pass, VERTICES_PER_QUAD, self.contents.quads.len() as u32);
        Ok(())
    }

    fn push(&self, pass: &mut HostPass<'_>, light: Mat4, batch: &Batch) -> Result<(), Error> {
        let light_view_projection = light.to_cols_array_2d();
        let light_direction = Vec4::from((self.contents.lights.to_sun, 0.0)).to_array();
        let eye = self.contents.view.current.eye().to_array();
        match self.contents.visibility {
            Visibility::Direct => {
                pass.push(pass.name(), &DirectPush { light_view_projection, light_direction, eye })
            }
            Visibility::Frustum | Visibility::Occlusion => {
                let draw_info = [batch.first, 0, 0, 0];
                pass.push(
                    pass.name(),
                    &GpuPush { light_view_projection, light_direction, eye, draw_info },
                )
            }
        }
    }

    /// Draws every object of the batch.
    fn draw_all(&self, pass: &HostPass<'_>, batch: &Batch) {
        let mesh = batch.range;
        let draw = |instances: u32, first_vertex: u64| {
            let (device, commands) = (pass.device(), pass.command_buffer());
            // SAFETY: the callers bound a pipeline with its sets and push block. The mesh's
            // indices were checked against its vertices, and those are in the bound buffer.
            unsafe {
                device.cmd_draw_indexed(
                    commands,
                    mesh.index_count,
                    instances,
                    mesh.first_index,
                    first_vertex as i32,
                    0,
                )
            };
        };
        match self.contents.visibility {
            Visibility::Direct => (0..u64::from(batch.count)).for_each(|object| {
                draw(1, batch.first_direct_vertex + object * u64::from(mesh.vertex_count))
            }),
            Visibility::Frustum | Visibility::Occlusion => draw(batch.count, mesh.first_vertex.into()),
        }
    }
}

/// Draws what culling left of the batch with this number.
fn draw_culled(pass: &HostPass<'_>, batch: u64) -> Result<(), Error> {
    let (draws, stride) = (pass.buffer(off::DRAWS)?, size_of::<DrawCommand>() as u64);
    let offset = draws.offset + batch * stride;
    // SAFETY: the caller bound a pipeline with its sets and push block, and `draws` holds a
    // command for each batch, whose mesh was checked.
    unsafe {
        pass.device().cmd_draw_indexed_indirect(
            pass.command_buffer(),
            draws.buffer,
            offset,
            1,
            stride as u32,
        )
    };
    Ok(())
}

fn draw(pass: &HostPass<'_>, vertices: u32, instances: u32) {
    // SAFETY: the callers bound a pipeline that has no vertex input, with its sets.
    unsafe { pass.device().cmd_draw(pass.command_buffer(), vertices, instances, 0, 0) };
}

fn set_viewport(pass: &HostPass<'_>, rect: PixelRect) {
    let [x, y, width, height] = rect.to_array().map(|pixels| pixels as f32);
    let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
    let scissor = vk::Rect2D {
        offset: vk::Offset2D { x: rect.x as i32, y: rect.y as i32 },
        extent: vk::Extent2D { width: rect.width, height: rect.height },
    };
    // SAFETY: the command buffer is recording, and the callers' rectangles lie in the attachment.
    unsafe {
        pass.device().cmd_set_viewport(pass.command_buffer(), 0, &[viewport]);
        pass.device().cmd_set_scissor(pass.command_buffer(), 0, &[scissor]);
    }
}

impl off::Passes for Recorder<'_> {
    fn shadow_map(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.sun_shadow(pass)
    }

    fn local_shadow_map(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.local_shadows(pass)
    }

    fn forward_and_ui(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.scene(pass)?;
        self.quads(pass)
    }
}

impl temporal::Passes for Recorder<'_> {
    fn shadow_map(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.sun_shadow(pass)
    }

    fn local_shadow_map(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.local_shadows(pass)
    }

    fn main_raster(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.scene(pass)
    }

    fn ui(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.quads(pass)
    }
}
