//! Works out the commands of a pass. A pass whose commands can change is lowered again in each
//! frame, over its old ones: there are always as many.

use ash::vk;
use rgraph_plan::{
    Aspects, Attachment, Dispatch, Draw, DrawCall, ExprId, Graph, LoadOp, Number, Numeric, Pass,
    Raster, Region, ShaderStage, Size, Slice, StoreOp, Transfer, View, ViewType, Work,
};

use super::command::{Call, Command, Geometry};
use super::resources::Resources;
use super::values::{FrameInputs, Values};
use super::views::{Made, Views};
use crate::{Device, Error, raw};

/// Writes over a vector from some place on, and past its end adds to it.
pub(crate) struct Cursor<'a, T> {
    pub items: &'a mut Vec<T>,
    pub at: usize,
}

impl<T> Cursor<'_, T> {
    fn put(&mut self, item: T) {
        match self.items.get_mut(self.at) {
            Some(old) => *old = item,
            None => self.items.push(item),
        }
        self.at += 1;
    }
}

pub(crate) struct Lowering<'a> {
    pub device: &'a Device,
    pub graph: &'a Graph,
    pub resources: &'a Resources,
    pub views: &'a Views,
    pub values: &'a Values,
    pub inputs: &'a FrameInputs,
    pub pass: &'a Pass,
    /// The id of the pass's first pipeline.
    pub first_pipeline: usize,
    pub commands: Cursor<'a, Command>,
    pub attachments: Cursor<'a, vk::RenderingAttachmentInfo<'static>>,
    /// The first thing that can't be recorded as the plan has it.
    pub fault: Option<Error>,
}

/// The view that a render pass takes: of every aspect, and of a cube's faces as layers.
pub(crate) fn attachment_view(graph: &Graph, mut view: View) -> View {
    if let Region::Image { aspects, .. } = &mut view.slice.region {
        *aspects = graph[view.slice.resource].aspects();
        view.view_type = match view.view_type {
            Some(ViewType::Cube | ViewType::CubeArray) => Some(ViewType::D2Array),
            other => other,
        };
    }
    view
}

pub(crate) fn attachments(raster: &Raster) -> impl Iterator<Item = &Attachment> {
    raster.colors.iter().chain(&raster.depth).chain(&raster.stencil)
}

/// Watches the expressions that a pass's commands take, and says whether those can change.
pub(crate) fn watch(
    graph: &Graph,
    resources: &Resources,
    values: &mut Values,
    pass: &Pass,
) -> bool {
    let (mut exprs, mut slices, mut varies) = (Vec::new(), Vec::new(), false);
    match &pass.work {
        Work::Compute(compute) => match compute.dispatch {
            Dispatch::Groups(groups) => exprs.extend(groups),
            Dispatch::Indirect(slice) => slices.push(slice),
            Dispatch::Host => {}
        },
        Work::Raster(raster) => {
            exprs.extend(raster.extent);
            if let Some(rect) = raster.area {
                values.watch_rect(graph, rect);
                varies = true;
            }
            for attachment in attachments(raster) {
                slices.extend(
                    attachment.resolve.iter().chain([&attachment.view]).map(|view| view.slice),
                );
                if let LoadOp::Clear(channels) = attachment.load {
                    exprs.extend(channels);
                }
            }
            slices.extend(raster.vertices.iter().chain(&raster.indices));
            for draw in &raster.draws {
                match draw.call {
                    DrawCall::Direct { count, instances } => exprs.extend([count, instances]),
                    DrawCall::Groups(groups) => exprs.extend(groups),
                    DrawCall::Indirect { commands, count, .. } => {
                        slices.extend(count.into_iter().chain([commands]))
                    }
                }
            }
        }
        Work::Transfer(operations) => {
            for operation in operations {
                match *operation {
                    Transfer::Clear { value, .. } => exprs.extend(value),
                    Transfer::Fill { value, .. } => exprs.push(value),
                    Transfer::Copy { .. } | Transfer::Blit { .. } => {}
                }
            }
            slices.extend(pass.uses.iter().map(|used| used.view.slice));
            exprs.extend(
                slices
                    .iter()
                    .filter_map(|slice| graph[slice.resource].image())
                    .flat_map(|image| image.active),
            );
        }
    }
    values.watch_all(graph, exprs)
        || varies
        || slices.iter().any(|slice| resources[slice.resource].varies())
}

impl Lowering<'_> {
    /// Lowers one step of the pass.
    pub fn step(&mut self, part: usize) {
        match &self.pass.work {
            Work::Compute(compute) => match compute.dispatch {
                Dispatch::Host => self.commands.put(Command::Host(None)),
                Dispatch::Groups(groups) => {
                    let most = self.device.limits().max_compute_work_group_count;
                    self.commands.put(Command::Bind(self.first_pipeline));
                    self.call(
                        self.groups(groups, most, "maxComputeWorkGroupCount").map(Call::Dispatch),
                    );
                }
                Dispatch::Indirect(slice) => {
                    let span = self.arguments(slice, size_of::<vk::DispatchIndirectCommand>());
                    self.commands.put(Command::Bind(self.first_pipeline));
                    self.call(span.map(|span| Call::DispatchIndirect(span.buffer, span.offset)));
                }
            },
            Work::Raster(raster) => self.raster(raster),
            Work::Transfer(operations) => self.transfer(&operations[part]),
        }
    }

    pub(super) fn call(&mut self, call: Result<Call, Error>) {
        let call = call.unwrap_or_else(|error| {
            self.fault.get_or_insert(error);
            Call::Nothing
        });
        self.commands.put(Command::Call(call));
    }

    pub(super) fn refuse(&self, problem: String) -> Error {
        Error::Pass { pass: self.pass.name.clone(), problem }
    }

    fn count(&self, id: ExprId) -> Result<u32, Error> {
        let value = self.values[id];
        value.to_integer().ok_or_else(|| {
            self.refuse(format!("{value} is no count: it must be whole, from 0 to {}", u32::MAX))
        })
    }

    fn groups(
        &self,
        groups: [ExprId; 3],
        most: [u32; 3],
        limit: &'static str,
    ) -> Result<[u32; 3], Error> {
        let counts = [self.count(groups[0])?, self.count(groups[1])?, self.count(groups[2])?];
        for (count, most) in counts.into_iter().zip(most) {
            Error::within(count, most, limit, || {
                format!("a workgroup count of `{}`", self.pass.name)
            })?;
        }
        Ok(counts)
    }

    /// A slice that holds at least `bytes` of indirect arguments.
    fn arguments(&self, slice: Slice, bytes: usize) -> Result<vk::DescriptorBufferInfo, Error> {
        self.holding(slice, bytes, 4)
    }

    /// A slice that has at least `bytes`, and starts at a multiple of `alignment`.
    pub(super) fn holding(
        &self,
        slice: Slice,
        bytes: usize,
        alignment: u64,
    ) -> Result<vk::DescriptorBufferInfo, Error> {
        let span = self.resources.span(slice);
        if span.range >= bytes as u64 && span.offset.is_multiple_of(alignment) {
            return Ok(span);
        }
        let name = &self.graph[slice.resource].name;
        Err(self.refuse(match span.range < bytes as u64 {
            true => format!("it needs {bytes} bytes of `{name}`, which has {}", span.range),
            false => format!(
                "`{name}` starts at byte {}, which is no multiple of {alignment}",
                span.offset
            ),
        }))
    }

    fn attachment(
        &self,
        attachment: &Attachment,
        aspect: Aspects,
    ) -> vk::RenderingAttachmentInfo<'static> {
        let handle = |view: View| {
            let made = self
                .views
                .find(&attachment_view(self.graph, view), self.resources.target(view.slice));
            made.map(Made::image).unwrap_or_default()
        };
        let format = attachment.view.format.unwrap_or(rgraph_plan::Format::SWAPCHAIN);
        let mut info = vk::RenderingAttachmentInfo::default()
            .image_view(handle(attachment.view))
            .image_layout(raw::layout(attachment.view.layout, aspect))
            .store_op(match attachment.store {
                StoreOp::Store => vk::AttachmentStoreOp::STORE,
                StoreOp::DontCare => vk::AttachmentStoreOp::DONT_CARE,
                StoreOp::None => vk::AttachmentStoreOp::NONE,
            });
        info.load_op = match attachment.load {
            LoadOp::Load => vk::AttachmentLoadOp::LOAD,
            LoadOp::DontCare => vk::AttachmentLoadOp::DONT_CARE,
            LoadOp::Clear(channels) => {
                let channels: [Number; 4] = channels.map(|channel| self.values[channel]);
                info.clear_value = raw::clear_value(format, aspect, channels);
                vk::AttachmentLoadOp::CLEAR
            }
        };
        let Some(resolve) = attachment.resolve else { return info };
        let averaged = aspect == Aspects::COLOR && format.numeric() == Numeric::Float;
        info.resolve_mode(if averaged {
            vk::ResolveModeFlags::AVERAGE
        } else {
            vk::ResolveModeFlags::SAMPLE_ZERO
        })
        .resolve_image_view(handle(resolve))
        .resolve_image_layout(raw::layout(resolve.layout, aspect))
    }

    /// Refuses a render area that the device or an attachment has no room for.
    fn check_area(
        &self,
        raster: &Raster,
        extent: vk::Extent2D,
        area: vk::Rect2D,
    ) -> Result<(), Error> {
        let limits = self.device.limits();
        let what = || format!("a side of the render area of `{}`", self.pass.name);
        Error::within(extent.width, limits.max_framebuffer_width, "maxFramebufferWidth", what)?;
        Error::within(extent.height, limits.max_framebuffer_height, "maxFramebufferHeight", what)?;
        for view in attachments(raster).flat_map(|it| it.resolve.iter().chain([&it.view])) {
            let entry = &self.resources[view.slice.resource];
            let size = entry.image().map_or([0; 3], |shape| shape.extent);
            let room = Size::mip_extent(size, entry.range(view.slice.region).base_mip_level);
            super::values::check_active(
                &self.graph[view.slice.resource].name,
                [extent.width, extent.height, 1],
                room,
            )?;
        }
        let beyond = |start: i32, length: u32, side: u32| {
            i64::from(start) + i64::from(length) > i64::from(side)
        };
        if beyond(area.offset.x, area.extent.width, extent.width)
            || beyond(area.offset.y, area.extent.height, extent.height)
        {
            return Err(self.refuse("its `area` reaches outside its attachments".into()));
        }
        Ok(())
    }

    fn raster(&mut self, raster: &Raster) {
        let first = self.attachments.at;
        for color in &raster.colors {
            self.attachments.put(self.attachment(color, Aspects::COLOR));
        }
        for (attachment, aspect) in
            [(&raster.depth, Aspects::DEPTH), (&raster.stencil, Aspects::STENCIL)]
        {
            self.attachments
                .put(attachment.as_ref().map(|it| self.attachment(it, aspect)).unwrap_or_default());
        }
        let [width, height, _] = self.values.extent(raster.extent);
        let extent = vk::Extent2D { width, height };
        let area = raster
            .area
            .map_or(extent.into(), |id| self.values.rect(self.graph, self.inputs, id).into());
        let begin = Call::BeginRendering {
            extent,
            layers: raster.layers,
            first,
            colors: raster.colors.len(),
            area,
        };
        self.call(self.check_area(raster, extent, area).map(|()| begin));
        for (binding, &slice) in (0..).zip(&raster.vertices) {
            self.call(
                self.holding(slice, 1, 1)
                    .map(|span| Call::Vertices(binding, span.buffer, span.offset)),
            );
        }
        if let Some(slice) = raster.indices {
            let size = self.index_size(slice);
            let ty = if size == 2 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 };
            self.call(
                self.holding(slice, size, size as u64)
                    .map(|span| Call::Indices(span.buffer, span.offset, ty)),
            );
        }
        let mut last = None;
        for draw in &raster.draws {
            if last.replace(draw.pipeline) != Some(draw.pipeline) {
                self.commands.put(Command::Bind(self.first_pipeline + draw.pipeline as usize));
            }
            self.call(self.draw(raster, draw));
        }
        if raster.host {
            self.commands.put(Command::Host(Some(area)));
        }
        self.call(Ok(Call::EndRendering));
    }

    fn index_size(&self, slice: Slice) -> usize {
        if self.graph[slice.resource].buffer().is_some_and(|buffer| buffer.stride == 2) {
            2
        } else {
            4
        }
    }

    fn draw(&self, raster: &Raster, draw: &Draw) -> Result<Call, Error> {
        let pipeline = &self.graph[raster.pipelines[draw.pipeline as usize].pipeline];
        let has =
            |stage| pipeline.modules.iter().any(|&module| self.graph[module].entry.stage == stage);
        let (geometry, command_size) = match raster.indices {
            _ if has(ShaderStage::Mesh) => {
                (Geometry::Mesh, size_of::<vk::DrawMeshTasksIndirectCommandEXT>())
            }
            Some(_) => (Geometry::Indexed, size_of::<vk::DrawIndexedIndirectCommand>()),
            None => (Geometry::Plain, size_of::<vk::DrawIndirectCommand>()),
        };
        match draw.call {
            DrawCall::Direct { count, instances } => {
                let (count, instances) = (self.count(count)?, self.count(instances)?);
                if let Some(indices) = raster.indices {
                    let _ = self.holding(indices, count as usize * self.index_size(indices), 1)?;
                }
                let inputs = pipeline.graphics.iter().flat_map(|state| &state.vertex_inputs);
                for (input, &slice) in inputs.zip(&raster.vertices) {
                    // Which vertices an index buffer names, only the device sees.
                    let fetched = if input.per_instance {
                        instances
                    } else if raster.indices.is_none() {
                        count
                    } else {
                        0
                    };
                    let _ = self.holding(slice, fetched as usize * input.stride as usize, 1)?;
                }
                Ok(Call::Draw(geometry, [count, instances, 0]))
            }
            DrawCall::Groups(groups) => {
                let mesh = &self.device.0.properties.mesh;
                let (most, total, limit) = if has(ShaderStage::Task) {
                    (
                        mesh.max_task_work_group_count,
                        mesh.max_task_work_group_total_count,
                        "maxTaskWorkGroupCount",
                    )
                } else {
                    (
                        mesh.max_mesh_work_group_count,
                        mesh.max_mesh_work_group_total_count,
                        "maxMeshWorkGroupCount",
                    )
                };
                let counts = self.groups(groups, most, limit)?;
                let all = counts.iter().fold(1_u64, |all, &count| all.saturating_mul(count.into()));
                Error::within(all, total, limit, || {
                    format!("the workgroup total of `{}`", self.pass.name)
                })?;
                Ok(Call::Draw(Geometry::Mesh, counts))
            }
            DrawCall::Indirect { commands, stride, count } => {
                let span = self.arguments(commands, command_size)?;
                let most = (span.range / u64::from(stride.max(1))).max(1);
                let limit = self.device.limits().max_draw_indirect_count;
                Error::within(most, limit, "maxDrawIndirectCount", || {
                    format!("the draw count of `{}`", self.pass.name)
                })?;
                let count =
                    count.map(|slice| self.arguments(slice, size_of::<u32>())).transpose()?;
                let count = count.map(|span| (span.buffer, span.offset));
                Ok(Call::DrawIndirect {
                    geometry,
                    buffer: span.buffer,
                    offset: span.offset,
                    most: most as u32,
                    stride,
                    count,
                })
            }
        }
    }
}
