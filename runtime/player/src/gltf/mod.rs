//! glTF and GLB files as scenes.
//!
//! [`Model::read`] checks a whole file and needs no device. [`Model::load`] then makes it a
//! [`Scene`].

mod accessor;
mod animation;
mod bounds;
mod camera;
mod document;
mod error;
mod images;
mod lights;
mod materials;
mod nodes;
mod parts;
mod primitive;
mod survey;

use std::path::Path;

use glam::{Mat4, Vec3};
use rgraph_renderer::{AlphaMode, Error, MeshId, Object, Renderer, Snapshot};

use self::animation::Animation;
pub use self::animation::AnimationChoice;
use self::bounds::{Bounds, Fit};
use self::camera::Camera;
pub use self::camera::CameraChoice;
use self::document::Document;
pub use self::error::LoadError;
use self::error::{Budget, Fault, Limit};
use self::lights::Lights;
use self::materials::Materials;
use self::nodes::Nodes;
use self::parts::Parts;
use self::primitive::Budgets;
use self::survey::Survey;
use crate::scenes::{Scene, aspect, seconds, simulation_time};

/// A checked file, with its meshes and images decoded.
pub struct Model {
    stage: Stage,
    materials: Materials,
}

/// What a file needs for every frame.
struct Stage {
    nodes: Nodes,
    parts: Parts,
    animation: Animation,
    camera: Camera,
    lights: Lights,
    subject: Bounds,
}

/// A model whose meshes and textures a renderer holds.
struct Playing {
    stage: Stage,
    /// One for each part.
    objects: Vec<Object>,
    /// The numbers of the parts whose shape the animation changes.
    posed: Vec<usize>,
}

impl Model {
    /// Reads a `.gltf` or `.glb` file, and the buffers and images that it names.
    pub fn read(
        path: &Path,
        camera: &CameraChoice,
        animation: &AnimationChoice,
    ) -> Result<Self, LoadError> {
        Document::open(path)
            .and_then(|document| Self::new(&document, camera, animation))
            .map_err(|fault| LoadError { path: path.to_owned(), fault })
    }

    fn new(
        document: &Document,
        camera: &CameraChoice,
        animation: &AnimationChoice,
    ) -> Result<Self, Fault> {
        let mut budgets = Budgets {
            triangles: Budget::new(Limit::TRIANGLES),
            numbers: Budget::new(Limit::NUMBERS),
        };
        let mut materials = Materials::default();
        let mut nodes = Nodes::new(&document.root)?;
        let mut camera = Camera::new(&document.root, &nodes, camera)?;
        let animation = Animation::new(document, animation, &mut budgets.numbers)?;
        let parts = Parts::new(document, &nodes, &mut materials, &mut budgets)?;
        let mut survey = Survey { nodes: &mut nodes, parts: &parts, animation: &animation };
        let subject = survey.subject(camera.node())?;
        if let Camera::Orbit { outline, .. } = &mut camera {
            *outline = survey.outline(subject);
        }
        let lights = Lights::new(&document.root, &nodes, subject)?;
        materials.decode_images(document)?;
        Ok(Self { stage: Stage { nodes, parts, animation, camera, lights, subject }, materials })
    }

    /// How many primitives are not drawn because they have no triangles, as points and lines.
    pub fn skipped_primitives(&self) -> usize {
        self.stage.parts.skipped
    }

    /// Gives the meshes and textures to `renderer`.
    pub fn load(self, renderer: &mut Renderer) -> Result<Box<dyn Scene>, Error> {
        let materials = self.materials.upload(renderer)?;
        let Stage { nodes, parts, animation, lights, .. } = &self.stage;
        let mut shared: Vec<Option<MeshId>> = vec![None; parts.primitives.len()];
        let (mut objects, mut posed) = (Vec::new(), Vec::new());
        for (number, part) in parts.list.iter().enumerate() {
            let primitive = &parts.primitives[part.primitive];
            let changes_shape = parts.changes_shape(part, animation);
            posed.extend(changes_shape.then_some(number));
            let mesh = match (shared[part.primitive], &primitive.skin) {
                _ if part.deforms && !changes_shape => {
                    renderer.add_mesh(&parts.posed(part, nodes))?
                }
                (Some(mesh), _) => mesh,
                (None, Some(skin)) => *shared[part.primitive]
                    .insert(renderer.add_skinned_mesh(&primitive.mesh, skin)?),
                (None, None) => *shared[part.primitive].insert(renderer.add_mesh(&primitive.mesh)?),
            };
            let mut material = materials[&primitive.material];
            if primitive.material.is_none() && !primitive.mesh.colors.is_empty() {
                material.color = Vec3::ONE;
            }
            if material.alpha_mode != AlphaMode::Opaque {
                material.opacity *= primitive.opacity;
            }
            material.casts_shadow &= !lights.pass_through(&material);
            objects.push(Object {
                id: Some(number as u64),
                mesh,
                transform: Mat4::IDENTITY,
                material,
            });
        }
        Ok(Box::new(Playing { stage: self.stage, objects, posed }))
    }
}

impl Scene for Playing {
    fn frame(&mut self, renderer: &mut Renderer, frame: u32) -> Result<Snapshot, Error> {
        let Stage { nodes, parts, animation, camera, lights, subject } = &mut self.stage;
        animation.pose(seconds(frame).into(), nodes);
        let to_stage = Fit::new(*subject).to_stage;
        for (object, part) in self.objects.iter_mut().zip(&parts.list) {
            object.transform = (to_stage * parts.to_world(part, nodes)).as_mat4();
        }
        let (view, projection) = camera.matrices(nodes, *subject, seconds(frame), aspect(renderer));
        let mut snapshot = Snapshot::new(view, projection);
        snapshot.objects.clone_from(&self.objects);
        snapshot.poses.extend(self.posed.iter().map(|&number| parts.pose(number, nodes)));
        snapshot.time = Some(simulation_time(frame));
        lights.shine(nodes, &mut snapshot);
        Ok(snapshot)
    }
}
