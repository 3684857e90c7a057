//! What the caller gives for one frame. Colours are linear RGB, and up is +y.

mod lighting;
mod material;
mod pose;

use glam::camera::rh::proj::vulkan::orthographic;
use glam::{Mat4, Vec2, Vec3};
use rgraph_temporal::{PixelRect, ReactiveRegions, ResolveRequest, ViewIdentity};

pub use self::lighting::{Cone, Light, Sky, Sun};
pub use self::material::{AlphaMode, Material, srgb};
pub use self::pose::{Influence, Pose, Skin};
use crate::{MeshId, TextureId, Ui};

/// Everything that one frame shows.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// World to clip space, without jitter: y down, and depth from 0 (near) to 1 (far).
    pub view_projection: Mat4,
    /// View to clip space, without jitter.
    pub projection: Mat4,
    /// Where the scene goes, in output pixels; everywhere if `None`. The rest is black.
    pub scene_rect: Option<PixelRect>,
    /// Whether this frame does not continue the one before.
    pub camera_cut: bool,
    /// The caller's name for the view. Another name starts history afresh.
    pub view_id: u64,
    /// The rest of the view's identity. Likewise.
    pub view_identity: ViewIdentity,
    /// The simulation's time in seconds, if it has one. History starts afresh if that runs
    /// backwards, or jumps by over 100 ms.
    pub time: Option<f64>,
    /// Whether it is a screenshot or a save's preview, which is resolved spatially and ends history.
    /// `readback` by itself shows a frame as it is.
    pub capture: bool,
    /// Whether it shows only its UI, over black. It is not scaled, and it ends history.
    pub ui_only: bool,
    /// The frame that it was made for, from [`Renderer::begin_frame`](crate::Renderer::begin_frame).
    /// If that is stale, it is resolved spatially and ends history.
    pub resolve_request: Option<ResolveRequest>,
    /// The objects, in any order. A list that keeps its order from frame to frame is fastest.
    pub objects: Vec<Object>,
    /// The shapes of those that are skinned or deformed.
    pub poses: Vec<Pose>,
    /// The share of the depth range, from its near end, that [`MotionDomain::ViewModel`](crate::MotionDomain::ViewModel) objects
    /// are drawn into, so that walls don't cut them: from 0.001 to 1.
    pub view_model_depth: f32,
    /// Parts of the scene that take nothing from history.
    pub reactive_regions: ReactiveRegions,
    /// Drawn in this order, after all objects.
    pub sprites: Vec<Sprite>,
    /// The directional light.
    pub sun: Sun,
    /// The background, and the light that comes from it.
    pub sky: Sky,
    /// Point and spot lights.
    pub lights: Vec<Light>,
    /// What is drawn over the scene.
    pub ui: Ui,
    /// Whether to copy the picture back, into [`FinishedFrame::picture`](crate::FinishedFrame).
    pub readback: bool,
    /// Whether to copy back what culling left and what the resolve accepted, into the
    /// [stats](crate::FrameStats). `readback` does so too.
    pub read_counts: bool,
    /// Whether to copy back a temporal mode's motion, with its colour and depth, into
    /// [`FinishedFrame::velocity`](crate::FinishedFrame).
    pub read_velocity: bool,
    /// What to add to the level of texture lookups; what suits the mode if `None`.
    pub mip_bias: Option<f32>,
}

impl Snapshot {
    /// An empty scene in daylight, seen by this camera.
    pub fn new(view: Mat4, projection: Mat4) -> Self {
        Self {
            view_projection: projection * view,
            projection,
            scene_rect: None,
            camera_cut: false,
            view_id: 0,
            view_identity: ViewIdentity::default(),
            time: None,
            capture: false,
            ui_only: false,
            resolve_request: None,
            objects: Vec::new(),
            poses: Vec::new(),
            view_model_depth: 0.05,
            reactive_regions: ReactiveRegions::default(),
            sprites: Vec::new(),
            sun: Sun::default(),
            sky: Sky::default(),
            lights: Vec::new(),
            ui: Ui::default(),
            readback: false,
            read_counts: false,
            read_velocity: false,
            mip_bias: None,
        }
    }

    /// A frame with no scene, such as a menu.
    pub fn ui_only(ui: Ui) -> Self {
        Self { ui, ui_only: true, ..Self::new(Mat4::IDENTITY, Mat4::IDENTITY) }
    }

    /// An empty 2D scene. It shows x from 0 at the left to `size.x`, y from 0 at the bottom to
    /// `size.y`, and z from 1 (near) to -1.
    pub fn flat(size: Vec2, background: Vec3) -> Self {
        let (zenith, horizon, ground) = (background, background, background);
        Self {
            sun: Sun { color: Vec3::ZERO, ..Sun::default() },
            sky: Sky { zenith, horizon, ground, ..Sky::default() },
            ..Self::new(Mat4::IDENTITY, orthographic(0.0, size.x, 0.0, size.y, -1.0, 1.0))
        }
    }
}

/// One copy of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// The caller's name for it, the same in each frame. Without one it has no motion, and its
    /// pixels do not accumulate, unless its material says [`MotionDomain::StaticWorld`](crate::MotionDomain::StaticWorld).
    pub id: Option<u64>,
    /// Its shape.
    pub mesh: MeshId,
    /// From the mesh's space to the world.
    pub transform: Mat4,
    /// Its surface.
    pub material: Material,
}

/// An unlit, blended picture in the scene. Opaque objects hide it, and it hides nothing that is
/// drawn later. Its pixels take nothing from history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    /// Places [`Mesh::square`](crate::Mesh::square) in the world. Both sides show.
    pub transform: Mat4,
    /// Its picture; white if `None`.
    pub texture: Option<TextureId>,
    /// The texture coordinates of its top left and bottom right corners.
    pub uv: [Vec2; 2],
    /// Multiplies the texture's colour.
    pub color: Vec3,
    /// Multiplies the texture's alpha.
    pub opacity: f32,
    /// Whether it adds its light to what lies behind it, as a spark does, rather than covering it.
    pub additive: bool,
}

impl Sprite {
    /// All of a texture, facing +z.
    pub fn new(texture: Option<TextureId>, center: Vec3, size: Vec2) -> Self {
        Self {
            transform: Mat4::from_translation(center) * Mat4::from_scale(size.extend(1.0)),
            texture,
            uv: [Vec2::ZERO, Vec2::ONE],
            color: Vec3::ONE,
            opacity: 1.0,
            additive: false,
        }
    }
}
