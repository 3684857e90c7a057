//! The work on the device.

use std::collections::HashMap;
use std::sync::Arc;

use rgraph_host::{Buffer, Gpu, Runner, Texture};
use rgraph_plan::{Config, Draft, Graph, Ownership, ResourceKind, State, VariantId};
use rgraph_runtime::{
    self as rt, FrameId, HostPass, ImportAccelerationStructure, InstanceSettings, Program, raw, vk,
};

use super::files::swapchain_format;
use super::host_sets::{self, HostSets};
use super::settings::FrameSettings;
use crate::failure::Outcome;
use crate::profile;

/// A run whose arguments have all been checked.
pub struct Job {
    pub graph: Arc<Graph>,
    pub config: Config,
    pub variant: VariantId,
    pub settings: FrameSettings,
    pub frames: u64,
    pub inputs: HashMap<String, Vec<u8>>,
}

enum Import {
    /// With the state in which a frame leaves it.
    Image(Texture, State),
    Buffer(Buffer),
    /// Only host-recorded passes use it, and they record nothing here.
    AccelerationStructure,
}

struct Session<'a> {
    job: &'a Job,
    runner: Runner,
    imports: HashMap<&'a str, Import>,
    uploads: Vec<(&'a str, &'a [u8])>,
    host_sets: HostSets,
}

impl Job {
    /// Runs every frame, and returns the bytes of each of `outputs`. `profile` gets the times.
    pub fn run<'n>(
        &self,
        gpu: &Gpu,
        outputs: impl Iterator<Item = &'n str>,
        mut profile: Option<&mut Draft>,
    ) -> Outcome<Vec<Vec<u8>>> {
        let mut session = Session::new(gpu, self, profile.is_some())?;
        let mut frame = |number: u64| {
            let id = session.frame()?;
            if let Some(lines) = &mut profile {
                session.runner.wait(id)?;
                lines.append(profile::line(number, session.runner.instance().timings()))?;
            }
            Outcome::Ok(id)
        };
        let last = (1..self.frames).try_fold(frame(0)?, |_, number| frame(number))?;
        session.runner.wait_idle()?;
        outputs.map(|name| session.read(last, name)).collect()
    }
}

impl<'a> Session<'a> {
    fn new(gpu: &Gpu, job: &'a Job, timestamps: bool) -> Outcome<Self> {
        let (graph, variant) = (&*job.graph, &job.graph[job.variant]);
        // SAFETY: the graph comes from the compiler, or from a bundle whose hash holds.
        let program = unsafe {
            Program::new(gpu.device(), job.graph.clone(), host_sets::program_settings(graph))
        }?;
        let configure = (job.config.clone(), raw::format(swapchain_format()));
        let settings = InstanceSettings { timestamps, ..InstanceSettings::default() };
        let mut runner = Runner::new(gpu, &program, &configure, settings)?;
        let (mut imports, mut uploads) = (HashMap::new(), Vec::new());
        for resource in variant.resources.iter().map(|need| &graph[need.resource]) {
            let name = resource.name.as_str();
            let import = match (resource.ownership, &resource.kind) {
                (Ownership::Import { from, to }, ResourceKind::Image(_)) => Some(Import::Image(
                    gpu.texture_in(runner.instance().image_shape(name)?, from)?,
                    to,
                )),
                (Ownership::Import { .. }, ResourceKind::Buffer(_)) => {
                    let shape = runner.instance().buffer_shape(name)?;
                    Some(Import::Buffer(gpu.buffer_for(shape.size, shape.usage)?))
                }
                (Ownership::Import { .. }, _) => Some(Import::AccelerationStructure),
                _ => None,
            };
            match (job.inputs.get(name), &import) {
                (None, _) => {}
                (Some(bytes), Some(Import::Image(texture, _))) => texture.write(0, bytes)?,
                (Some(bytes), Some(Import::Buffer(buffer))) => buffer.write(0, bytes)?,
                (Some(bytes), _) if resource.ownership == Ownership::Upload => {
                    uploads.push((name, bytes.as_slice()))
                }
                (Some(bytes), _) => runner.write(name, bytes)?,
            }
            imports.extend(import.map(|import| (name, import)));
        }
        Ok(Self { job, runner, imports, uploads, host_sets: HostSets::new(gpu, graph, variant)? })
    }

    fn frame(&mut self) -> Outcome<FrameId> {
        let (gpu, program) = (self.runner.gpu().clone(), self.runner.instance().program().clone());
        let mut frame = self.runner.begin()?;
        frame.set(&self.job.settings)?;
        for (&name, import) in &self.imports {
            match import {
                Import::Image(texture, _) => frame.import_image(name, texture.import()),
                Import::Buffer(buffer) => frame.import_buffer(name, buffer.import()),
                Import::AccelerationStructure => frame.import_acceleration_structure(
                    name,
                    ImportAccelerationStructure::new(vk::AccelerationStructureKHR::null()),
                ),
            }?;
        }
        for &(name, bytes) in &self.uploads {
            frame.upload::<u8>(name)?[..bytes.len()].copy_from_slice(bytes);
        }
        let sets = self.host_sets.give(&gpu, &program, &mut frame)?;
        // SAFETY: the imports and sets are alive and were made for this graph. Each texture is in
        // its `from` state, and is brought back to it from the one that the frame leaves it in.
        let id = unsafe {
            let frame = frame.prepare()?;
            self.host_sets.complete(&gpu, &frame, &sets)?;
            let id = frame.submit(&mut |_: &mut HostPass<'_>| -> rt::Result<()> { Ok(()) })?;
            for import in self.imports.values() {
                if let Import::Image(texture, to) = import {
                    texture.restore(*to)?;
                }
            }
            id
        };
        self.runner.instance_mut().commit_all();
        Ok(id)
    }

    fn read(&mut self, last: FrameId, name: &str) -> Outcome<Vec<u8>> {
        let readback = self
            .runner
            .instance()
            .buffer_shape(name)
            .is_ok_and(|it| it.location == rt::MemoryLocation::Readback);
        Ok(match self.imports.get(name) {
            Some(Import::Image(texture, _)) => texture.read(0)?,
            Some(Import::Buffer(buffer)) => buffer.read()?,
            _ if readback => self.runner.instance().readback::<u8>(last, name)?.to_vec(),
            _ => self.runner.read(name)?,
        })
    }
}
