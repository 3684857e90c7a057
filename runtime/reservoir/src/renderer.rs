//! Takes frames from producers to pictures.

use std::mem::replace;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use glam::Vec3;
use half::f16;
use rgraph_graphs::reservoir as graph;
use rgraph_host::{Gpu, GpuSettings, Screen, Swapchain, Window};
use rgraph_plan::{Feature, Requirements};
use rgraph_renderer::{UiFrame, UiPainter};
use rgraph_runtime::{Instance, Program};
use rgraph_temporal::{PixelRect, TemporalResetReason};

use crate::camera::Camera;
use crate::lower::Fields;
use crate::meshes::Meshes;
use crate::tables::{Contents, Seen, Tables};
use crate::target::{Inputs, Target};
use crate::{Error, FinishedFrame, Producer, ReservoirConfig, ReservoirFrame, ReservoirStats, cut};

const MODE: &str = "reservoir";

/// What a reload has replaced, and what its first frame will.
struct BeforeReload {
    program: Program,
    last: Result<Seen, TemporalResetReason>,
    fields: Fields,
}

/// Renders producers through the Reservoir graph. The crate's documentation has an example.
pub struct ReservoirRenderer {
    config: ReservoirConfig,
    program: Program,
    /// Made by the first frame.
    target: Option<Target>,
    painter: UiPainter,
    meshes: Meshes,
    fields: Fields,
    /// The last frame, or why the next one can't continue it.
    last: Result<Seen, TemporalResetReason>,
    /// Until the new program has submitted a frame.
    before_reload: Option<BeforeReload>,
    frames: u64,
    finished: Vec<FinishedFrame>,
    gpu: Gpu,
}

impl ReservoirRenderer {
    /// What a device needs for it. A window adds its own needs.
    pub fn device_settings(validate: bool) -> Result<GpuSettings, Error> {
        let mut required = Requirements::without(&*graph::graph()?, &[graph::SCREEN.as_str()]);
        required.need(Feature::MultiDrawIndirect);
        required.need(Feature::DrawIndirectFirstInstance);
        Ok(GpuSettings { required, validate, ..GpuSettings::default() })
    }

    /// Opens the best device.
    pub fn new(config: ReservoirConfig) -> Result<Self, Error> {
        config.check()?;
        Self::on(&Gpu::new(&Self::device_settings(config.validate)?)?, config)
    }

    /// Opens the best device that can present to `window`.
    pub fn for_window(
        config: ReservoirConfig,
        window: Arc<dyn Window>,
    ) -> Result<(Self, Swapchain), Error> {
        config.check()?;
        let (gpu, swapchain) = Gpu::for_window(&Self::device_settings(config.validate)?, window)?;
        Ok((Self::on(&gpu, config)?, swapchain))
    }

    fn on(gpu: &Gpu, config: ReservoirConfig) -> Result<Self, Error> {
        // SAFETY: the graph was compiled into this binary, and no set layout is given.
        unsafe {
            let program = Program::new(gpu.device(), graph::graph()?, Default::default())?;
            Self::with_program(gpu, program, config)
        }
    }

    /// Runs on a device that has [what it needs](Self::device_settings), with a program that
    /// several renderers may share.
    ///
    /// # Safety
    /// The program is of the Reservoir graph, or of one that has the same UI pass and reads its
    /// inputs in the same way.
    pub unsafe fn with_program(
        gpu: &Gpu,
        program: Program,
        config: ReservoirConfig,
    ) -> Result<Self, Error> {
        config.check()?;
        let fields = Fields::default();
        Ok(Self {
            config,
            program,
            target: None,
            painter: UiPainter::new(gpu)?,
            meshes: Meshes::new(gpu, &fields)?,
            fields,
            last: Err(TemporalResetReason::FirstFrame),
            before_reload: None,
            frames: 0,
            finished: Vec::new(),
            gpu: gpu.clone(),
        })
    }

    /// Its device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The graph's instance, from the first frame on.
    pub fn instance(&self) -> Option<&Instance> {
        self.target.as_ref().map(|target| target.runner.instance())
    }

    /// The current settings.
    pub fn config(&self) -> ReservoirConfig {
        self.config
    }

    /// Takes other settings from the next frame on, or refuses them and changes nothing.
    pub fn set_config(&mut self, config: ReservoirConfig) -> Result<(), Error> {
        config.check()?;
        let ReservoirConfig { pass_times, validate, .. } = self.config;
        self.config = ReservoirConfig { pass_times, validate, ..config };
        Ok(())
    }

    /// Goes over to a bundle of the Reservoir graph and starts history afresh, or fails and changes
    /// nothing. If its graph then refuses its first frame, that frame gives
    /// [`ReloadUndone`](rgraph_renderer::Error::ReloadUndone), and the earlier one is back with its
    /// history.
    ///
    /// # Safety
    /// A whole bundle is trusted as a library would be.
    pub unsafe fn reload_shaders(&mut self, bundle: &[u8]) -> Result<(), Error> {
        let loaded = rgraph_runtime::load(bundle)?;
        let known = graph::graph()?;
        if loaded.interface_fingerprint() != known.interface_fingerprint() {
            return Err(Error::ForeignBundle(loaded.name.clone()));
        }
        known.check_fit(&loaded, &[]).map_err(rgraph_renderer::Error::from)?;
        // SAFETY: the caller vouches for the graph, and no set layout is given.
        let program = unsafe { Program::new(self.gpu.device(), loaded, Default::default()) }?;
        let program = self.adopt(program)?;
        let reason = match self.target {
            Some(_) => TemporalResetReason::ShaderReload,
            None => TemporalResetReason::FirstFrame,
        };
        let (last, fields) = (replace(&mut self.last, Err(reason)), self.fields.clone());
        // After two reloads in a row, the first has kept what the last frame left.
        self.before_reload.get_or_insert(BeforeReload { program, last, fields });
        Ok(())
    }

    /// Goes over to a program, wholly or not at all, and gives the one that it had.
    fn adopt(&mut self, program: Program) -> Result<Program, Error> {
        self.wait_until(|_| false)?;
        if let Some(target) = &mut self.target {
            target.runner.instance_mut().reload(&program)?;
        }
        Ok(replace(&mut self.program, program))
    }

    /// Undoes a reload whose graph has refused its first frame.
    fn blame_reload(&mut self, error: Error) -> Error {
        let Error::Renderer(cause) = error else { return error };
        if cause.is_graphs_refusal()
            && let Some(before) = self.before_reload.take()
            && self.adopt(before.program).is_ok()
        {
            (self.last, self.fields) = (before.last, before.fields);
            return rgraph_renderer::Error::ReloadUndone(Box::new(cause)).into();
        }
        cause.into()
    }

    /// Submits a frame, and returns earlier ones that have finished. A frame whose camera, lighting
    /// or proposals are refused has no effect.
    pub fn render(
        &mut self,
        frame: &ReservoirFrame,
        producers: &[&dyn Producer],
    ) -> Result<Vec<FinishedFrame>, Error> {
        self.render_to(frame, producers, None)
    }

    /// The same, and copies the picture to a screen, which the caller then presents.
    pub fn render_to(
        &mut self,
        frame: &ReservoirFrame,
        producers: &[&dyn Producer],
        screen: Option<&Screen>,
    ) -> Result<Vec<FinishedFrame>, Error> {
        self.wait_until(|instance| instance.blocking_frame().is_none())?;
        let started = Instant::now();
        let (tables, stats) = self.lower(frame, producers)?;
        let submitted = self.submit(frame, &tables, screen, stats, started);
        submitted.map_err(|error| self.blame_reload(error))?;
        (self.last, self.before_reload) = (Ok(tables.seen), None);
        self.frames += 1;
        self.gpu.check_validation()?;
        Ok(std::mem::take(&mut self.finished))
    }

    fn lower(
        &mut self,
        frame: &ReservoirFrame,
        producers: &[&dyn Producer],
    ) -> Result<(Tables, ReservoirStats), Error> {
        use TemporalResetReason as Reason;
        let (config, budget) = (&self.config, self.config.budget());
        let camera = Camera::new(frame.view, frame.projection, config.grid())?;
        frame.lighting.check()?;
        let checked = self.fields.check(producers)?;

        // From here on the fields are no longer those of the history, should this frame fail.
        let last = match replace(&mut self.last, Err(Reason::FirstFrame)) {
            _ if frame.camera_cut => Err(Reason::CameraCut),
            Ok(last) if last.camera.grid != camera.grid => Err(Reason::Resize),
            last => last,
        };
        self.fields.lower(checked);
        let (probing, mut rng) = (Instant::now(), Rng::with_seed(config.seed ^ self.frames << 32));
        let probed_nodes = cut::probe(&mut self.fields, &camera, budget.probes, &mut rng);
        let probe_ms = probing.elapsed().as_secs_f64() * 1e3;
        let cut = cut::choose(&self.fields, &camera, &budget);
        if !self.meshes.holds(&self.fields) {
            self.meshes = Meshes::new(&self.gpu, &self.fields)?;
        }
        let contents = Contents {
            config,
            frame: self.frames,
            camera,
            lighting: &frame.lighting,
            fields: &self.fields,
            cut: &cut,
            last: last.as_ref().ok(),
        };
        let tables = Tables::new(&contents, |mesh, field| self.meshes.draw(mesh, field))?;
        let stats = ReservoirStats {
            frame: self.frames,
            requested_temporal_mode: MODE,
            effective_temporal_mode: MODE,
            fallback_reason: None,
            temporal_history_valid: last.is_ok(),
            temporal_reset_reason: last.err().unwrap_or(Reason::None),
            internal_extent: camera.grid,
            output_extent: config.output_extent,
            jitter: [0, 1].map(|axis| 0.5 - tables.view.subpixels[0][axis]),
            budget,
            proposals: self.fields.iter().count(),
            tree_nodes: self.fields.iter().map(|(_, field)| field.nodes.len()).sum(),
            probed_nodes,
            cut_nodes: cut.len(),
            graph_passes: Vec::new(),
            cpu_ms: 0.0,
            probe_ms,
            memory_bytes: 0,
        };
        Ok((tables, stats))
    }

    fn submit(
        &mut self,
        frame: &ReservoirFrame,
        tables: &Tables,
        screen: Option<&Screen>,
        stats: ReservoirStats,
        started: Instant,
    ) -> Result<(), Error> {
        let output = self.config.output_extent;
        let ui = UiFrame::new(
            &frame.ui,
            frame.projection * frame.view,
            PixelRect::covering(output),
            output,
        );
        self.painter.prepare(&self.program, &ui)?;
        let (config, meshes, painter) = (&self.config, &self.meshes, &self.painter);
        let inputs =
            Inputs { config, tables, meshes, painter, ui: &ui, screen, readback: frame.readback };
        let settings = inputs.settings(self.target.as_ref().map(|target| &target.settings));
        let target = match &mut self.target {
            Some(target) => target,
            none => {
                none.insert(Target::new(&self.gpu, &self.program, settings, config.pass_times)?)
            }
        };
        target.configure(settings, &mut self.finished)?;
        target.submit(&inputs, stats, started)
    }

    fn wait_until(&mut self, enough: impl Fn(&Instance) -> bool) -> Result<(), Error> {
        self.target.as_mut().map_or(Ok(()), |target| target.wait_until(enough, &mut self.finished))
    }

    /// Waits for the frames in flight, and returns them.
    pub fn finish(&mut self) -> Result<Vec<FinishedFrame>, Error> {
        self.wait_until(|_| false)?;
        self.gpu.check_validation()?;
        Ok(std::mem::take(&mut self.finished))
    }

    /// Waits for the last frame, and returns its linear HDR light, row by row: the picture before
    /// bloom and the tone curve. Before the first frame it is empty.
    pub fn read_resolved(&mut self) -> Result<Vec<Vec3>, Error> {
        self.wait_until(|_| false)?;
        let Some(target) = &mut self.target else { return Ok(Vec::new()) };
        let texel = |bytes: &[u8]| {
            let [red, green, blue, _] = bytemuck::pod_read_unaligned::<[u16; 4]>(bytes);
            Vec3::from([red, green, blue].map(|bits| f16::from_bits(bits).to_f32()))
        };
        Ok(target.runner.read(graph::RESOLVED)?.chunks_exact(8).map(texel).collect())
    }

    /// Frees everything, and reports what the validation layer says of that.
    pub fn close(self) -> Result<(), Error> {
        let gpu = self.gpu.clone();
        drop(self);
        Ok(gpu.close()?)
    }
}

impl std::fmt::Debug for ReservoirRenderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ReservoirRenderer")
            .field("device", &self.gpu.name())
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}
