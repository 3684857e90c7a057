//! The draws of the host-recorded passes, which both graphs share.

use glam::Mat4;
use rgraph_graphs::records::{DirectPush, DrawCommand, GpuPush, MeshVertex};
use rgraph_graphs::{off, temporal};
use rgraph_host::DescriptorSet;
use rgraph_runtime::{Error, HostPass, Name, kind};
use rustc_hash::FxHashMap;

use crate::batches::{Alpha, DrawState, Winding};
use crate::contents::FrameContents;
use crate::draws::Run;
use crate::painter::{VERTICES_PER_QUAD, set_area};
use crate::timer::FrameTimer;
use crate::{TextureId, UiPainter, Visibility};

const MATERIAL_SET_NUMBER: u32 = 0;
/// The `drawInfo` of a draw whose instance indices are slots.
const DRAW_BY_SLOT: [u32; 4] = [0, 1, 0, 0];

/// A Material set for each texture that has been drawn with.
pub(crate) type MaterialSets = FxHashMap<Option<TextureId>, DescriptorSet>;

type Pipeline = Name<'static, kind::Pipeline>;
type Commands = Name<'static, kind::Buffer>;

/// What differs between the push blocks of a frame.
#[derive(Clone, Copy, PartialEq)]
struct Push {
    light: Mat4,
    /// The only winding that shows, for pipelines that cull nothing themselves.
    shown: Option<Winding>,
    draw_info: [u32; 4],
}

/// Records a frame whose uploads hold its contents.
pub(crate) struct Recorder<'a> {
    contents: FrameContents<'a>,
    materials: &'a MaterialSets,
    painter: &'a UiPainter,
    /// It has been started, and is stopped after the UI.
    timer: Option<&'a FrameTimer>,
    /// What the pass has bound and pushed. A new pipeline forgets the other three.
    pipeline: Option<&'static str>,
    material: Option<Option<TextureId>>,
    posed: Option<bool>,
    pushed: Option<Push>,
    pub draw_calls: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(
        contents: FrameContents<'a>,
        materials: &'a MaterialSets,
        painter: &'a UiPainter,
        timer: Option<&'a FrameTimer>,
    ) -> Self {
        Self {
            contents,
            materials,
            painter,
            timer,
            pipeline: None,
            posed: None,
            material: None,
            pushed: None,
            draw_calls: 0,
        }
    }

    fn sun_shadow(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.casters(pass, self.contents.lights.sun_view_projection, off::SUN_DRAWS)
    }

    fn local_shadows(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        let lights = self.contents.lights;
        for (index, view) in lights.shadow_views.iter().enumerate() {
            set_area(pass, lights.tile(index), lights.tile(index));
            self.casters(pass, Mat4::from_cols_array_2d(&view.view_projection), off::LOCAL_DRAWS)?;
        }
        Ok(())
    }

    fn casters(
        &mut self,
        pass: &mut HostPass<'_>,
        light: Mat4,
        list: Commands,
    ) -> Result<(), Error> {
        self.pipeline = None;
        for run in self.contents.draws.runs.iter().filter(|run| run.state.casts_shadow) {
            if run.state.alpha == Alpha::Masked {
                self.bind(pass, off::CASTER_1_PIPELINE)?;
                self.bind_material(pass, run.state.texture)?;
            } else {
                self.bind(pass, off::CASTER_0_PIPELINE)?;
            }
            self.draw_run(pass, run, light, list)?;
        }
        Ok(())
    }

    /// The opaque and masked objects: on the GPU paths, those of `list`.
    fn solids(&mut self, pass: &mut HostPass<'_>, list: Commands) -> Result<(), Error> {
        self.pipeline = None;
        for run in &self.contents.draws.runs {
            self.bind_surface(pass, run.state)?;
            self.draw_run(pass, run, self.contents.lights.sun_view_projection, list)?;
        }
        Ok(())
    }

    fn sky(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        if self.contents.snapshot.ui_only {
            return Ok(());
        }
        self.bind(pass, off::SKY_PIPELINE)?;
        pass.push(pass.name(), &self.contents.view.sky_push(self.contents.lights.to_sun))?;
        self.draw(pass, 3, 0, 1);
        Ok(())
    }

    fn translucents(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        let FrameContents { snapshot, lights, draws, .. } = self.contents;
        for (state, command) in &draws.blended {
            self.bind_surface(pass, *state)?;
            self.bind_vertices(pass, state.posed)?;
            let back = match state.front {
                Winding::CounterClockwise => Winding::Clockwise,
                Winding::Clockwise => Winding::CounterClockwise,
            };
            // The far side of a closed shape comes first.
            for shown in state.two_sided.then_some(back).into_iter().chain([state.front]) {
                let (light, shown) = (lights.sun_view_projection, Some(shown));
                self.push(pass, Push { light, shown, draw_info: DRAW_BY_SLOT })?;
                self.draw_indexed(pass, command);
            }
        }
        let mut first = 0;
        for sprites in snapshot.sprites.chunk_by(|a, b| a.texture == b.texture) {
            self.bind(pass, off::SPRITE_PIPELINE)?;
            self.bind_material(pass, sprites[0].texture)?;
            self.draw(pass, VERTICES_PER_QUAD, first, sprites.len());
            first += sprites.len();
        }
        if let count @ 1.. = self.contents.reactive_rects().len() {
            self.bind(pass, off::SPRITE_PIPELINE)?;
            self.bind_material(pass, None)?;
            self.draw(pass, VERTICES_PER_QUAD, first, count);
        }
        Ok(())
    }

    fn paint(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.pipeline = None;
        // SAFETY: the graph is embedded, or was vouched for when it was reloaded.
        self.draw_calls += unsafe { self.painter.record(pass, self.contents.ui) }?;
        if let Some(timer) = self.timer.take() {
            // SAFETY: a frame has one command buffer, and the timer has just been taken.
            unsafe { timer.stop(pass.command_buffer()) };
        }
        Ok(())
    }

    fn bind_surface(&mut self, pass: &mut HostPass<'_>, state: DrawState) -> Result<(), Error> {
        let pipeline = match (state.alpha, state.two_sided, state.front) {
            (Alpha::Opaque, false, Winding::CounterClockwise) => off::LIT_0_PIPELINE,
            (Alpha::Opaque, false, Winding::Clockwise) => off::LIT_1_PIPELINE,
            (Alpha::Opaque, true, _) => off::LIT_2_PIPELINE,
            (Alpha::Masked, ..) => off::LIT_3_PIPELINE,
            (Alpha::Blended, ..) => off::LIT_4_PIPELINE,
        };
        self.bind(pass, pipeline)?;
        self.bind_material(pass, state.texture)
    }

    fn bind(&mut self, pass: &mut HostPass<'_>, pipeline: Pipeline) -> Result<(), Error> {
        if self.pipeline.replace(pipeline.as_str()) == Some(pipeline.as_str()) {
            return Ok(());
        }
        (self.material, self.posed, self.pushed) = (None, None, None);
        pass.bind_pipeline(pipeline)
    }

    fn bind_material(
        &mut self,
        pass: &mut HostPass<'_>,
        texture: Option<TextureId>,
    ) -> Result<(), Error> {
        if self.material.replace(texture) == Some(texture) {
            return Ok(());
        }
        // SAFETY: the set was made for this instance's Material layout, with every binding
        // written, and the host crate keeps it until the GPU has finished with it.
        unsafe { pass.bind_set(MATERIAL_SET_NUMBER, self.materials[&texture].raw()) }
    }

    /// On the GPU paths, binds the vertices, and the same in the last frame.
    fn bind_vertices(&mut self, pass: &mut HostPass<'_>, posed: bool) -> Result<(), Error> {
        let FrameContents { visibility, view, scene, .. } = self.contents;
        if visibility == Visibility::Direct || self.posed.replace(posed) == Some(posed) {
            return Ok(());
        }
        let name = if posed { off::POSED_VERTICES.as_str() } else { off::MESH_VERTICES.as_str() };
        let vertices = pass.buffer(name)?;
        let count = if posed && view.previous.is_some() { scene.poses.vertices.len() } else { 0 };
        let offsets = [0, count * size_of::<MeshVertex>()].map(|at| vertices.offset + at as u64);
        // SAFETY: the pass has both buffers as its vertices, and the posed ones were uploaded with
        // those of the last frame after them.
        unsafe {
            pass.device().cmd_bind_vertex_buffers(
                pass.command_buffer(),
                0,
                &[vertices.buffer; 2],
                &offsets,
            )
        };
        Ok(())
    }

    fn push(&mut self, pass: &mut HostPass<'_>, push: Push) -> Result<(), Error> {
        if self.pushed.replace(push) == Some(push) {
            return Ok(());
        }
        let Push { light, shown, draw_info } = push;
        let side = shown.map_or(0.0, |it| if it == Winding::CounterClockwise { 1.0 } else { -1.0 });
        let light_view_projection = light.to_cols_array_2d();
        let light_direction = self.contents.lights.to_sun.extend(side).to_array();
        let eye = self.contents.view.current.eye().to_array();
        if self.contents.visibility == Visibility::Direct {
            pass.push(pass.name(), &DirectPush { light_view_projection, light_direction, eye })
        } else {
            pass.push(
                pass.name(),
                &GpuPush { light_view_projection, light_direction, eye, draw_info },
            )
        }
    }

    fn draw_run(
        &mut self,
        pass: &mut HostPass<'_>,
        run: &Run,
        light: Mat4,
        list: Commands,
    ) -> Result<(), Error> {
        let shown = (!run.state.two_sided).then_some(run.state.front);
        self.push(pass, Push { light, shown, draw_info: [run.instances.start as u32, 0, 0, 0] })?;
        if self.contents.visibility == Visibility::Direct {
            let commands = &self.contents.draws.solids[run.instances.clone()];
            commands.iter().for_each(|command| self.draw_indexed(pass, command));
            return Ok(());
        }
        self.bind_vertices(pass, run.state.posed)?;
        let (list, stride) = (pass.buffer(list)?, size_of::<DrawCommand>());
        self.draw_calls += 1;
        // SAFETY: the callers bound a pipeline with its sets. The list holds a command for each
        // batch, whose mesh was checked; the device has the features for several of them with a
        // first instance, and a run has no more than any such device allows.
        unsafe {
            pass.device().cmd_draw_indexed_indirect(
                pass.command_buffer(),
                list.buffer,
                list.offset + (run.commands.start * stride) as u64,
                run.commands.len() as u32,
                stride as u32,
            )
        };
        Ok(())
    }

    fn draw_indexed(&mut self, pass: &HostPass<'_>, command: &DrawCommand) {
        self.draw_calls += 1;
        // SAFETY: the callers bound a pipeline with its sets and push block. The mesh's indices
        // were checked against its vertices, and those are in the bound buffer.
        unsafe {
            pass.device().cmd_draw_indexed(
                pass.command_buffer(),
                command.index_count,
                command.instance_count,
                command.first_index,
                command.vertex_offset,
                command.first_instance,
            )
        };
    }

    fn draw(&mut self, pass: &HostPass<'_>, vertices: u32, first_instance: usize, count: usize) {
        if count > 0 {
            self.draw_calls += 1;
            let (device, commands) = (pass.device(), pass.command_buffer());
            // SAFETY: the callers bound a pipeline that has no vertex input, with its sets.
            unsafe { device.cmd_draw(commands, vertices, count as u32, 0, first_instance as u32) };
        }
    }
}

/// Implements a graph's passes: those that both graphs have, and its own.
macro_rules! passes {
    ($graph:ident, $post_raster:ident { $($own:item)* }) => {
        impl $graph::Passes for Recorder<'_> {
            fn shadow_map(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
                self.sun_shadow(pass)
            }

            fn local_shadow_map(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
                self.local_shadows(pass)
            }

            fn main_raster(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
                self.solids(pass, off::DRAWS)?;
                match self.contents.visibility {
                    Visibility::Occlusion => Ok(()),
                    Visibility::Direct | Visibility::Frustum => self.sky(pass),
                }
            }

            fn $post_raster(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
                self.solids(pass, off::POST_DRAWS)?;
                self.sky(pass)
            }

            fn transparency(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
                self.translucents(pass)
            }

            fn ui(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
                self.paint(pass)
            }

            $($own)*
        }
    };
}

passes!(temporal, post_raster_scene {});
passes!(off, post_raster {
    fn forward_and_ui(&mut self, pass: &mut HostPass<'_>) -> Result<(), Error> {
        self.main_raster(pass)?;
        self.translucents(pass)?;
        self.paint(pass)
    }
});
