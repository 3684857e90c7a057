//! A renderer under validation, with a few meshes. Any validation message fails its test.

use std::sync::MutexGuard;

use rgraph_quality::Image;
use rgraph_renderer::{
    FrameStats, Mesh, MeshId, Renderer, RendererConfig, Snapshot, TextureId, Visibility,
};

pub use crate::modes::*;

/// Samples along each side of a reference's pixel.
const REFERENCE_FACTOR: u32 = 6;

#[derive(Clone, Copy)]
pub struct Props {
    pub cube: MeshId,
    pub square: MeshId,
    /// Eight grey squares a side.
    pub checker: TextureId,
}

pub struct Stage {
    pub renderer: Renderer,
    pub props: Props,
    _turn: MutexGuard<'static, ()>,
}

impl Stage {
    pub fn new(mode: Mode, visibility: Visibility) -> Self {
        Self::with(config(mode, visibility))
    }

    pub fn with(config: RendererConfig) -> Self {
        let _turn = rgraph_tests::gpu::take_turn();
        let mut renderer = Renderer::new(config).unwrap();
        let grey = |index: usize| [70, 200][(index % 64 / 8 + index / 64 / 8) % 2];
        let texels: Vec<u8> =
            (0..64 * 64).map(grey).flat_map(|grey| [grey, grey, grey, 255]).collect();
        let props = Props {
            cube: renderer.add_mesh(&Mesh::cube()).unwrap(),
            square: renderer.add_mesh(&Mesh::square()).unwrap(),
            checker: renderer.add_texture([64, 64], &texels).unwrap(),
        };
        Self { renderer, props, _turn }
    }

    pub fn configure(&mut self, change: impl FnOnce(&mut RendererConfig)) {
        let mut config = self.renderer.config();
        change(&mut config);
        self.renderer.set_config(config).unwrap();
    }

    pub fn set_path(&mut self, path: Visibility) {
        self.configure(|config| config.visibility = path);
    }

    pub fn set_mode(&mut self, (mode, scale): Mode) {
        self.renderer.set_temporal_mode(mode, scale).unwrap();
    }

    /// Renders the frames, overlapping, and gives the picture of each.
    pub fn film(&mut self, snapshots: impl IntoIterator<Item = Snapshot>) -> Vec<Image> {
        let mut frames = Vec::new();
        for snapshot in snapshots {
            frames.extend(self.renderer.render(&Snapshot { readback: true, ..snapshot }).unwrap());
        }
        frames.extend(self.renderer.finish().unwrap());
        frames.iter().map(|frame| Image::of(frame.picture.as_ref().unwrap())).collect()
    }

    /// The last picture of a [film](Self::film).
    pub fn last(&mut self, snapshots: impl IntoIterator<Item = Snapshot>) -> Image {
        self.film(snapshots).pop().unwrap()
    }

    pub fn shot(&mut self, snapshot: &Snapshot) -> Image {
        self.last([snapshot.clone()])
    }

    pub fn stats(&self) -> &FrameStats {
        self.renderer.stats().unwrap()
    }

    /// Off, supersampled and box-filtered.
    pub fn reference(&mut self, snapshot: &Snapshot) -> Image {
        let config = self.renderer.config();
        self.set_mode(OFF);
        self.configure(|config| config.output_extent = SIZE.map(|side| side * REFERENCE_FACTOR));
        let large = self.shot(snapshot);
        self.renderer.set_config(config).unwrap();
        large.box_filtered(REFERENCE_FACTOR as usize)
    }
}
