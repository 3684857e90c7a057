//! Brings a setup's arrays up to date for one frame. Nothing here allocates.

use std::ops::Range;

use ash::vk::Handle;
use rgraph_plan::{Number, ResourceId, Side, Variable};

use super::Setup;
use super::lower::{Cursor, Lowering};
use super::resources::{Shape, Target};
use crate::Error;

/// The part of a host's object that an import takes.
pub(super) struct Span {
    /// Its kind and its handle.
    object: (u8, u64),
    /// Bytes or layers.
    along: Range<u64>,
    mips: Range<u32>,
    resource: ResourceId,
    changed: bool,
}

impl Setup {
    /// Forgets what the host gave for the last frame, and points at the copies of `slot`.
    pub fn begin(&mut self, slot: usize) {
        self.inputs.reset(&self.params);
        self.pipelines.reset(&self.values);
        self.lasting.iter_mut().for_each(|lasting| lasting.resets = false);
        for import in &self.imports {
            self.resources[import.resource].point(Side::Current, Target::default());
        }
        for set in self.sets.host.values() {
            self.sets.current[set.id] = ash::vk::DescriptorSet::null();
        }
        for touched in &self.touched {
            for side in [Side::Current, Side::Previous] {
                self.resources[touched.resource]
                    .point(side, self.lasting[touched.lasting].copy(side, slot).target);
            }
        }
    }

    /// Checks what the host has given, and works out all that depends on it.
    ///
    /// # Safety
    /// The last frame in `slot` has retired, and the imports are alive.
    pub unsafe fn prepare(
        &mut self,
        slot: usize,
        committed: u64,
        previous: &[Option<[u32; 3]>],
    ) -> Result<(), Error> {
        let graph = &**self.choice.program.graph();
        self.values.evaluate(graph, &self.inputs, |variable| match variable {
            Variable::Frame => Some(committed.into()),
            Variable::Valid(id) => {
                let lasting = &self.lasting[self.lasting_of[id.index()]?];
                Some((lasting.valid && !lasting.resets).into())
            }
            Variable::PreviousActive(id, axis) => {
                previous[id.index()].map(|size| Number::from(size[usize::from(axis)]))
            }
            _ => None,
        });
        self.values.check(graph, &self.inputs)?;
        for resource in self.shrinking.iter().map(|&id| &graph[id]) {
            if let Some(image) = resource.image() {
                super::values::check_active(
                    &resource.name,
                    self.values.extent(image.active),
                    self.values.extent(image.extent),
                )?;
            }
        }
        for &(position, condition) in &self.conditions {
            self.runs[position] = self.values[condition].is_true();
        }
        for (name, set) in &self.sets.host {
            if self.sets.current[set.id].is_null() && set.users.any(&self.runs) {
                return Err(Error::NotGiven { kind: "host set", name: name.clone() });
            }
        }
        self.check_imports()?;
        for import in &self.imports {
            // SAFETY: the caller vouches for the imports.
            unsafe { self.views.admit(import.resource, &self.resources[import.resource]) }?;
        }
        for at in 0..self.varying.len() {
            let position = self.varying[at];
            if self.runs[position] {
                self.lower(position)?;
            }
        }
        self.barriers.refresh(&self.resources);
        self.pipelines.refresh(&self.values);
        // SAFETY: the caller's promise is passed on.
        unsafe {
            self.sets.refresh(
                self.choice.program.device().raw(),
                &self.resources,
                &self.views,
                slot,
            )
        };
        let uploads = self.lasting.iter().filter(|it| it.role == super::lasting::Role::Upload);
        uploads
            .filter_map(|upload| upload.copy(Side::Current, slot).buffer())
            .try_for_each(|buffer| buffer.flush())
    }

    /// Lowers the pass at `position`: for the first time if it is the last one added.
    pub(super) fn lower(&mut self, position: usize) -> Result<(), Error> {
        let (program, slot) = (&self.choice.program, &self.passes[position]);
        let mut lowering = Lowering {
            device: program.device(),
            graph: program.graph(),
            resources: &self.resources,
            views: &self.views,
            values: &self.values,
            inputs: &self.inputs,
            pass: &program.graph()[slot.pass],
            first_pipeline: slot.first_pipeline,
            commands: Cursor { items: &mut self.commands, at: self.starts[slot.steps.start] },
            attachments: Cursor { items: &mut self.attachments, at: slot.first_attachment },
            fault: None,
        };
        for (part, step) in slot.steps.clone().enumerate() {
            lowering.step(part);
            if self.starts.len() == step + 1 {
                self.starts.push(lowering.commands.at);
            }
            debug_assert_eq!(self.starts[step + 1], lowering.commands.at);
        }
        lowering.fault.map_or(Ok(()), Err)
    }

    /// Refuses a frame that lacks an import which it uses, or in which two imports race.
    fn check_imports(&mut self) -> Result<(), Error> {
        let name = |id: ResourceId| self.choice.program.graph()[id].name.clone();
        self.spans.clear();
        for import in &self.imports {
            let entry = &self.resources[import.resource];
            let target = entry.target(Side::Current);
            if !target.is_present() {
                if import.users.any(&self.runs) {
                    return Err(Error::NotGiven { kind: "import", name: name(import.resource) });
                }
                continue;
            }
            let (object, start, length, mips) = match &entry.shape {
                Shape::Image(shape) => (
                    (0, target.image.as_raw()),
                    target.base_layer.into(),
                    shape.layers.into(),
                    shape.mips,
                ),
                Shape::Buffer(shape) => ((1, target.buffer.as_raw()), target.offset, shape.size, 1),
                Shape::AccelerationStructure => ((2, target.structure.as_raw()), 0, 1, 1),
            };
            let along = start..start.saturating_add(length);
            let mips = target.base_mip..target.base_mip.saturating_add(mips);
            self.spans.push(Span {
                object,
                along,
                mips,
                resource: import.resource,
                changed: import.changed,
            });
        }
        self.spans.sort_unstable_by_key(|span| (span.object, span.along.start, span.resource));
        for (at, a) in self.spans.iter().enumerate() {
            let mut later = self.spans[at + 1..]
                .iter()
                .take_while(|b| b.object == a.object && b.along.start < a.along.end);
            if let Some(b) = later.find(|b| {
                (a.changed || b.changed) && a.mips.start < b.mips.end && b.mips.start < a.mips.end
            }) {
                return Err(Error::ImportsOverlap(name(a.resource), name(b.resource)));
            }
        }
        Ok(())
    }
}
