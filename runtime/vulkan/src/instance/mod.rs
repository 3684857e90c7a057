//! A graph for one camera: its memory, its histories and its frames in flight.

mod access;
mod held;
mod history;
mod results;

use std::fmt;

use ash::vk;
use rgraph_plan::{
    Aspects, Config, Format, Graph, HostExtentId, Numeric, ParamId, Usage, VariantId,
};

use crate::setup::lasting::Lasting;
use crate::setup::{Choice, Setup};
use crate::{Error, Frame, Program, Result};
use held::Held;
use history::Memory;
pub use results::PassTiming;
use results::Results;
pub(crate) use results::{check_element, misaligned};

/// The most frames that an instance can have in flight.
pub const MAX_FRAMES_IN_FLIGHT: usize = 64;

/// Options, params and extents for an instance: a [`Config`], a `Config` with the swapchain's
/// format, or a graph's generated `Settings`.
pub trait Configure {
    /// The values, for `graph`.
    fn config(&self, graph: &Graph) -> Result<Config>;

    /// What the format `swapchain` stands for.
    fn swapchain(&self) -> Option<vk::Format> {
        None
    }
}

impl Configure for Config {
    fn config(&self, _: &Graph) -> Result<Config> {
        Ok(self.clone())
    }
}

impl Configure for (Config, vk::Format) {
    fn config(&self, _: &Graph) -> Result<Config> {
        Ok(self.0.clone())
    }

    fn swapchain(&self) -> Option<vk::Format> {
        Some(self.1)
    }
}

/// What stays the same for all of an instance's life.
#[derive(Clone, Debug)]
pub struct InstanceSettings {
    /// How many frames may be submitted and not yet retired. The default is 2.
    pub frames_in_flight: usize,
    /// Whether to time each pass on the GPU. It is off by default: timestamps take time to record,
    /// and keep independent passes from overlapping.
    pub timestamps: bool,
    /// Usage that exports get besides what the graph and their `to` state imply.
    pub export_usage: Usage,
}

impl Default for InstanceSettings {
    fn default() -> Self {
        Self { frames_in_flight: 2, timestamps: false, export_usage: Usage::empty() }
    }
}

/// A submitted frame of one instance. Later frames compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(u64);

impl FrameId {
    /// Which submitted frame it is, from 1.
    pub fn number(self) -> u64 {
        self.0
    }
}

impl fmt::Display for FrameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}", self.0)
    }
}

/// A graph at one size, for one camera.
///
/// Dropping it destroys its objects at once, so its frames must have finished by then.
pub struct Instance {
    pub(crate) setup: Box<Setup>,
    /// Replaced setups, each with the last frame that used it.
    replaced: Vec<(u64, Box<Setup>)>,
    held: Held,
    /// The long-lived resources from before any reloads since the last submitted frame.
    before_reload: Option<Vec<Lasting>>,
    settings: InstanceSettings,
    /// How many frames were submitted before this setup, have been in all, and have retired.
    inherited: u64,
    submitted: u64,
    retired: u64,
    version: u64,
    pub(crate) memory: Memory,
    results: Results,
}

fn choose(program: &Program, configure: &(impl Configure + ?Sized)) -> Result<Choice> {
    let swapchain = configure.swapchain().and_then(|format| Format::from_raw(format.as_raw()));
    // The compiler has held shaders, blits and resolves against floats.
    let is_colour = |it: &Format| it.aspects() == Aspects::COLOR && it.numeric() == Numeric::Float;
    let swapchain = swapchain.filter(is_colour).unwrap_or(Format::SWAPCHAIN);
    Ok(Choice { program: program.clone(), config: configure.config(program.graph())?, swapchain })
}

impl Instance {
    /// Picks the variant, places and verifies it, and makes all that its frames need.
    pub fn new(
        program: &Program,
        configure: &(impl Configure + ?Sized),
        settings: InstanceSettings,
    ) -> Result<Self> {
        if !(1..=MAX_FRAMES_IN_FLIGHT).contains(&settings.frames_in_flight) {
            return Err(Error::FramesInFlight(settings.frames_in_flight));
        }
        let setup = Box::new(Setup::new(choose(program, configure)?, &settings, &[])?);
        Ok(Self {
            memory: Memory::new(setup.graph()),
            results: Results::new(&setup, settings.frames_in_flight),
            setup,
            replaced: Vec::new(),
            held: Held::default(),
            before_reload: None,
            settings,
            inherited: 0,
            submitted: 0,
            retired: 0,
            version: crate::import::fresh_stamp(),
        })
    }

    /// Resizes, or switches variant, wholly or not at all, while earlier frames are in flight.
    ///
    /// Long-lived resources whose size stays keep their contents, and so do those that the new
    /// variant doesn't touch. A history group with a resized member is reset. What is replaced
    /// is destroyed when its last frame [retires](Self::retire); an export, which the host may go
    /// on using until it submits another frame, when that one does.
    pub fn configure(&mut self, configure: &(impl Configure + ?Sized)) -> Result<()> {
        let choice = choose(self.program(), configure)?;
        let (graph, old, new) = (self.setup.graph(), &self.setup.choice.config, &choice.config);
        if old != new {
            // This also refuses the configuration of another graph, before its params are read.
            graph.resolve(new)?;
        }
        let sizing = (0..).zip(&graph.params).filter(|(_, param)| param.sizes_resources);
        let same_objects = choice.swapchain == self.setup.choice.swapchain
            && old.options() == new.options()
            && (0..graph.host_extents.len() as u32)
                .map(HostExtentId)
                .all(|id| old.extent(id) == new.extent(id))
            && sizing.map(|(id, _)| ParamId(id)).all(|id| old.param(id) == new.param(id));
        if !same_objects {
            let setup = Setup::new(choice, &self.settings, &self.setup.lasting)?;
            self.replace(setup);
            return Ok(());
        }
        self.setup.params = choice.params();
        self.setup.choice = choice;
        Ok(())
    }

    /// Goes over to another build of the graph, as [`configure`](Self::configure) goes over to
    /// another size. Histories keep their contents, also where it uses them in a new way.
    ///
    /// Those that it resizes or lacks are kept until a frame is submitted. So if it refuses its
    /// first frame, reloading the earlier program loses nothing.
    pub fn reload(&mut self, program: &Program) -> Result<()> {
        if !program.device().is(self.setup.device()) {
            return Err(Error::OtherDevice);
        }
        if program.graph().interface_fingerprint() != self.setup.graph().interface_fingerprint() {
            return Err(Error::Interface);
        }
        let choice = Choice { program: program.clone(), ..self.setup.choice.clone() };
        let earlier = self.before_reload.as_ref().unwrap_or(&self.setup.lasting);
        let setup = Setup::new(choice, &self.settings, earlier)?;
        self.before_reload.get_or_insert_with(|| self.setup.lasting.clone());
        self.replace(setup);
        Ok(())
    }

    fn replace(&mut self, setup: Setup) {
        self.results.adopt(&setup);
        let mut old = std::mem::replace(&mut self.setup, Box::new(setup));
        self.held.hand_over(&mut old, &self.setup, self.submitted + 1);
        // One that no frame has used holds nothing that those before it don't.
        if self.submitted > self.retired.max(self.inherited) {
            self.replaced.push((self.submitted, old));
        }
        (self.inherited, self.version) = (self.submitted, crate::import::fresh_stamp());
    }

    /// Starts a frame. Until it is [submitted](crate::Prepared::submitted), dropping it undoes it.
    pub fn begin(&mut self) -> Result<Frame<'_>> {
        if let Some(oldest) = self.blocking_frame() {
            return Err(Error::Busy(oldest));
        }
        self.setup.begin(self.slot());
        Ok(Frame::new(self))
    }

    /// The frame that must retire before another can begin, if every slot is in flight.
    pub fn blocking_frame(&self) -> Option<FrameId> {
        (self.submitted - self.retired >= self.settings.frames_in_flight as u64)
            .then_some(FrameId(self.retired + 1))
    }

    /// The last frame that was submitted.
    pub fn last_frame(&self) -> Option<FrameId> {
        (self.submitted > 0).then_some(FrameId(self.submitted))
    }

    /// The slot of the next frame, below the number of frames in flight.
    pub fn slot(&self) -> usize {
        self.slot_of(FrameId(self.submitted + 1))
    }

    /// The slot of a frame.
    pub fn slot_of(&self, frame: FrameId) -> usize {
        ((frame.0 - 1) % self.settings.frames_in_flight as u64) as usize
    }

    pub(crate) fn submit(&mut self) -> FrameId {
        let slot = self.slot();
        self.submitted += 1;
        self.before_reload = None;
        let setup = &mut *self.setup;
        setup.views.submitted(&setup.resources, self.submitted);
        setup.ran[slot].copy_from_slice(&setup.runs);
        self.memory.submitted(setup, &mut self.held, self.submitted);
        self.results.submitted(setup, slot);
        FrameId(self.submitted)
    }

    /// Reports that `frame` and all before it have finished. Their slots are free again, their
    /// readbacks and timings can be read, and what only they still used is destroyed.
    ///
    /// # Safety
    /// `frame` is this instance's, and the host has waited for the end of its submission.
    pub unsafe fn retire(&mut self, frame: FrameId) {
        if frame.0 <= self.retired || frame.0 > self.submitted {
            return;
        }
        self.retired = frame.0;
        let slot = self.slot_of(frame);
        let setup = self
            .replaced
            .iter()
            .find(|(last, _)| frame.0 <= *last)
            .map_or(&self.setup, |(_, setup)| setup);
        // SAFETY: the caller says that the frame has finished, and this is the setup it used.
        unsafe { self.results.retired(setup, slot, frame) };
        self.replaced.retain(|(last, _)| *last > frame.0);
        self.held.retire(frame.0);
    }

    /// Its program.
    pub fn program(&self) -> &Program {
        &self.setup.choice.program
    }

    /// Its options, params and extents.
    pub fn config(&self) -> &Config {
        &self.setup.choice.config
    }

    /// The variant that they select.
    pub fn variant(&self) -> VariantId {
        self.setup.variant
    }

    /// What it was made with.
    pub fn settings(&self) -> &InstanceSettings {
        &self.settings
    }

    /// A number that changes whenever the instance replaces its images, buffers and views, and
    /// that no other instance has.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The device memory that it holds, apart from what waits to be destroyed.
    pub fn memory_bytes(&self) -> u64 {
        self.setup.heap_bytes + self.setup.lasting.iter().map(|it| it.memory_bytes()).sum::<u64>()
    }

    /// The part of that which one-frame resources share.
    pub fn heap_bytes(&self) -> u64 {
        self.setup.heap_bytes
    }
}
