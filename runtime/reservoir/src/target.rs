//! A running instance of the graph, and its frames in flight.

use std::collections::VecDeque;
use std::time::Instant;

use bytemuck::Pod;
use rgraph_graphs::reservoir as graph;
use rgraph_host::{Gpu, Runner, Screen};
use rgraph_renderer::{PassStats, Picture, UiFrame, UiPainter};
use rgraph_runtime::{FrameId, HostPass, Instance, InstanceSettings, Program, raw};

use crate::meshes::Meshes;
use crate::tables::Tables;
use crate::{Error, FinishedFrame, ReservoirConfig, ReservoirStats};

/// All that one frame gives the graph.
pub(crate) struct Inputs<'a> {
    pub config: &'a ReservoirConfig,
    pub tables: &'a Tables,
    pub meshes: &'a Meshes,
    pub painter: &'a UiPainter,
    pub ui: &'a UiFrame<'a>,
    pub screen: Option<&'a Screen>,
    pub readback: bool,
}

impl Inputs<'_> {
    /// Settings that hold this frame. Capacities grow by doubling. All of each is copied in every
    /// frame, so they start again with another grid.
    pub fn settings(&self, last: Option<&graph::Settings>) -> graph::Settings {
        use graph::Candidates::{Item1, Item2, Item3, Item4};
        let Self { config, tables, ui, .. } = self;
        let last = last.filter(|it| it.grid == config.grid());
        let room = |capacity: fn(&graph::Settings) -> u32, count: usize| {
            last.map_or(1, capacity).max(count.next_power_of_two() as u32)
        };
        let ([corner_count, index_count], screen) =
            (self.meshes.counts(), self.screen.map(Screen::shape));
        graph::Settings {
            candidates: [Item1, Item2, Item3, Item4][config.budget().candidates as usize - 1],
            debug: config.debug_view.is_some(),
            output: config.output_extent,
            grid: config.grid(),
            field_capacity: room(|it| it.field_capacity, tables.fields.len()),
            node_capacity: room(|it| it.node_capacity, tables.nodes.len()),
            part_capacity: room(|it| it.part_capacity, tables.parts.len()),
            tile_capacity: tables.tiles.records.len() as u32,
            entry_capacity: room(|it| it.entry_capacity, tables.entries.len()),
            draw_capacity: room(|it| it.draw_capacity, tables.draws.len()),
            corner_count,
            index_count,
            quad_capacity: room(|it| it.quad_capacity, ui.quad_count()),
            ui_corner_capacity: room(|it| it.ui_corner_capacity, ui.corner_count()),
            present: screen.is_some(),
            screen_size: screen.map_or([1, 1], |it| it.extent),
            swapchain_format: screen.map(|it| raw::format(it.format)).unwrap_or_default(),
        }
    }
}

impl graph::Passes for &Inputs<'_> {
    fn ui(&mut self, pass: &mut HostPass<'_>) -> rgraph_runtime::Result<()> {
        // SAFETY: the graph is embedded, or whoever gave it vouched for it.
        unsafe { self.painter.record(pass, self.ui) }.map(drop)
    }
}

pub(crate) struct Target {
    pub runner: Runner,
    pub settings: graph::Settings,
    /// Each with whether it copies its picture back.
    in_flight: VecDeque<(FrameId, ReservoirStats, bool)>,
}

fn fill<T: Pod>(upload: &mut [T], records: &[T]) {
    upload[..records.len()].copy_from_slice(records);
}

impl Target {
    pub fn new(
        gpu: &Gpu,
        program: &Program,
        settings: graph::Settings,
        timestamps: bool,
    ) -> Result<Self, Error> {
        let instance = InstanceSettings { timestamps, ..InstanceSettings::default() };
        Ok(Self {
            runner: Runner::new(gpu, program, &settings, instance)?,
            settings,
            in_flight: VecDeque::new(),
        })
    }

    /// Takes these settings, unless it has them.
    pub fn configure(
        &mut self,
        settings: graph::Settings,
        finished: &mut Vec<FinishedFrame>,
    ) -> Result<(), Error> {
        if self.settings != settings {
            // Their readbacks and timestamps would go with the old resources.
            self.wait_until(|_| false, finished)?;
            self.runner.instance_mut().configure(&settings)?;
            self.settings = settings;
        }
        Ok(())
    }

    /// Finishes the oldest frames until `enough`, or until none is left.
    pub fn wait_until(
        &mut self,
        enough: impl Fn(&Instance) -> bool,
        finished: &mut Vec<FinishedFrame>,
    ) -> Result<(), Error> {
        while !enough(self.runner.instance())
            && let Some((id, mut stats, readback)) = self.in_flight.pop_front()
        {
            self.runner.wait(id)?;
            let instance = self.runner.instance();
            stats.graph_passes = PassStats::of(instance);
            let pixels = readback.then(|| instance.readback(id, graph::PIXELS)).transpose()?;
            let picture = pixels.map(|it| Picture {
                extent: stats.output_extent,
                rgba: bytemuck::cast_slice(it).to_vec(),
            });
            finished.push(FinishedFrame { stats, picture });
        }
        Ok(())
    }

    /// Records, submits and commits a frame that its settings hold. Work on it began at `started`.
    pub fn submit(
        &mut self,
        mut inputs: &Inputs<'_>,
        mut stats: ReservoirStats,
        started: Instant,
    ) -> Result<(), Error> {
        let Inputs { config, tables, meshes, screen, .. } = *inputs;
        let mut frame = self.runner.begin()?;
        if !stats.temporal_history_valid {
            frame.reset_history(graph::RESERVOIRS_GROUP)?;
        }
        fill(frame.upload(graph::NEW_VIEW)?, &[tables.view]);
        fill(frame.upload(graph::NEW_FIELDS)?, &tables.fields);
        fill(frame.upload(graph::NEW_NODES)?, &tables.nodes);
        fill(frame.upload(graph::NEW_PARTS)?, &tables.parts);
        fill(frame.upload(graph::NEW_TILES)?, &tables.tiles.records);
        fill(frame.upload(graph::NEW_ENTRIES)?, &tables.entries);
        let draws = frame.upload(graph::NEW_DRAWS)?;
        draws[tables.draws.len()..].fill(Default::default());
        fill(draws, &tables.draws);
        inputs.ui.upload(&mut frame)?;
        frame.set(&graph::Params {
            debug_view: config.debug_view.map_or(0, |view| view as u32),
            debug_layer: config.debug_layer as u32,
            exposure: config.exposure,
            bloom: config.bloom,
            readback: inputs.readback,
            screen_is_srgb: screen.is_some_and(|it| it.shape().format.is_srgb()).into(),
        })?;
        frame.set(&graph::Imports {
            corners: meshes.corners.import(),
            corner_indices: meshes.indices.import(),
            glyphs: inputs.painter.glyphs(),
            screen: None,
        })?;
        if let Some(screen) = screen {
            frame.present_to(screen)?;
        }
        // SAFETY: the imports are the host crate's, in the states that the graph names. The draws
        // are of meshes whose indices were checked, and the UI draws only what was just uploaded.
        let id = unsafe { frame.submit(&mut graph::passes(&mut inputs)) }?;
        self.runner.instance_mut().commit_all();
        stats.cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        stats.memory_bytes = self.runner.instance().memory_bytes();
        self.in_flight.push_back((id, stats, inputs.readback));
        Ok(())
    }
}
