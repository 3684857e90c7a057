//! The renderer as its callers see it.

use std::sync::Arc;

use rgraph_host::{Gpu, Screen, Swapchain, Window};
use rgraph_temporal::{FrameState, RangeError, TemporalMode, TemporalSetting};
use rustc_hash::FxHashMap;

use crate::assets::Assets;
use crate::shaders::{Lacks, Shaders, device_settings};
use crate::target::Target;
use crate::viewer::{Shared, Viewer};
use crate::{
    Error, FinishedFrame, FrameStats, Mesh, MeshId, RendererConfig, Sampling, Skin, Snapshot,
    TextureId,
};

/// The greatest width or height of a child view.
const MAX_VIEW_SIDE: u32 = 16_384;

/// Renders [`Snapshot`]s on a device of its own, with two frames in flight.
pub struct Renderer {
    main: Viewer,
    children: FxHashMap<TextureId, Viewer>,
    /// What the child views that were rendered since the last frame took when they last finished.
    children_ms: f64,
    shared: Shared,
}

impl Renderer {
    /// Opens the best device that can run the Off graph.
    pub fn new(config: RendererConfig) -> Result<Self, Error> {
        config.check()?;
        Self::on(Gpu::new(&device_settings(config.validate)?)?, config)
    }

    /// The same, on a device that can draw to `window`. Give the swapchain's images to
    /// [`render_to`](Self::render_to), and drop it before [`close`](Self::close).
    pub fn for_window(
        config: RendererConfig,
        window: Arc<dyn Window>,
    ) -> Result<(Self, Swapchain), Error> {
        config.check()?;
        let (gpu, swapchain) = Gpu::for_window(&device_settings(config.validate)?, window)?;
        Ok((Self::on(gpu, config)?, swapchain))
    }

    fn on(gpu: Gpu, config: RendererConfig) -> Result<Self, Error> {
        let lacks = Lacks::of(&gpu)?;
        gpu.set_memory_limit(config.memory_limit);
        Ok(Self {
            main: Viewer::new(Shaders::new(&gpu)?, config, None),
            children: FxHashMap::default(),
            children_ms: 0.0,
            shared: Shared { assets: Assets::new(&gpu)?, gpu, lacks },
        })
    }

    /// Its device.
    pub fn gpu(&self) -> &Gpu {
        &self.shared.gpu
    }

    /// The name of the device.
    pub fn device_name(&self) -> &str {
        self.shared.gpu.name()
    }

    /// The name and version of its driver.
    pub fn driver(&self) -> &str {
        self.shared.gpu.driver()
    }

    /// All the device memory that it holds, with meshes and textures.
    pub fn memory_bytes(&self) -> u64 {
        self.shared.gpu.memory_bytes()
    }

    /// The current settings.
    pub fn config(&self) -> RendererConfig {
        self.main.config()
    }

    /// Changes the settings from the next frame on, or refuses them and changes nothing.
    /// A frame that has [begun](Self::begin_frame) keeps its own. `validate` and `pass_times` stay
    /// as the renderer was created.
    pub fn set_config(&mut self, config: RendererConfig) -> Result<(), Error> {
        let held = self.memory_bytes();
        if let Some(limit) = config.memory_limit.filter(|&limit| limit < held) {
            return Err(Error::MemoryLimit { limit, held });
        }
        config.check()?;
        let RendererConfig { validate, pass_times, .. } = self.config();
        self.main.set_config(RendererConfig { validate, pass_times, ..config });
        self.shared.gpu.set_memory_limit(config.memory_limit);
        Ok(())
    }

    /// The requested mode.
    pub fn temporal_mode(&self) -> TemporalMode {
        self.config().temporal_mode
    }

    /// Changes the mode and the scale from the next frame on, or refuses the pair.
    pub fn set_temporal_mode(
        &mut self,
        temporal_mode: TemporalMode,
        render_scale: f64,
    ) -> Result<(), Error> {
        self.set_config(RendererConfig { temporal_mode, render_scale, ..self.config() })
    }

    /// The requested mode and scale, or Off if the device is known to be unable to run them.
    pub fn effective_setting(&self) -> TemporalSetting {
        self.main.effective_setting(&self.shared.lacks)
    }

    /// Checks a mesh and keeps a copy of it.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<MeshId, Error> {
        self.shared.assets.add_mesh(mesh)
    }

    /// The same for a mesh that the palette of a [`Pose`](crate::Pose) can move.
    pub fn add_skinned_mesh(&mut self, mesh: &Mesh, skin: &Skin) -> Result<MeshId, Error> {
        self.shared.assets.add_skinned_mesh(mesh, skin)
    }

    /// Frees a mesh's room for later ones. Frames in flight keep it; later snapshots must not.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<(), Error> {
        self.shared.assets.remove_mesh(mesh)
    }

    /// Makes a repeating, mip-mapped texture from sRGB texels of four bytes, row by row. Their
    /// alpha is not multiplied in.
    pub fn add_texture(&mut self, extent: [u32; 2], rgba: &[u8]) -> Result<TextureId, Error> {
        self.add_texture_with(extent, rgba, Sampling::default())
    }

    /// The same, looked up in another way.
    pub fn add_texture_with(
        &mut self,
        extent: [u32; 2],
        rgba: &[u8],
        sampling: Sampling,
    ) -> Result<TextureId, Error> {
        self.shared.assets.add_texture(extent, rgba, sampling)
    }

    /// Makes a texture for a portal, a mirror or a remote camera. It is black until
    /// [`render_view`](Self::render_view) fills it, and any surface that shows it is reactive.
    pub fn add_view(&mut self, extent: [u32; 2]) -> Result<TextureId, Error> {
        let config = RendererConfig::new(extent);
        config.check()?;
        RangeError::check("a view's side", extent[0].max(extent[1]), 1..=MAX_VIEW_SIDE)?;
        let texture = self.shared.assets.add_view(extent)?;
        self.children.insert(
            texture,
            Viewer::new(self.main.executor.shaders.clone(), config, Some(texture)),
        );
        Ok(texture)
    }

    /// Renders a child view into its texture, as Off does: with no jitter and no history. Later
    /// frames and views show that, and one that shows itself shows its last picture. Nothing is
    /// read back.
    pub fn render_view(&mut self, view: TextureId, snapshot: &Snapshot) -> Result<(), Error> {
        let RendererConfig { visibility, allow_hzb, shadow_size, dynamic_resolution, .. } =
            self.config();
        let child = self.children.get_mut(&view).ok_or(Error::UnknownView(view))?;
        let output_extent = child.config().output_extent;
        // A small picture has no use for large shadow maps.
        let enough = (2 * output_extent[0].max(output_extent[1])).next_power_of_two().max(256);
        let shadow_size = shadow_size.min(enough);
        child.set_config(RendererConfig {
            visibility,
            allow_hzb,
            shadow_size,
            pass_times: false,
            ..child.config()
        });
        let timed = dynamic_resolution.enabled.then_some(0.0);
        if let Err(error) = child.render(&mut self.shared, snapshot, None, timed) {
            return Err(self.blame_reload(error));
        }
        self.children_ms +=
            child.take_finished().last().and_then(|it| it.stats.gpu_ms).unwrap_or(0.0);
        Ok(self.shared.gpu.check_validation()?)
    }

    /// Frees a texture or a view once the frames in flight have finished. Later snapshots must not have it.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result<(), Error> {
        self.shared.assets.remove_texture(texture)?;
        self.children.remove(&texture);
        let viewers = self.children.values_mut().chain([&mut self.main]);
        viewers.flat_map(|it| &mut it.executor.target).for_each(|it| it.forget_texture(texture));
        Ok(())
    }

    /// Replaces the shaders with those of bundles that `rgc build` made from the Off graph, the
    /// Temporal graph or both. It takes all of them, and history starts afresh; or it fails, and
    /// pixels, mode and history stay as they were. Each must have its graph's interface, and
    /// [fit](rgraph_plan::Graph::check_fit) it.
    ///
    /// If one then [refuses](Error::is_graphs_refusal) its first frame, that frame gives
    /// [`Error::ReloadUndone`], and the earlier shaders are back with their history.
    ///
    /// # Safety
    /// A damaged bundle is refused, but a whole one is trusted as a library would be: its SPIR-V
    /// goes to the driver unchecked, and its shaders fill the indirect draws.
    pub unsafe fn reload_shaders(&mut self, bundles: &[&[u8]]) -> Result<(), Error> {
        let screen = self.main.executor.shape().and_then(|shape| shape.screen);
        // SAFETY: the caller's promise is passed on.
        let shaders = unsafe {
            self.main.executor.shaders.reloaded(
                &self.shared.gpu,
                &self.shared.lacks,
                screen,
                bundles,
            )
        }?;
        self.main.adopt(&self.shared.gpu, shaders)?;
        self.renew_children();
        Ok(())
    }

    /// Gives them the main view's shaders. They have no history to keep, and their textures keep
    /// their pictures.
    fn renew_children(&mut self) {
        for (&texture, child) in &mut self.children {
            *child = Viewer::new(self.main.executor.shaders.clone(), child.config(), Some(texture));
        }
    }

    /// Undoes a reload whose graph has refused its first frame.
    fn blame_reload(&mut self, error: Error) -> Error {
        if !error.is_graphs_refusal() || !self.main.undo_reload(&self.shared.gpu) {
            return error;
        }
        self.renew_children();
        Error::ReloadUndone(Box::new(error))
    }

    /// The stats of the last frame rendered, which has no pass times until it has finished. For
    /// those, take the frames that [`Renderer::render`] returns.
    pub fn stats(&self) -> Option<&FrameStats> {
        self.main.stats.as_ref()
    }

    /// Latches the next frame's state, for a caller that needs it before the snapshot is made;
    /// [`render`](Self::render) does so otherwise. It holds until a snapshot has been rendered, and
    /// a second call gives it again. A `capture` that is told later is a late one.
    pub fn begin_frame(&mut self, capture: bool) -> Result<FrameState, Error> {
        self.main.begin_frame(&self.shared, capture, None)
    }

    pub(crate) fn begin_with_jitter(&mut self, jitter: [f32; 2]) -> Result<FrameState, Error> {
        self.main.begin_frame(&self.shared, false, Some(jitter))
    }

    /// Starts another history generation, as for a new map. A frame that has begun is part of it,
    /// so its earlier [request](Snapshot::resolve_request) is stale.
    pub fn invalidate_history(&mut self) {
        self.main.invalidate();
    }

    /// Submits a frame, and returns the earlier ones that have finished since the last call. It
    /// waits only for the frame before the last. A refused snapshot changes nothing; a frame that
    /// finds no memory even as Off may cost the history.
    pub fn render(&mut self, snapshot: &Snapshot) -> Result<Vec<FinishedFrame>, Error> {
        self.render_to(snapshot, None)
    }

    /// The same, and with a screen the graph's Presentation pass copies the picture to its top
    /// left corner. The caller then has the swapchain present it.
    pub fn render_to(
        &mut self,
        snapshot: &Snapshot,
        screen: Option<&Screen>,
    ) -> Result<Vec<FinishedFrame>, Error> {
        let timed = self.main.is_timed().then_some(self.children_ms);
        let rendered = self.main.render(&mut self.shared, snapshot, screen, timed);
        rendered.map_err(|error| self.blame_reload(error))?;
        self.children_ms = 0.0;
        self.take_finished()
    }

    /// Waits for every frame in flight, and returns those not yet returned.
    pub fn finish(&mut self) -> Result<Vec<FinishedFrame>, Error> {
        self.main.executor.wait_until_in_flight(0)?;
        self.take_finished()
    }

    /// Frees everything, as dropping does, and reports what the validation layer says of that.
    pub fn close(self) -> Result<(), Error> {
        let gpu = self.shared.gpu.clone();
        drop(self);
        Ok(gpu.close()?)
    }

    /// The colour history as the last frame left it, row by row; nothing before the first frame.
    pub(crate) fn read_history(&mut self) -> Result<Vec<[f32; 4]>, Error> {
        self.main.executor.target.as_mut().map_or(Ok(Vec::new()), Target::read_history)
    }

    fn take_finished(&mut self) -> Result<Vec<FinishedFrame>, Error> {
        self.shared.gpu.check_validation()?;
        Ok(self.main.take_finished())
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer")
            .field("device", &self.device_name())
            .field("config", &self.config())
            .finish_non_exhaustive()
    }
}
