//! What a viewer hands to its target: all that one frame draws.

use rgraph_host::Screen;
use rgraph_temporal::ReactiveRect;

use crate::camera::FrameView;
use crate::draws::DrawList;
use crate::lights::FrameLights;
use crate::scene::Scene;
use crate::{Snapshot, TextureId, UiFrame, Visibility};

/// Everything that one frame draws.
#[derive(Clone, Copy)]
pub(crate) struct FrameContents<'a> {
    pub snapshot: &'a Snapshot,
    pub visibility: Visibility,
    pub view: &'a FrameView,
    pub lights: &'a FrameLights,
    pub scene: &'a Scene,
    pub draws: &'a DrawList,
    pub ui: &'a UiFrame<'a>,
    /// Where it is presented, if anywhere.
    pub screen: Option<&'a Screen>,
    /// Where a child view's picture goes.
    pub texture: Option<TextureId>,
}

impl<'a> FrameContents<'a> {
    /// They are drawn after the sprites, as clear ones.
    pub fn reactive_rects(self) -> &'a [ReactiveRect] {
        self.view.resolve.map_or(&[], |_| self.snapshot.reactive_regions.rects())
    }

    pub fn sprite_count(self) -> usize {
        self.snapshot.sprites.len() + self.reactive_rects().len()
    }
}
