//! The scene `tubes`: a spectrum's history that rolls towards the eye, among shapes and meshes.

mod props;
mod spectrum;

use std::num::NonZeroUsize;

use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{Mat4, Vec3, vec2, vec3};
use rgraph_reservoir::{
    Lighting, Material, Mesh, PointLight, Producer, ReservoirFrame, SceneProducer, SdfProducer,
    Shape, TubeField,
};

use self::props::Prop;

/// What the camera looks at.
pub const SUBJECT: Vec3 = vec3(0.0, 1.25, -6.0);
const EYE: Vec3 = vec3(1.6, 3.0, 5.2);
const COLUMNS: NonZeroUsize = NonZeroUsize::new(72).expect("it is not zero");
const COLUMNS_PER_SECOND: f64 = 2.5;

/// Its three producers.
pub struct Tubes {
    field: TubeField,
    /// The spectrum's columns that the ring holds.
    written: std::ops::Range<u64>,
    scene: SceneProducer,
    sdf: SdfProducer,
    meshes: Vec<Prop<Mesh>>,
    shapes: Vec<Prop<Shape>>,
}

impl Default for Tubes {
    fn default() -> Self {
        Self::new()
    }
}

impl Tubes {
    /// It is empty until its first [frame](Self::frame).
    pub fn new() -> Self {
        let ramp =
            [vec3(0.04, 0.22, 1.3), vec3(1.9, 0.14, 2.2), vec3(6.0, 0.9, 0.5), vec3(9.0, 6.0, 1.8)];
        let material = Material { ramp, core: 0.6, ..Material::glowing(Vec3::ZERO) };
        let mut field = TubeField::new(0, COLUMNS, vec2(13.0, 1.7), 0.016, material);
        field.step = Vec3::NEG_Z * 0.32;
        field.transform = Mat4::from_translation(Vec3::Z * 3.4);
        Self {
            field,
            written: 0..0,
            scene: SceneProducer { key: 1, solids: Vec::new() },
            sdf: SdfProducer { key: 2, solids: Vec::new() },
            meshes: props::meshes(),
            shapes: props::shapes(),
        }
    }

    /// Brings the producers to this time, and gives the camera and the light for a picture of this
    /// size.
    pub fn frame(&mut self, seconds: f64, [width, height]: [u32; 2]) -> ReservoirFrame {
        self.field.offset = seconds * COLUMNS_PER_SECOND;
        let oldest = self.field.offset as u64;
        let shown = oldest..oldest + COLUMNS.get() as u64;
        for number in shown.clone().filter(|number| !self.written.contains(number)) {
            self.field.write(number as usize, &spectrum::column(number));
        }
        self.written = shown;
        self.scene.solids = self.meshes.iter().map(|prop| prop.at(seconds)).collect();
        self.sdf.solids = self.shapes.iter().map(|prop| prop.at(seconds)).collect();

        let projection = perspective(0.72, width as f32 / height as f32, 0.1, 1000.0);
        let view = look_at_mat4(EYE, SUBJECT, Vec3::Y);
        ReservoirFrame { lighting: lighting(), ..ReservoirFrame::new(view, projection) }
    }

    /// As the last [frame](Self::frame) left them.
    pub fn producers(&self) -> [&dyn Producer; 3] {
        [&self.field, &self.scene, &self.sdf]
    }
}

fn lighting() -> Lighting {
    let lights = [
        (vec3(-3.5, 0.9, -2.5), vec3(9.0, 2.2, 2.0)),
        (vec3(0.0, 1.0, -6.0), vec3(7.0, 1.0, 6.0)),
        (vec3(5.5, 3.6, -4.5), vec3(1.0, 6.0, 9.0)),
    ];
    Lighting {
        zenith: vec3(0.002, 0.003, 0.016),
        horizon: vec3(0.05, 0.014, 0.09),
        ground: vec3(0.002, 0.002, 0.008),
        fog: 0.035,
        sun_direction: vec3(-0.22, 0.02, -1.0),
        sun_color: vec3(0.9, 0.22, 0.2),
        lights: lights.map(|(position, color)| PointLight { position, color }).into(),
    }
}
