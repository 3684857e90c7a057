//! A file's camera, or one that frames the scene.

use glam::camera::rh::proj::vulkan::{orthographic, perspective, perspective_infinite};
use glam::camera::rh::view::{look_at_mat4, look_to_mat4};
use glam::{Mat4, Vec2, Vec3, vec3};
use gltf::json::{self, camera::Type};

use super::bounds::{Bounds, Fit, STAGE_RADIUS};
use super::document::{choose, get, valid};
use super::error::{Fault, Result, Within, require};
use super::nodes::Nodes;

/// Angles are in radians.
const ORBIT_FIELD_OF_VIEW: f32 = 0.7;
const ORBIT_START: f32 = 0.6;
const ORBIT_ELEVATION: f32 = 0.22;
/// For a scene that is flat and level.
const ORBIT_ELEVATION_OVER_FLAT: f32 = 1.0;
const ORBIT_RADIANS_PER_SECOND: f32 = 0.2;
/// The share of the picture's width or height that the scene may fill.
const ORBIT_FILL: f32 = 0.92;

/// What looks at a file's scene.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CameraChoice {
    /// The scene's first camera, or [`Self::Orbit`] if it has none.
    #[default]
    First,
    /// A camera that frames the scene and circles it.
    Orbit,
    /// One that stays where that orbit starts.
    Still,
    /// The scene's camera with this name or number.
    Named(String),
}

pub enum Camera {
    /// `outline` is from [`Survey::outline`](super::survey::Survey::outline).
    Orbit {
        radians_per_second: f32,
        outline: Vec<Vec2>,
    },
    Node {
        node: usize,
        lens: Lens,
    },
}

/// In the file's units. The picture's shape decides the width of the view.
#[derive(Clone, Copy)]
pub enum Lens {
    Perspective { field_of_view: f32, near: f32, far: Option<f32> },
    Orthographic { half_height: f32, near: f32, far: f32 },
}

impl Camera {
    pub fn new(root: &json::Root, nodes: &Nodes, choice: &CameraChoice) -> Result<Self> {
        let mut cameras = Vec::new();
        for &node in &nodes.shown {
            if let Some(index) = root.nodes[node].camera.map(|index| index.value()) {
                cameras.push((
                    node,
                    index,
                    get("camera", &root.cameras, index).within("node", node)?,
                ));
            }
        }
        let orbit =
            |radians_per_second| Ok(Self::Orbit { radians_per_second, outline: Vec::new() });
        let chosen = match choice {
            CameraChoice::First if !cameras.is_empty() => 0,
            CameraChoice::First | CameraChoice::Orbit => return orbit(ORBIT_RADIANS_PER_SECOND),
            CameraChoice::Still => return orbit(0.0),
            CameraChoice::Named(name) => {
                let names = (cameras.iter()).map(|&(node, _, json)| {
                    root.nodes[node].name.as_deref().or(json.name.as_deref())
                });
                choose("camera", name, names)?
            }
        };
        let (node, index, json) = cameras[chosen];
        Ok(Self::Node { node, lens: Lens::new(json).within("camera", index)? })
    }

    pub fn node(&self) -> Option<usize> {
        if let Self::Node { node, .. } = self { Some(*node) } else { None }
    }

    /// The view and the projection on the stage. `subject` is in the file's world.
    pub fn matrices(
        &self,
        nodes: &Nodes,
        subject: Bounds,
        seconds: f32,
        aspect: f32,
    ) -> (Mat4, Mat4) {
        let fit = Fit::new(subject);
        match *self {
            Self::Orbit { radians_per_second, ref outline } => {
                let half_size = (subject.half_size() * fit.scale).as_vec3();
                orbit(half_size, outline, ORBIT_START + radians_per_second * seconds, aspect)
            }
            Self::Node { node, lens } => {
                // The node's scale plays no part.
                let world = fit.to_stage * nodes.worlds[node];
                let back = world.z_axis.truncate().normalize_or(glam::DVec3::Z).as_vec3();
                let up = world.y_axis.truncate().normalize_or(glam::DVec3::Y).as_vec3();
                let view = look_to_mat4(world.w_axis.truncate().as_vec3(), -back, up);
                (view, lens.projection(fit.scale, aspect))
            }
        }
    }
}

impl Lens {
    fn new(json: &json::Camera) -> Result<Self> {
        match (valid("type", json.type_)?, &json.perspective, &json.orthographic) {
            (Type::Perspective, Some(lens), _) => {
                let (field_of_view, near, far) = (lens.yfov, lens.znear, lens.zfar);
                require(
                    field_of_view > 0.0 && field_of_view < std::f32::consts::PI,
                    "its yfov must be between 0 and pi",
                )?;
                require(
                    near > 0.0 && near < far.unwrap_or(f32::INFINITY),
                    "its znear must be between 0 and zfar",
                )?;
                Ok(Self::Perspective { field_of_view, near, far })
            }
            (Type::Orthographic, _, Some(lens)) => {
                let (half_height, near, far) = (lens.ymag.abs(), lens.znear, lens.zfar);
                require(half_height.is_normal(), "its ymag must not be 0")?;
                require(near < far && (far - near).is_finite(), "its znear must be below zfar")?;
                Ok(Self::Orthographic { half_height, near, far })
            }
            (Type::Perspective, None, _) => Err(Fault::Missing("perspective")),
            (Type::Orthographic, _, None) => Err(Fault::Missing("orthographic")),
        }
    }

    fn projection(self, scale: f64, aspect: f32) -> Mat4 {
        let staged = |length: f32| (f64::from(length) * scale) as f32;
        match self {
            Self::Perspective { field_of_view, near, far } => {
                match far.map(staged).filter(|far| far.is_finite()) {
                    Some(far) => perspective(field_of_view, aspect, staged(near), far),
                    None => perspective_infinite(field_of_view, aspect, staged(near)),
                }
            }
            Self::Orthographic { half_height, near, far } => {
                let (x, y) = (staged(half_height) * aspect, staged(half_height));
                orthographic(-x, x, -y, y, staged(near), staged(far))
            }
        }
    }
}

/// Looks at the scene from a distance at which it fits from every side.
fn orbit(half_size: Vec3, outline: &[Vec2], angle: f32, aspect: f32) -> (Mat4, Mat4) {
    let flatness = (1.0 - half_size.y / half_size.x.min(half_size.z)).max(0.0);
    let elevation = ORBIT_ELEVATION + (ORBIT_ELEVATION_OVER_FLAT - ORBIT_ELEVATION) * flatness;
    let (sine, cosine) = elevation.sin_cos();
    let (back, up) = (vec3(0.0, sine, cosine), vec3(0.0, cosine, -sine));
    let slope = (ORBIT_FIELD_OF_VIEW / 2.0).tan() * ORBIT_FILL;
    // A point p fits one side of the view from the distance p . (back + side / slope).
    let [top, bottom, sides] = [up / slope, -up / slope, Vec3::X / (slope * aspect)].map(|side| {
        let limit = Vec2::new(side.x.hypot(back.z + side.z), back.y + side.y);
        outline.iter().map(|circle| circle.dot(limit)).fold(0.0, f32::max)
    });
    // Aiming off centre shares the room between the top and the bottom.
    let (distance, aim) = (top.midpoint(bottom).max(sides), up * (top - bottom) * slope / 2.0);
    let turn = Mat4::from_rotation_y(angle);
    let [eye, aim] = [aim + back * distance, aim].map(|point| turn.transform_vector3(point));
    let depth = STAGE_RADIUS as f32;
    let near = ((distance - depth) / 2.0).max(depth / 100.0);
    let projection = perspective(ORBIT_FIELD_OF_VIEW, aspect, near, distance + 4.0 * depth);
    (look_at_mat4(eye, aim, Vec3::Y), projection)
}
