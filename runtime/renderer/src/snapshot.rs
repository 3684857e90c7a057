//! What the caller gives for one frame. Colours are linear RGB, and up is +y.

use glam::camera::rh::proj::vulkan::orthographic;
use glam::{Mat4, Vec2, Vec3, vec3};
use rgraph_temporal::{MotionDomain, PixelRect, ReactiveRegions, ResolveRequest, ViewIdentity};

use crate::{MeshId, Pose, TextureId, Ui};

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
    /// The share of the depth range, from its near end, that [`MotionDomain::ViewModel`] objects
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
    /// pixels do not accumulate, unless its material says [`MotionDomain::StaticWorld`].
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

/// What a surface does with its alpha, which is its opacity times its texture's alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// It has holes, in its shadow too, where alpha is below the cutoff.
    Mask {
        /// From 0 to 1.
        cutoff: f32,
    },
    /// It is blended over what lies behind it, in the order of the objects' centres. It casts no
    /// shadow, and its pixels take nothing from history.
    Blend,
}

/// How a surface looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// The base colour.
    pub color: Vec3,
    /// Multiplies the base colour.
    pub texture: Option<TextureId>,
    /// From 0 to 1. It counts as `alpha_mode` says.
    pub opacity: f32,
    /// Whether it is solid, has holes or is translucent.
    pub alpha_mode: AlphaMode,
    /// The radiance that it gives off by itself.
    pub emissive: Vec3,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// From 0 to 1.
    pub metalness: f32,
    /// From 0 to 1, where it shows its base colour whatever the light.
    pub unlit: f32,
    /// From 0 to 1, where it takes nothing from history: for a look that changes by itself.
    pub reactivity: f32,
    /// Who owns its motion. An object with a pose is skinned or deformed, and one that shows a
    /// view is a portal, without saying so.
    pub domain: MotionDomain,
    /// Whether the backs of its triangles show.
    pub two_sided: bool,
    /// Whether it blocks light.
    pub casts_shadow: bool,
}

impl Material {
    /// Refuses a value that no picture can be made of. `object` is the index for the message.
    pub(crate) fn check(&self, object: usize) -> Result<(), crate::Error> {
        let colors = [("color", self.color), ("emissive", self.emissive)];
        let shares = [
            ("opacity", self.opacity),
            ("roughness", self.roughness),
            ("metalness", self.metalness),
            ("unlit", self.unlit),
            ("reactivity", self.reactivity),
        ];
        let color = colors.iter().find(|(_, color)| !color.is_finite()).map(|it| (it.0, "finite"));
        let share = || {
            shares
                .iter()
                .find(|(_, share)| !(0.0..=1.0).contains(share))
                .map(|it| (it.0, "from 0 to 1"))
        };
        color
            .or_else(share)
            .map_or(Ok(()), |(field, rule)| Err(crate::Error::Material { object, field, rule }))
    }

    /// A matte non-metal.
    pub const fn matte(color: Vec3) -> Self {
        Self {
            color,
            texture: None,
            opacity: 1.0,
            alpha_mode: AlphaMode::Opaque,
            emissive: Vec3::ZERO,
            roughness: 0.8,
            metalness: 0.0,
            unlit: 0.0,
            reactivity: 0.0,
            domain: MotionDomain::Rigid,
            two_sided: false,
            casts_shadow: true,
        }
    }

    /// A surface that shows exactly this colour, and casts no shadow.
    pub const fn unlit(color: Vec3) -> Self {
        Self { unlit: 1.0, casts_shadow: false, ..Self::matte(color) }
    }

    /// This material, blended over what lies behind it.
    pub const fn translucent(self, opacity: f32) -> Self {
        Self { opacity, alpha_mode: AlphaMode::Blend, ..self }
    }
}

/// A light from far away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Towards the sun.
    pub direction: Vec3,
    /// The radiance of white paper that faces it.
    pub color: Vec3,
    /// The centre of the sphere in which it casts shadows.
    pub shadow_center: Vec3,
    /// That sphere's radius. If it is infinite, the sphere is fitted around all that casts.
    pub shadow_radius: f32,
}

impl Default for Sun {
    fn default() -> Self {
        Self {
            direction: vec3(0.4, 0.8, 0.5),
            color: vec3(1.0, 0.95, 0.85),
            shadow_center: Vec3::ZERO,
            shadow_radius: f32::INFINITY,
        }
    }
}

/// What surrounds the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// Its colour overhead.
    pub zenith: Vec3,
    /// Its colour at the horizon, and the fog's.
    pub horizon: Vec3,
    /// The light that comes from below.
    pub ground: Vec3,
    /// The share of all three that reaches surfaces.
    pub ambient: f32,
    /// The distance at which fog hides two thirds of a surface. It may be infinite.
    pub fog_distance: f32,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: vec3(0.15, 0.3, 0.65),
            horizon: vec3(0.6, 0.7, 0.8),
            ground: vec3(0.2, 0.18, 0.15),
            ambient: 0.6,
            fog_distance: f32::INFINITY,
        }
    }
}

/// A point light, or with a cone a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is.
    pub position: Vec3,
    /// The radiance of white paper that faces it at distance 1.
    pub color: Vec3,
    /// The distance at which it ends.
    pub range: f32,
    /// Where it shines; everywhere if `None`.
    pub cone: Option<Cone>,
    /// Whether it asks for tiles of the shadow atlas: one for a spot, six for a point. There are
    /// 16, given out in order; a light that finds too few left casts no shadow.
    pub casts_shadow: bool,
}

/// The beam of a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Its axis, away from the light.
    pub direction: Vec3,
    /// The angle from the axis at which it starts to fade, in radians.
    pub inner_angle: f32,
    /// The angle at which it ends.
    pub outer_angle: f32,
}

/// The linear colour for an sRGB one written as `0xrrggbb`.
pub fn srgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes().map(|byte| match f32::from(byte) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    });
    vec3(red, green, blue)
}
