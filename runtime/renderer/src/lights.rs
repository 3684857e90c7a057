//! One frame's lights, and the views from which their shadows are drawn.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::proj::vulkan::{orthographic, perspective};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec3};
use rgraph_graphs::records::{LightingHeader, LocalLight, ShadowView};
use rgraph_temporal::PixelRect;

use crate::camera::Camera;
use crate::mesh::Bounds;
use crate::{Error, Light, Snapshot, Sun};

/// Tiles along each side of the local lights' atlas.
const ATLAS_COLUMNS: u32 = 4;
/// The radius of the sun's shadow filter, in texels.
const SUN_SOFTNESS: f32 = 3.0;
/// Texels that a tile shows beyond its light's cone or cube face, for the filter to read.
const TILE_MARGIN: f32 = 4.0;
/// A local shadow's near plane, as a share of the light's range. Nearer things cast no shadow. At
/// this share, a step of 16-bit depth grows to about a texel at the end of the range.
const NEAR_SHARE: f32 = 0.004;
/// A wider cone gets the six views of a point light. Radians from its axis.
const WIDEST_SINGLE_VIEW: f32 = 1.2;
/// How far towards the sun things still cast shadows, in radii of the shadowed sphere.
const SUN_CASTER_REACH: f32 = 3.0;
/// A fitted sphere is this much wider than the casters, since shadows fade at the map's rim.
const SUN_FIT_MARGIN: f32 = 1.08;
/// Its radius takes only so many values in each doubling, so that moving casters seldom change it.
const SUN_FIT_STEPS: f32 = 4.0;
/// In the order in which the shader numbers a cube's faces.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// Set 1's contents, and what the shadow passes draw.
pub(crate) struct FrameLights {
    pub header: LightingHeader,
    pub local: Vec<LocalLight>,
    pub shadow_views: Vec<ShadowView>,
    pub to_sun: Vec3,
    pub sun_view_projection: Mat4,
    shadow_size: u32,
}

impl FrameLights {
    /// Checks the lights. The sun is yet to be [aimed](Self::aim_sun).
    pub fn new(snapshot: &Snapshot, camera: &Camera, shadow_size: u32) -> Result<Self, Error> {
        let Snapshot { sun, sky, .. } = snapshot;
        if sky.fog_distance < f32::MIN_POSITIVE || sky.fog_distance.is_nan() {
            return Err(Error::FogDistance(sky.fog_distance));
        }
        let to_sun = sun.direction.try_normalize().ok_or(Error::Sun)?;
        if !(sun.shadow_radius >= f32::MIN_POSITIVE && sun.shadow_center.is_finite()) {
            return Err(Error::Sun);
        }
        let mut lights = Self {
            header: LightingHeader {
                sun_color: sun.color.to_array(),
                sun_texel: 0.0,
                zenith: sky.zenith.to_array(),
                ambient: sky.ambient,
                horizon: sky.horizon.to_array(),
                fog_density: sky.fog_distance.recip(),
                ground: sky.ground.to_array(),
                mip_bias: (snapshot.mip_bias.filter(|bias| bias.is_finite()))
                    .unwrap_or(camera.state.mip_bias),
                local_light_count: snapshot.lights.len() as u32,
                shadow_softness: SUN_SOFTNESS,
                linear_depth: camera.linear_depth().from_clip.to_array(),
            },
            local: Vec::new(),
            shadow_views: Vec::new(),
            to_sun,
            sun_view_projection: Mat4::IDENTITY,
            shadow_size,
        };
        for (index, light) in snapshot.lights.iter().enumerate() {
            lights.add(light).ok_or(Error::Light(index))?;
        }
        Ok(lights)
    }

    /// Lays the sun's map over its sphere, or if that is infinite over the box that `casters` gives.
    pub fn aim_sun(&mut self, sun: &Sun, casters: impl FnOnce() -> Option<Bounds>) {
        let (center, radius) = if sun.shadow_radius.is_finite() {
            (sun.shadow_center, sun.shadow_radius)
        } else {
            casters().and_then(sphere_around).unwrap_or((Vec3::ZERO, 1.0))
        };
        let texel = 2.0 * radius / self.shadow_size as f32;
        let view = look_to_mat4(Vec3::ZERO, -self.to_sun, self.to_sun.any_orthonormal_vector());
        // On whole texels, so that shadows do not crawl when the sphere moves.
        let center = (view.transform_point3(center) / texel).round() * texel;
        let (least, greatest) = (center - radius, center + radius);
        let [near, far] = [-1.0, 1.0].map(|side| side * SUN_CASTER_REACH * radius - center.z);
        self.sun_view_projection =
            orthographic(least.x, greatest.x, least.y, greatest.y, near, far) * view;
        self.header.sun_texel = texel;
    }

    /// The texels of the atlas that a shadow view is drawn to.
    pub fn tile(&self, view: usize) -> PixelRect {
        let (view, side) = (view as u32, self.shadow_size / ATLAS_COLUMNS);
        PixelRect {
            x: view % ATLAS_COLUMNS * side,
            y: view / ATLAS_COLUMNS * side,
            width: side,
            height: side,
        }
    }

    /// `None` if the light makes no sense.
    fn add(&mut self, light: &Light) -> Option<()> {
        (light.position.is_finite() && light.range.is_finite() && light.range > 0.0)
            .then_some(())?;
        let (mut direction, mut cone) = (Vec3::ZERO, [0.0, 1.0, 0.0, 0.0]);
        let (mut faces, mut half_angle) = (CUBE_FACES.to_vec(), FRAC_PI_2 / 2.0);
        if let Some(beam) = light.cone {
            direction = beam.direction.try_normalize().filter(|_| beam.outer_angle > 0.0)?;
            let slope = (beam.inner_angle.cos() - beam.outer_angle.cos()).max(1e-4).recip();
            cone = [slope, -slope * beam.outer_angle.cos(), 0.0, 0.0];
            if beam.outer_angle <= WIDEST_SINGLE_VIEW {
                (faces, half_angle) = (vec![direction], beam.outer_angle);
            }
        }
        let first = self.shadow_views.len();
        if light.casts_shadow && first + faces.len() <= ATLAS_COLUMNS.pow(2) as usize {
            faces.into_iter().for_each(|face| self.add_shadow_view(light, face, half_angle));
        }
        self.local.push(LocalLight {
            position_range: light.position.extend(light.range).to_array(),
            color: light.color.extend(0.0).to_array(),
            direction: direction.extend(0.0).to_array(),
            cone,
            shadow: [first as u32, (self.shadow_views.len() - first) as u32, 0, 0],
        });
        Some(())
    }

    fn add_shadow_view(&mut self, light: &Light, direction: Vec3, half_angle: f32) {
        let [x, y, side, _] = self.tile(self.shadow_views.len()).to_array().map(|n| n as f32);
        let half_width = half_angle.tan() * (1.0 + 2.0 * TILE_MARGIN / side);
        let projection =
            perspective(2.0 * half_width.atan(), 1.0, NEAR_SHARE * light.range, light.range);
        let view = look_to_mat4(light.position, direction, direction.any_orthonormal_vector());
        let to_uv = |texels: f32| texels / self.shadow_size as f32;
        self.shadow_views.push(ShadowView {
            view_projection: (projection * view).to_cols_array_2d(),
            tile: [x, y, side, side].map(to_uv),
            limits: [x + 0.5, y + 0.5, x + side - 0.5, y + side - 0.5].map(to_uv),
            texel: [2.0 * half_width / side, 0.0, 0.0, 0.0],
        });
    }
}

/// Its centre and radius; `None` for a box with no size.
fn sphere_around(bounds: Bounds) -> Option<(Vec3, f32)> {
    let steps = (bounds.half_size.length() * SUN_FIT_MARGIN).log2() * SUN_FIT_STEPS;
    let radius = (steps.ceil() / SUN_FIT_STEPS).exp2();
    radius.is_normal().then_some((bounds.center, radius))
}
