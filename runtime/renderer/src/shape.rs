//! What decides which graph runs, and the sizes of its resources.

use rgraph_host::ScreenShape;

use crate::contents::FrameContents;
use crate::{Error, Visibility};

/// The fewest elements that a buffer is made for.
const MIN_CAPACITY: u32 = 16;

/// How many elements the graph's buffers hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capacities {
    pub direct_vertices: u32,
    pub posed_vertices: u32,
    pub instances: u32,
    pub draws: u32,
    pub lights: u32,
    pub sprites: u32,
    pub quads: u32,
    pub ui_corners: u32,
}

impl Capacities {
    pub const SMALLEST: Self = Self {
        direct_vertices: MIN_CAPACITY,
        posed_vertices: MIN_CAPACITY,
        instances: MIN_CAPACITY,
        draws: MIN_CAPACITY,
        lights: MIN_CAPACITY,
        sprites: MIN_CAPACITY,
        quads: MIN_CAPACITY,
        ui_corners: MIN_CAPACITY,
    };

    /// Enough for `contents` too. They grow by half or more, so that a growing scene seldom
    /// resizes them, and leave an eighth to spare.
    pub fn grown_for(self, contents: FrameContents<'_>) -> Result<Self, Error> {
        let grown = |capacity: u32, what, count: usize| -> Result<u32, Error> {
            let count = Error::check_count(what, count as u64)?;
            let larger = (capacity + capacity / 2).max(count + count / 8);
            Ok(if count <= capacity { capacity } else { larger.min(i32::MAX as u32) })
        };
        let FrameContents { visibility, lights, scene, draws, ui, .. } = contents;
        let (slots, batches, posed) = match visibility {
            Visibility::Direct => (0, 0, 0),
            _ => (
                scene.tracker.slot_count() as usize,
                draws.cull_targets.len(),
                2 * scene.poses.vertices.len(),
            ),
        };
        let transformed = draws.direct_vertex_count as usize;
        Ok(Self {
            direct_vertices: grown(self.direct_vertices, "vertices to transform", transformed)?,
            posed_vertices: grown(self.posed_vertices, "posed vertices", posed)?,
            instances: grown(self.instances, "objects", slots)?,
            draws: grown(self.draws, "draws", batches)?,
            lights: grown(self.lights, "lights", lights.local.len())?,
            sprites: grown(self.sprites, "sprites", contents.sprite_count())?,
            quads: grown(self.quads, "UI quads", ui.quad_count())?,
            ui_corners: grown(self.ui_corners, "UI vertices", ui.corner_count())?,
        })
    }
}

/// One of the two graphs, with the settings that only it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GraphChoice {
    Off { child: bool },
    Temporal { scale: f64, accumulate: bool },
}

impl GraphChoice {
    pub fn is_temporal(self) -> bool {
        matches!(self, Self::Temporal { .. })
    }

    pub fn accumulates(self) -> bool {
        matches!(self, Self::Temporal { accumulate: true, .. })
    }
}

/// Everything that an instance is configured with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub graph: GraphChoice,
    pub visibility: Visibility,
    pub output: [u32; 2],
    pub shadow_size: u32,
    pub pass_times: bool,
    pub mesh_vertices: u32,
    pub mesh_indices: u32,
    pub capacities: Capacities,
    /// Whether the velocity has a buffer to be read back through.
    pub velocity_readback: bool,
    /// The swapchain, if frames are presented.
    pub screen: Option<ScreenShape>,
}

impl Shape {
    /// One that has all of a path's pipelines, and hardly any memory.
    pub fn smallest(
        graph: GraphChoice,
        visibility: Visibility,
        screen: Option<ScreenShape>,
    ) -> Self {
        Self {
            graph,
            visibility,
            output: [1, 1],
            shadow_size: 1,
            pass_times: false,
            mesh_vertices: 1,
            mesh_indices: 1,
            capacities: Capacities::SMALLEST,
            velocity_readback: false,
            screen,
        }
    }
}
