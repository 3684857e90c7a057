//! One variant at one size: everything that its frames use, in the arrays that they walk.

mod barriers;
pub(crate) mod command;
mod directory;
pub(crate) mod lasting;
mod lower;
mod pipelines;
mod refresh;
pub(crate) mod resources;
mod sets;
mod spare;
mod stand_in;
mod storage;
mod transfer;
mod users;
pub(crate) mod values;
pub(crate) mod views;

use std::ffi::CString;
use std::ops::Range;

use ash::vk;
use rgraph_plan::{
    Barrier, Config, ExprId, Extent, Format, Graph, Layout, Number, Ownership, ParamId, Pass,
    PassId, Placed, Requirements, ResourceId, VariantId, Work,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::raw::Owned;
use crate::{Device, Error, InstanceSettings, Program};
use barriers::Barriers;
use command::Command;
pub(crate) use directory::Directory;
use lasting::{Lasting, Role};
use pipelines::{Parts, Pipelines};
use resources::Resources;
use sets::Sets;
use spare::Spare;
use storage::Storage;
use users::Users;
use values::{FrameInputs, Values};
use views::Views;

/// What a setup is made for.
#[derive(Clone)]
pub(crate) struct Choice {
    pub program: Program,
    pub config: Config,
    /// [`Format::SWAPCHAIN`] itself if the host has given none.
    pub swapchain: Format,
}

/// A pass in its place in the frame.
pub(crate) struct Slot {
    pub pass: PassId,
    /// Its steps, which also number their barrier batches.
    pub steps: Range<usize>,
    pub first_pipeline: usize,
    first_attachment: usize,
    pub label: CString,
}

/// A long-lived resource that the variant touches.
pub(crate) struct Touched {
    pub resource: ResourceId,
    /// Its place in [`Setup::lasting`].
    pub lasting: usize,
    pub writers: Users,
}

pub(crate) struct Import {
    pub resource: ResourceId,
    pub users: Users,
    /// Whether the frame may write it or change its layout.
    pub changed: bool,
}

/// Fields are dropped in order: what names an object comes before it.
pub(crate) struct Setup {
    pub sets: Sets,
    pub views: Views,
    pub resources: Resources,
    pub lasting: Vec<Lasting>,
    pub heap_bytes: u64,
    /// One pool for each frame in flight, with two timestamps for each pass; or none.
    pub queries: Vec<Owned<vk::QueryPool>>,

    pub choice: Choice,
    pub variant: VariantId,
    pub directory: Directory,
    pub params: Vec<Number>,
    pub inputs: FrameInputs,
    pub spare: Spare,
    pub values: Values,

    pub passes: Vec<Slot>,
    /// For each pass, whether it runs in this frame.
    pub runs: Vec<bool>,
    /// The same for the last frame submitted in each slot.
    pub ran: Vec<Vec<bool>>,
    /// Where the commands of each step start, and where the last one's end.
    pub starts: Vec<usize>,
    pub commands: Vec<Command>,
    pub attachments: Vec<vk::RenderingAttachmentInfo<'static>>,
    pub barriers: Barriers,
    pub pipelines: Pipelines,

    pub touched: Vec<Touched>,
    pub imports: Vec<Import>,
    /// For each resource id, its place in `lasting`.
    pub lasting_of: Vec<Option<usize>>,
    /// The passes with a `when`, and those whose commands can change.
    conditions: Vec<(usize, ExprId)>,
    varying: Vec<usize>,
    /// An image for each pair of active and allocated size that can change.
    shrinking: Vec<ResourceId>,
    spans: Vec<refresh::Span>,
}

impl Setup {
    pub fn new(
        choice: Choice,
        settings: &InstanceSettings,
        earlier: &[Lasting],
    ) -> Result<Self, Error> {
        let program = choice.program.clone();
        let (device, graph, frames) =
            (program.device(), program.graph(), settings.frames_in_flight);
        let sizes = graph.resolve(&choice.config)?;
        let needs = Requirements::of_variant(graph, sizes.variant).with_swapchain(choice.swapchain);
        Error::unless_none_missing(needs.missing(device.capabilities()))?;
        let Storage { resources, lasting, placed, heap_bytes } =
            Storage::new(&choice, &sizes, settings, earlier)?;
        program.build_pipelines(&graph[sizes.variant], choice.swapchain)?;
        let params = choice.params();
        let mut setup = Self {
            sets: Sets::default(),
            views: Views::new(device, choice.swapchain, frames),
            resources,
            lasting,
            heap_bytes,
            queries: Vec::new(),
            choice,
            variant: sizes.variant,
            directory: Directory::new(graph, &graph[sizes.variant]),
            inputs: FrameInputs::new(graph, params.clone()),
            spare: Spare::new(graph, &sizes),
            params,
            values: Values::new(graph, sizes.values),
            passes: Vec::new(),
            runs: Vec::new(),
            ran: Vec::new(),
            starts: vec![0],
            commands: Vec::new(),
            attachments: Vec::new(),
            barriers: Barriers::new(&placed),
            pipelines: Pipelines::default(),
            touched: Vec::new(),
            imports: Vec::new(),
            lasting_of: Vec::new(),
            conditions: Vec::new(),
            varying: Vec::new(),
            shrinking: Vec::new(),
            spans: Vec::new(),
        };
        setup.add_passes(&program, &placed)?;
        setup.track_resources(graph)?;
        setup.values.finish();
        setup.sets.allocate(&program, &setup.resources, &setup.views, frames)?;
        setup.runs = vec![true; setup.passes.len()];
        setup.ran = vec![setup.runs.clone(); frames];
        if settings.timestamps && device.0.timestamp_bits > 0 && !setup.passes.is_empty() {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(2 * setup.passes.len() as u32);
            // SAFETY: the pool isn't empty, and the queue has timestamps.
            let pools = (0..frames).map(|_| unsafe {
                Owned::new(device, device.raw().create_query_pool(&info, None))
            });
            setup.queries = pools.collect::<Result<_, _>>()?;
        }
        Ok(setup)
    }

    pub fn graph(&self) -> &Graph {
        self.choice.program.graph()
    }

    pub fn device(&self) -> &Device {
        self.choice.program.device()
    }

    /// The host set of this name, if a pipeline of the variant has it.
    pub fn host_set(&self, name: &str) -> Result<Option<&sets::HostSet>, Error> {
        let found = self.sets.host.get(name);
        let declared =
            || self.graph().set_layouts.iter().filter(|set| set.host).map(|set| &set.name);
        if found.is_none() && !declared().any(|it| it == name) {
            return Err(Error::unknown("host set", name, declared()));
        }
        Ok(found)
    }

    fn add_passes(&mut self, program: &Program, placed: &Placed) -> Result<(), Error> {
        let (graph, device) = (program.graph(), program.device().capabilities());
        let variant = &graph[self.variant];
        // Only in the general layout can reads follow a write with no transition.
        let skippable = variant
            .steps
            .iter()
            .map(|step| &graph[step.pass])
            .filter(|pass| pass.condition.is_some());
        let reads = skippable
            .flat_map(|pass| &pass.uses)
            .filter(|used| used.view.layout == Layout::General && !used.effect.writes());
        let maybe_unread: std::collections::HashSet<_> =
            reads.map(|used| used.view.slice.resource).collect();
        let may_follow_a_write = |barrier: &Barrier| {
            let id = barrier.slice.resource;
            let rests_so = graph[id].entry().is_some_and(|entry| entry.layout == Layout::General);
            maybe_unread.contains(&id) || rests_so && barrier.reason.after.is_none()
        };
        for steps in variant.steps.chunk_by(|_, next| next.part > 0) {
            let (position, first_step, pass) =
                (self.passes.len(), self.starts.len() - 1, &graph[steps[0].pass]);
            for step in steps {
                self.barriers.add(
                    device,
                    &self.resources,
                    &step.barriers,
                    step.ordering,
                    placed,
                    may_follow_a_write,
                );
            }
            self.passes.push(Slot {
                pass: steps[0].pass,
                steps: first_step..first_step + steps.len(),
                first_pipeline: self.pipelines.all.len(),
                first_attachment: self.attachments.len(),
                label: crate::c_string(&pass.name),
            });
            self.add_views(graph, pass)?;
            let mut parts = Parts {
                program,
                swapchain: self.choice.swapchain,
                resources: &self.resources,
                views: &mut self.views,
                sets: &mut self.sets,
                values: &mut self.values,
            };
            for bound in pass.pipelines() {
                self.pipelines.add(&mut parts, position, pass, bound)?;
            }
            if let Some(condition) = pass.condition {
                self.values.watch(graph, condition);
                self.conditions.push((position, condition));
            }
            let varies = lower::watch(graph, &self.resources, &mut self.values, pass);
            let lowered = self.lower(position);
            // What can change is judged in each frame, with that frame's values.
            if varies { self.varying.push(position) } else { lowered? }
        }
        self.barriers.add(
            device,
            &self.resources,
            &variant.epilogue,
            None,
            placed,
            may_follow_a_write,
        );
        Ok(())
    }

    fn add_views(&mut self, graph: &Graph, pass: &Pass) -> Result<(), Error> {
        if let Work::Raster(raster) = &pass.work {
            for view in
                lower::attachments(raster).flat_map(|it| it.resolve.into_iter().chain([it.view]))
            {
                self.views.add(graph, &self.resources, &lower::attachment_view(graph, view))?;
            }
        }
        if !matches!(pass.work, Work::Transfer(_)) {
            for used in pass
                .uses
                .iter()
                .filter(|it| !self.resources[it.view.slice.resource].is_empty(it.view.slice.region))
            {
                self.views.add(graph, &self.resources, &used.view)?;
            }
        }
        Ok(())
    }

    /// Notes which passes use each import, and which write each long-lived resource.
    fn track_resources(&mut self, graph: &Graph) -> Result<(), Error> {
        let variant = &graph[self.variant];
        let mut users = vec![Users::default(); graph.resources.len()];
        let (mut writers, mut changed) = (users.clone(), vec![false; users.len()]);
        for (position, slot) in self.passes.iter().enumerate() {
            let pass = &graph[slot.pass];
            for used in &pass.uses {
                let index = used.view.slice.resource.index();
                users[index].add(position, pass);
                if used.effect.writes() {
                    writers[index].add(position, pass);
                    changed[index] = true;
                }
            }
        }
        for barrier in variant.steps.iter().flat_map(|step| &step.barriers).chain(&variant.epilogue)
        {
            changed[barrier.slice.resource.index()] |= barrier.old_layout != barrier.new_layout;
        }
        self.index_lasting();
        let mut sizes = FxHashSet::<(Extent, Extent)>::default();
        for resource in variant.resources.iter().map(|need| need.resource) {
            let index = resource.index();
            if let Ownership::Import { .. } = graph[resource].ownership {
                self.imports.push(Import {
                    resource,
                    users: std::mem::take(&mut users[index]),
                    changed: changed[index],
                });
            } else if let Some(lasting) = self.lasting_of[index] {
                self.touched.push(Touched {
                    resource,
                    lasting,
                    writers: std::mem::take(&mut writers[index]),
                });
                if let Some(view) = lasting::resting_view(graph, resource) {
                    self.views.add(graph, &self.resources, &view)?;
                }
            }
            let image =
                graph[resource].image().filter(|image| sizes.insert((image.active, image.extent)));
            if image.is_some_and(|image| self.values.watch_all(graph, image.active)) {
                self.shrinking.push(resource);
            }
        }
        self.spans.reserve(self.imports.len());
        Ok(())
    }

    /// Brings `lasting_of` in line with `lasting`.
    pub fn index_lasting(&mut self) {
        let places: FxHashMap<&str, usize> =
            self.lasting.iter().map(|it| it.name.as_str()).zip(0..).collect();
        let place = |resource: &rgraph_plan::Resource| {
            // What another variant keeps under the same name is another resource.
            let is_it = |&at: &usize| {
                Role::of(self.graph(), resource).is_some_and(|it| it == self.lasting[at].role)
            };
            places.get(resource.name.as_str()).copied().filter(is_it)
        };
        self.lasting_of = self.graph().resources.iter().map(place).collect();
    }
}

impl Choice {
    pub fn params(&self) -> Vec<Number> {
        (0..self.program.graph().params.len() as u32)
            .map(|id| self.config.param(ParamId(id)))
            .collect()
    }
}
