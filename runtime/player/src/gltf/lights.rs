//! `KHR_lights_punctual`, and daylight for a file with no light.
//!
//! Exporters disagree on the units of light by a factor of hundreds, and glTF has no exposure.
//! So the lights keep their proportions, and are scaled together to light the subject well.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Vec3, vec3};
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, Type};
use gltf::json::{self};
use rgraph_renderer::{Cone, Light, Material, Sky, Snapshot, Sun};

use super::bounds::{Bounds, Fit, STAGE_RADIUS};
use super::document::{get, valid};
use super::error::{Fault, Limit, Result, Within, require, require_finite};
use super::nodes::Nodes;

/// The radiance of white paper that faces the light, where the subject is well lit.
const WELL_LIT: f32 = 1.7;
/// The share of the subject that is lit less than that.
const DIMMER_SHARE: f32 = 0.85;
/// Exposure is metered at this many points along each side of the subject.
const METER_POINTS: usize = 4;
/// Towards the default sun, which lights the sides that an orbit sees first.
const DAYLIGHT_DIRECTION: Vec3 = vec3(0.1, 0.68, 0.72);
/// The sky at and below the horizon. Both pale and dark models stand out against it.
const BACKDROP: Vec3 = vec3(0.36, 0.5, 0.68);
/// What is left of the sky in a scene that has only local lights.
const NIGHT_SKY: f32 = 0.15;
/// A surface that emits at least this radiance is taken for the bulb or the shade of a lamp.
const GLOWING: f32 = 0.5;
/// The renderer has one sun. Other directional lights become point lights this far away.
const DISTANT: f32 = 1000.0 * STAGE_RADIUS as f32;

#[derive(Clone, Copy)]
enum Kind {
    Directional,
    Local { range: Option<f32>, angles: Option<(f32, f32)> },
}

struct Lamp {
    node: usize,
    color: Vec3,
    kind: Kind,
}

pub struct Lights {
    /// The brightest first, since those get the shadows.
    lamps: Vec<Lamp>,
    exposure: f64,
    /// In the file's world.
    subject: Bounds,
}

impl Lights {
    pub fn new(root: &json::Root, nodes: &Nodes, subject: Bounds) -> Result<Self> {
        let defined = root.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
        let defined = defined.map_or(&[][..], |defined| &defined.lights);
        let mut lamps = Vec::new();
        for &node in &nodes.shown {
            let extensions = root.nodes[node].extensions.as_ref();
            if let Some(used) = extensions.and_then(|all| all.khr_lights_punctual.as_ref()) {
                let json = get("light", defined, used.light.value()).within("node", node)?;
                lamps.push(Lamp::new(node, json).within("light", used.light.value())?);
            }
        }
        lamps.retain(|lamp| lamp.color.max_element() > 0.0);
        Limit::LIGHTS.check(lamps.len() as u64)?;
        lamps.sort_by(|a, b| b.color.max_element().total_cmp(&a.color.max_element()));

        let along = |step: usize| ((step % METER_POINTS) as f64 + 0.5) / METER_POINTS as f64;
        let mut metered: Vec<f64> = (0..METER_POINTS.pow(3))
            .map(|at| DVec3::from([0, 1, 2].map(|axis| along(at / METER_POINTS.pow(axis)))))
            .map(|share| subject.least + share * (subject.greatest - subject.least))
            .map(|point| lamps.iter().map(|lamp| lamp.illuminance(nodes, point)).sum())
            .collect();
        metered.sort_by(f64::total_cmp);
        let exposure =
            f64::from(WELL_LIT) / metered[(metered.len() as f32 * DIMMER_SHARE) as usize];
        Ok(Self { lamps, exposure, subject })
    }

    /// glTF has no shadows, so files put their lights inside bulbs, which must let the light out.
    pub fn pass_through(&self, material: &Material) -> bool {
        material.emissive.max_element() >= GLOWING
            && self.lamps.iter().any(|lamp| matches!(lamp.kind, Kind::Local { .. }))
    }

    pub fn shine(&self, nodes: &Nodes, snapshot: &mut Snapshot) {
        let (fit, mut sun) = (Fit::new(self.subject), None);
        for lamp in &self.lamps {
            let world = fit.to_stage * nodes.worlds[lamp.node];
            let back = world.z_axis.truncate().normalize_or(DVec3::Z).as_vec3();
            let exposed = |factor: f64| (lamp.color.as_dvec3() * self.exposure * factor).as_vec3();
            match lamp.kind {
                Kind::Directional if sun.is_none() => sun = Some((back, exposed(1.0))),
                Kind::Directional => snapshot.lights.push(Light {
                    position: back * DISTANT,
                    color: exposed(f64::from(DISTANT).powi(2)),
                    range: 10.0 * DISTANT,
                    cone: None,
                    casts_shadow: false,
                }),
                Kind::Local { range, angles } => {
                    let position = world.w_axis.truncate();
                    // Light fades towards its range, so this is well past the subject.
                    let ample = 2.0 * (position.length() + STAGE_RADIUS);
                    snapshot.lights.push(Light {
                        position: position.as_vec3(),
                        color: exposed(fit.scale.powi(2)),
                        range: range.map_or(ample, |range| ample.min(f64::from(range) * fit.scale))
                            as f32,
                        cone: angles.map(|(inner_angle, outer_angle)| Cone {
                            direction: -back,
                            inner_angle,
                            outer_angle,
                        }),
                        casts_shadow: true,
                    });
                }
            }
        }
        let daylight = if self.lamps.is_empty() { WELL_LIT } else { 0.0 };
        let (direction, color) =
            sun.unwrap_or((DAYLIGHT_DIRECTION, Sun::default().color * daylight));
        // The margin keeps the subject clear of the rim of the map, where shadows fade.
        let shadow_radius = 1.1 * STAGE_RADIUS as f32;
        snapshot.sun = Sun { direction, color, shadow_center: Vec3::ZERO, shadow_radius };
        snapshot.sky.horizon = BACKDROP;
        if color == Vec3::ZERO {
            let Sky { zenith, horizon, ground, .. } = &mut snapshot.sky;
            [zenith, horizon, ground].into_iter().for_each(|color| *color *= NIGHT_SKY);
        }
    }
}

impl Lamp {
    fn new(node: usize, json: &punctual::Light) -> Result<Self> {
        let color = Vec3::from(json.color) * json.intensity;
        require_finite(&color.to_array())?;
        let range = json.range.filter(|&range| range > 0.0);
        let kind = match valid("type", json.type_)? {
            Type::Directional => Kind::Directional,
            Type::Point => Kind::Local { range, angles: None },
            Type::Spot => {
                let spot = json.spot.as_ref().ok_or(Fault::Missing("spot"))?;
                require(spot.outer_cone_angle > 0.0, "its outer cone angle must be positive")?;
                let outer = spot.outer_cone_angle.min(FRAC_PI_2);
                Kind::Local {
                    range,
                    angles: Some((spot.inner_cone_angle.clamp(0.0, outer), outer)),
                }
            }
        };
        Ok(Self { node, color: color.max(Vec3::ZERO), kind })
    }

    /// As if it shone in all directions, without end.
    fn illuminance(&self, nodes: &Nodes, point: DVec3) -> f64 {
        let spread = match self.kind {
            Kind::Directional => 1.0,
            Kind::Local { .. } => nodes.worlds[self.node].w_axis.truncate().distance_squared(point),
        };
        f64::from(self.color.max_element()) / spread
    }
}
